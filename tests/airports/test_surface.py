import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import RegularGridInterpolator

from scenery_build.model.airport import Helipad
from tests.support.airfields import Site

SITE = Site()
ALONG = np.arange(-1000, 1001, 30.0)


def sharpest_change_of_grade(heights):
    return np.abs(np.diff(heights, 2)).max() / 30


def published(near, far, **fields):
    return SITE.runway(near={"height_m": near}, far={"height_m": far}, **fields)


@pytest.mark.parametrize("dem", [lambda e, n: 115 + 0.015 * e, lambda e, n: 100 + 0 * e, lambda e, n: 120 + 0.03 * n])
def test_crossing_runways_meet_their_published_ends(dem):
    cross = published(110, 114, start=(0, -800), stop=(0, 800), names=("36", "18"))
    laid = SITE.lay_out(SITE.airport(published(100, 130), cross), dem)
    assert laid.height([-1000, 1000, 0, 0], [0, 0, -800, 800]) == pytest.approx([100, 130, 110, 114], abs=0.1)
    assert sharpest_change_of_grade(laid.height(ALONG, 0)) < 0.0015
    assert sharpest_change_of_grade(laid.height(0, ALONG[7:-7])) < 0.0015
    assert not laid.repairs


def test_a_dem_that_is_high_all_over_leaves_no_hump():
    laid = SITE.lay_out(SITE.airport(published(92, 92)))
    assert laid.height(ALONG, 0) == pytest.approx(92, abs=0.1)


@pytest.mark.parametrize("heights", [(None, None), (1955, 2045)])
def test_a_steep_strip_is_kept(heights):
    strip = published(*heights, start=(-250, 0), stop=(250, 0), width_m=20)
    laid = SITE.lay_out(SITE.airport(strip), lambda east, north: 2000 + 0.18 * east)
    assert laid.height([-250, 0, 250], 0) == pytest.approx([1955, 2000, 2045], abs=0.2)


def test_a_runway_along_a_hillside_is_nearly_level_across():
    laid = SITE.lay_out(SITE.airport(SITE.runway()), lambda east, north: 300 + 0.15 * north)
    assert np.abs(laid.height(ALONG, 20) - laid.height(ALONG, -20)).max() / 40 < 0.015
    assert laid.height(ALONG, 0) == pytest.approx(300, abs=0.5)


@pytest.mark.parametrize(("heading_deg", "aside_m", "fall"), [(90, 0, 0.7), (45, 20, 1.0), (20, 35, 0.5), (0, 15, 5.0)])
def test_a_runway_along_a_ridge_keeps_to_its_top(heading_deg, aside_m, fall):
    forward = np.array([np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))])
    posts = np.arange(-1800, 1800, 92.0) + aside_m
    across = np.abs(posts[:, None] * forward[1] - posts * forward[0])
    coarse = RegularGridInterpolator((posts, posts), 800 - np.clip(fall * (across - 60), 0, 300))
    airport = SITE.airport(SITE.runway(-600 * forward, 600 * forward, width_m=30), elevation_m=800)
    laid = SITE.lay_out(airport, lambda east, north: coarse((east, north)))
    assert laid.height(*(ALONG[14:-14, None] * forward).T) == pytest.approx(800, abs=5)


def test_a_ridge_needs_no_published_elevation_and_a_plain_is_not_raised_to_one():
    ridge = SITE.lay_out(SITE.airport(SITE.runway()), lambda east, north: 800 - 0.7 * np.maximum(abs(north) - 30, 0))
    assert ridge.height(ALONG, 0) == pytest.approx(800, abs=1)
    assert SITE.lay_out(SITE.airport(SITE.runway(), elevation_m=120)).height(ALONG, 0) == pytest.approx(100, abs=0.1)


def test_a_long_hump_is_followed():
    def hump(east, north):
        return 100 + 4 * np.cos(east / 500)

    assert SITE.lay_out(SITE.airport(SITE.runway()), hump).height(ALONG, 0) == pytest.approx(hump(ALONG, 0), abs=1)


@pytest.mark.parametrize(("east", "north", "side"), [(0, 0, 90), (300, 60, 120), (-960, 0, 90), (0, 0, 250)])
def test_a_building_in_the_dem_stays_off_the_runway(east, north, side):
    def dem(e, n):
        return 100 + 25.0 * (np.maximum(abs(e - east), abs(n - north)) < side / 2)

    assert SITE.lay_out(SITE.airport(SITE.runway()), dem).height(ALONG, 0) == pytest.approx(100, abs=0.5)


def test_a_height_far_off_the_dem_is_reported_and_not_used():
    laid = SITE.lay_out(SITE.airport(published(101, 400), elevation_m=400))
    assert laid.height(ALONG, 0) == pytest.approx(101, abs=0.5)
    assert [repair[:2] for repair in laid.repairs] == [("height-off-dem", "TEST"), ("height-off-dem", "TEST 27")]
    assert "300 m off the DEM" in laid.repairs[1].detail


@pytest.mark.parametrize("north", [1, 280])
def test_las_vegas_one_mistyped_height_does_not_warp_its_neighbours(north):
    twin = published(70, 100, start=(-1000, north), stop=(1000, north), names=("09L", "27R"))
    laid = SITE.lay_out(SITE.airport(published(100, 100), twin))
    assert [repair[:2] for repair in laid.repairs] == [("heights-conflict", "TEST 09L")]
    assert laid.height(ALONG, north) == pytest.approx(100, abs=0.1)


def test_a_dem_in_feet_is_reported_with_the_remedy():
    (repair,) = SITE.lay_out(SITE.airport(SITE.runway(), elevation_m=1609.3), lambda e, n: 5280 + 0 * e).repairs
    assert repair.code == "dem-in-feet"
    assert "3.28 times" in repair.detail
    assert "--unit" in repair.detail


def test_a_rooftop_helipad_raises_no_mound():
    pad = Helipad("H1", SITE.lon, SITE.lat, 0, 20, 20, height_m=135)
    assert SITE.lay_out(SITE.airport(helipads=(pad,))).height(0, 0) == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize("sea", [0, -40, np.nan])
def test_a_runway_on_fill_stays_above_the_sea(sea):
    airport = SITE.airport(SITE.runway(), elevation_m=4)
    shore = SITE.lay_out(airport, lambda east, north: np.where(east < 0, -0.005 * east, sea))
    assert shore.height(ALONG, 0).min() > 0.5
    assert SITE.lay_out(airport, lambda east, north: sea + 0 * east).height(ALONG, 0) == pytest.approx(4, abs=0.1)


def test_an_airport_below_sea_level_stays_there():
    laid = SITE.lay_out(SITE.airport(SITE.runway(), elevation_m=-3), lambda east, north: -4 + 0 * east)
    assert laid.height(ALONG, 0) == pytest.approx(-4, abs=0.1)


@given(st.floats(0, 15), st.floats(40, 500), st.floats(-6, 6))
def test_a_rough_dem_gives_a_smooth_runway_and_the_same_bits_twice(roughness, wavelength, rise):
    def dem(east, north):
        return 100 + roughness * np.sin(east / wavelength) * np.cos(north / 70)

    airport = SITE.airport(published(100, 100 + rise))
    laid = SITE.lay_out(airport, dem)
    assert sharpest_change_of_grade(laid.height(ALONG, 0)) < 0.0015
    assert laid.height([-1000, 1000], 0) == pytest.approx([100, 100 + rise], abs=0.5)
    assert laid.surface.heights_m.tobytes() == SITE.lay_out(airport, dem).surface.heights_m.tobytes()
