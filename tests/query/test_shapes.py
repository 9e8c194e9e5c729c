"""Outlines, lines and random points."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from scenery_build import open_scenery
from scenery_build.geometry.grid import Bucket
from tests.support.meshes import hill_mesh, write_scenery


def square(west, reach):
    """Around the centre of an island; `reach` is a share of the bucket."""
    return shapely.Point(west + 1 / 16, 21.5625).buffer(reach / 8, cap_style="square")


def shapes(paths):
    return shapely.from_ragged_array(shapely.GeometryType.LINESTRING, paths.lonlat, (paths.offsets,))


def test_outlines_keep_holes_and_join_across_buckets(scenery):
    woods = shapely.union_all([square(west, 0.25) - square(west, 0.125) for west in (-158, -157.875)])
    assert scenery.outlines("MixedForest").hausdorff_distance(woods) < 1e-7
    (sea,) = scenery.outlines("Ocean").geoms
    assert len(sea.interiors) == 2 and sea.exterior.is_ccw
    assert scenery.outlines("Glacier").is_empty


def test_outlines_are_cut_to_the_bounds(scenery):
    bounds = (-157.94, 21.55, -157.0, 21.56)
    expected = scenery.outlines("MixedForest") & shapely.box(*bounds)
    assert (scenery.outlines("MixedForest", bounds) ^ expected).area < 1e-12 < expected.area


@settings(max_examples=20)
@given(st.sampled_from([(179.9, -17), (7, 61.9), (0, 90), (0, -90)]), st.integers(0, 999), st.integers(0, 2))
def test_the_outlines_of_speckle_are_valid_and_share_the_bucket_out(tmp_path_factory, place, seed, level):
    bucket, random = Bucket.at(*place), np.random.default_rng(seed)
    mesh = hill_mesh(bucket, side=8, airport=False, material=lambda x, y: random.choice(list("AAB"), len(x)))
    scenery = open_scenery(write_scenery(tmp_path_factory.mktemp("speckle"), [mesh]))
    a, b = (scenery.outlines(material, level=level) for material in "AB")
    box = shapely.box(*bucket.box)
    assert a.is_valid and b.is_valid
    assert ((a | b) ^ box).area + (a & b).area < (0.02 if level and abs(place[1]) == 90 else 1e-6) * box.area
    if level == 0 and abs(place[1]) < 90:
        lon, lat, _ = scenery.scatter("A", 1).T
        assert shapely.contains_xy(a, lon, lat).mean() > 0.99


@pytest.mark.parametrize(("layer", "material", "reach"), [("coast", "Ocean", 0.375), ("water", "Lake", 0.125)])
def test_shores_are_closed_rings_with_the_water_on_their_left(scenery, layer, material, reach):
    for full in (True, False):
        (paths,) = scenery.lines(layer, (-158, 21, -157.9, 22), full=full)
        (ring,) = shapes(paths)
        assert (paths.layer, paths.material, ring.is_closed) == (layer, material, True)
        assert ring.hausdorff_distance(square(-158, reach).exterior) < 1e-7
        assert shapely.is_ccw(ring) == (layer == "water")
        assert (len(ring.coords) > 6) == full


def test_a_shore_that_leaves_the_bucket_is_one_open_line(tmp_path):
    mesh = hill_mesh(Bucket(179.875, 0.0), airport=False, material=lambda x, y: np.where(y < 0.5, "Ocean", "Lake"))
    scenery = open_scenery(write_scenery(tmp_path, [mesh]))
    assert scenery.lines("coast")[0].lonlat.tolist() == [[180, 0.0625], [179.875, 0.0625]]
    assert scenery.lines("water") == []


def test_roads_at_map_scale_keep_their_ends_and_stay_within_50_m(scenery):
    (full,), (simple,) = scenery.lines("road", full=True), scenery.lines("road")
    assert len(simple.lonlat) < len(full.lonlat) / 3
    assert (shapely.hausdorff_distance(shapes(full), shapes(simple)) * 110_700 < 50).all()
    assert shapely.equals(shapely.boundary(shapes(full)), shapely.boundary(shapes(simple))).all()
    assert scenery.lines("railway") == []
    with pytest.raises(ValueError, match="choose from coast, water"):
        scenery.lines("roads")


def test_scatter_has_its_density_and_lies_evenly_on_the_ground(scenery):
    lon, lat, heights_m = scenery.scatter("Lake", 500).T
    area_km2 = Geod(ellps="WGS84").geometry_area_perimeter(scenery.outlines("Lake"))[0] / 1e6
    assert len(lon) == pytest.approx(500 * area_km2, rel=0.001)
    assert set(scenery.material(lon, lat)) == {"Lake"}
    assert abs(scenery.elevation(lon, lat) - heights_m).max() < 0.001
    counts = np.histogram2d(lon % 0.125, lat, 7)[0]
    assert counts.std() < 1.5 * np.sqrt(counts.mean())


def test_scatter_depends_on_the_seed_and_not_on_the_bounds(scenery):
    everywhere = scenery.scatter("Lake", 20, seed=3)
    assert np.array_equal(
        scenery.scatter("Lake", 20, (-157.81, 21, -157, 22), seed=3), everywhere[everywhere[:, 0] > -157.81]
    )
    assert not np.isin(scenery.scatter("Lake", 20, seed=4)[:, 0], everywhere).any()


@pytest.mark.parametrize(("per_km2", "message"), [(-1, "0 or more"), (np.nan, "0 or more"), (1e9, "lower the density")])
def test_an_impossible_density_is_refused(scenery, per_km2, message):
    with pytest.raises(ValueError, match=message):
        scenery.scatter("Lake", per_km2)
