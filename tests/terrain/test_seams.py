"""Buckets fit their neighbours and FlightGear's sea, anywhere on the globe and in any order."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, Point, box

from scenery_build import open_scenery
from scenery_build.formats.btg.read import read_btg
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import Box, Bucket, Quad
from scenery_build.mesh.texture import PERIOD_KM, terrain_uv
from tests.support.cli import run
from tests.support.regions import Region, contents, hills
from tests.support.shared import audit
from tests.support.simgear import ask
from tests.support.tiles import disown

ROAD = {"highway": "primary"}


def on_line(region, bucket, axis, degrees):
    """Positions and normals of a bucket's vertices on a meridian (axis 0) or a parallel."""
    tile = open_scenery(region.out).tile(bucket)
    positions = tile.origin_m + tile.positions_m @ tile.axes
    geodetic = to_geodetic(positions)
    there = abs((geodetic[axis] - degrees + 180) % 360 - 180) < 2e-7
    order = np.argsort(geodetic[1 - axis][there])
    return positions[there][order], (tile.normals @ tile.axes)[there][order]


@pytest.mark.parametrize("side", ["north", "south", "east"])
def test_an_island_that_reaches_an_edge_meets_the_generated_sea(tmp_path, side):
    region = Region(tmp_path, 10.12, 45.06)
    region.dem(40)
    corners = {
        "north": (10.04, 45.1, 10.15, 45.125),
        "south": (10.04, 45, 10.15, 45.03),
        "east": (10.2, 45.02, 10.25, 45.09),
    }
    region.land(box(*corners[side]), in_degrees=True)
    region.tile("--quad", "e010n40")
    assert region.tiles() == [Bucket(10, 45).number]
    # Without our signature, the check allows no vertex off the chords between the sea's quarter points.
    disown(region.out)
    region.verify()


def test_two_quads_built_apart_meet_at_their_height_in_either_order(tmp_path):
    region = Region(tmp_path, 10.06, 40)
    region.dem(500)
    halves = [region.bounds._replace(north=40), region.bounds._replace(south=40)]
    for order, out in ((halves, region.out), (halves[::-1], tmp_path / "other")):
        for half in order:
            region.tile(bounds=half, out=out)
    region.verify()
    assert contents(region.out) == contents(tmp_path / "other")
    assert region.height(np.linspace(-2000, 2000, 9), 0) == pytest.approx(500, abs=0.2)


@pytest.mark.parametrize("lat", [22, 62, -22, 76, 83])
def test_where_one_bucket_borders_two_both_sides_have_the_same_vertices_and_normals(tmp_path, lat):
    wide = Bucket.at(10, lat + 0.01 * np.sign(lat))
    region = Region(tmp_path, wide.centre[0], lat, reach_m=1000)
    region.dem(hills)
    region.draw((ROAD, LineString([(-700, -900), (-300, 900)])), (ROAD, LineString([(900, -40), (-900, 35)])))
    region.built()
    narrow = [bucket for bucket in region.bounds.buckets() if bucket != wide]
    assert len(narrow) == 2
    (west, west_normals), (east, east_normals) = (on_line(region, bucket, 1, lat) for bucket in narrow)
    positions, normals = on_line(region, wide, 1, lat)
    assert len(positions) > 30
    assert positions == pytest.approx(np.concatenate([west, east[1:]]), abs=0.003)
    assert normals == pytest.approx(np.concatenate([west_normals, east_normals[1:]]), abs=0.015)  # stored as bytes


@pytest.fixture
def crowded_corner(tmp_path):
    region = Region(tmp_path, 11, 45)
    region.dem(lambda east, north: 100 + east / 300)
    region.draw(({"landuse": "forest"}, box(500, 900, 1500, 1900)), (ROAD, LineString([(-900, 1400), (500, 1400)])))
    region.runway((-900, -300), (900, 300), 328)
    region.tile()
    return region


def test_a_road_ending_on_a_forests_edge_and_a_runway_over_a_corner_leave_no_open_edge(crowded_corner):
    crowded_corner.verify()
    assert len(list(crowded_corner.out.glob("Terrain/*/*/XTST-*.btg.gz"))) == 4


def test_the_independent_audit_finds_none_there_either(crowded_corner):
    figures = audit(crowded_corner.out)
    assert (figures["open_edges"], figures["flipped_triangles"], figures["area_covered"]) == (0, 0, 1)


def test_an_island_a_road_and_a_runway_over_the_antimeridian(tmp_path):
    region = Region(tmp_path, 180, -16.8)
    region.dem(lambda east, north: 30 + np.where(north > 700, hills(east, north) / 5, 0))
    region.land(Point(0, 0).buffer(2500))
    region.draw((ROAD, LineString([(-2100, 900), (2100, 1100)])))
    region.runway((-2100, -100), (2100, 100), 98)
    run("--db", region.db, "tile", "--world", "--out", region.out, "--jobs", 1)
    region.verify()
    assert sorted(path.name for path in (region.out / "Terrain").iterdir()) == ["e170s20", "w180s20"]
    assert list(region.material([-1000, 1000], [952, 1048])) == ["Road", "Road"]
    assert all(name.startswith("pa_") for name in region.material([-50, 50], 0))
    assert region.height([-1, 1], 0) == pytest.approx(30, abs=0.5)


def test_the_polar_cap_is_closed_and_each_wide_bucket_has_one_quad(tmp_path):
    region = Region(tmp_path)
    region.ingest("dem", region.raster("cap.tif", np.full((30, 2160), 2800, np.float32), -180, -85, 1 / 6))
    region.land(box(-180, -90, 180, -88.75), in_degrees=True)
    for west in range(-180, 180, 10):
        region.tile("--quad", Quad(west, -90).name, "--format", "btg")
    region.verify()
    assert region.tiles() == sorted(bucket.number for bucket in Box(-180, -90, 180, -88.75).buckets())
    for bucket in Box(-180, -90, 180, -89.9).buckets():
        btg = read_btg(region.out / bucket.folder / f"{bucket.number}.btg.gz")
        corners = btg.positions_m[np.concatenate([surface.triangles for surface in btg.surfaces])]
        assert (
            np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).min() > 100
        )
        assert np.linalg.norm(corners - to_ecef(0, -90, 2800), axis=2).min() < 0.01


@pytest.mark.parametrize("larger_deg", [0, 1e-12])
def test_land_that_exactly_fills_a_quad_has_its_buckets_and_no_others(tmp_path, larger_deg):
    region = Region(tmp_path)
    region.ingest("dem", region.raster("dem.tif", np.full((24, 24), 90, np.float32), 9, 41, 0.5))
    region.land(box(*Quad(10, 30).box.grown(larger_deg, larger_deg)), in_degrees=True)
    assert "3,200 buckets with land" in run("--db", region.db, "flatten", "--bounds", 5, 25, 25, 45, "--jobs", 1).stdout


@pytest.mark.parametrize(
    ("lon", "lat"), [(10.25, 45.06), (-122, 37.6), (180, -16.8), (180, 40.9), (10.25, 45.9), (168, 64.1), (-168, 5.1)]
)
def test_textures_run_on_over_a_border(lon, lat):
    west, east = Bucket.at(lon - 0.01, lat), Bucket.at(lon + 0.01, lat)
    uv = [
        terrain_uv(bucket, np.array([x]), np.array([lat])) for bucket, x in ((west, west.box.east), (east, east.west))
    ]
    repeats = (uv[0] - uv[1]) / PERIOD_KM
    assert repeats == pytest.approx(repeats.round(), abs=1e-9)


@pytest.mark.parametrize(
    ("lon", "lat"), [(10.1, 45.125), (10.1, 40), (-122.3, 38), (150.1, -22), (179.9, 62), (5.1, 0)]
)
def test_textures_run_on_over_a_parallel(lon, lat):
    south, north = (terrain_uv(Bucket.at(lon, lat + side), np.array([lon]), np.array([lat])) for side in (-0.01, 0.01))
    assert (south - north) / PERIOD_KM == pytest.approx(((south - north) / PERIOD_KM).round(), abs=1e-9)


def test_textures_are_simgears_own_elsewhere():
    bucket = Bucket.at(-122.4, 37.6)
    lonlat = np.array([(-122.41, 37.61), (-122.4, 37.61), (-122.4, 37.62)])
    shift = terrain_uv(bucket, *lonlat.T) - ask("texcoords", bucket.centre[1], rows=lonlat)
    assert shift == pytest.approx(shift.round(), abs=2e-3)


@pytest.mark.parametrize("tags", [ROAD, {"waterway": "stream"}])
@pytest.mark.parametrize("beyond_m", [700, 5000])
def test_a_long_straight_path_that_bends_far_beyond_a_cells_border_leaves_no_crack(tmp_path, tags, beyond_m):
    region = Region(tmp_path, 11, 45.06, reach_m=6000)
    region.dem(lambda east, north: hills(east, north) / 10 - east / 50)
    paths = [LineString([(-900, y), (beyond_m, y + 310), (beyond_m + 400, y + 520)]) for y in range(-4000, 4000, 470)]
    region.draw(*((tags, path) for path in paths), (ROAD, LineString([(beyond_m - 90, -5000), (beyond_m - 50, 5000)])))
    assert "2 buckets built" in region.built().stdout


@given(st.floats(-180, 179.99), st.floats(-90, 89.99))
def test_texture_coordinates_are_never_negative_which_crashes_flightgear(lon, lat):
    for bucket in Bucket.at(lon, lat).cell.box.buckets():
        west, south, east, north = bucket.box
        uv = terrain_uv(bucket, np.array([west, east, east, west]), np.array([south, south, north, north]))
        assert 0 <= uv.min() < PERIOD_KM
