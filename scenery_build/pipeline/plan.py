"""Which cells have anything to build, how they are shared out, and the checks before a long run."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenery_build.errors import OutputError, StoreError
from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import ROWS_PER_DEGREE, Area, Box, Bucket, Cell, Quad, bucket_width_deg
from scenery_build.model.features import Layer
from scenery_build.model.records import AIRPORT
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind
from scenery_build.runtime.phrases import first_few
from scenery_build.settings.seas import named_seas
from scenery_build.store import Store
from scenery_build.store.schema import RASTER_KINDS, TOPICS

log = logging.getLogger(__name__)

# A bucket costs as much as this many stored samples before it holds anything, and a vertex as much as this many.
_BARE_BUCKET, _VERTEX = 20_000, 150
# Low estimates, so that a run is refused only if it surely cannot fit.
_BYTES_PER_BARE_BUCKET, _BYTES_PER_VERTEX = 3_000, 10
# A sector with this many vertices takes about 400 MB to flatten. Land cover yields a vertex for so many pixels.
_SECTOR_VERTICES, _PIXELS_PER_VERTEX = 600_000, 80
# Water takes far longer than its vertices suggest, so a cell is split sooner for it. A raster has a vertex of water for
# so many pixels.
_WATER_SQUARE_VERTICES, _PIXELS_PER_WATER_VERTEX = 60_000, 400
_LISTED_CELLS = 8
# Any of these can need a tile where the coastline has no land.
_ABOVE_THE_SEA = (
    Layer.LAND,
    Layer.PATCH,
    AIRPORT,
    Layer.ROAD,
    Layer.RAILWAY,
    Layer.PIER,
    Layer.BREAKWATER,
    Layer.OBSTACLE,
)
# These are read a bucket at a time.
_NOT_TERRAIN = (Layer.BUILDING, Layer.BUILDING_PART)


class Shard(NamedTuple):
    number: int = 1
    of: int = 1


class WorkPlan:
    def __init__(self, store: Store, inland: bool) -> None:
        self._store, self._inland = store, inland
        self._land, self._pixels = store.amount_of([Layer.LAND]), store.amount_of([SourceKind.LANDCOVER])
        self._water = store.amount_of([Layer.LAKE, Layer.RIVER]) + self._pixels // _PIXELS_PER_WATER_VERTEX
        self._vertices = store.amount_of(set(TOPICS) - {*_NOT_TERRAIN, *RASTER_KINDS})
        self._work = self._vertices * _VERTEX + store.amount_of(RASTER_KINDS)
        covered = store.coverage()
        self._has_dem = covered[SourceKind.DEM] != 0
        self._may_build = np.any([covered[topic] != 0 for topic in _ABOVE_THE_SEA], axis=0)

    def cells(self, area: Area | None) -> list[Cell]:
        """Those that may have land, quad by quad. With no area, all that do; or, inland, all that have a DEM."""
        may_build = self._may_build | self._enclosed_seas(between_shores=area is None)
        if area is None:
            rows, columns = np.nonzero(self._has_dem if self._inland else may_build)
            corners = zip((columns - 179.5).tolist(), (rows - 89.5).tolist(), strict=True)
            cells: Iterable[Cell] = {cell for lon, lat in corners for cell in Box(lon, lat, lon, lat).cells()}
        else:
            cells = (cell for cell in area.cells() if self._inland or _total(may_build, cell))
        return sorted(cells, key=lambda cell: (cell.quad, cell))

    def sectors(self, cell: Cell, area: Area | None = None) -> list[Sector]:
        """Those of the cell that have a bucket in the area."""
        load = _total(self._vertices, cell) + _total(self._pixels, cell) // _PIXELS_PER_VERTEX
        side = max(_side(load, _SECTOR_VERTICES), self.water_squares_across(cell))
        sectors = Sector.all_of(cell, side)
        return sectors if side == 1 or not area else [s for s in sectors if any(map(area.holds, s.box.buckets()))]

    def water_squares_across(self, cell: Cell) -> int:
        """Into how many rows and columns a cell is cut for its inland water."""
        return _side(_total(self._water, cell), _WATER_SQUARE_VERTICES)

    def water_square_of(self, sector: Sector) -> Sector:
        """The one of those squares that holds a sector."""
        corner = Bucket(sector.box.west, sector.box.south)
        return next(s for s in Sector.all_of(sector.cell, self.water_squares_across(sector.cell)) if s.holds(corner))

    def _enclosed_seas(self, *, between_shores: bool) -> Array:
        """The degrees of the named seas that the store has any shore of. FlightGear's own sea cannot stand for them."""
        found = np.zeros(self._land.shape, bool)
        for west, south, east, north in (sea.bounds for sea in named_seas()):
            degrees = np.s_[south + 90 : north + 90, west + 180 : east + 180]
            land = self._land[degrees] > 0
            between = (land.cumsum(axis=1) > 0) & (land[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
            found[degrees] = between if between_shores else land.any()
        return found

    def has_dem(self, cell: Cell) -> bool:
        """Whether any DEM reaches into the cell."""
        return bool(_total(self._has_dem, cell))

    def work(self, cell: Cell) -> int:
        """In stored samples, or their like."""
        return _total(self._work, cell) + _BARE_BUCKET * _bucket_count(cell)

    def quads_of(self, shard: Shard, cells: list[Cell]) -> set[Quad]:
        """Whole quads, each to the shard that has least so far, so that no two shards write the same file."""
        work: dict[Quad, int] = defaultdict(int)
        for cell in cells:
            work[cell.quad] += self.work(cell)
        totals, own = [0] * shard.of, set()
        for quad in sorted(work, key=lambda quad: (-work[quad], quad)):
            lightest = totals.index(min(totals))
            totals[lightest] += work[quad]
            own |= {quad} if lightest == shard.number - 1 else set()
        return own

    def check_elevation(self, cells: list[Cell]) -> None:
        """Raises StoreError if the store has no DEM at all, and warns of the cells with land that none reaches."""
        if cells and not self._has_dem.any():
            names = first_few([cell.name for cell in cells], _LISTED_CELLS)
            raise StoreError(f"{self._store} holds no DEM for the land in {names}. Run `scenery-build ingest dem`.")
        land = [cell for cell in cells if self._inland or _total(self._land, cell)]
        if bare := [cell.name for cell in land if not self.has_dem(cell)]:
            log.warning("No DEM reaches %s; land there will not be built.", first_few(bare, _LISTED_CELLS))

    def check_space(self, out: Path, new_cells: list[Cell]) -> None:
        """Raises OutputError if these cells, which the folder does not hold yet, surely cannot fit on its disk."""
        buildable = [cell for cell in new_cells if self.has_dem(cell)]
        needed = sum(
            _bucket_count(cell) // 2 * _BYTES_PER_BARE_BUCKET + _total(self._vertices, cell) * _BYTES_PER_VERTEX
            for cell in buildable
        )
        if needed > (free := shutil.disk_usage(out).free):
            raise OutputError(
                f"{out} has {free / 1e6:,.0f} MB free, and this area needs at least {needed / 1e6:,.0f} MB. "
                "Free some space, or give another --out."
            )


def _side(load: int, most: int) -> int:
    """The rows and columns, a power of two, that bring each part of a cell within the limit."""
    side = 1
    while load > most * side**2:
        side *= 2
    return side


def _total(world: Array, cell: Cell) -> int:
    return int(sum(world[cell.south + 90, cell.west + 180 : int(cell.box.east) + 180].tolist()))


def _bucket_count(cell: Cell) -> int:
    return ROWS_PER_DEGREE * max(1, int(1 / bucket_width_deg(cell.south)))
