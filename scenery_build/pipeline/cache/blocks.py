"""Raster blocks from the store, kept at hand within a budget of memory."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache

from scenery_build.model.rasters import BLOCK_SIDE, Block, Lattice
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store import Store
from scenery_build.store.samples import is_broadcast

# Room for the DEM and the land cover of a coastal degree, which several stages read in turn.
_BUDGET_BYTES = 64 * 2**20
_OVERHEAD_BYTES = 1_000
_INDEX_SIDE = 16 * BLOCK_SIDE

Place = tuple[int, int]  # the column and row of a block's first sample
Stack = list[tuple[Source, Block]]


class BlockCache:
    def __init__(self, store: Store) -> None:
        self._store, self._bytes = store, 0
        self._stacks: OrderedDict[tuple[SourceKind, Lattice, Place], Stack] = OrderedDict()
        self._stored = lru_cache(256)(self._places_in)

    def _places_in(self, kind: SourceKind, lattice: Lattice, column: int, row: int) -> set[Place]:
        columns, rows = (range(number * _INDEX_SIDE, (number + 1) * _INDEX_SIDE) for number in (column, row))
        return self._store.block_places(kind, lattice, columns, rows)

    def holds(self, kind: SourceKind, lattice: Lattice, place: Place) -> bool:
        """Whether any source has a block there."""
        return place in self._stored(kind, lattice, place[0] // _INDEX_SIDE, place[1] // _INDEX_SIDE)

    def at(self, kind: SourceKind, lattice: Lattice, places: Iterable[Place]) -> dict[Place, Stack]:
        """Every source's block at each of some neighbouring places, where there is any."""
        found = {place for place in places if self.holds(kind, lattice, place)}
        missing = [place for place in found if (kind, lattice, place) not in self._stacks]
        # One query for each side of Greenwich, so that none spans the globe from one side of 180 degrees to the other.
        for side in filter(None, ([p for p in missing if p[0] < 0], [p for p in missing if p[0] >= 0])):
            columns, rows = (range(min(axis), max(axis) + BLOCK_SIDE) for axis in zip(*side, strict=True))
            fetched: dict[Place, Stack] = {place: [] for place in side}
            for source, block in self._store.blocks(kind, lattice, columns, rows):
                fetched.get((block.column, block.row), []).append((source, block))
            self._bytes += sum(map(_size, fetched.values()))
            self._stacks.update(((kind, lattice, place), stack) for place, stack in fetched.items())
        stacks = {place: self._stacks[kind, lattice, place] for place in found}
        for place in found:
            self._stacks.move_to_end((kind, lattice, place))
        while self._bytes > _BUDGET_BYTES:
            self._bytes -= _size(self._stacks.popitem(last=False)[1])
        return stacks


def _size(stack: Stack) -> int:
    """A block of one value is a view of that value, and takes no room."""
    return _OVERHEAD_BYTES + sum(block.values.nbytes for _, block in stack if not is_broadcast(block.values))
