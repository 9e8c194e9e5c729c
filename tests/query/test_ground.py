import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build import open_scenery
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import Box, Bucket, Quad
from tests.support.meshes import hill_mesh, hills, write_scenery

# Both sides of the antimeridian, of the equator and of a change of width, and the poles, whose buckets overhang.
PLACES = [
    (179.99, -17),
    (-180, -17),
    (5, 0),
    (5, -0.01),
    (7, 61.9),
    (7, 62),
    (7, -70),
    (7, -69.8),
    (-170, 90),
    (3, -90),
]


def mountains(lon, lat):
    return 15 * hills(lon, lat)


@pytest.fixture(scope="module")
def meshes():
    return [hill_mesh(Bucket.at(*place), side=8, height=mountains, jitter=0.1) for place in PLACES]


@pytest.fixture(scope="module")
def world(tmp_path_factory, meshes):
    return open_scenery(write_scenery(tmp_path_factory.mktemp("world"), meshes))


@given(st.integers(0, len(PLACES) - 1), st.integers(0, 999))
def test_a_point_on_a_face_gets_its_height_and_material(world, meshes, which, seed):
    for part in meshes[which].parts:
        for material, start, stop in part.bins:
            if not material.startswith("lf_"):
                weights = np.random.default_rng(seed).dirichlet([1, 1, 1], stop - start) * 0.7 + 0.1
                points = np.einsum("nk,nkj->nj", weights, part.positions_m[part.triangles[start:stop]])
                lon, lat, heights_m = to_geodetic(points)
                assert abs(world.elevation(lon, lat) - heights_m).max() < 0.01
                assert set(world.material(lon, lat)) == {material}


def test_the_strip_between_a_parallel_and_its_chord_takes_the_neighbours_height(world, meshes):
    part = meshes[4].parts[0]
    corners = part.positions_m[part.triangles]
    on_top = to_geodetic(corners)[1] > 62 - 1e-9
    weights = np.where(on_top, 0.499995, 0.00001)
    lon, lat, heights_m = to_geodetic(np.einsum("nk,nkj->nj", weights, corners)[on_top.sum(axis=1) == 2])
    assert (lat > 62).all()
    assert abs(world.elevation(lon, lat) - heights_m).max() < 0.005


def test_every_point_of_a_buckets_box_has_a_height_even_with_no_neighbour(world, meshes):
    for mesh in meshes:
        west, south, east, north = mesh.bucket.box
        lon, lat = np.linspace(west, east - 1e-9, 33), np.linspace(south, north - 1e-9, 9)[:, None]
        heights_m = world.elevation(lon, lat)
        assert np.isfinite(heights_m).all()
        assert abs(heights_m - mountains(lon, lat))[[0, -1], ::4].max() < 0.01


def test_poles_and_the_antimeridian_have_several_names(world):
    assert world.elevation(180, -16.95) == pytest.approx(world.elevation(-180, -16.95))
    assert world.elevation(190, 89.9) == pytest.approx(world.elevation(-170, 89.9))
    assert world.elevation([-170, 3], [90, -90]) == pytest.approx(mountains(0, np.array([90, -90])), abs=0.01)


def test_paint_is_not_ground(scenery):
    tile = scenery.tile(scenery.buckets()[0])
    lon, lat, height_m = tile.geodetic(tile.positions_m[tile.paint()["lf_sng_solid_yellow"][0]].mean(axis=0))
    assert scenery.elevation(lon, lat) == pytest.approx(height_m - 1, abs=0.01)
    assert scenery.material(lon, lat) == "pa_tiedown"


def test_no_bucket_means_no_answer(scenery):
    lon, lat = [-157.0, 10.0, np.nan, -157.95], [21.0, 10.0, 21.55, 21.55]
    assert np.isnan(scenery.elevation(lon, lat)).tolist() == [True, True, True, False]
    assert scenery.material(lon, lat).tolist() == ["", "", "", "Lake"]
    assert scenery.elevation([], []).shape == (0,)


@pytest.mark.parametrize(("lon", "lat", "message"), [(21.55, -157.95, "longitude first"), (np.inf, 0, "give degrees")])
def test_impossible_positions_are_refused(scenery, lon, lat, message):
    with pytest.raises(ValueError, match=message):
        scenery.elevation(lon, lat)


def test_bounds_pick_buckets_across_the_antimeridian_and_in_an_overhang(world):
    assert set(world.buckets((179, -18, -179, -16))) == {Bucket(179.875, -17.0), Bucket(-180.0, -17.0)}
    assert world.buckets(Bucket(179.875, -17.0).box) == [Bucket(179.875, -17.0)]
    assert world.buckets((-169, 89, -168, 90)) == [Bucket(-180.0, 89.875)]
    with pytest.raises(KeyError):
        world.tile(Bucket(5.5, 0.0))


def test_the_overview_shows_each_buckets_samples_in_their_places(world):
    for quad in world.quads:
        box, (heights_m, codes, names) = world.overview(quad)
        rows, columns = np.nonzero(codes)
        assert (np.isnan(heights_m) == (codes == 0)).all()
        lon, lat = box.west + (columns + 0.5) / 32, box.south + (rows + 0.5) / 32
        buckets = [Bucket.at(*place) for place in zip(lon, lat, strict=True)]
        assert {bucket.box for bucket in buckets} == set(map(tuple, world.catalogue(quad).boxes))
        steps = np.array([bucket.width_deg / 4 for bucket in buckets])
        lon = (lon // steps + 0.5) * steps
        assert abs(world.elevation(lon, lat) - heights_m[rows, columns]).max() < 0.6
        assert (world.material(lon, lat) == np.array(names)[codes[rows, columns]]).all()
    assert world.overview(Quad(-180, 80)).box == Box(-180, 80, -168, 90)


def test_a_tile_is_a_view_of_the_file_in_a_frame_that_it_describes(scenery):
    tile = scenery.tile(scenery.buckets()[0])
    for array in (tile.positions_m, tile.texture_uv, tile.bins()["Lake"], tile.lights()[0].positions_m):
        assert not array.flags.owndata and not array.flags.writeable and array.flags.aligned
    assert abs(tile.origin_m + tile.positions_m @ tile.axes - to_ecef(*tile.geodetic(tile.positions_m))).max() < 1e-4
    assert abs(tile.normals - (0, 0, 1)).max() < 0.01
    with pytest.raises(ValueError, match="no level -1"):
        tile.bins(-1)
