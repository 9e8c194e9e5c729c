"""Ribbons: straight strips that are level from side to side and slope evenly from end to end."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale
from scenery_build.geometry.segments import by_square, near
from scenery_build.geometry.tables import concatenated, rows_of


class Ribbons(NamedTuple):
    """A row for each ribbon."""

    ends: Floats  # (n, 4): the longitude and latitude of the centre line's start, then of its stop
    start_m: Floats  # above sea level; NaN where there is no DEM
    stop_m: Floats
    half_width_m: Floats
    precedence: Ints  # a Precedence

    @classmethod
    def between(cls, starts: Floats, stops: Floats, half_width_m: Floats | float, precedence: int) -> "Ribbons":
        """From rows of longitude, latitude and height."""
        ends = np.ascontiguousarray(np.concatenate([starts[:, :2], stops[:, :2]], axis=1))
        half_width_m = np.full(len(ends), half_width_m, np.float64)
        return cls(ends, starts[:, 2].copy(), stops[:, 2].copy(), half_width_m, np.full(len(ends), int(precedence)))

    @classmethod
    def concatenate(cls, parts: Sequence["Ribbons"]) -> "Ribbons":
        """The rows of any number of tables, in order."""
        return concatenated(parts) if parts else NO_RIBBONS

    @property
    def size(self) -> int:
        return len(self.ends)

    def take(self, rows: Ints | Bools) -> "Ribbons":
        """Only these rows."""
        return rows_of(self, rows)

    def within(self, box: Box) -> "Ribbons":
        """Those whose centre lines' bounds meet the box."""
        return self.take(np.flatnonzero(near(self.ends, *box)))

    def shifted(self, east_deg: float) -> "Ribbons":
        """The same, moved east."""
        return self._replace(ends=self.ends + np.array([east_deg, 0, east_deg, 0]))

    def with_known_heights(self) -> "Ribbons":
        """A ribbon that runs off the DEM stays level from there; one wholly off it is left out."""
        start_m = np.where(np.isnan(self.start_m), self.stop_m, self.start_m)
        stop_m = np.where(np.isnan(self.stop_m), start_m, self.stop_m)
        return self._replace(start_m=start_m, stop_m=stop_m).take(~np.isnan(start_m))


NO_RIBBONS = Ribbons.between(np.empty((0, 3)), np.empty((0, 3)), 0.0, 0)


class RibbonIndex(NamedTuple):
    """Square row * side + column of a grid over the box holds ribbons items[offsets[square] : offsets[square + 1]]."""

    offsets: Ints
    items: Ints
    box: Floats
    side: int

    @classmethod
    def of(cls, ribbons: Ribbons, reach_m: Floats, box: Box) -> "RibbonIndex":
        """Each ribbon is listed in the squares that come within its reach of its centre line."""
        side, corners = min(3 * int(math.sqrt(ribbons.size)) + 1, 512), np.array(box)
        x_per_y = 1 / max(lon_scale(max(abs(box.south), abs(box.north))), 1e-3)
        return cls(*by_square(ribbons.ends, reach_m / METRES_PER_DEGREE, x_per_y, corners, side, side), corners, side)
