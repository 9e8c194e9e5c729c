"""Buildings, a bridge and an obstacle in each kind of preview."""

from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

from scenery_build.geometry.grid import Box
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.model.objects import BucketObjects, Footprints, Obstacles
from scenery_build.preview.map_details import draw_details
from scenery_build.preview.model import build_model
from scenery_build.preview.objects import BUILDING_COLOUR, OBSTACLE_COLOUR, building_primitives
from scenery_build.preview.selection import Selection
from scenery_build.query import open_scenery
from scenery_build.settings.materials import material_colour
from tests.preview.scenes import ISLANDS, MARKUP, preview
from tests.support.gltf import validated
from tests.support.meshes import hill_mesh, part, write_scenery

BUCKET = ISLANDS[0]
LON, LAT = BUCKET.centre
STEP_DEG = 1e-4
GROUND_M = 100


def degrees(x, y):
    return LON + x * STEP_DEG, LAT + y * STEP_DEG


def footprints(outlines, heights_m):
    count = len(outlines)
    keys = np.array([f"way/{number}" for number in range(count)], object)
    in_degrees = shapely.transform(outlines, lambda points: np.column_stack(degrees(*points.T)))
    return Footprints(keys, np.full(count, MARKUP, object), in_degrees, np.full(count, 100.0), np.add(heights_m, 100.0))


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """A tower block around a courtyard and a house; a mast to their east; and a deck over the house, 20 m up."""
    buildings = footprints([shapely.box(-9, 0, -3, 6) - shapely.box(-7, 2, -5, 4), shapely.box(0, 0, 2, 2)], [70, 6])
    lon, lat = degrees(np.array([1.0, 3, 3, 1]), np.array([-6.0, -6, 6, 6]))
    deck = part("bridges", lon, lat, np.full(4, 120.0), np.array([(0, 1, 2), (0, 2, 3)]), np.full(2, "Freeway"))
    rows = [
        ("node/1", "wind-turbine", *degrees(7, 0), 100, 190, True),
        ("way/0", "building", *degrees(-6, 3), 100, 170, True),
    ]
    obstacles = Obstacles(
        *(np.array(column, object if row < 2 else None) for row, column in enumerate(zip(*rows, strict=True)))
    )
    mesh = hill_mesh(BUCKET, height=lambda lon, lat: GROUND_M, material=lambda x, y: "Town", airport=False)
    objects = BucketObjects(footprints=buildings, obstacles=obstacles, solids=(deck,))
    return write_scenery(tmp_path_factory.mktemp("town"), [mesh], objects={BUCKET: objects})


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=3, max_size=7), min_size=1, max_size=4)
)
def test_a_prism_faces_outward_and_roofs_its_outline_once(town, rings):
    outlines = shapely.get_parts(shapely.make_valid([shapely.Polygon(ring) for ring in rings], method="structure"))
    outlines = outlines[shapely.area(outlines) > 0]
    assume(len(outlines))
    heights_m = np.arange(len(outlines)) + 5.0
    (prisms,) = building_primitives(open_scenery(town).tile(BUCKET), footprints(outlines, heights_m))
    corners_m = prisms.positions_m[prisms.elements]
    areas_m2 = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0]) / 2
    plans_m2 = shapely.area(outlines) * 10.371 * 11.072  # the metres in a step east and north
    assert np.abs(areas_m2[:, 2]).sum() == pytest.approx(plans_m2.sum(), rel=0.002, abs=0.1)
    # By the divergence theorem, the walls give the volume only if they all face outward.
    assert areas_m2[:, 0] @ corners_m[..., 0].mean(axis=1) == pytest.approx(plans_m2 @ heights_m, rel=0.002, abs=1)


def test_another_reader_finds_the_objects_in_the_glb_at_their_height(town, tmp_path):
    path = preview(town, tmp_path / "model.glb")
    assert validated(path)["drawCallCount"] == 4
    tops_m = {mesh.visual.material.name: mesh.bounds[1, 1] for mesh in trimesh.load_scene(path).geometry.values()}
    assert tops_m == pytest.approx(
        {"Town": 100, "Buildings": 170, "Structure_Freeway": 120, "wind-turbine": 190}, abs=0.01
    )


def test_a_triangle_limit_costs_the_lowest_buildings_first_and_says_so(town):
    model = build_model(Selection(town, None), 512 + 6 + 35)
    assert model.detail == "full detail, less the 1 lowest buildings"
    (tower,) = (primitive for primitive in model.objects if primitive.material == "Buildings")
    assert set(tower.positions_m[:, 1].round()) == {100, 170}


def test_kml_extrudes_from_the_ground_and_floats_the_deck(town, tmp_path):
    found = {}
    for folder in ElementTree.parse(preview(town, tmp_path / "map.kml")).findall(".//{*}Folder"):
        for mark in folder.findall("{*}Placemark"):
            if mode := mark.findtext(".//{*}altitudeMode"):
                points = [point for line in mark.findall(".//{*}coordinates") for point in line.text.split()]
                heights_m = {round(float(point.split(",")[2])) for point in points}
                key = folder.findtext("{*}name"), mark.findtext("{*}name")
                found[key] = mode, mark.findtext(".//{*}extrude"), heights_m
    assert found == {
        ("Buildings", MARKUP): ("relativeToGround", "1", {6, 70}),
        ("Bridges", "Freeway"): ("absolute", None, {120}),
        ("Obstacles", "Wind turbine"): ("relativeToGround", "1", {90}),
        ("Obstacles", "Building"): ("relativeToGround", "1", {70}),
    }


def test_a_map_shows_what_is_highest_and_leaves_a_courtyard_open(town):
    grid = PixelGrid(Box(*degrees(-10, -10), *degrees(10, 10)), 200, 200)
    picture = Image.new("RGB", (200, 200))
    draw_details(picture, grid, Selection(town, None))
    expected = {
        (-8, 1): BUILDING_COLOUR,
        (-6, 3): (0, 0, 0),
        (0.5, 1): BUILDING_COLOUR,
        (1.5, 1): material_colour("Freeway"),
        (7, 0): OBSTACLE_COLOUR,
    }
    assert {at: picture.getpixel(tuple(map(round, grid.pixels(*degrees(*at))))) for at in expected} == expected


def test_the_viewer_draws_and_names_a_roof(open_viewer, town, tmp_path):
    viewer = open_viewer(preview(town, tmp_path / "viewer.html"))
    viewer.evaluate(f"camera.frame([-200, 200].map((x) => add(earth.position{(*degrees(-8, 1), 170)}, [x, 0, 0])))")
    viewer.find("#material").click()
    assert viewer.readout()[::2] == ("Buildings", 170)
    assert viewer.share_of(BUILDING_COLOUR) > 0.005
