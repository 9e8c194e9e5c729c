"""Land cover outlines are smooth, and leave no gap between classes."""

import numpy as np
import shapely
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers
from scipy import ndimage

from scenery_build.geometry.segments import enclosed, joining
from scenery_build.simplify.pixels import merge_specks
from scenery_build.simplify.trace import traced
from tests.support.regions import Region

grids = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14), elements=integers(0, 3))


@given(grids)
def test_traced_outlines_enclose_exactly_the_pixels_of_each_class(classes):
    points, arc, sides = traced(classes)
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


def test_a_diagonal_edge_has_no_stairs_and_land_use_fills_in_beyond_the_raster(tmp_path):
    region = Region(tmp_path, reach_m=2000)
    region.dem(100)
    region.cover(lambda east, north: np.where(north > 0.3 * east, 41, 82))
    region.draw(({"landuse": "quarry"}, shapely.box(1000, -1500, 3500, -1000)))
    region.built()
    east, north, _ = region.vertices("DryCrop")
    on_edge = (abs(north - 0.3 * east) < 60) & (abs(east) < 1900)
    assert on_edge.sum() < 12
    assert list(region.material([1500, 3000, 3000], [-1200, -1200, 0])) == ["DryCrop", "OpenMining", "Default"]


def test_the_finer_of_two_rasters_wins(tmp_path):
    region = Region(tmp_path)
    region.dem(100)
    region.cover(lambda east, north: np.where(abs(north) < 1000, 11, 82), name="coarse.tif", per_degree=240)
    region.cover(lambda east, north: np.where(east < 0, 41, 0), name="fine.tif")
    region.built()
    assert list(region.material([-1500, -1500, 1500, 1500], [0, 2000, 0, 2000])) == ["DeciduousForest"] * 2 + [
        "Lake",
        "DryCrop",
    ]
