"""The tiling scheme and the geodesy, on their own and against SimGear."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.geodesy import east_north_up, to_ecef, to_geodetic
from scenery_build.geometry.grid import WORLD, Area, Box, Bucket, Quad
from tests.support import simgear

# Whole 2^-20 degrees fall on bucket edges or clear of the 1e-7 by which SimGear nudges a position.
STEPS = 1 << 20
lons = st.integers(-180 * STEPS, 180 * STEPS - 1).map(lambda n: n / STEPS) | st.integers(-1440, 1439).map(
    lambda n: n / 8
)
lats = st.integers(-90 * STEPS, 90 * STEPS).map(lambda n: n / STEPS) | st.integers(-720, 720).map(lambda n: n / 8)
heights = st.floats(-500, 9000)


def assert_same_buckets(positions):
    for position, theirs in zip(positions, simgear.ask("bucket", rows=positions), strict=True):
        bucket = Bucket.at(*position)
        ours = bucket.number, bucket.folder, list(bucket.centre), bucket.width_deg
        assert ours == (theirs["index"], f"Terrain/{theirs['path']}", theirs["centre"], theirs["width"]), position


@given(st.lists(st.tuples(lons, lats), min_size=1, max_size=20))
def test_buckets_are_simgears(positions):
    assert_same_buckets(positions)


def test_buckets_are_simgears_at_every_change_of_width():
    edges = [sign * lat for sign in (1, -1) for lat in (0, 22, 62, 76, 83, 86, 89)]
    latitudes = [90, -90, *edges, *(lat - 0.01 for lat in edges)]
    assert_same_buckets([(lon, lat) for lat in latitudes for lon in (-180, -179.99, -12, -0.5, 0, 7.3, 179.99)])


@given(st.lists(st.tuples(lons, lats, heights), min_size=1, max_size=20))
def test_positions_are_simgears(positions):
    np.testing.assert_allclose(to_ecef(*np.transpose(positions)), simgear.ask("ecef", rows=positions), 0, 1e-6)


@given(lons, lats)
def test_a_bucket_holds_its_position_and_is_found_by_its_number(lon, lat):
    bucket = Bucket.at(lon, lat)
    west, south, east, north = bucket.box
    assert west <= lon < east and (south <= lat < north or lat == north == 90)
    assert Bucket.from_index(bucket.number) == bucket
    assert bucket in bucket.cell.box.buckets() and bucket.cell in bucket.cell.quad.cells()
    assert Area(boxes=(bucket.box,)).holds(bucket) and list(bucket.box.buckets()) == [bucket]


@given(lons, lats, heights)
def test_geodetic_undoes_earth_centred(lon, lat, height_m):
    position = to_ecef(lon, lat, height_m)
    back = to_geodetic(position)
    assert back[2] == pytest.approx(height_m, abs=1e-5)
    np.testing.assert_allclose(to_ecef(*back), position, 0, 1e-5)


@given(lons, lats)
def test_local_axes_are_right_handed_and_point_up(lon, lat):
    east, north, up = east_north_up(lon, lat)
    np.testing.assert_allclose(np.cross(east, north), up, 0, 1e-12)
    np.testing.assert_allclose(to_ecef(lon, lat, 1.0) - to_ecef(lon, lat, 0.0), up, 0, 1e-8)


def test_every_cell_belongs_to_one_quad():
    quads = [Quad(west, south) for west in range(-180, 180, 10) for south in (-90, 80)]
    polar = [cell for cell in WORLD.cells() if not -80 <= cell.south < 80]
    assert sorted(cell for quad in quads for cell in quad.cells()) == sorted(polar)


def test_bounds_over_the_antimeridian():
    assert list(Box.checked(179.9, 0, -179.9, 0.1).buckets()) == [Bucket(179.875, 0), Bucket(-180, 0)]
