"""Grids of pixels in longitude and latitude."""

import math
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale


def extent_m(box: Box) -> tuple[float, float]:
    """A box's width along its middle parallel, and its height."""
    shrink = lon_scale((box.south + box.north) / 2)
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
        """With square pixels, this many of them along the box's longer side."""
        return cls.of(box, max(extent_m(box)) / longer_side_px)

    @property
    def step_deg(self) -> tuple[float, float]:
        """A pixel's width and height."""
        return (self.box.east - self.box.west) / self.columns, (self.box.north - self.box.south) / self.rows

    @property
    def pixel_m(self) -> float:
        """A pixel's size from north to south."""
        return self.step_deg[1] * METRES_PER_DEGREE

    def centres(self) -> tuple[Floats, Floats]:
        """The longitude of each column and the latitude of each row."""
        across, down = self.step_deg
        return (
            self.box.west + (np.arange(self.columns) + 0.5) * across,
            self.box.north - (np.arange(self.rows) + 0.5) * down,
        )

    def pixels(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        """Pixels east and south of the north-west corner, with their fractions. Longitudes are not wrapped."""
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
