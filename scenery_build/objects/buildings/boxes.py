"""Fits a row of up to three boxes to each small outline, so that a house shaped like an L, T or U can be listed."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.segments import joining
from scenery_build.geometry.tables import concatenated, rows_of
from scenery_build.objects.buildings.plans import Plans

LARGEST_M2 = 700.0
# An outline that fills this share of its box is one box.
BOX_FILL = 0.9
_SLICES = 16
_BATCH = 256  # outlines, whose tables then fit the cache
# Every way to cut the slices in three runs, some of them empty: (ways, 4) bounds.
_CUTS = np.array([(0, first, second, _SLICES) for first in range(_SLICES) for second in range(first, _SLICES)])
# The walls of the boxes may stray this far from the outline, as a root mean square; each box must gain this much.
_TOLERANCE_M, _GAIN_M = 0.9, 0.3
_NARROWEST_M = 2.0
# FlightGear turns each box to the nearest 2.8 degrees, which would open cracks between boxes that only touch.
_OVERLAP_M = 0.4
_LEAST_SOLID_SHARE = 0.92


class Boxes(NamedTuple):
    """Rectangles in the plans of their blocks. Every block has at least one."""

    block: Ints
    centre_m: Floats  # (n, 2)
    half_m: Floats  # (n, 2): along the plan's x and y


def fit_boxes(outlines: Geometries, plans: Plans) -> tuple[Boxes, Bools]:
    """Return the boxes, and whether they pass for each outline. One that they do not has one box of its area."""
    fill = np.minimum(plans.fill, 1)
    is_small = (plans.area_m2 <= LARGEST_M2) & (shapely.get_num_interior_rings(outlines) == 0)
    whole = Boxes(np.arange(len(fill)), np.zeros_like(plans.half_m), plans.half_m * np.sqrt(fill)[:, None])
    is_fitted = is_small & (fill >= BOX_FILL)
    shaped = np.flatnonzero(is_small & ~is_fitted)
    rows = [_best_rows(outlines, plans, shaped[start : start + _BATCH]) for start in range(0, len(shaped), _BATCH)]
    is_row = np.zeros(len(fill), bool)
    for boxes in rows:
        is_row[boxes.block] = True
    return concatenated([rows_of(whole, ~is_row), *rows]), is_fitted | is_row


def _best_rows(outlines: Geometries, plans: Plans, shaped: Ints) -> Boxes:
    """The boxes of those among these blocks that a row along x or along y passes for."""
    lonlat, row = shapely.get_coordinates(outlines[shaped], return_index=True)
    edges_m, row = joining(plans.metres(lonlat, shaped[row]), row)
    half_m, area_m2 = plans.half_m[shaped], plans.area_m2[shaped]
    along, along_cost = _row_of_boxes(edges_m, row, half_m[:, 0], area_m2)
    across, across_cost = _row_of_boxes(edges_m[:, [1, 0, 3, 2]], row, half_m[:, 1], area_m2)
    across = Boxes(across.block, across.centre_m[:, ::-1], across.half_m[:, ::-1])
    is_along, is_across = np.isfinite(along_cost) & (along_cost <= across_cost), across_cost < along_cost
    rows = concatenated([rows_of(along, is_along[along.block]), rows_of(across, is_across[across.block])])
    return rows._replace(block=shaped[rows.block])


def _row_of_boxes(edges_m: Floats, row: Ints, half_length_m: Floats, area_m2: Floats) -> tuple[Boxes, Floats]:
    """The best boxes side by side along x for each outline, and their cost; that is inf where they do not pass."""
    step_m = 2 * half_length_m / _SLICES
    sides_m = _slice_ends(edges_m, row, (np.arange(_SLICES) + 0.5 - _SLICES / 2) * step_m[:, None])
    # A run's box has the mean of its slices' ends, so the longer the sums, the less the squares that are left over.
    sums_m = np.concatenate([np.zeros((2, len(step_m), 1)), sides_m.cumsum(axis=2)], axis=2)
    start, stop = np.triu_indices(_SLICES + 1, 1)
    explained = np.zeros((len(step_m), _SLICES + 1, _SLICES + 1))
    gains = ((sums_m[..., stop] - sums_m[..., start]) ** 2).sum(axis=0) / (stop - start) - 2 * _SLICES * _GAIN_M**2
    is_too_narrow = (step_m[:, None] * (stop - start) < _NARROWEST_M) & (stop - start < _SLICES)
    explained[:, start, stop] = np.where(is_too_narrow, -np.inf, gains)
    totals = sum(explained[:, _CUTS[:, run], _CUTS[:, run + 1]] for run in range(3))
    cost = ((sides_m**2).sum(axis=(0, 2)) - np.max(totals, axis=1)) / (2 * _SLICES)

    cuts = _CUTS[np.argmax(totals, axis=1)]
    block, run = np.nonzero(np.diff(cuts, axis=1))
    start, stop = cuts[block, run], cuts[block, run + 1]
    low_m, high_m = (sums_m[:, block, stop] - sums_m[:, block, start]) / (stop - start)
    near_m = start * step_m[block] - half_length_m[block] - _OVERLAP_M * (start > 0)
    far_m = stop * step_m[block] - half_length_m[block]
    centre_m = np.column_stack([far_m + near_m, high_m + low_m]) / 2
    half_m = np.column_stack([far_m - near_m, high_m - low_m]) / 2
    is_solid = area_m2 >= _LEAST_SOLID_SHARE * step_m * (sides_m[1] - sides_m[0]).sum(axis=1)
    is_close = cost - np.bincount(block) * _GAIN_M**2 <= _TOLERANCE_M**2
    return Boxes(block, centre_m, half_m), np.where(is_solid & is_close, cost, np.inf)


def _slice_ends(edges_m: Floats, row: Ints, slices_m: Floats) -> Floats:
    """(2, outlines, slices): the least and the greatest y of each outline at each x."""
    x0, y0, x1, y1 = edges_m.T
    edge, number = np.nonzero((x0[:, None] <= slices_m[row]) != (x1[:, None] <= slices_m[row]))
    place = row[edge] * _SLICES + number
    y = y0[edge] + (slices_m.ravel()[place] - x0[edge]) / (x1 - x0)[edge] * (y1 - y0)[edge]
    ends_m = np.repeat([[np.inf], [-np.inf]], slices_m.size, axis=1)
    np.minimum.at(ends_m[0], place, y)
    np.maximum.at(ends_m[1], place, y)
    return ends_m.reshape(2, *slices_m.shape)


def roof_spans_m(boxes: Boxes) -> tuple[Floats, Floats]:
    """Return the width that each box's roof spans, and the widest of each block. A lone box keeps its plan's ridge."""
    is_alone = np.bincount(boxes.block)[boxes.block] == 1
    spans_m = 2 * np.where(is_alone, boxes.half_m[:, 1], boxes.half_m.min(axis=1))
    widest_m = np.zeros(boxes.block.max(initial=-1) + 1)
    np.maximum.at(widest_m, boxes.block, spans_m)
    return spans_m, widest_m
