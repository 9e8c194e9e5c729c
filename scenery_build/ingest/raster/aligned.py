"""Copies a raster whose samples already lie on a world lattice."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import Box
from scenery_build.ingest.raster.pixels import Pixels
from scenery_build.model.rasters import BLOCK_SIDE, Lattice
from scenery_build.store.samples import is_broadcast

# ETOPO5's rounded step is 0.04 of a pixel out at the far end.
_TOLERANCE_PIXELS = 1 / 16
# Published grids divide the degree by products of 2, 3 and 5; any other fit is chance.
_ROUND_COUNTS = 2**10 * 3**4 * 5**4


class _LatticeAxis(NamedTuple):
    per_degree: int
    offset: float
    lowest: int  # the lattice's number for the file's westmost or southmost sample
    length: int
    descends: bool

    def overlap(self, wanted: range, turn: int = 0) -> tuple[range, range]:
        """Those of the wanted lattice numbers that the file has, and its own numbers for them in its own order."""
        found = range(max(wanted.start, self.lowest + turn), min(wanted.stop, self.lowest + turn + self.length))
        start, stop = found.start - self.lowest - turn, found.stop - self.lowest - turn
        return found, range(self.length - stop, self.length - start) if self.descends else range(start, stop)


class AlignedSampler:
    def __init__(self, pixels: Pixels, east: _LatticeAxis, north: _LatticeAxis) -> None:
        self._pixels, self._east, self._north = pixels, east, north
        self.lattice = Lattice(east.per_degree, north.per_degree, east.offset)

    @classmethod
    def of(cls, pixels: Pixels) -> "AlignedSampler | None":
        """None if the samples lie on no world lattice, or on too fine a one."""
        t = pixels.transform
        if t.b or t.d or not pixels.projection.is_wgs84_at(t.c + t.a * pixels.columns / 2, t.f + t.e * pixels.rows / 2):
            return None
        east, north = _fitted(t.c, t.a, pixels.columns), _fitted(t.f, t.e, pixels.rows)
        if not (east and north and east.offset == north.offset):
            return None
        too_fine = max(east.per_degree, north.per_degree) > pixels.quantity.finest_per_degree
        return None if too_fine else cls(pixels, east, north)

    def reach(self, rows: range, columns: range) -> Box:
        """A box around the samples that these pixels give."""
        east, north = self._east, self._north
        column = east.lowest + (east.length - columns.stop if east.descends else columns.start)
        row = north.lowest + (north.length - rows.stop if north.descends else rows.start)
        return self.lattice.box(column, row, len(columns), len(rows))

    def sample(self, column: int, row: int) -> Array | None:
        """The block that starts here, or None if it misses the file."""
        rows, file_rows = self._north.overlap(range(row, row + BLOCK_SIDE))
        half_turn = 180 * self.lattice.per_lon_degree
        wanted = range(max(column, -half_turn), min(column + BLOCK_SIDE, half_turn))
        block = None
        for turn in (-2 * half_turn, 2 * half_turn, 0):
            columns, file_columns = self._east.overlap(wanted, turn)
            if rows and columns:
                values = self._pixels.read(file_rows, file_columns)
                values = values[:: -1 if self._north.descends else 1, :: -1 if self._east.descends else 1]
                if values.shape == (BLOCK_SIDE, BLOCK_SIDE):
                    return values if is_broadcast(values) else np.ascontiguousarray(values)
                if block is None:
                    block = np.full((BLOCK_SIDE, BLOCK_SIDE), self._pixels.quantity.outside)
                place = np.s_[rows.start - row : rows.stop - row, columns.start - column : columns.stop - column]
                block[place] = values
        return block


def _fitted(edge_deg: float, step_deg: float, count: int) -> _LatticeAxis | None:
    per_degree = round(1 / abs(step_deg))
    if not per_degree or _ROUND_COUNTS % per_degree:
        return None
    low, high = sorted((edge_deg + step_deg * index) * per_degree for index in (0.5, count - 0.5))
    lowest = round(low * 2) / 2
    if max(abs(low - lowest), abs(high - (lowest + count - 1))) > _TOLERANCE_PIXELS:
        return None
    return _LatticeAxis(per_degree, lowest % 1, int(lowest // 1), count, step_deg < 0)
