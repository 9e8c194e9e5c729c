"""Runway markings and lamps, from their pictures to a map."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.preview.airfield import paint_corners_m
from scenery_build.preview.labels import material_label
from scenery_build.preview.map_details import draw_details
from scenery_build.preview.runway_pictures import runway_picture
from scenery_build.preview.selection import Selection
from scenery_build.settings.materials import known_materials, material_colour
from tests.preview.scenes import LAMP, LETTER_BOX, preview

UNMARKED = {"pa_tiedown", "pa_taxiway", "pa_shoulder", "pa_shoulder_f"}


def test_every_marked_texture_has_a_picture_and_no_two_designators_look_alike():
    asphalt = {name for name in known_materials() if name.startswith("pa_")}
    assert {name for name in asphalt if runway_picture(name) is None} == UNMARKED
    pictures = [runway_picture(name) for name in asphalt - UNMARKED]
    assert all(picture.is_valid and shapely.box(0, 0, 1, 1).buffer(1e-9).covers(picture) for picture in pictures)
    designators = [runway_picture(name) for name in asphalt if len(name) <= len("pa_0l")]
    assert len({picture.wkb for picture in designators}) == len(designators) == 27


@given(
    st.lists(st.tuples(st.integers(0, 16), st.integers(0, 16)), max_size=8),
    st.integers(1, 5),
    st.integers(-3, 3),
    st.sampled_from([1, -1]),
)
def test_paint_does_not_depend_on_how_the_runway_is_cut_into_triangles(inner, repeats, first_v, handedness):
    points = shapely.multipoints(np.array([(0, 0), (16, 0), (16, 16), (0, 16), *inner]) / 16)
    shares = shapely.get_coordinates(shapely.delaunay_triangles(points)).reshape(-1, 4, 2)[:, :3]
    x, y = shares[..., 0] * 40 * handedness, shares[..., 1] * 60 * repeats
    picture = runway_picture("pa_R")
    painted_m = paint_corners_m(picture, np.stack([x, y, y / 50], axis=-1), shares * (1, repeats) + (0, first_v))
    upward_m2 = np.cross(painted_m[:, 1] - painted_m[:, 0], painted_m[:, 2] - painted_m[:, 0])[:, 2] / 2
    assert upward_m2.min() >= 0
    assert upward_m2.sum() == pytest.approx(picture.area * 40 * 60 * repeats)
    np.testing.assert_allclose(painted_m[..., 2], painted_m[..., 1] / 50, atol=1e-9)
    middles = painted_m.mean(axis=1)
    assert shapely.dwithin(picture, shapely.points(middles[:, 0] / 40 * handedness, middles[:, 1] / 60 % 1), 1e-9).all()


def test_triangles_with_no_usable_texture_get_no_paint():
    uv = np.array([np.zeros((3, 2)), np.full((3, 2), np.nan), np.full((3, 2), np.inf)], np.float32)
    assert not len(paint_corners_m(runway_picture("pa_rest"), np.ones((3, 3, 3)), uv))


def test_a_map_shows_a_letter_the_right_way_round_and_a_lamp_in_its_place(valley):
    grid = PixelGrid(LETTER_BOX, 300, 300)
    picture = Image.new("RGB", (300, 300))
    shown = draw_details(picture, grid, Selection(valley, None))
    assert sorted(material_label(*names) for names in shown.values()) == ["Green lights", "Runway markings"]
    rows, columns = np.nonzero((np.asarray(picture)[:, 30:-30] == material_colour("lf_sng_solid_white")).all(axis=-1))
    # The runway points north, so an L is heavier at its left and its foot.
    assert columns.mean() < (columns.min() + columns.max()) / 2 - 3
    assert rows.mean() > (rows.min() + rows.max()) / 2 + 3
    assert picture.getpixel(tuple(map(round, grid.pixels(*LAMP)))) == material_colour("RWY_GREEN_LIGHTS")


def test_only_a_map_of_a_small_area_has_markings(valley, tmp_path):
    def painted_pixels(*area):
        with Image.open(preview(valley, tmp_path / "map.png", "--size", 300, *area)) as picture:
            return (np.asarray(picture) == material_colour("lf_sng_solid_white")).all(axis=-1).sum()

    assert painted_pixels("--bounds", *LETTER_BOX) > 3000
    assert painted_pixels() < 30


@pytest.mark.parametrize(
    ("materials", "label"),
    [
        (["pa_0l", "pa_rest"], "Airport asphalt"),
        (["Canal", "IntermittentStream"], "Canal, intermittent stream"),
        (["IrrCropPastureCover"], "Irrigated crop pasture"),
        (["lf_runway_hold_border", "lf_solid_red_border"], "Yellow lines, red lines"),
        (["RWY_BLUE_TAXIWAY_LIGHTS"], "Blue lights"),
    ],
)
def test_materials_are_named_in_words(materials, label):
    assert material_label(*materials) == label


def test_no_label_is_a_code():
    assert all(material_label(name).replace(" ", "").isalpha() for name in known_materials())
