"""Draws triangles into images.

Positions are in pixels: x runs along a row and y down the rows, and pixel (0, 0) has its centre at (0.5, 0.5).
"""

import math

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.runtime.kernels import kernel


def rasterise(x: Floats, y: Floats, triangles: Ints, values: Array, shape: tuple[int, int]) -> Array | None:
    """[row, column] of the value of the triangle over each pixel's centre; None if the triangles miss every centre.

    `triangles` is (n, 3) rows of `x` and `y`, wound either way; they may reach beyond the image. `values` has an
    integer for each, below its type's largest. A centre exactly on an edge goes to the triangle on the side of greater
    x, or of greater y if the edge is level.

    An uncovered pixel takes the nearest covered one before it in its row, or else after it. An empty row takes the
    nearest row before it, or else after it.
    """
    blank = np.iinfo(values.dtype).max
    image = np.full(shape, blank, values.dtype)
    _draw(image, x, y, np.ascontiguousarray(triangles, np.int32), values)
    gaps = np.flatnonzero(image.max(axis=1) == blank)
    image[gaps] = np.take_along_axis(image[gaps], _nearest_before(image[gaps] != blank), axis=1)
    covered = image[:, 0] != blank
    if covered.all():
        return image
    return image[_nearest_before(covered[None])[0]] if covered.any() else None


def _nearest_before(known: Array) -> Ints:
    """For each place in each row, the last known column up to it; or else the row's first known one."""
    columns = np.where(known, np.arange(known.shape[1]), known.argmax(axis=1, keepdims=True))
    return np.maximum.accumulate(columns, axis=1)


@kernel
def _draw(image: Array, x: Floats, y: Floats, triangles: Ints, values: Array) -> None:
    rows, columns = image.shape
    for number in range(len(triangles)):
        top, middle, bottom, value = triangles[number, 0], triangles[number, 1], triangles[number, 2], values[number]
        # Both triangles on an edge then work from its upper end, and so agree on where it crosses a row.
        if y[top] > y[middle]:
            top, middle = middle, top
        if y[middle] > y[bottom]:
            middle, bottom = bottom, middle
        if y[top] > y[middle]:
            top, middle = middle, top
        long_slope = (x[bottom] - x[top]) / (y[bottom] - y[top])
        for upper, lower in (top, middle), (middle, bottom):
            slope = (x[lower] - x[upper]) / (y[lower] - y[upper])
            for row in range(_first_centre(y[upper], rows), _first_centre(y[lower], rows)):
                one = _first_centre(x[top] + long_slope * (row + 0.5 - y[top]), columns)
                other = _first_centre(x[upper] + slope * (row + 0.5 - y[upper]), columns)
                for column in range(min(one, other), max(one, other)):
                    image[row, np.uint64(column)] = value  # unsigned, or the loop is not vectorised


@kernel
def _first_centre(position: float, size: int) -> int:
    """The first pixel whose centre is at or after a position, from 0 to `size`."""
    return math.ceil(min(max(position - 0.5, 0.0), size))


def interpolate(x: Floats, y: Floats, values: Floats, corners: Ints, at_x: Floats, at_y: Floats, under: Ints) -> Floats:
    """The vertices' `values` at points, each in the plane of its triangle: row `under` of `corners`.

    `at_x`, `at_y` and `under` are broadcast together. A result never leaves the range of `values`.
    """
    a, b, c = corners.T
    x1, y1, x2, y2 = x[b] - x[a], y[b] - y[a], x[c] - x[a], y[c] - y[a]
    rise1, rise2 = values[b] - values[a], values[c] - values[a]
    area = x1 * y2 - x2 * y1
    area[area == 0] = np.inf
    by_x, by_y = (rise1 * y2 - rise2 * y1) / area, (rise2 * x1 - rise1 * x2) / area
    result: Floats = (values[a] - by_x * x[a] - by_y * y[a])[under] + by_x[under] * at_x + by_y[under] * at_y
    # A pixel that fills a gap lies outside its triangle.
    return np.clip(result, values.min(), values.max())
