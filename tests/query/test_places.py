import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from scenery_build import open_scenery
from scenery_build.geometry.grid import Bucket
from scenery_build.model.airport import Airport
from scenery_build.query.places import least_distance_km
from tests.support.meshes import hill_mesh, write_scenery


@pytest.mark.parametrize(
    ("keyword", "idents"),
    [("test", ["TEST", "ABC"]), ("field HILL", ["TEST"]), ("kane", ["ABC"]), ("xyz", ["ABC"]), ("hill range", [])],
)
def test_keywords(scenery, keyword, idents):
    assert [airport.ident for airport in scenery.airports(keyword)] == idents


def test_airports_within_a_radius_come_nearest_first(scenery):
    assert [near.place.ident for near in scenery.airports_near(-157.7, 21.6, 50)] == ["ABC", "TEST"]
    (near,) = scenery.airports_near(-157.76, 21.5, 12)
    assert (near.distance_km, near.bearing_deg) == pytest.approx((11.072, 0), abs=0.001)


def test_a_radius_reaches_over_the_antimeridian(tmp_path):
    airports = [Airport("EAST", "", 179.99, 0.0), Airport("WEST", "", -179.98, 0.0)]
    scenery = open_scenery(
        write_scenery(tmp_path, [hill_mesh(Bucket.at(a.lon, 0), side=8) for a in airports], airports)
    )
    found = scenery.airports_near(-180, 0, 5)
    assert [(near.place.ident, round(near.bearing_deg)) for near in found] == [("EAST", 270), ("WEST", 90)]


@given(st.floats(-180, 180), st.floats(-90, 90), st.floats(-180, 179.9), st.floats(-90, 90))
def test_no_quad_is_passed_over_that_could_hold_a_near_place(lon, lat, place_lon, place_lat):
    distance_m = Geod(ellps="WGS84").inv(lon, lat, place_lon, place_lat)[2]
    assert least_distance_km(Bucket.at(place_lon, place_lat).cell.quad, lon, lat) <= distance_m / 1000 + 1e-6


@pytest.mark.parametrize(
    ("lon", "lat", "frequency", "expected"),
    [
        (-158, 21.5, 114.8, ("HIL", "vor")),
        (-158, 21.5, 114_800, ("HIL", "vor")),
        (-150, 30, 114.8, ("FAR", "vor")),
        (-158, 21.5, 242.5, ("HF", "ndb")),
        (-158, 21.5, 242, None),
        (-158, 21.5, 0, None),
    ],
)
def test_the_nearest_navaid_on_a_frequency(scenery, lon, lat, frequency, expected):
    near = scenery.nearest_navaid(lon, lat, frequency)
    assert (near and (near.place.ident, near.place.kind)) == expected
