import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.rasteriser import interpolate, rasterise

# Quarters of a pixel put many vertices and edges exactly on pixel centres.
quarters = st.integers(-8, 60).map(lambda count: count / 4)


@given(st.lists(st.tuples(quarters, quarters), max_size=30), st.integers(1, 13), st.integers(1, 13))
def test_each_pixel_gets_a_triangle_that_holds_its_centre(points, columns, rows):
    corners = [(-3, -3), (16, -3), (16, 16), (-3, 16)]
    faces = shapely.get_parts(shapely.delaunay_triangles(shapely.multipoints(corners + points)))
    x, y = shapely.get_coordinates(faces).T
    triangles = np.arange(len(x)).reshape(-1, 4)[:, :3]
    under = rasterise(x, y, triangles, np.arange(len(triangles), dtype=np.int32), (rows, columns))
    down, across = np.indices((rows, columns)) + 0.5
    assert shapely.distance(faces[under], shapely.points(across, down)).max() < 1e-9
    plane = interpolate(x, y, 2 * x - 3 * y + 1, triangles, across, down, under)
    np.testing.assert_allclose(plane, 2 * across - 3 * down + 1, atol=1e-9)


def test_uncovered_pixels_take_their_neighbours_and_a_miss_gives_nothing():
    x, y = np.array([1, 3, 1, 4, 6, 4.0]), np.array([1, 1, 2.5, 1, 1, 2.5])
    triangles, values = np.arange(6).reshape(2, 3), np.array([7, 9], np.uint8)
    assert rasterise(x, y, triangles, values, (3, 6)).tolist() == [[7, 7, 7, 7, 9, 9]] * 3
    assert rasterise(x + 10, y, triangles, values, (3, 6)) is None
