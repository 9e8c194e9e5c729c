"""Elevation and land cover on fixed world lattices, in square blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools
from scenery_build.geometry.grid import Box
from scenery_build.model.sources import Source

BLOCK_SIDE = 256
NO_CLASS = 65535


class Lattice(NamedTuple):
    """Sample (column, row) lies at ((column + offset) / per_lon_degree, (row + offset) / per_lat_degree) degrees.

    Columns count east from Greenwich and rows north from the equator, so both can be negative. Stored columns lie in
    [-180, 180) degrees: a sample at 180 E is stored at 180 W. A sample is a DEM post or a pixel's centre.
    """

    per_lon_degree: int
    per_lat_degree: int
    offset: float  # 0 or 0.5

    @property
    def samples_per_square_degree(self) -> int:
        """Its density, by which the finer of two is told."""
        return self.per_lon_degree * self.per_lat_degree

    def box(self, column: int, row: int, columns: int, rows: int) -> Box:
        """The outline of the pixels around these samples."""
        west, south = column + self.offset - 0.5, row + self.offset - 0.5
        return Box(
            west / self.per_lon_degree,
            south / self.per_lat_degree,
            (west + columns) / self.per_lon_degree,
            (south + rows) / self.per_lat_degree,
        )


@dataclass(frozen=True)
class Block:
    """BLOCK_SIDE samples square, indexed [row, column] with row 0 in the south.

    Elevation is float32 metres, NaN where the source has none. Land cover is the source's own class as uint16,
    NO_CLASS where it has none.
    """

    lattice: Lattice
    column: int  # of its first sample, a multiple of BLOCK_SIDE
    row: int
    values: Array
    filled: Bools | None = None  # the posts that were voids, and are interpolated

    @property
    def box(self) -> Box:
        """The outline of its pixels, in degrees."""
        return self.lattice.box(self.column, self.row, BLOCK_SIDE, BLOCK_SIDE)


class Level(NamedTuple):
    """The rasters of one priority on one lattice, which are read as one mosaic."""

    priority: int
    lattice: Lattice

    @property
    def precedence(self) -> tuple[int, int, Lattice]:
        """The highest wins."""
        return self.priority, self.lattice.samples_per_square_degree, self.lattice


class Window(NamedTuple):
    """Some samples of a lattice. Columns may run past the antimeridian."""

    lattice: Lattice
    column: int
    row: int
    columns: int
    rows: int

    @classmethod
    def around(cls, lattice: Lattice, box: Box) -> "Window":
        """The samples in a box, and the next beyond each side."""
        per_lon, per_lat, offset = lattice
        west, east = (int((lon * per_lon - offset) // 1) for lon in (box.west, box.east))
        south, north = (int((lat * per_lat - offset) // 1) for lat in (box.south, box.north))
        return cls(lattice, west, south, east - west + 2, north - south + 2)

    def grown(self, samples: int) -> "Window":
        """With this many more samples on each side."""
        lattice, column, row, columns, rows = self
        return Window(lattice, column - samples, row - samples, columns + 2 * samples, rows + 2 * samples)

    @property
    def box(self) -> Box:
        """The outline of its pixels, in degrees."""
        return self.lattice.box(*self[1:])

    @property
    def lons(self) -> Array:
        """The longitude of each column, which is not wrapped."""
        return (np.arange(self.column, self.column + self.columns) + self.lattice.offset) / self.lattice.per_lon_degree

    @property
    def lats(self) -> Array:
        """The latitude of each row, from the south."""
        return (np.arange(self.row, self.row + self.rows) + self.lattice.offset) / self.lattice.per_lat_degree

    def shifted(self, columns: int) -> "Window":
        """The same window, this many columns to the east."""
        return self._replace(column=self.column + columns)

    def blocks(self) -> Iterator[tuple["Window", int]]:
        """The stored blocks under it, cut short at the antimeridian; and the columns that bring each to it."""
        half = 180 * self.lattice.per_lon_degree
        for shift in (-2 * half, 0, 2 * half):
            start, stop = max(self.column - shift, -half), min(self.column + self.columns - shift, half)
            for column in range(start // BLOCK_SIDE * BLOCK_SIDE, stop, BLOCK_SIDE) if start < stop else ():
                first, columns = max(column, -half), min(column + BLOCK_SIDE, half) - max(column, -half)
                for row in range(self.row // BLOCK_SIDE * BLOCK_SIDE, self.row + self.rows, BLOCK_SIDE):
                    yield Window(self.lattice, first, row, columns, BLOCK_SIDE), shift

    def paste(self, values: Array, other: "Window", other_values: Array) -> None:
        """Copies another window's values into this one's, where the two overlap."""
        values[self.overlap(other)] = other_values[other.overlap(self)]

    def overlap(self, other: "Window") -> tuple[slice, slice]:
        """The rows and columns of this window that the other has too."""
        return (
            slice(max(other.row - self.row, 0), max(min(other.row + other.rows - self.row, self.rows), 0)),
            slice(
                max(other.column - self.column, 0),
                max(min(other.column + other.columns - self.column, self.columns), 0),
            ),
        )


class Sheet(NamedTuple):
    """One source's share of a window, with values as in a Block."""

    source: Source
    values: Array
    filled: Bools
