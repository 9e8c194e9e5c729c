"""Pixel grids over the globe, and the triangle under each pixel."""

import math
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints, offsets_of
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box


def extent_m(box: Box) -> tuple[float, float]:
    """Its width along its middle parallel, and its height."""
    shrink = math.cos(math.radians((box.south + box.north) / 2))
    return (box.east - box.west) * shrink * METRES_PER_DEGREE, (box.north - box.south) * METRES_PER_DEGREE


class PixelGrid(NamedTuple):
    """Pixels of equal size in degrees. Row 0 is in the north, and pixel (0, 0) has its centre at (0.5, 0.5)."""

    box: Box
    columns: int
    rows: int

    @classmethod
    def of(cls, box: Box, pixel_m: float) -> "PixelGrid":
        """With pixels that are square on the box's middle parallel."""
        width_m, height_m = extent_m(box)
        return cls(box, max(1, round(width_m / pixel_m)), max(1, round(height_m / pixel_m)))

    @classmethod
    def fitted(cls, box: Box, longer_side_px: int) -> "PixelGrid":
        return cls.of(box, max(extent_m(box)) / longer_side_px)

    @property
    def step_deg(self) -> tuple[float, float]:
        return (self.box.east - self.box.west) / self.columns, (self.box.north - self.box.south) / self.rows

    @property
    def pixel_m(self) -> float:
        return self.step_deg[1] * METRES_PER_DEGREE

    def centres(self) -> tuple[Floats, Floats]:
        """The longitude of each column and the latitude of each row."""
        across, down = self.step_deg
        return (
            self.box.west + (np.arange(self.columns) + 0.5) * across,
            self.box.north - (np.arange(self.rows) + 0.5) * down,
        )

    def pixels(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        across, down = self.step_deg
        return (lon - self.box.west) / across, (self.box.north - lat) / down

    def window(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns whose centres lie in the box. Boxes that share a side share no pixel."""
        across, down = self.step_deg

        def between(start: float, stop: float, count: int) -> slice:
            return slice(*(min(max(math.ceil(edge - 0.5), 0), count) for edge in (start, stop)))

        return (
            between((self.box.north - box.north) / down, (self.box.north - box.south) / down, self.rows),
            between((box.west - self.box.west) / across, (box.east - self.box.west) / across, self.columns),
        )

    def part(self, column: int, row: int, columns: int, rows: int) -> "PixelGrid":
        """Some of its pixels, or more of the same beyond its sides."""
        across, down = self.step_deg
        west, north = self.box.west + column * across, self.box.north - row * down
        return PixelGrid(Box(west, north - rows * down, west + columns * across, north), columns, rows)


class PixelRuns(NamedTuple):
    """An image as runs of pixels, row after row, each under one triangle."""

    triangle: Ints
    length: Ints


def scan(x: Floats, y: Floats, triangles: Ints, columns: int, rows: int) -> PixelRuns:
    """The triangle over each pixel's centre, for triangles that cover the image once.

    Where they leave a gap, as at a pole, a run goes on to the next. There are no runs if they miss every centre.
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
    return PixelRuns(triangle, np.diff(start, append=columns * rows))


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
    """The corners' values at points, each in the plane of its row `under` of `corners`."""
    a, b, c = corners.T
    x1, y1, x2, y2 = x[b] - x[a], y[b] - y[a], x[c] - x[a], y[c] - y[a]
    rise1, rise2 = values[b] - values[a], values[c] - values[a]
    area = x1 * y2 - x2 * y1
    area[area == 0] = np.inf
    by_x, by_y = (rise1 * y2 - rise2 * y1) / area, (rise2 * x1 - rise1 * x2) / area
    result: Floats = (values[a] - by_x * x[a] - by_y * y[a])[under] + by_x[under] * at_x + by_y[under] * at_y
    # A run that fills a gap lies outside its triangle.
    return np.clip(result, values.min(), values.max())
