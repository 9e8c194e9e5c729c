"""The tree of tiles, and the names of its files."""

import math
from typing import NamedTuple

from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import Box, Cell

FOLDER = "vpb"
# FlightGear scatters trees and lights on this level alone.
FINEST_LEVEL = 6
# Tiles of this level are as tall as a bucket, and no wider than any.
BUCKET_LEVEL = 3
HEIGHT_STEPS, CLASS_PIXELS = 64, 256  # along a tile's side
SEA_CLASS, RIVER_CLASS = 44, 40

FILE_START = bytes.fromhex("a10e916c 4545fb1a 01000000 a1000000 00000000 04000000") + b"zlib"


class TileId(NamedTuple):
    """Counted east and north from 0 E 0 N, in tiles of its level. A tile of level 0 is one degree."""

    level: int
    column: int
    row: int

    @classmethod
    def at(cls, level: int, lon: float, lat: float) -> "TileId":
        """The tile of this level that holds a place."""
        return cls(level, math.floor(lon * 2**level), math.floor(lat * 2**level))

    @property
    def box(self) -> Box:
        """Its outline, in degrees."""
        size_deg = 2.0**-self.level
        west, south = size_deg * self.column, size_deg * self.row
        return Box(west, south, west + size_deg, south + size_deg)

    @property
    def root(self) -> "TileId":
        """The tile of its whole degree."""
        return TileId(0, self.column >> self.level, self.row >> self.level)

    @property
    def within_degree(self) -> tuple[int, int]:
        """Its column and row as the files count them."""
        return self.column % 2**self.level, self.row % 2**self.level

    def children(self) -> list["TileId"]:
        """South-west, south-east, north-west, north-east."""
        return [TileId(self.level + 1, 2 * self.column + x, 2 * self.row + y) for y in (0, 1) for x in (0, 1)]

    @property
    def root_path(self) -> str:
        """Of the file that holds its degree's tile, from the scenery's root."""
        degree = Cell(*self.root[1:])
        return f"{FOLDER}/{degree.quad.name}/{degree.name}/ws_{degree.name}.osgb"

    @property
    def children_path(self) -> str:
        """Of the file that holds its four children."""
        return self._path("subtile.osgb")

    @property
    def water_path(self) -> str:
        """Of the picture of its water, from the scenery's root."""
        return self._path("coastline.png")

    def _path(self, ending: str) -> str:
        stem, (x, y) = self.root_path.removesuffix(".osgb"), self.within_degree
        return f"{stem}_root_L0_X0_Y0/{stem.rpartition('/')[2]}_L{self.level}_X{x}_Y{y}_{ending}"


class GridTile(NamedTuple):
    """Both grids are [row, column], with row 0 in the south."""

    id: TileId
    heights_m: Array  # float32; the outer samples lie on the tile's edges
    classes: Array  # uint8
    divides: bool  # whether it has children
