"""Which buckets a run of `tile` covers.

It begins with the area that was asked for. A bucket that changes may no longer fit its neighbours, so those that the
folder has are then checked too, a cell at a time, and so on outward for as long as any changes.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from scenery_build.geometry.grid import Area, Bucket, Cell, Quad
from scenery_build.outputs import DEFAULT_FORMATS
from scenery_build.outputs.record import BUILD_FOLDER, read_record
from scenery_build.pipeline.plan import Shard
from scenery_build.runtime.files import write_atomically, writing


@dataclass(frozen=True)
class TileRequest:
    area: Area
    out: Path
    formats: tuple[str, ...] = DEFAULT_FORMATS
    shard: Shard = Shard()  # noqa: RUF009
    dry_run: bool = False
    match: tuple[Path, ...] = ()  # other scenery to read; with none, what the store holds of it is used


class Scope:
    """The cells that are still to be checked are kept in the folder, so that a run that is cut short is made good."""

    def __init__(self, request: TileRequest) -> None:
        self._request, self._path = request, request.out / BUILD_FOLDER / "neighbours"
        self._done: set[Cell] = set()
        self._waiting = self._left_over()
        self._recorded = lru_cache(32)(self._recorded_buckets)
        self._outsiders = cache(self._outsiders_around)
        self._round: set[Cell] = set()
        self.is_widened = False

    def covers(self, bucket: Bucket, recorded: Collection[int]) -> bool:
        """Whether this round is to build or remove it."""
        if not self.is_widened:
            return self._request.area.holds(bucket)
        return bucket.cell in self._round and bucket.number in recorded and not self._request.area.holds(bucket)

    def covers_whole(self, cell: Cell) -> bool:
        """Whether this round covers every bucket of the cell."""
        return not self.is_widened and self._request.area.holds_whole(cell)

    def before_changing(self, bucket: Bucket) -> None:
        """Notes the bucket's neighbours that no round has covered."""
        if outsiders := self._outsiders(bucket.cell):
            touched = bucket.box.grown(1e-3, 1e-3).buckets()
            self.add(other for other in touched if other in outsiders)

    def add(self, buckets: Iterable[Bucket]) -> None:
        """Has a later round check them, unless they lie in the area."""
        cells = {bucket.cell for bucket in buckets if not self._request.area.holds(bucket)}
        if cells := cells - self._done - self._waiting:
            self._waiting |= cells
            if not self._request.dry_run:
                lines = (f"{west} {south}\n" for west, south in sorted(self._done | self._waiting))
                write_atomically(self._path, "".join(lines).encode())

    def widen(self) -> list[Cell]:
        """Begins the next round, and returns its cells."""
        self._round, self._waiting, self.is_widened = self._waiting, set(), True
        self._done |= self._round
        return sorted(self._round)

    def close(self) -> None:
        """Call it once the last round is done, so that the next run has nothing left over."""
        if not self._request.dry_run:
            with writing(self._path):
                self._path.unlink(missing_ok=True)

    def _left_over(self) -> set[Cell]:
        try:
            return {Cell(*map(int, line.split())) for line in self._path.read_bytes().splitlines()}
        except (FileNotFoundError, TypeError, ValueError):
            return set()

    def _outsiders_around(self, cell: Cell) -> set[Bucket]:
        """The folder's buckets, in and around a cell, that lie outside the area."""
        area = self._request.area
        cells = [other for other, _ in cell.box.cells_touched() if not area.holds_whole(other)]
        buckets = (bucket for other in cells for bucket in self._recorded(other.quad).get(other, ()))
        return {bucket for bucket in buckets if not area.holds(bucket)}

    def _recorded_buckets(self, quad: Quad) -> dict[Cell, list[Bucket]]:
        by_cell: dict[Cell, list[Bucket]] = {}
        for bucket in map(Bucket.from_index, read_record(self._request.out, quad).buckets):
            by_cell.setdefault(bucket.cell, []).append(bucket)
        return by_cell
