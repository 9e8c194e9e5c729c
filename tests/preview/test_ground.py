import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.grid import Area, Box, Quad
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.preview.ground import SAMPLES, GroundRenderer
from scenery_build.preview.selection import Selection, enclosing_box
from scenery_build.query import open_scenery


@given(st.lists(st.integers(-180, 170), min_size=1, max_size=8))
def test_the_enclosing_box_holds_every_box_and_wastes_nothing(wests):
    box = enclosing_box(np.array([(west, 0, west + 10, 1) for west in wests], float))
    spans = [max((west - start) % 360 for west in wests) + 10 for start in wests]
    assert box.east - box.west == (min(spans) if min(spans) <= 300 else 360)
    assert all((west - box.west) % 360 + 10 <= box.east - box.west for west in wests)


@pytest.mark.parametrize(
    ("scenery", "box"),
    [
        ("islands", Box(-158.01, 21.26, -157.76, 21.51)),
        ("fiji", Box(179.871, -17.011, 180.13, -16.872)),
        ("pole", Box(-180, -90, 180, -89.8)),
    ],
)
def test_the_drawn_ground_agrees_with_point_queries(request, scenery, box):
    folder = request.getfixturevalue(scenery)
    grid = PixelGrid(box, 301, 203)
    ground = GroundRenderer(Selection(folder, None)).render(grid)
    lon, lat = PixelGrid(box, grid.columns * SAMPLES, grid.rows * SAMPLES).centres()
    expected = open_scenery(folder).ground(lon, lat[:, None])
    differs = np.array(ground.materials)[ground.material] != np.array(expected.materials)[expected.material]
    assert differs.mean() < 0.0005
    # Flat faces sag below the curved surface between their corners.
    np.testing.assert_allclose(ground.height_m, expected.elevation_m[::SAMPLES, ::SAMPLES], atol=0.5)


def test_overviews_are_drawn_the_right_way_up(islands, all_is_vast):
    ground = GroundRenderer(Selection(islands, None)).render(PixelGrid(Box(-158, 21.25, -157.75, 21.5), 8, 8))
    assert np.isnan(ground.height_m[:4, 4:]).all()
    assert np.isnan(ground.height_m).sum() == 16
    assert (ground.material > 0).sum() == 48 * SAMPLES**2


def test_a_polar_quad_is_filled_by_the_bucket_that_overhangs_it(pole):
    selection = Selection(pole, Area(quads=(Quad(170, -90),)))
    for rows in (4, 40):  # from the overviews, and from the triangles
        ground = GroundRenderer(selection).render(PixelGrid(Box(170, -90, 181, -89.875), 110, rows))
        np.testing.assert_allclose(ground.height_m[:, :100], 2800, atol=1)
