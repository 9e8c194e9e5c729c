"""Levels of detail, judged in plan by shapely."""

from collections import Counter

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.formats.quad import encode_bucket
from scenery_build.formats.quad.chunks import Chunks
from scenery_build.formats.quad.tile import Tile
from scenery_build.geometry.grid import Bucket
from tests.support.meshes import hill_mesh, hills, island


def tile_of(mesh):
    return Tile(mesh.bucket, Chunks(memoryview(encode_bucket(mesh)), "test"))


def faces(tile, level):
    bins = tile.bins(level)
    corners = tile.positions_m[np.concatenate(list(bins.values()))].astype(float)
    return corners, np.repeat(list(bins), [len(triangles) for triangles in bins.values()])


def unpaired_edges(corners):
    places = [tuple(map(tuple, triangle)) for triangle in corners.round(3).tolist()]
    edges = Counter((triangle[k - 1], triangle[k]) for triangle in places for k in range(3))
    assert set(edges.values()) == {1}
    return {(start, end) for start, end in edges if (end, start) not in edges}


def heights_on(corners, xy):
    sides = corners[:, 1:] - corners[:, :1]
    normal = np.cross(sides[:, 0], sides[:, 1])
    return corners[:, 0, 2] - ((xy - corners[:, 0, :2]) * normal[:, :2]).sum(axis=1) / normal[:, 2]


def strays(tile, level):
    """The true distances that a level's error bounds, from the overlay of its triangles on the finest."""
    (fine, fine_materials), (coarse, coarse_materials) = faces(tile, 0), faces(tile, level)
    fine_shapes, coarse_shapes = shapely.polygons(fine[..., :2]), shapely.polygons(coarse[..., :2])
    i, j = shapely.STRtree(coarse_shapes).query(fine_shapes)
    pieces = shapely.intersection(fine_shapes[i], coarse_shapes[j])
    solid = shapely.area(pieces) > 1e-3
    xy, piece = shapely.get_coordinates(pieces[solid], return_index=True)
    i, j = i[solid][piece], j[solid][piece]
    height_m = abs(heights_on(fine[i], xy) - heights_on(coarse[j], xy)).max()
    changed = fine_materials[i] != coarse_materials[j]
    others = {name: shapely.union_all(fine_shapes[fine_materials != name]) for name in set(fine_materials[i][changed])}
    moved_m = shapely.distance(shapely.points(xy[changed]), [others[name] for name in fine_materials[i][changed]])
    return height_m, moved_m.max(initial=0)


@given(
    lat=st.sampled_from([-90, -60.1, 0, 21.3, 86, 89.5, 90]),
    side=st.integers(1, 12),
    seed=st.integers(0, 999),
    relief=st.sampled_from([0, 0.05, 1, 8]),
    materials=st.sampled_from(["one", "island", "speckle"]),
)
def test_levels_cover_the_bucket_keep_its_rim_and_stay_within_their_error(lat, side, seed, relief, materials):
    random = np.random.default_rng(seed)
    material = {
        "one": lambda x, y: "Scrub",
        "island": island,
        "speckle": lambda x, y: random.choice(["A", "B"], len(x)),
    }
    mesh = hill_mesh(
        Bucket.at(179.9, lat),
        side=side,
        height=lambda lon, lat: relief * hills(lon, lat),
        material=material[materials],
        airport=side in (8, 12),
        jitter=0.1,
        seed=seed,
    )
    tile = tile_of(mesh)
    for level in (1, 2):
        corners, _ = faces(tile, level)
        assert unpaired_edges(corners) == unpaired_edges(faces(tile, 0)[0])
        assert shapely.is_ccw(shapely.linearrings(corners[..., :2])).all()
        assert max(strays(tile, level)) <= tile.errors_m[level] + 0.01


def test_each_level_has_a_third_of_the_triangles_or_fewer_and_a_bound_near_the_truth():
    tile = tile_of(hill_mesh(Bucket.at(7, 47), side=48, jitter=0.2, airport=False))
    counts = [len(faces(tile, level)[0]) for level in range(3)]
    assert counts[0] > 3 * counts[1] > 7 * counts[2]
    assert tile.errors_m[1] < 5 * max(strays(tile, 1))


@pytest.mark.parametrize("level", [1, 2])
def test_no_triangle_mixes_the_textures_of_terrain_and_airport(level):
    tile = tile_of(hill_mesh(Bucket.at(7, 47), side=32, jitter=0.2))
    assert len(tile.bins(level)["pa_tiedown"]) < len(tile.bins()["pa_tiedown"])
    for material, triangles in tile.bins(level).items():
        assert ((tile.texture_uv[triangles] >= 1000) == (material == "pa_tiedown")).all()


@given(st.integers(0, 9999))
def test_the_error_of_a_single_collapse_on_rough_ground_is_exact(seed):
    random = np.random.default_rng(seed)
    rough = {"height": lambda lon, lat: random.uniform(0, 900, len(lon)), "material": lambda x, y: "Rock"}
    tile = tile_of(hill_mesh(Bucket.at(7, 47), side=2, jitter=0.3, airport=False, seed=seed, **rough))
    assert tile.errors_m[1] == pytest.approx(strays(tile, 1)[0], abs=0.01)
