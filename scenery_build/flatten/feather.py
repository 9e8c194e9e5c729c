"""Joins two DEMs without a step: the better one stands as it is, and the other is bent to meet it."""

import math

import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.runtime.kernels import kernel

FEATHER_POSTS = 32


def fill_gaps(better_m: Array, other_m: Array) -> Array:
    """Heights in metres: `better_m`, with its gaps taken from `other_m` bent to meet their rims."""
    gaps = np.isnan(better_m)
    if not (gaps & ~np.isnan(other_m)).any():
        return better_m
    difference_m = better_m - other_m
    if (abs(difference_m) > 0).any():
        other_m = other_m + _spread(difference_m, gaps)
    return np.where(gaps, other_m, better_m)


@kernel
def _spread(difference_m: Array, gaps: Array) -> Array:
    """Carries the difference ring by ring into the gaps: whole for half the feather, then fading."""
    rows, columns = difference_m.shape
    bend_m, ring_of = np.zeros_like(difference_m), np.full((rows, columns), FEATHER_POSTS, np.int32)
    queue, start, size = np.empty(rows * columns, np.int64), 0, 0
    for row in range(rows):
        for column in range(columns):
            if not math.isnan(difference_m[row, column]):
                ring_of[row, column], queue[size] = 0, row * columns + column
                size += 1
    while start < size:
        row, column = divmod(queue[start], columns)
        ring, total, count = ring_of[row, column], 0.0, 0
        start += 1
        for y in range(max(row - 1, 0), min(row + 2, rows)):
            for x in range(max(column - 1, 0), min(column + 2, columns)):
                if ring_of[y, x] < ring:
                    total, count = total + difference_m[y, x], count + 1
                elif gaps[y, x] and ring_of[y, x] > ring + 1:
                    ring_of[y, x], queue[size] = ring + 1, y * columns + x
                    size += 1
        if ring:
            difference_m[row, column] = total / count
            bend_m[row, column] = total / count * min(1.0, 2 * (1 - ring / FEATHER_POSTS))
    return bend_m
