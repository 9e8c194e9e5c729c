"""Finds the triangle under each pixel of an image, and the values there.

Positions are in pixels: x runs along a row and y down the rows, and pixel (0, 0) has its centre at (0.5, 0.5).
"""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints, offsets_of


class PixelRuns(NamedTuple):
    """An image as runs of pixels, row after row, each under one triangle."""

    triangle: Ints  # a row of the triangles that were rasterised
    length: Ints  # in pixels; they add up to the whole image
    shape: tuple[int, int]  # rows and columns

    def image(self, values: Array | None = None) -> Array:
        """[row, column] of each pixel's triangle, or of that triangle's entry in `values`. There must be runs."""
        each = self.triangle.astype(np.int32) if values is None else values[self.triangle]
        return np.repeat(each, self.length).reshape(self.shape)


def rasterise(x: Floats, y: Floats, triangles: Ints, columns: int, rows: int) -> PixelRuns:
    """The triangle over each pixel's centre, for triangles that cover the image without overlapping.

    `triangles` is (n, 3) rows of `x` and `y`, wound either way; they may reach beyond the image. A centre exactly on
    an edge goes to the triangle on the side of greater x, or of greater y if the edge is level.

    Every pixel gets a triangle, so an uncovered one is not marked: it takes the nearest covered pixel before it in
    its row, or else after it; an empty row takes the last covered pixel before it, or else the first in the image.
    There are no runs at all if the triangles miss every centre.
    """
    first_row = np.clip(np.ceil(y - 0.5), 0, rows).astype(np.int32)
    top, middle, bottom = triangles.T
    # Three swaps put the corners in order from north to south.
    top, middle = _northern_first(y, top, middle)
    middle, bottom = _northern_first(y, middle, bottom)
    top, middle = _northern_first(y, top, middle)

    halves = []
    for upper, lower in (top, middle), (middle, bottom):
        counts = first_row[lower] - first_row[upper]
        shown = np.flatnonzero(counts)
        counts = counts[shown]
        offsets = offsets_of(counts)
        row = np.arange(offsets[-1]) + np.repeat(first_row[upper[shown]] - offsets[:-1], counts)
        one = _crossings(x, y, top[shown], bottom[shown], counts, row, columns)
        other = _crossings(x, y, upper[shown], lower[shown], counts, row, columns)
        filled = one != other
        halves.append(((row * columns + np.minimum(one, other))[filled], np.repeat(shown, counts)[filled]))

    # One key for the start and the triangle, since a plain sort is several times quicker than an argsort.
    start, triangle = np.divmod(
        np.sort(np.concatenate([start * len(triangles) + triangle for start, triangle in halves])), len(triangles)
    )
    row = start // columns
    leads = np.diff(row, prepend=-1) > 0
    start[leads] = row[leads] * columns
    start[:1] = 0
    return PixelRuns(triangle, np.diff(start, append=columns * rows), (rows, columns))


def _northern_first(y: Floats, one: Ints, other: Ints) -> tuple[Ints, Ints]:
    ordered = y[one] <= y[other]
    return np.where(ordered, one, other), np.where(ordered, other, one)


def _crossings(x: Floats, y: Floats, upper: Ints, lower: Ints, counts: Ints, row: Ints, columns: int) -> Ints:
    """The first column east of each edge, in each of its rows. Both triangles on an edge get the same answer."""
    slope = (x[lower] - x[upper]) / (y[lower] - y[upper])
    at_row_zero = x[upper] + (0.5 - y[upper]) * slope - 0.5
    column = np.ceil(np.repeat(at_row_zero, counts) + np.repeat(slope, counts) * row)
    first: Ints = np.clip(column, 0, columns, out=column).astype(np.int64)
    return first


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
    # A run that fills a gap lies outside its triangle.
    return np.clip(result, values.min(), values.max())
