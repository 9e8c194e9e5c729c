"""Heights and land classes on a grid, read from a bucket's finished mesh so that objects stand right on both."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scenery_build.formats.quad.parts import ground_bins
from scenery_build.formats.ws3.layout import (
    BUCKET_LEVEL,
    CLASS_PIXELS,
    FINEST_LEVEL,
    HEIGHT_STEPS,
    RIVER_CLASS,
    SEA_CLASS,
    TileId,
)
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, wrapped_lon
from scenery_build.geometry.rasteriser import interpolate, rasterise
from scenery_build.model.mesh import BucketMesh
from scenery_build.model.scene import UNITS_PER_DEGREE
from scenery_build.settings.ws3 import ws3_table

_FINEST_TILES = 2 ** (FINEST_LEVEL - BUCKET_LEVEL)  # along a square's side
_STEPS, _PIXELS = _FINEST_TILES * HEIGHT_STEPS, _FINEST_TILES * CLASS_PIXELS
# Heights on such steps compress to half the size.
_STEPS_PER_METRE = 32
_NARROW = 128  # added to the class of a material that is drawn as a line
_CLOSING_PIXELS = 3  # from each side, which closes over 40 m


class SquareGrids(NamedTuple):
    """A tile of BUCKET_LEVEL at the detail of FINEST_LEVEL. Both grids are [row, column], with row 0 in the south."""

    id: TileId
    heights_m: Array
    classes: Array


class _SquarePlan(NamedTuple):
    """A mesh from above. Positions are in squares from the bucket's south-west corner."""

    x: Floats
    y: Floats
    height_m: Floats
    triangles: Ints
    classes: Array  # of each triangle


def sample_squares(mesh: BucketMesh) -> Iterator[SquareGrids]:
    """Each square of the bucket, west to east, but for those that are all sea."""
    whole, first = _plan_view(mesh), TileId.at(BUCKET_LEVEL, *mesh.bucket)
    squares = round(mesh.bucket.width_deg / BUCKET_HEIGHT_DEG)
    for number in range(squares):
        plan = _within_square(whole, number) if squares > 1 else whole
        if (plan.classes != SEA_CLASS).any():
            heights_m = _heights_m(plan)
            _follow_border(heights_m, plan, west=number == 0, east=number == squares - 1)
            heights_m = (np.rint(heights_m * _STEPS_PER_METRE) / _STEPS_PER_METRE + 0.0).astype(np.float32)
            yield SquareGrids(first._replace(column=first.column + number), heights_m, _classes(plan))


def _within_square(whole: _SquarePlan, number: int) -> _SquarePlan:
    """With the triangles that only touch it, so that both squares find the samples on their border in the same ones."""
    x = whole.x - number
    first, second, third = ((x > 1).astype(np.int8) - (x < 0))[whole.triangles.T]
    near = np.abs(first + second + third) < 3
    return whole._replace(x=x, triangles=whole.triangles[near], classes=whole.classes[near])


def _plan_view(mesh: BucketMesh) -> _SquarePlan:
    table, bins = ws3_table(), ground_bins(mesh.parts)
    classes = np.array([table.class_of(material) + _NARROW * (material in table.narrow) for material in bins], np.uint8)
    triangles, classes = np.concatenate(list(bins.values())), classes.repeat([len(rows) for rows in bins.values()])
    lon, lat, height_m = to_geodetic(np.concatenate([part.positions_m for part in mesh.parts]))
    west, south = mesh.bucket
    # Rounding undoes the trip through Earth-centred metres, so that a neighbour has the very same border.
    x, y = (
        np.rint(degrees * UNITS_PER_DEGREE) / (UNITS_PER_DEGREE * BUCKET_HEIGHT_DEG)
        for degrees in (wrapped_lon(lon, mesh.bucket.centre[0]) - west, lat - south)
    )
    return _SquarePlan(x, y, np.rint(height_m * 1024) / 1024, triangles, classes)


def _heights_m(plan: _SquarePlan) -> Floats:
    x, y, centres = plan.x * _STEPS + 0.5, plan.y * _STEPS + 0.5, np.arange(_STEPS + 1) + 0.5
    under = _drawn(x, y, plan.triangles, np.arange(len(plan.triangles), dtype=np.int32), _STEPS + 1)
    return interpolate(x, y, plan.height_m, plan.triangles, centres, centres[:, None], under)


def _drawn(x: Floats, y: Floats, triangles: Ints, values: Array, pixels: int) -> Array:
    image = rasterise(x, y, triangles, values, (pixels, pixels))
    assert image is not None, "a mesh covers its bucket"
    return image


def _follow_border(heights_m: Floats, plan: _SquarePlan, *, west: bool, east: bool) -> None:
    """Takes the samples on the bucket's border from the border's vertices alone, which its neighbour shares."""
    in_use = np.zeros(len(plan.x), bool)
    in_use[plan.triangles] = True
    sides = [(heights_m[0], plan.y == 0, plan.x), (heights_m[-1], plan.y == 1, plan.x)]
    sides += [(heights_m[:, 0], plan.x == 0, plan.y)] * west + [(heights_m[:, -1], plan.x == 1, plan.y)] * east
    for samples_m, on_side, along in sides:
        places, first = np.unique(along[on_side & in_use], return_index=True)
        if len(places):
            samples_m[:] = np.interp(np.arange(_STEPS + 1) / _STEPS, places, plan.height_m[on_side & in_use][first])


def _classes(plan: _SquarePlan) -> Array:
    classes = _drawn(plan.x * _PIXELS, plan.y * _PIXELS, plan.triangles, plan.classes, _PIXELS)
    flat = classes.ravel()
    row, column = np.divmod(np.flatnonzero(flat >= _NARROW), _PIXELS)
    for north, east in [(1, 0), (-1, 0), (0, 1), (0, -1)] * _CLOSING_PIXELS:
        beside = classes[np.clip(row + north, 0, _PIXELS - 1), np.clip(column + east, 0, _PIXELS - 1)]
        # Water must not close over a causeway.
        closes = beside < RIVER_CLASS
        classes[row[closes], column[closes]] = beside[closes]
        row, column = row[~closes], column[~closes]
    classes[row, column] -= _NARROW
    return classes
