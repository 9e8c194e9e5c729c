"""What the store held when a run began."""

import math
from functools import cached_property, reduce

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Ints
from scenery_build.geometry.degree_grid import any_under
from scenery_build.geometry.grid import Box
from scenery_build.model.rasters import BLOCK_SIDE, Block, Lattice
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store import Store


class StoreSnapshot:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._coverage = store.coverage()

    @cached_property
    def anything(self) -> Bools:
        """The whole degrees that have any data."""
        return np.asarray(reduce(np.bitwise_or, self._coverage.values()) != 0)

    def has(self, topic: str, box: Box) -> bool:
        """To the nearest degree."""
        return any_under(self._coverage[topic], box)

    def has_in_degrees(self, topic: str, west: Ints, south: Ints) -> Bools:
        """For each degree with this south-west corner."""
        found: Bools = self._coverage[topic][south + 90, west + 180] != 0
        return found

    def has_dem_at(self, lon: float, lat: float, min_per_degree: int) -> bool:
        """To the nearest degree, with no query."""
        return bool(self._lattices_at(lon, lat, min_per_degree))

    def dem_at(self, lon: float, lat: float, min_per_degree: int = 0) -> list[tuple[Source, Block]]:
        """The blocks that have a height here, finest first."""
        found = []
        for lattice in self._lattices_at(lon, lat, min_per_degree):
            column, row = (index // BLOCK_SIDE * BLOCK_SIDE for index in _nearest_post(lattice, lon, lat))
            found += self.store.blocks(SourceKind.DEM, lattice, range(column, column + 1), range(row, row + 1))
        return [(source, block) for source, block in found if not math.isnan(height_at(block, lon, lat))]

    def _lattices_at(self, lon: float, lat: float, min_per_degree: int) -> list[Lattice]:
        degree = min(int(lat + 90), 179), int(lon + 180) % 360
        return [
            lattice
            for lattice, degrees in self._dem_lattices
            if lattice.per_lat_degree >= min_per_degree and degrees[degree]
        ]

    @cached_property
    def _dem_lattices(self) -> list[tuple[Lattice, Bools]]:
        return sorted(self.store.lattices(SourceKind.DEM).items(), key=lambda pair: -pair[0].per_lat_degree)


def _nearest_post(lattice: Lattice, lon: float, lat: float) -> tuple[int, int]:
    return round(lon * lattice.per_lon_degree - lattice.offset), round(lat * lattice.per_lat_degree - lattice.offset)


def place_of(block: Block, column: Array, row: Array) -> tuple[Array, Array]:
    """The longitudes and latitudes of samples within a block."""
    per_lon, per_lat, offset = block.lattice
    return (block.column + column + offset) / per_lon, (block.row + row + offset) / per_lat


def height_at(block: Block, lon: float, lat: float) -> float:
    """Of the nearest post; NaN outside the block."""
    column, row = _nearest_post(block.lattice, lon, lat)
    column, row = column - block.column, row - block.row
    return float(block.values[row, column]) if 0 <= column < BLOCK_SIDE and 0 <= row < BLOCK_SIDE else math.nan
