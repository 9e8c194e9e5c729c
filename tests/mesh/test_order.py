import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.arrays import offsets_of
from scenery_build.geometry.grid import Box
from scenery_build.mesh.order import along_curve, number_vertices, sort_triangles
from tests.support.tiles import lattice

BOX = Box(10, 45, 10.25, 45.125)


def test_points_follow_the_curve_even_just_outside_the_box():
    lon, lat = np.array([10.2, 10.2, 9.9999, 10.0, 10.05]), np.array([45.1251, 45.0, 45.1, 44.9999, 45.01])
    assert along_curve(BOX, lon, lat).tolist() == [3, 4, 1, 2, 0]


@given(st.integers(0, 999))
def test_ordering_keeps_each_triangle_with_its_winding_look_and_texture(seed):
    def faces(corners, look):
        return sorted((each, *np.roll(row, -row.argmin())) for row, each in zip(corners, look, strict=True))

    random = np.random.default_rng(seed)
    lon, lat, corners = lattice(BOX, 5, 4)
    corners = random.permutation(corners)[:30].astype(np.int32)
    look = random.integers(4, size=30, dtype=np.int32)
    points = along_curve(BOX, lon, lat)
    new_corners, new_look = sort_triangles(corners, look, offsets_of(np.bincount(look)), points)
    mapping = np.where(new_look < 2, -1, new_look)
    triangles, point, vertex_mapping = number_vertices(new_corners, mapping, points)

    assert faces(point[triangles], new_look) == faces(corners, look)
    assert (vertex_mapping[triangles] == mapping[:, None]).all()
    assert len(set(zip(point, vertex_mapping, strict=True))) == len(point) == len(np.unique(triangles))
    plain = [(each, row[0]) for each, row in zip(new_look, triangles, strict=True) if each < 2 and row[0] == min(row)]
    assert plain == sorted(plain) and len(plain) == (look < 2).sum()
