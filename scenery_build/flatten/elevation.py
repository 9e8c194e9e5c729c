"""The natural ground: the DEMs' mosaic with the sea's depths taken out, run on to the coast where it stops short."""

import numpy as np

from scenery_build.flatten.coastal_gaps import gap_posts, heights_in_gaps
from scenery_build.flatten.mosaic import CACHED_BLOCKS, RawMosaic, has_heights, resample
from scenery_build.flatten.seas import seas_of
from scenery_build.geometry.arrays import Array, Bools, Floats
from scenery_build.geometry.grid import Box, Cell
from scenery_build.geometry.segments import dilated, enclosed, near, outlines
from scenery_build.geometry.shapes import moved_east
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import BLOCK_SIDE, Level, Window
from scenery_build.model.sources import Repair
from scenery_build.runtime.caching import cache_method
from scenery_build.settings.seas import named_seas

_SHORE_POSTS = 2
# Posts to a degree. The block of a coarser DEM would take in a continent's coast.
_COARSEST_WITH_GAPS = 100
# The shore of an enclosed sea stands this far over it, where a DEM has the land as low as the water.
_FREEBOARD_M = 0.5
# So does the plain around a named sea, where it reads lower by less than this. A real depression is deeper.
_AWASH_M = 3.0


class DemMosaic(RawMosaic):
    """The ground before anything shapes it, in metres above sea level."""

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._sea_outlines = cache_method(self._outlines_by_level, 32)
        self._gap_block = cache_method(self._fill_block, CACHED_BLOCKS)

    def windows(self, box: Box) -> list[tuple[Window, Array]]:
        """The posts of each level around the box, in metres, the winner first, with coastal gaps filled."""
        found = []
        for level, window in self._windows_around(box):
            values = self._posts(level, window)
            if self._may_have_gaps(level) and (values is None or np.isnan(values.min())):
                gaps_m = self._pasted(self._gap_block, level, window)
                values = gaps_m if values is None else values if gaps_m is None else np.fmax(values, gaps_m)
            if has_heights(values):
                found.append((window, values))
        return found

    def coastal_gaps(self, box: Box) -> list[Repair]:
        """Says so if there is land in the box that lies beyond the DEM, and was given heights from the shore."""
        found = [np.empty((0, 2))]
        for level, window in (pair for pair in self._windows_around(box) if self._may_have_gaps(pair[0])):
            coast = self._coast(window)
            for block, shift in window.blocks() if len(coast) else ():
                own = block.shifted(shift)
                if near(coast, *own.box).any() and (gaps_m := self._gap_block(level, block)) is not None:
                    row, column = np.nonzero(~np.isnan(gaps_m) & self._sea_and_land(own)[1])
                    found.append(np.column_stack([own.lons[column], own.lats[row]]))
        posts = np.concatenate(found)
        if not len(posts := posts[((posts >= box[:2]) & (posts < box[2:])).all(axis=1)]):
            return []
        (lon, lat), place = posts[len(posts) // 2], (*posts.min(axis=0).tolist(), *posts.max(axis=0).tolist())
        detail = f"{len(posts):,} posts of land by the coast have no DEM; the ground there runs down to the shore"
        return [Repair.at("dem-short-of-coast", lon, lat, detail)._replace(place=place)]

    def _may_have_gaps(self, level: Level) -> bool:
        return not self._inputs.settings.inland and level.lattice.per_lat_degree >= _COARSEST_WITH_GAPS

    def _posts(self, level: Level, window: Window) -> Array | None:
        """Those under the sea, or so near it that they average its bed in, are no lower than it is."""
        values = super()._posts(level, window)
        if values is None or self._inputs.settings.inland or not (values < 0).any():
            return values
        posts = 1 if window.lattice.per_lat_degree < 600 else _SHORE_POSTS
        around = window.grown(posts)
        for level_m, edges in self._seas_around(around):
            near_sea = dilated(enclosed(edges, around.lons, around.lats), posts)[around.overlap(window)]
            floor_m = np.float32(level_m + _FREEBOARD_M if level_m else 0)
            values[near_sea & (values < min(floor_m, 0))] = floor_m
        for sea in named_seas():
            if window.box.intersects(box := Box(*sea.bounds)):
                lons, lats, floor_m = window.lons, window.lats[:, None], np.float32(sea.level_m + _FREEBOARD_M)
                is_beside = (lons >= box.west) & (lons < box.east) & (lats >= box.south) & (lats < box.north)
                values[is_beside & (values < floor_m) & (values > sea.level_m - _AWASH_M)] = floor_m
        return values

    def _fill_block(self, level: Level, block: Window) -> Array | None:
        """Heights for a block's posts that no DEM has and that lie by the coast; NaN for the rest."""
        own = self._block(level, block)
        window = block.grown(gap_posts(level.lattice))
        if (own is not None and not np.isnan(own.min())) or not len(self._coast(window)):
            return None
        values = self._posts(level, window)
        if not has_heights(values):
            # A rock may lie beyond the DEM's last block. With no DEM at all nearby, a file is missing.
            if super()._posts(level, block.grown(BLOCK_SIDE)) is None:
                return None
            values = np.full((window.rows, window.columns), np.nan, np.float32)
        sea_m, is_land = self._sea_and_land(window)
        missing = np.isnan(values)
        if (missing & is_land).any() and (others := self._measured_windows(window.box, level.__ne__)):
            missing &= np.isnan(resample(others, window))
        if not (missing & is_land).any():
            return None
        return heights_in_gaps(values, missing, sea_m, is_land, level.lattice)[window.overlap(block)]

    def _sea_and_land(self, window: Window) -> tuple[Array, Bools]:
        """The sea's level at each post, NaN ashore; and the posts that are ashore or next to a point of the coast."""
        sea_m = np.full((window.rows, window.columns), np.nan, np.float32)
        lons, lats = window.lons, window.lats
        for level_m, edges in self._seas_around(window):
            sea_m[enclosed(edges, lons, np.clip(lats, -89.9999, 89.9999))] = level_m
        is_land, (lon, lat) = np.isnan(sea_m), self._coast(window)[:, :2].T
        among = (lon > lons[0]) & (lon < lons[-1]) & (lat > lats[0]) & (lat < lats[-1])
        is_land[np.searchsorted(lats, lat[among]), np.searchsorted(lons, lon[among])] = True
        return sea_m, is_land

    def _coast(self, window: Window) -> Floats:
        """The sea's edges that come near a window, less those along which it was only cut into cells."""
        edges = np.concatenate([np.empty((0, 4)), *(e[near(e, *window.box)] for _, e in self._seas_around(window))])
        return np.asarray(edges[~((edges[:, :2] == edges[:, 2:]) & (edges[:, :2] % 1 == 0)).any(axis=1)])

    def _seas_around(self, window: Window) -> list[tuple[float, Floats]]:
        """The level and the outlines of each sea in the cells under a window."""
        parts = [pair for place in window.box.cells_touched() for pair in self._sea_outlines(*place)]
        levels_m = sorted({level_m for level_m, _ in parts})
        return [(own_m, np.concatenate([edges for level_m, edges in parts if level_m == own_m])) for own_m in levels_m]

    def _outlines_by_level(self, cell: Cell, shift_deg: float) -> list[tuple[float, Floats]]:
        polygons, level_m, _ = seas_of(self._inputs, cell)
        return [
            (own_m, outlines(moved_east(polygons[level_m == own_m], shift_deg))[0]) for own_m in set(level_m.tolist())
        ]
