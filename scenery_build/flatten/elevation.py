"""The natural ground: all DEMs as one, block by block on the world grid, with the sea's depths taken out."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from scenery_build.flatten.feather import FEATHER_POSTS, fill_gaps
from scenery_build.flatten.grids import Grids, slope_posts
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, Cell
from scenery_build.geometry.segments import dilated, enclosed, outlines
from scenery_build.geometry.shapes import moved_east
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import BLOCK_SIDE, Level, Window
from scenery_build.model.sources import SourceKind
from scenery_build.simplify.shores import shores

# A DEM this many times coarser knows less about a void than the void's own rim does.
_COARSEST_VOID_FILLER = 10
_CACHED_BLOCKS = 32
_SHORE_POSTS = 2


class DemMosaic:
    def __init__(self, inputs: Inputs, *, keep_depths: bool = False) -> None:
        self._inputs, self._keep_depths = inputs, keep_depths or inputs.inland
        self._block = lru_cache(_CACHED_BLOCKS)(self._combined)
        self._sea_outline = lru_cache(32)(self._outline_of_sea)

    def windows(self, box: Box, below: Level | None = None) -> list[tuple[Window, Array]]:
        """The posts of each level that has any around the box, the winner first."""
        levels = self._inputs.levels(SourceKind.DEM, box)
        found = []
        for level in levels if below is None else [level for level in levels if level.precedence < below.precedence]:
            window = Window.around(level.lattice, box).grown(slope_posts(level.lattice))
            values = self._pasted(level, window)
            if values is not None and not np.isnan(values).all():
                found.append((window, values if self._keep_depths else self._without_depths(window, values)))
        return found

    def declare_reads(self, box: Box) -> None:
        """Touches all that `windows` can depend on within a box, so that the caller's stamp covers it too."""
        for level in self._inputs.levels(SourceKind.DEM, box):
            window = Window.around(level.lattice, box).grown(slope_posts(level.lattice) + _SHORE_POSTS)
            self._inputs.levels(SourceKind.DEM, window.grown(BLOCK_SIDE + FEATHER_POSTS).box)
            for cell, _ in () if self._keep_depths else window.box.cells_touched():
                self._inputs.piece(shores, cell)

    def heights_m(self, lon: Floats, lat: Floats) -> Floats:
        """Metres above sea level, at points any distance apart. NaN where there is no DEM."""
        shape, lon, lat = np.shape(lon), np.ravel(lon), np.ravel(lat)
        height_m = np.empty(len(lon))
        for rows, box in self.small_groups(lon, lat):
            height_m[rows] = Grids.of_windows(self.windows(box)).heights_m(lon[rows], lat[rows])
        return height_m.reshape(shape)

    def small_groups(self, lon: Floats, lat: Floats) -> Iterator[tuple[Ints, Box]]:
        """The rows of a few points at a time and their bounds, so that no window is large."""
        for rows in groups_by_square(lon, lat, 8 if self._inputs.finest_per_degree(SourceKind.DEM) > 600 else 1):
            x, y = lon[rows], lat[rows]
            yield rows, Box(x.min(), y.min(), x.max(), y.max())

    def post_spacing_m(self, cell: Cell) -> float:
        """Of the finest DEM there; 0 if there is none."""
        levels = self._inputs.levels(SourceKind.DEM, cell.box)
        return min((METRES_PER_DEGREE / lattice.per_lat_degree for _, lattice in levels), default=0.0)

    def _pasted(self, level: Level, window: Window) -> Array | None:
        values = None
        for block, shift in window.blocks():
            if (heights_m := self._block(level, block)) is not None:
                values = np.full((window.rows, window.columns), np.nan, np.float32) if values is None else values
                window.paste(values, block.shifted(shift), heights_m)
        return values

    def _combined(self, level: Level, block: Window) -> Array | None:
        window = block.grown(FEATHER_POSTS)
        inner = window.overlap(block)
        sheets = self._inputs.sheets(SourceKind.DEM, level.priority, window)
        if not sheets:
            return None
        measured = [np.where(s.filled, np.nan, s.values) if s.filled.any() else s.values for s in sheets]
        heights_m = measured[0]
        for other_m in measured[1:]:
            heights_m = fill_gaps(heights_m, other_m)
        if not np.isnan(heights_m[inner]).any():
            return heights_m[inner].copy()

        has_own = np.any([~np.isnan(sheet.values) for sheet in sheets], axis=0)
        lower = self.windows(window.box, below=level)
        fine = [
            pair
            for pair in lower
            if pair[0].lattice.per_lat_degree * _COARSEST_VOID_FILLER >= level.lattice.per_lat_degree
        ]
        if fine:
            heights_m = fill_gaps(heights_m, np.where(has_own, _resampled(fine, window), np.float32("nan")))
        for sheet in sheets:
            heights_m = np.where(np.isnan(heights_m), sheet.values, heights_m)
        if lower:
            feather = dilated(has_own, FEATHER_POSTS)
            heights_m = fill_gaps(heights_m, np.where(feather, _resampled(lower, window), np.float32("nan")))
        return heights_m[inner].copy()

    def _without_depths(self, window: Window, values: Array) -> Array:
        """Posts under the sea, or so near it that they average its bed in, are no lower than 0 m."""
        if not (values < 0).any():
            return values
        posts = 1 if window.lattice.per_lat_degree < 600 else _SHORE_POSTS
        around = window.grown(posts)
        edges = np.concatenate([self._sea_outline(*place) for place in around.box.cells_touched()])
        if not len(edges):
            return values
        near_sea = dilated(enclosed(edges, around.lons, around.lats), posts)[around.overlap(window)]
        return np.where(near_sea & (values < 0), np.float32(0), values)

    def _outline_of_sea(self, cell: Cell, shift_deg: float) -> Floats:
        return outlines(moved_east(self._inputs.piece(shores, cell).sea, shift_deg))[0]


def groups_by_square(lon: Floats, lat: Floats, squares_per_degree: int) -> Iterator[Ints]:
    """The rows of the points in each square of a world grid."""
    if len(lon):
        square = np.floor(lat * squares_per_degree) * 1e5 + np.floor(lon * squares_per_degree)
        order = np.argsort(square, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(square[order])) + 1)


def _resampled(windows: list[tuple[Window, Array]], onto: Window) -> Array:
    lon, lat = np.meshgrid(onto.lons, onto.lats)
    return Grids.of_windows(windows).heights_m(lon.ravel(), lat.ravel()).reshape(lon.shape).astype(np.float32)
