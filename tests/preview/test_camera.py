"""How the viewer's camera moves."""

import math

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from scenery_build.query import open_scenery
from scenery_build.settings.materials import material_colour
from tests.preview.scenes import HELIPORT, LARGE_AIRPORT

LARGE, SMALL = (f"{airport.ident} {airport.name}" for airport in (LARGE_AIRPORT, HELIPORT))
PLAIN_M = 20


@pytest.fixture
def viewer(open_viewer, valley_page):
    return open_viewer(valley_page)


def test_orbiting_and_panning_into_a_mountain_keep_the_eye_over_it(viewer, valley):
    def clearance_m():
        lon, lat, height_m = viewer.eye()
        ground_m = open_scenery(valley).elevation(lon, lat)
        assert ground_m > 300, "the eye should be over the mountain"
        return height_m - ground_m

    viewer.go_to(LARGE)
    viewer.scroll(0, 0, -350)
    for _ in range(2):
        viewer.drag(310, -100)
    assert 2 < clearance_m() < 300
    for _ in range(2):
        viewer.drag(0, -30, pan=True)
        assert 2 < clearance_m() < 300
    # The lift is not a dead zone: the smallest drag raises the eye further.
    before_m = clearance_m()
    viewer.drag(0, 10)
    assert clearance_m() > before_m + 50


def test_no_sequence_of_moves_buries_the_eye(viewer, valley):
    moves = []
    for kind, x, y in np.random.default_rng(1).integers([0, -200, -150], [3, 200, 150], (300, 3)).tolist():
        zoom = f"camera.zoom({math.exp(x / 150 - 0.15)}, camera.pick([220, {190 + y}])?.position)"
        moves.append([f"camera.turn({x}, {y - 40})", f"camera.pan({x}, {y + 30})", zoom][kind])
    eyes = viewer.evaluate(f"[{', '.join(f'({move}, earth.place(camera.eye))' for move in moves)}]")
    lon, lat, height_m = ([eye[key] for eye in eyes] for key in ("lon", "lat", "heightM"))
    clearances_m = height_m - np.nan_to_num(open_scenery(valley).elevation(lon, lat))
    assert 1.9 < clearances_m.min() < 10


@pytest.mark.parametrize(("right", "down"), [(0, -300), (400, 0)], ids=["out to sea", "off the tiles"])
def test_panning_never_loses_the_land(viewer, right, down):
    viewer.go_to(LARGE)
    for _ in range(4):
        viewer.drag(right, down, pan=True)
    assert viewer.share_of(material_colour("Grassland")) > 0.05


def test_the_wheel_zooms_toward_the_pointer_and_the_readout_follows_the_camera(viewer):
    viewer.go_to(LARGE)
    pointed, height_m = viewer.under(90, 40), viewer.eye()[2]
    viewer.scroll(90, 40, -round(500 * math.log(4)))
    viewer.wait_for(lambda: viewer.eye()[2] < height_m / 2)
    assert viewer.eye()[2] - PLAIN_M == pytest.approx((height_m - PLAIN_M) / 4, rel=0.02)
    assert viewer.readout().lonlat == pytest.approx(pointed.lonlat, abs=2e-4)
    viewer.go_to(SMALL)
    assert viewer.readout().lonlat == pytest.approx((HELIPORT.lon, HELIPORT.lat), abs=2e-5)


def test_pinching_goes_all_the_way_to_the_ground(viewer, valley):
    for _ in range(3):
        viewer.pinch(20, -30, [6, 12, 24, 48, 96])
    viewer.settle()
    lon, lat, height_m = viewer.eye()
    assert 2 < height_m - open_scenery(valley).elevation(lon, lat) < 40


def test_dragging_turns_the_view_or_carries_the_ground_along(viewer):
    viewer.go_to(LARGE)
    viewer.drag(314, 0)
    east, north = np.subtract(viewer.under(40, 0).lonlat, viewer.under(-40, 0).lonlat)
    assert abs(north) > 20 * abs(east)
    grabbed = viewer.under(-30, 0).lonlat
    viewer.drag(60, 0, pan=True)
    assert viewer.readout().lonlat == pytest.approx(grabbed, abs=abs(north) / 10)


@pytest.mark.parametrize(("width", "height"), [(900, 400), (400, 700)])
def test_a_large_airport_and_a_helipad_each_fill_the_window(open_viewer, valley_page, width, height):
    viewer = open_viewer(valley_page, width, height)
    viewer.go_to(LARGE)
    ends = [(end.lon, end.lat) for runway in LARGE_AIRPORT.runways for end in runway.ends]
    offsets = np.array([viewer.offset_of(*end, PLAIN_M) for end in ends])
    assert 0.7 < np.abs(offsets / viewer.half_size()).max() < 0.9
    for end, offset in zip(ends, offsets, strict=True):
        assert viewer.under(*offset).lonlat == pytest.approx(end, abs=5e-4)

    viewer.go_to(SMALL)
    pad_edge = viewer.offset_of(HELIPORT.lon + 10 / 103_700, HELIPORT.lat, PLAIN_M)
    assert 0.2 < pad_edge[0] / viewer.half_size().min() < 0.8
    viewer.settle()
    marker, canvas = viewer.find("#markers [aria-current=true]"), viewer.canvas.rect
    assert marker.text == SMALL
    assert marker.rect["x"] + marker.rect["width"] / 2 == pytest.approx(canvas["x"] + canvas["width"] / 2, abs=2)


def test_the_keyboard_alone_reaches_an_airport_and_moves_the_camera(viewer):
    def press(*keys, shift=False):
        actions = ActionChains(viewer.browser, duration=0)
        (actions.key_down(Keys.SHIFT) if shift else actions).send_keys(*keys).key_up(Keys.SHIFT).perform()
        return viewer.readout().lonlat, viewer.eye()

    whole_m = viewer.eye()[2]
    (lon, lat), eye = press(Keys.TAB * 5, Keys.DOWN, Keys.DOWN, Keys.TAB)
    assert (lon, lat) == pytest.approx((HELIPORT.lon, HELIPORT.lat), abs=2e-5)
    moved, _ = press(Keys.RIGHT * 3, Keys.UP * 3)
    assert moved[0] > lon and moved[1] > lat
    centre, nearer = press("+")
    assert centre == pytest.approx(moved, abs=2e-5) and nearer[2] < eye[2] - 5
    centre, turned = press(Keys.LEFT * 4, shift=True)
    assert centre == pytest.approx(moved, abs=2e-5) and abs(turned[0] - nearer[0]) > 1e-4
    assert press(Keys.HOME)[1][2] == pytest.approx(whole_m)
