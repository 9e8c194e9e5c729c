"""What the viewer's page shows."""

import re
from itertools import combinations

import numpy as np
import pytest
import shapely

from scenery_build.preview.selection import Selection
from scenery_build.preview.viewer.places import MAX_FAULTS, fault_places
from scenery_build.query import open_scenery
from scenery_build.settings.materials import material_colour
from scenery_build.verify.report import FaultKind, VerifyReport
from tests.preview.scenes import AIRPORT, CREDIT, ISLANDS, LETTER_BOX, MARKUP, preview
from tests.support import tiles
from tests.support.meshes import hill_mesh, write_scenery

AIRPORT_NAME = f"{MARKUP} {MARKUP}"


@pytest.fixture(scope="module")
def page(islands, tmp_path_factory):
    return preview(islands, tmp_path_factory.mktemp("viewer") / "viewer.html", "--title", MARKUP)


def test_names_stay_text(open_viewer, page):
    viewer = open_viewer(page)
    viewer.go_to(AIRPORT_NAME)
    assert viewer.readout().lonlat == pytest.approx((AIRPORT.lon, AIRPORT.lat), abs=0.0002)
    assert viewer.browser.title == viewer.text("h1") == MARKUP
    assert viewer.text("#markers button") == AIRPORT_NAME
    assert viewer.text("footer") == CREDIT
    assert not viewer.browser.find_elements("tag name", "b")


def test_the_pointer_shows_the_material_and_height_of_the_quad_file(open_viewer, page, islands):
    viewer = open_viewer(page)
    _, materials, heights_m, places = zip(*(viewer.under(x, 65) for x in range(-170, 30, 25)), strict=True)
    assert len(set(materials)) >= 3
    assert list(materials) == open_scenery(islands).material(*np.transpose(places)).tolist()
    np.testing.assert_allclose(heights_m, open_scenery(islands).elevation(*np.transpose(places)), atol=0.3)
    assert viewer.under(80, -60) is None


def test_each_view_has_its_own_colours_and_a_legend_in_words(open_viewer, page):
    viewer = open_viewer(page)
    viewer.go_to(AIRPORT_NAME)
    assert viewer.share_of(material_colour("pa_tiedown")) > 0.2
    legend = viewer.find("#legend").get_attribute("innerText").splitlines()
    assert legend == ["Airport asphalt", "Grassland", "Lake", "Mixed forest", "Ocean", "White lights", "Yellow lines"]
    viewer.find("#height").click()
    assert viewer.share_of(material_colour("pa_tiedown")) < 0.01
    assert re.fullmatch(r"(\d+ m\s*){6}", viewer.find("#legend").get_attribute("innerText"))
    viewer.find("#night").click()
    assert (viewer.pixels().min(axis=-1) > 70).mean() < 0.01
    viewer.find("#wireframe").click()
    assert 0.01 < (viewer.pixels().min(axis=-1) > 70).mean() < 0.2


def test_a_runway_has_its_markings_and_lamps(open_viewer, valley_page):
    viewer = open_viewer(valley_page)
    west, south, east, north = LETTER_BOX
    viewer.evaluate(f"camera.frame([earth.position({west}, {south}, 20), earth.position({east}, {north}, 20)])")
    viewer.find("#material").click()
    assert (viewer.pixels().min(axis=-1) > 235).mean() > 0.01
    assert viewer.share_of(material_colour("RWY_GREEN_LIGHTS")) > 0


def test_a_fault_is_a_marker_that_one_can_go_to(open_viewer, tmp_path):
    mesh = tiles.grid_mesh(ISLANDS[0], 0.0, "NoSuchMaterial")
    folder = tiles.write_scenery(write_scenery(tmp_path, [mesh]), mesh)
    viewer = open_viewer(preview(folder, tmp_path / "viewer.html"))
    assert "1 fault." in viewer.text("header p")
    viewer.settle()
    viewer.find("#markers .Faults").click()
    assert viewer.readout().material == "NoSuchMaterial"
    assert re.fullmatch(r"Material 1: .*NoSuchMaterial.*", viewer.text("#markers .Faults"))
    assert viewer.find("#places").get_attribute("value") == "0"
    assert "Not checked for faults" in preview(folder, tmp_path / "viewer.html", "--no-faults").read_text("utf-8")


def test_a_fault_is_seen_from_near_by_unless_it_is_of_a_whole_bucket(islands):
    report = VerifyReport()
    report.add(FaultKind.CRACK, AIRPORT.lon, AIRPORT.lat, "a.btg", "it is open")
    report.add(FaultKind.UNREADABLE, *ISLANDS[0].centre, "a.btg", "it is cut short")
    radii_m = [place.extent[0][2] for place in fault_places(Selection(islands, None), report)]
    assert radii_m == pytest.approx([60, 6950], rel=0.01)


def test_a_common_fault_hides_no_rare_one(islands):
    report = VerifyReport()
    for kind in [FaultKind.CRACK] * (2 * MAX_FAULTS) + [FaultKind.WINDING]:
        report.add(kind, *ISLANDS[0].centre, "a.btg", "it is wrong")
    names = [place.name for place in fault_places(Selection(islands, None), report)]
    assert len(names) == MAX_FAULTS
    assert "Winding 1: it is wrong (a.btg)" in names


@pytest.mark.parametrize(("width", "height"), [(400, 640), (720, 360)])
def test_no_panel_covers_another(open_viewer, tmp_path, width, height):
    names = np.array(["Town", "Urban", "Scrub", "Sand", "Rock", "Lake", "Marsh", "Orchard", "EvergreenBroadCover"])
    mesh = hill_mesh(ISLANDS[0], material=lambda x, y: names[(x * len(names)).astype(int)])
    folder = write_scenery(tmp_path, [mesh], credits=[f"Source {number}, under a long licence" for number in range(12)])
    viewer = open_viewer(preview(folder, tmp_path / "viewer.html", "--title", "A long title " * 3), width, height)
    if width < 640:
        viewer.find("summary").click()
    assert viewer.find("#legend").is_displayed()
    assert viewer.under(0, 0)
    panels = "h1", "#material", "#wireframe", "#places", "main", "#status", "details", "footer"
    rects = {name: viewer.find(name).rect for name in panels}
    boxes = {name: shapely.box(r["x"], r["y"], r["x"] + r["width"], r["y"] + r["height"]) for name, r in rects.items()}
    assert [name for name, box in boxes.items() if not shapely.box(-1, -1, width + 1, height + 1).covers(box)] == []
    # Sizes are rounded to whole pixels.
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].buffer(-1).intersects(boxes[b])] == []
    assert boxes["main"].area > width * height / 4


def test_a_lost_context_is_explained_and_the_picture_comes_back(open_viewer, page):
    viewer = open_viewer(page)
    before = viewer.pixels()
    context = "document.querySelector('canvas').getContext('webgl2')"
    viewer.browser.execute_script(f"(window.loser = {context}.getExtension('WEBGL_lose_context')).loseContext()")
    viewer.wait_for(lambda: "reload the page" in viewer.text("#notice"))
    viewer.browser.execute_script("loser.restoreContext()")
    viewer.wait_for(lambda: not viewer.text("#notice"))
    np.testing.assert_array_equal(viewer.pixels(), before)
