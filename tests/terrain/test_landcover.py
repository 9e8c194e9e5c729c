"""Land cover: which source shows where, and in what shapes."""

import numpy as np
from hypothesis import assume, given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import floats, integers
from scipy import ndimage
from shapely import LineString, box

from scenery_build.geometry.segments import enclosed, joining
from scenery_build.geometry.thinning import line_ends
from scenery_build.simplify.pixels import merge_specks
from scenery_build.simplify.trace import round_corners, smooth_arcs, trace_arcs
from tests.support.cli import run
from tests.support.regions import Region

grids = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14), elements=integers(0, 3))


@given(grids)
def test_traced_outlines_enclose_exactly_the_pixels_of_each_class(classes):
    points, arc, sides = trace_arcs(classes)
    segments, arc = joining(points, arc)
    xs, ys = (np.arange(count) + 0.5 for count in classes.shape[::-1])
    for value in (1, 2, 3):
        own = np.concatenate([segments[sides[arc, 0] == value], segments[sides[arc, 1] == value][:, [2, 3, 0, 1]]])
        assert np.array_equal(enclosed(np.ascontiguousarray(own), xs, ys), classes == value)


@given(grids, integers(2, 9))
def test_large_patches_survive_the_merging_of_specks(classes, min_pixels):
    classes = classes + 1
    merged = classes.copy()
    merge_specks(merged, min_pixels)
    for value in np.unique(classes):
        patch, _ = ndimage.label(classes == value)
        large = (np.bincount(patch.ravel())[patch] >= min_pixels) & (patch > 0)
        assert (merged[large] == value).all()


@given(grids, floats(20, 80))
def test_smoothing_and_rounding_keep_loops_closed_and_junctions_in_place(classes, max_turn_deg):
    points, arc, _ = trace_arcs(classes)
    assume(len(arc))
    ends = points[line_ends(arc)].reshape(-1, 2, 2) / 3600
    is_loop = (points[line_ends(arc)][::2] % 1).any(axis=1)
    rounded, arc = round_corners(smooth_arcs(points / 3600, arc, is_loop), arc, is_loop, max_turn_deg, 30.0)
    after = rounded[line_ends(arc)].reshape(-1, 2, 2)
    assert np.array_equal(after[~is_loop], ends[~is_loop])
    assert np.array_equal(after[is_loop, 0], after[is_loop, 1])


def flat_region(folder, **place):
    region = Region(folder, **{"reach_m": 2000} | place)
    region.dem(100)
    return region


def build_with(region, settings):
    region.path("own.toml").write_text(settings)
    return run("--config", region.path("own.toml"), *region.arguments())


def streets(west, south, east, north, spacing_m=120):
    lines = [LineString([(x, south), (x, north)]) for x in range(west, east + 1, spacing_m)]
    lines += [LineString([(west, y), (east, y)]) for y in range(south, north + 1, spacing_m)]
    return [({"highway": "residential"}, line) for line in lines]


def test_a_diagonal_edge_has_no_stairs_and_land_use_fills_in_beyond_the_raster(tmp_path):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.where(north > 0.3 * east, 41, 82))
    region.draw(({"landuse": "meadow"}, box(1000, -1500, 3500, -1000)))
    region.built()
    east, north, _ = region.vertices("DryCrop")
    on_edge = (abs(north - 0.3 * east) < 60) & (abs(east) < 1900)
    assert on_edge.sum() < 12
    assert list(region.material([1500, 3000, 3000], [-1200, -1200, 0])) == ["DryCrop", "Grassland", "Default"]


def test_the_finer_of_two_rasters_wins(tmp_path):
    region = flat_region(tmp_path, reach_m=3000)
    region.cover(lambda east, north: np.where(abs(north) < 1000, 11, 82), name="coarse.tif", per_degree=240)
    region.cover(lambda east, north: np.where(east < 0, 41, 0), name="fine.tif")
    region.built()
    found = region.material([-1500, -1500, 1500, 1500], [0, 2000, 0, 2000])
    assert list(found) == ["DeciduousForest", "DeciduousForest", "Lake", "DryCrop"]
