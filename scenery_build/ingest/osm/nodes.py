"""Where each node of an OSM file lies."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.ingest.osm.files import OsmFile
from scenery_build.ingest.osm.objects import NOWHERE, UNITS_PER_DEGREE

# At 16 bytes a node, against the 7 or so that each takes in a PBF.
_INDEX_BYTES_PER_BYTE = 2.5


class NodeIndex:
    """On disk, so that a planet's fits, and mapped, so that forked processes share it."""

    def __init__(self, label: str, id_file: IO[bytes], position_file: IO[bytes]) -> None:
        self._label, self._files = label, (id_file, position_file)
        self._ids = self._positions = np.empty(0, np.int64)  # a position is two int32 in one number
        self._last_id, self._is_sorted = -(2**63), True
        self.count = 0

    def add(self, ids: Ints, positions: Ints) -> None:
        """In any order."""
        if not len(ids):
            return
        self._is_sorted &= bool(ids[0] >= self._last_id and (ids[1:] >= ids[:-1]).all())
        self._last_id, self.count = int(ids[-1]), self.count + len(ids)
        try:
            for file, column in zip(self._files, (ids, positions), strict=True):
                file.write(column.data)
                file.flush()
        except OSError as error:
            raise _no_room(self._label, f"cannot be held on disk: {error.strerror}") from error

    def finish(self) -> None:
        """Call it after the last `add`, and before `degrees`."""
        if self.count:
            self._ids, self._positions = (np.asarray(np.memmap(file, np.int64, "r")) for file in self._files)
        if not self._is_sorted:
            order = np.argsort(self._ids, kind="stable")
            self._ids, self._positions = self._ids[order], self._positions[order]

    def degrees(self, ids: Ints, own_positions: Ints) -> Floats:
        """As `to_degrees`, with what the index has in place of NOWHERE."""
        if not self.count:
            return to_degrees(ids, own_positions, self._label)
        rows = np.searchsorted(self._ids, ids).clip(max=self.count - 1)
        is_taken = (self._ids.take(rows) == ids) & (own_positions[:, 1] == NOWHERE)
        positions = np.where(is_taken, self._positions.take(rows), own_positions.view(np.int64)[:, 0])
        return to_degrees(ids, positions.view(np.int32).reshape(-1, 2), self._label)


@contextmanager
def node_index(file: OsmFile) -> Iterator[NodeIndex]:
    """An empty one. Its files have no names, so a killed run leaves nothing behind."""
    needed_bytes = int(file.pbf.stat().st_size * _INDEX_BYTES_PER_BYTE)
    if shutil.disk_usage(tempfile.gettempdir()).free < needed_bytes:
        raise _no_room(file.label, f"need {needed_bytes >> 20:,} MiB in {tempfile.gettempdir()}")
    with tempfile.TemporaryFile() as id_file, tempfile.TemporaryFile() as position_file:
        yield NodeIndex(file.label, id_file, position_file)


def to_degrees(ids: Ints, positions: Ints, label: str) -> Floats:
    """(n, 2) degrees; NaN for a node that has no position. Raises InputError, naming one that is off the globe."""
    degrees = positions / UNITS_PER_DEGREE
    degrees[positions[:, 1] == NOWHERE] = np.nan
    if (is_off := (np.abs(degrees[:, 0]) > 180) | (np.abs(degrees[:, 1]) > 90)).any():
        raise InputError(f"{label}: node {ids[is_off.argmax()]} lies off the globe. Move it, or delete it.")
    return degrees


def _no_room(label: str, what: str) -> InputError:
    return InputError(f"the nodes of {label} {what}. Set TMPDIR to a folder with room.")
