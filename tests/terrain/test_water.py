"""Lakes are level, rivers run downhill, and the sea stays sea."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, Point, Polygon, box

from scenery_build.flatten.influence import _spine_m, spines_near
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.geometry.grid import Box
from scenery_build.model.mesh import STILL_WATER
from tests.support.regions import Region, contents, noise

LAKE = {"natural": "water"}


def meander(east):
    return 250 * np.sin(np.asarray(east) / 900)


def valley(east, north):
    """Falls 50 m over 12 km to the east, with noise, a bar and a cross slope."""
    bar = 14 * np.exp(-(((east + 1500) / 300) ** 2))
    return 200 - east / 240 + bar + abs(north - meander(east)) / 12 + north / 40 + noise(east.shape, 2)


@pytest.mark.parametrize("drawn_in", ["osm", "raster"])
def test_a_lake_over_four_quads_has_one_level_and_its_island_keeps_its_height(tmp_path, drawn_in):
    region = Region(tmp_path, 10, 40)

    def basin(east, north):
        island = 40 * (np.hypot(east - 600, north - 600) < 200)
        return 200 + noise(east.shape, 3) + np.clip(np.hypot(east, north) - 1900, 0, 200) * 0.6 + island

    region.dem(basin)
    if drawn_in == "osm":
        region.draw((LAKE, Point(0, 0).buffer(2000).difference(Point(600, 600).buffer(300))))
    else:
        region.cover(lambda x, y: np.where((np.hypot(x, y) < 2000) & (np.hypot(x - 600, y - 600) > 300), 11, 41))
    pristine = shutil.copy(region.db, tmp_path / "pristine.gpkg")
    for number, bucket in enumerate(region.bounds.buckets()):
        region.db = shutil.copy(pristine, tmp_path / f"{number}.gpkg")
        region.tile(bounds=bucket.box)
    region.verify()
    height = region.vertices("Lake")[2]
    assert len(region.tiles()) == 4
    assert np.ptp(height) < 0.01
    assert height[0] == pytest.approx(200, abs=3)
    assert region.height(600, 600) == pytest.approx(240, abs=13)
    region.tile(out=tmp_path / "whole")
    assert contents(region.out) == contents(tmp_path / "whole")


@pytest.mark.parametrize("drawn_as", ["line", "lines", "line in an area", "area", "raster"])
def test_a_river_keeps_its_fall_is_level_across_and_never_runs_uphill(tmp_path, drawn_as):
    region = Region(tmp_path, 11, 45.06, reach_m=6500)
    region.dem(valley)
    points = [(x, meander(x)) for x in range(-6000, 6001, 100)]
    line, banks = {"waterway": "river"}, ({"natural": "water", "water": "river"}, LineString(points).buffer(60))
    if drawn_as == "raster":
        region.cover(lambda x, y: np.where((abs(y - meander(x)) < 60) & (abs(x) < 6050), 11, 41))
    else:
        pieces = [(line, LineString(points[start : start + 7])) for start in range(0, 120, 6)]
        whole = (line, LineString(points))
        region.draw(*{"line": [whole], "lines": pieces, "line in an area": [whole, banks], "area": [banks]}[drawn_as])
    region.built()

    along, half_m = np.arange(-5900, 5900, 50), 8 if drawn_as in ("line", "lines") else 35
    assert set(region.material(along, meander(along))) <= {"Stream", "Watercourse"}
    middle = region.height(along, meander(along))
    assert middle[0] - middle[-1] == pytest.approx(50, abs=7)
    assert (middle - np.minimum.accumulate(middle)).max() < (0.05 if half_m == 8 else 0.3)
    across = region.height(along, meander(along) + half_m) - region.height(along, meander(along) - half_m)
    assert abs(across).max() < (0.15 if half_m == 8 else 0.9)


def test_a_stream_runs_downhill_under_a_road_and_into_a_lake(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 200 - np.minimum(east, 1000) / 100 + noise(east.shape, 4))
    stream = {"waterway": "stream"}, LineString([(-2500, 0), (1500, 0)])
    region.draw(stream, (LAKE, box(1000, -400, 2000, 400)), ({"highway": "primary"}, LineString([(0, -900), (0, 900)])))
    region.built()
    east, _, height = region.vertices("Stream")
    height = height[np.argsort(east)]
    assert (height - np.minimum.accumulate(height)).max() < 0.1
    assert height[-1] == pytest.approx(region.height(1500, 0), abs=0.1)


def test_a_lake_in_both_osm_and_the_raster_appears_once(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 100 + noise(east.shape, 2))
    region.cover(lambda east, north: np.where(np.hypot(east - 50, north) < 640, 11, 41))
    region.draw((LAKE, Point(0, 0).buffer(600)))
    region.built()
    east, north = np.mgrid[-1000:1000:10, -1000:1000:10]
    wet, radius = np.isin(region.material(east, north), list(STILL_WATER)), np.hypot(east, north)
    assert wet[radius < 595].all()
    assert not wet[radius > 601].any()


def test_a_missing_piece_of_land_is_reported_with_its_position(tmp_path):
    region = Region(tmp_path, 10.5, 45.5)
    region.ingest("dem", region.hgt("N45E010.hgt", 200))
    thirds = [(10 + x / 3, 45 + y / 3) for x in range(3) for y in range(3) if (x, y) != (1, 1)]
    region.land(*(box(west, south, west + 1 / 3, south + 1 / 3) for west, south in thirds), in_degrees=True)
    (line,) = [line for line in region.tile().stderr.splitlines() if "sea-on-high-ground" in line]
    assert "200 m" in line
    assert [float(word.rstrip(":")) for word in line.split()[2:4]] == pytest.approx([10.5, 45.5], abs=1 / 6)


@pytest.mark.parametrize("overlap_m", [30, 0, -0.05])
def test_land_cover_runs_to_the_shore_and_a_split_does_not_show(tmp_path, overlap_m):
    region = Region(tmp_path)
    region.dem(20)
    region.land(box(-2000, -2000, overlap_m, 1000), box(0, -2000, 2000, 1000))
    region.cover(lambda east, north: np.where(north > 960, 11, 41))
    region.draw(({"leisure": "park"}, box(500, 500, 1500, 2000)))
    region.built()
    along = np.arange(-1900, 1900, 25)
    assert set(region.material(along, 998)) == {"DeciduousForest"}
    assert set(region.material(along, 1002)) == set(region.material(along, 1500)) == {"Ocean"}
    assert region.height(np.arange(-40, 40, 0.5), -500) == pytest.approx(20, abs=10)
    assert abs(region.vertices("Ocean")[2]).max() < 0.5


def test_bad_outlines_are_repaired_listed_and_built(tmp_path):
    region = Region(tmp_path)
    region.dem(20)
    bow_tie = Polygon([(-2500, 0), (-500, 1000), (-500, 0), (-2500, 1000)])
    spiked = Polygon([(0, 0), (1000, 0), (1000, 0), (1000, 500), (2500, 500), (1000, 500), (1000, 1000), (0, 1000)])
    shore = box(0, -2000, 1000, -1000)
    result = region.land(bow_tie, spiked, shore, box(1e-4, -2000, 1000 + 1e-4, -1000))
    assert "repairs" in result.stdout
    region.built()
    assert list(region.material([-2300, -700, 500, 500, 2000], [500, 500, 500, -1500, 501])) == ["Default"] * 4 + [
        "Ocean"
    ]


def test_nothing_is_assumed_outside_a_water_file(tmp_path):
    region = Region(tmp_path, 10.25, 45.06)
    region.dem(20)
    sea = box(10, 45, 10.3, 45.125).difference(box(10.1, 45.02, 10.28, 45.1))
    region.ingest("coastline", "--water", region.shapefile("water.shp", [sea]))
    region.has_coast = True
    assert "outside the area that the coastline covers" in region.tile(status=1).stderr
    assert len(region.tiles()) == 1


def test_a_patch_of_water_is_level_without_being_given_a_height(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 100 + east / 50)
    region.ingest(
        "patches", region.geojson("pond.geojson", (region.in_degrees(Point(0, 0).buffer(300)), {"material": "Lake"}))
    )
    region.built()
    assert region.vertices("Lake")[2] == pytest.approx(100, abs=1)


def test_a_river_along_a_cells_border_is_level_from_bank_to_bank(tmp_path):
    region = Region(tmp_path, 11, 45.06)
    region.dem(lambda east, north: 200 - north / 200 + east / 20 + noise(east.shape, 2))
    line = LineString([(60, -2500), (60, 2500)])
    region.draw(({"waterway": "river"}, line), ({"natural": "water", "water": "river"}, line.buffer(150)))
    region.built()
    along = np.arange(-2300, 2300, 100)
    assert region.height(-70, along) == pytest.approx(region.height(190, along), abs=0.5)


@given(st.integers(0, 1000))
def test_leaving_out_distant_spines_changes_no_height(seed):
    random, place = np.random.default_rng(seed), Box(10, 60, 10.25, 60.125)
    starts = random.normal((10, 60), 0.5, (200, 2))
    heights, widths = random.uniform(0, 99, (200, 2)), random.choice([2, 10], (200, 2))
    spines = Ribbons(np.hstack([starts, starts + random.normal(0, 0.02, (200, 2))]), *heights.T, *widths.T)
    fewer = spines_near(spines, place)
    assert fewer.size < spines.size
    for lon, lat in random.uniform(place[:2], place[2:], (20, 2)):
        both = [_spine_m(rows, 0, rows.size, lon, lat, np.cos(np.radians(lat))) for rows in (spines, fewer)]
        assert both[0] == both[1]
