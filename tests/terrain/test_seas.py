"""Lagoons, enclosed seas and breakwaters, and the coast that a DEM stops short of."""

import numpy as np
import pytest
from shapely import LineString, Point, box

from scenery_build.geometry.grid import Box
from tests.support.regions import Region, noise

LAKE = {"natural": "water"}


@pytest.fixture(scope="module")
def coast(tmp_path_factory):
    """Land to the south of a straight shore, over the border of two cells. It is low but for a bluff in the east."""
    region = Region(tmp_path_factory.mktemp("coast"), 11, 45.06)
    region.dem(lambda east, north: np.where(east > 2000, 20, 1 + noise(east.shape, 1)) * (north < 50))
    region.land(box(-2900, -2900, 2900, 0))
    region.cover(lambda east, north: np.where((north > 0) | ((north > -700) & (abs(east) < 600)), 11, 41))
    region.draw(
        (LAKE, box(-1800, -600, -1200, 0)),
        (LAKE, box(1000, -300, 1500, 40)),
        (LAKE, box(2250, -400, 2700, 0)),
        ({"man_made": "breakwater"}, box(-2500, -10, -2460, 900)),
        ({"highway": "residential"}, LineString([(-2480, -500), (-2480, 880)])),
        ({"man_made": "breakwater", "width": "20"}, LineString([(-400, 1500), (400, 1500)])),
        ({"man_made": "groyne"}, LineString([(1800, -10), (1800, 150)])),
    )
    region.built_by_buckets()
    return region


@pytest.mark.parametrize("east", [-300, 300, -1500, 1250])
def test_a_lagoon_is_open_sea(coast, east):
    north = np.arange(-250, 200, 0.5)
    assert set(coast.material(east, north)) == {"Ocean"}
    assert coast.height(east, north) == pytest.approx(0, abs=0.5)


def test_a_lake_above_the_shore_keeps_its_level_behind_a_wall(coast):
    assert list(coast.material(2500, [-200, -2, 2])) == ["Lake", "Rock", "Ocean"]
    assert coast.height(2500, [-200, 2]) == pytest.approx([20, 0], abs=0.5)


@pytest.mark.parametrize(
    ("east", "north", "material"), [(-2480, 500, "Road"), (-2493, 500, "Rock"), (0, 1505, "Rock"), (1800, 90, "Rock")]
)
def test_a_breakwater_stands_out_of_the_sea(coast, east, north, material):
    assert coast.material(east, north) == material
    assert 1.5 < coast.height(east, north) < 4
    assert coast.material(east + 40, north + 40) == "Ocean"
    assert abs(coast.vertices("Ocean")[2]).max() < 0.01


@pytest.mark.parametrize("level_m", [-60, 180])
def test_a_sea_that_land_encloses_has_its_own_level_and_a_tile_for_every_bucket(tmp_path, level_m):
    region = Region(tmp_path, 11, 15.06, reach_m=15_000)
    region.dem(lambda east, north: level_m + np.maximum(np.hypot(east, north) - 16_500, 0) / 100, per_degree=240)
    region.land(box(-40_000, -40_000, 40_000, 40_000).difference(Point(0, 0).buffer(16_000)))
    region.built_by_buckets() if level_m < 0 else region.built()
    assert len(region.tiles()) == len(list(region.bounds.buckets()))
    assert region.vertices("Lake")[2] == pytest.approx(level_m, abs=0.1)
    assert not len(region.vertices("Ocean")[2])


def test_the_caspian_lies_at_its_own_level_though_the_store_holds_only_one_shore(tmp_path):
    region = Region(tmp_path, 50.06, 45.95, reach_m=9000)
    region.dem(lambda east, north: np.where(north > 9000, -30, -35), per_degree=120)
    region.land(box(49, 46.01, 51, 47), in_degrees=True)
    region.built_by_buckets()
    assert len(region.tiles()) == len(list(region.bounds.buckets()))
    assert region.vertices("Lake")[2] == pytest.approx(-28, abs=0.01)
    assert region.material(0, -5000) == "Lake"


@pytest.mark.parametrize(("per_degree", "gap_posts"), [(480, 4), (1200, 7), (3600, 15)])
def test_ground_runs_down_from_a_dems_last_posts_to_the_shore(tmp_path, per_degree, gap_posts):
    region, gap_m = Region(tmp_path, 10.125, 15.06), gap_posts * 111_300 / per_degree
    region.dem(lambda east, north: np.where(np.hypot(east, north) < 1000, 80, -9999), per_degree=per_degree)
    region.land(Point(0, 0).buffer(1000 + gap_m), Point(5500, 5000).buffer(40))
    assert "dem-short-of-coast" in region.built_by_buckets().stderr
    heights = region.height(np.array([500, 1000 + gap_m / 2, 990 + gap_m]), 0)
    assert heights[::2] == pytest.approx([80, 0], abs=10)
    assert 25 < heights[1] < 72
    assert region.material(5500, 5000) == "Default"


def test_a_wide_gap_by_the_coast_is_still_missing_data(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: np.where(np.hypot(east, north) < 500, 80, -9999))
    region.land(Point(0, 0).buffer(2800))
    assert "DEM" in region.tile(status=1, bounds=Box(*region.degrees(0, 0), *region.degrees(1, 1))).stderr
