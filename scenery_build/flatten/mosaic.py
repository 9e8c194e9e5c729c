"""All DEMs as one, block by block on the world grid."""

import math
from collections.abc import Callable, Iterator
from typing import TypeGuard

import numpy as np

from scenery_build.flatten.feather import FEATHER_POSTS, fill_gaps
from scenery_build.flatten.grids import Grids, slope_posts
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, Cell
from scenery_build.geometry.segments import dilated
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Level, Window
from scenery_build.model.sources import SourceKind
from scenery_build.runtime.caching import cache_method

# A DEM this many times coarser knows less about a void than the void's own rim does.
_COARSEST_VOID_FILLER = 10
CACHED_BLOCKS = 48


class RawMosaic:
    """The stored posts as they are, sea depths included."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._block = cache_method(self._combined, CACHED_BLOCKS)

    def windows(self, box: Box) -> list[tuple[Window, Array]]:
        """The posts of each level that has any around the box, in metres, the winner first."""
        return self._measured_windows(box, lambda _: True)

    def heights_m(self, lon: Floats, lat: Floats) -> Floats:
        """Metres above sea level, at points any distance apart. NaN where there is no DEM."""
        shape, lon, lat = np.shape(lon), np.ravel(lon), np.ravel(lat)
        height_m = np.empty(len(lon))
        for rows, box in self.small_groups(lon, lat):
            height_m[rows] = Grids.of_windows(self.windows(box)).heights_m(lon[rows], lat[rows])
        return height_m.reshape(shape)

    def spacings_m(self, lon: Floats, lat: Floats) -> Floats:
        """Between the posts of the DEM that gives each point its height. Of no meaning where there is none."""
        spacing_m = np.empty(len(lon))
        for rows, box in self.small_groups(lon, lat):
            per_degree = {lattice.per_lat_degree for _, lattice in self._inputs.levels(SourceKind.DEM, box)}
            if len(per_degree) == 1:
                spacing_m[rows] = METRES_PER_DEGREE / per_degree.pop()
            else:
                spacing_m[rows] = Grids.of_windows(self.windows(box)).spacings_m(lon[rows], lat[rows])
        return spacing_m

    def small_groups(self, lon: Floats, lat: Floats) -> Iterator[tuple[Ints, Box]]:
        """The rows of a few points at a time and their bounds, so that no window is large."""
        for rows in groups_by_square(lon, lat, 8 if self._inputs.finest_per_degree(SourceKind.DEM) > 600 else 1):
            x, y = lon[rows], lat[rows]
            yield rows, Box(x.min(), y.min(), x.max(), y.max())

    def post_spacing_m(self, cell: Cell) -> float:
        """Of the finest DEM there; 0 if there is none."""
        levels = self._inputs.levels(SourceKind.DEM, cell.box)
        return min((METRES_PER_DEGREE / lattice.per_lat_degree for _, lattice in levels), default=0.0)

    def _windows_around(self, box: Box) -> list[tuple[Level, Window]]:
        levels = self._inputs.levels(SourceKind.DEM, box)
        return [(level, Window.around(level.lattice, box).grown(slope_posts(level.lattice))) for level in levels]

    def _measured_windows(self, box: Box, wanted: Callable[[Level], bool]) -> list[tuple[Window, Array]]:
        found = [(window, self._posts(level, window)) for level, window in self._windows_around(box) if wanted(level)]
        return [(window, values) for window, values in found if has_heights(values)]

    def _posts(self, level: Level, window: Window) -> Array | None:
        return self._pasted(self._block, level, window)

    @staticmethod
    def _pasted(block_at: Callable[[Level, Window], Array | None], level: Level, window: Window) -> Array | None:
        values = None
        for block, shift in window.blocks():
            if (heights_m := block_at(level, block)) is not None:
                values = np.full((window.rows, window.columns), np.nan, np.float32) if values is None else values
                window.paste(values, block.shifted(shift), heights_m)
        return values

    def _combined(self, level: Level, block: Window) -> Array | None:
        window = block.grown(FEATHER_POSTS)
        inner = window.overlap(block)
        sheets = self._inputs.sheets(SourceKind.DEM, level.priority, window)
        if not sheets:
            return None
        if not (sheets[0].filled[inner].any() or np.isnan(sheets[0].values[inner].min())):
            return np.array(sheets[0].values[inner])
        measured = [np.where(s.filled, np.nan, s.values) if s.filled.any() else s.values for s in sheets]
        heights_m = measured[0]
        for other_m in measured[1:]:
            heights_m = fill_gaps(heights_m, other_m)
        if not np.isnan(heights_m[inner]).any():
            return heights_m[inner].copy()

        has_own = np.any([~np.isnan(sheet.values) for sheet in sheets], axis=0)
        lower = self._measured_windows(window.box, lambda other: other.precedence < level.precedence)
        fine = [
            pair
            for pair in lower
            if pair[0].lattice.per_lat_degree * _COARSEST_VOID_FILLER >= level.lattice.per_lat_degree
        ]
        if fine:
            heights_m = fill_gaps(heights_m, np.where(has_own, resample(fine, window), np.float32("nan")))
        for sheet in sheets:
            heights_m = np.where(np.isnan(heights_m), sheet.values, heights_m)
        if lower:
            feather = dilated(has_own, FEATHER_POSTS)
            heights_m = fill_gaps(heights_m, np.where(feather, resample(lower, window), np.float32("nan")))
        return heights_m[inner].copy()


def has_heights(values_m: Array | None) -> TypeGuard[Array]:
    """Whether any post is known."""
    return values_m is not None and not (math.isnan(values_m[0, 0]) and np.isnan(values_m).all())


def groups_by_square(lon: Floats, lat: Floats, squares_per_degree: int) -> Iterator[Ints]:
    """The rows of the points in each square of a world grid."""
    if len(lon):
        square = np.floor(lat * squares_per_degree) * 1e5 + np.floor(lon * squares_per_degree)
        order = np.argsort(square, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(square[order])) + 1)


def resample(windows: list[tuple[Window, Array]], onto: Window) -> Array:
    """Metres at a window's posts, [row, column], from the first of the other windows that has any there."""
    lon, lat = np.meshgrid(onto.lons, onto.lats)
    return Grids.of_windows(windows).heights_m(lon.ravel(), lat.ravel()).reshape(lon.shape).astype(np.float32)
