"""Height grids, packed for kernels and read bilinearly."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.segments import kernel_lon_scale
from scenery_build.model.layout import AirportSurface
from scenery_build.model.rasters import Lattice, Window
from scenery_build.runtime.kernels import kernel

_LON, _LAT, _PER_LON, _PER_LAT, _OFFSET, _COLUMN, _ROW, _COLUMNS, _ROWS, _START = range(10)
# Shading follows the slope over at least this far each way, which hides the noise of single posts.
_SLOPE_REACH_M = 30.0
_STEEPEST_SHADING = 3.0
_HAIR_DEG = 2.0**-30


class Grids(NamedTuple):
    """The first grid that has a value at a point gives it. Each has at least two rows and two columns."""

    layout: Floats  # a row for each grid
    values: Array

    @classmethod
    def of_windows(cls, windows: Sequence[tuple[Window, Array]]) -> "Grids":
        """From windows of a DEM and their metres, the winner first."""
        return cls._packed([(0, 0, *window.lattice, *window[1:]) for window, _ in windows], [v for _, v in windows])

    @classmethod
    def of_surfaces(cls, surfaces: Sequence[AirportSurface]) -> "Grids":
        """One for each surface, in order."""
        rows = [
            (s.west, s.south, 1 / s.step_lon_deg, 1 / s.step_lat_deg, 0, 0, 0, *s.heights_m.shape[::-1])
            for s in surfaces
        ]
        return cls._packed(rows, [surface.heights_m for surface in surfaces])

    @classmethod
    def _packed(cls, rows: Sequence[tuple[float, ...]], grids: Sequence[Array]) -> "Grids":
        starts = accumulate((grid.size for grid in grids), initial=0)
        layout = np.array([(*row, start) for row, start in zip(rows, starts, strict=False)], np.float64).reshape(-1, 10)
        return cls(layout, np.concatenate([np.empty(0), *(grid.ravel() for grid in grids)], dtype=np.float32))

    def heights_m(self, lon: Floats, lat: Floats) -> Floats:
        """Metres at each point; NaN where no grid has a value."""
        return _heights_m(self.layout, self.values, np.ascontiguousarray(lon), np.ascontiguousarray(lat))

    def spacings_m(self, lon: Floats, lat: Floats) -> Floats:
        """Between the rows of the grid that gives each point its value; NaN where none does."""
        spacing_m = np.full(len(lon), np.nan)
        for number in reversed(range(len(self.layout))):
            has_value = ~np.isnan(self.only(number).heights_m(lon, lat))
            spacing_m[has_value] = METRES_PER_DEGREE / self.layout[number, _PER_LAT]
        return spacing_m

    def finer_than(self, spacing_m: float) -> "Grids":
        return Grids(self.layout[self.layout[:, _PER_LAT] * spacing_m > METRES_PER_DEGREE], self.values)

    def only(self, number: int) -> "Grids":
        """That grid alone."""
        return Grids(self.layout[number : number + 1], self.values)

    def slopes(self, lon: Floats, lat: Floats) -> Floats:
        """Rise over run to the east and north, (n, 2); 0 where no grid has a value."""
        return _slopes(self.layout, self.values, lon, lat)


def slope_posts(lattice: Lattice) -> int:
    """How many posts beyond a point its slope reads."""
    return math.ceil(_SLOPE_REACH_M / METRES_PER_DEGREE * max(lattice[:2])) + 1


@kernel
def bilinear(layout: Floats, values: Array, grid: int, lon: float, lat: float) -> float:
    """Missing posts are left out and the rest weigh more. NaN if all four are missing."""
    x = (lon - layout[grid, _LON]) * layout[grid, _PER_LON] - layout[grid, _OFFSET]
    y = (lat - layout[grid, _LAT]) * layout[grid, _PER_LAT] - layout[grid, _OFFSET]
    east, north = x - math.floor(x), y - math.floor(y)
    column, row = math.floor(x) - int(layout[grid, _COLUMN]), math.floor(y) - int(layout[grid, _ROW])
    columns = int(layout[grid, _COLUMNS])
    # With no branch here, numba counts no references to the arrays, which would take most of the time.
    is_inside = (column >= 0) & (column < columns - 1) & (row >= 0) & (row < layout[grid, _ROWS] - 1)
    south = int(layout[grid, _START]) + (row * columns + column) * is_inside
    posts = values[south], values[south + 1], values[south + columns], values[south + columns + 1]
    return _between_posts(posts, east, north, is_inside)


@kernel
def _between_posts(posts: tuple[float, float, float, float], east: float, north: float, is_inside: bool) -> float:
    south_west, south_east, north_west, north_east = posts
    if not is_inside:
        return math.nan
    height_m = (south_west * (1 - east) + south_east * east) * (1 - north)
    height_m += (north_west * (1 - east) + north_east * east) * north
    if not math.isnan(height_m):
        return height_m
    total = weights = 0.0
    for corner in range(4):
        if not math.isnan(posts[corner]):
            # Never quite 0, so that a point exactly on a missing post still has an answer.
            weight = (east if corner % 2 else 1 - east) * (north if corner // 2 else 1 - north) + 1e-12
            total, weights = total + weight * posts[corner], weights + weight
    return total / weights


@kernel
def _heights_m(layout: Floats, values: Array, lon: Floats, lat: Floats) -> Floats:
    height_m = np.full(len(lon), math.nan)
    for grid in range(len(layout)):
        for i in range(len(lon)):
            if math.isnan(height_m[i]):
                height_m[i] = bilinear(layout, values, grid, lon[i], lat[i])
    for i in range(len(lon)):
        for attempt in range(4 * len(layout) if math.isnan(height_m[i]) else 0):
            # A DEM reaches one post past its last, and a point exactly that far out belongs to it too.
            east, north = (attempt % 2 - 0.5) * _HAIR_DEG, (attempt // 2 % 2 - 0.5) * _HAIR_DEG
            if math.isnan(height_m[i]):
                height_m[i] = bilinear(layout, values, attempt // 4, lon[i] + east, lat[i] + north)
    return height_m


@kernel
def _slopes(layout: Floats, values: Array, lon: Floats, lat: Floats) -> Floats:
    slopes = np.zeros((len(lon), 2))
    for i in range(len(lon)):
        for grid in range(len(layout)):
            dx = max(1 / layout[grid, _PER_LON], _SLOPE_REACH_M / METRES_PER_DEGREE)
            dy = max(1 / layout[grid, _PER_LAT], _SLOPE_REACH_M / METRES_PER_DEGREE)
            east_m = bilinear(layout, values, grid, lon[i] + dx, lat[i]) - bilinear(
                layout, values, grid, lon[i] - dx, lat[i]
            )
            north_m = bilinear(layout, values, grid, lon[i], lat[i] + dy) - bilinear(
                layout, values, grid, lon[i], lat[i] - dy
            )
            if not math.isnan(east_m + north_m):
                east = east_m / (2 * dx * METRES_PER_DEGREE * kernel_lon_scale(lat[i]))
                slopes[i, 0] = min(max(east, -_STEEPEST_SHADING), _STEEPEST_SHADING)
                slopes[i, 1] = min(max(north_m / (2 * dy * METRES_PER_DEGREE), -_STEEPEST_SHADING), _STEEPEST_SHADING)
                break
    return slopes
