"""What a set of rows amounts to in each whole degree. Digests and work are sums, so order does not matter."""

from collections.abc import Iterable
from weakref import WeakValueDictionary

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints, offsets_of, row_of_each

GLOBE_SHAPE = (180, 360)
_DEGREE_COUNT = 180 * 360
_ENTRY = np.dtype([("degree", "<u2"), ("digest", "<u8"), ("work", "<i8")])
_NOTHING = np.frombuffer(bytes(8 * _DEGREE_COUNT), np.int64).reshape(GLOBE_SHAPE)  # shared by all empty topics
# A map takes half a megabyte. While anyone holds one, it serves all who ask for it, in forks too.
_totals: WeakValueDictionary[tuple[bytes, str], Array] = WeakValueDictionary()


class Footprint:
    def __init__(self, packed: bytes = b"") -> None:
        self.row_count = 0
        self._digests, self._work = _sums(packed, "digest"), _sums(packed, "work")

    def add_digests(self, boxes: Floats, digests: Array) -> None:
        """Each row's digest goes to every degree under its box."""
        row, degree = _degrees_under(boxes)
        np.add.at(self._digests, degree, digests.view(np.uint64)[row])

    def add_work(self, boxes: Floats, work: Ints) -> None:
        """Each row's work is shared among the degrees under its box, rounding away from zero."""
        row, degree = _degrees_under(boxes)
        np.add.at(self._work, degree, (np.sign(work) * np.ceil(np.abs(work) / np.bincount(row))).astype(np.int64)[row])

    def packed(self, *, salt: int = 1) -> bytes:
        """`salt` is a digest of what holds for all the rows."""
        degrees = np.flatnonzero(self._digests | self._work.view(np.uint64))
        entries = np.empty(len(degrees), _ENTRY)
        entries["degree"] = degrees
        entries["digest"] = self._digests[degrees] * np.uint64(salt | 1)
        entries["work"] = self._work[degrees]
        return entries.tobytes()


def total(packed: Iterable[bytes], column: str) -> Array:
    """The sum of "digest" or "work" over packed footprints, indexed [lat + 90, lon + 180]. It is read-only."""
    if not (joined := b"".join(packed)):
        return _NOTHING.view(_ENTRY[column])
    if (world := _totals.get((joined, column))) is None:
        world = _sums(joined, column).reshape(GLOBE_SHAPE)
        world.flags.writeable = False
        _totals[joined, column] = world
    return world


def _sums(packed: bytes, column: str) -> Array:
    entries = np.frombuffer(packed, _ENTRY)
    sums = np.zeros(_DEGREE_COUNT, _ENTRY[column])
    np.add.at(sums, entries["degree"].astype(np.intp), entries[column].copy())
    return sums


def ordered_digests(packed: Iterable[bytes]) -> Array:
    """As the total of "digest", but each degree's also depends on the order of the footprints that have it."""
    entries = np.frombuffer(b"".join(packed), _ENTRY)
    entries = entries[np.argsort(entries["degree"], kind="stable")]
    place = np.arange(len(entries)) - np.searchsorted(entries["degree"], entries["degree"])
    entries["digest"] *= (2 * place + 1).astype(np.uint64)
    return total([entries.tobytes()], "digest")


def _degrees_under(boxes: Floats) -> tuple[Ints, Ints]:
    """Pairs of a row and a degree. A box that merely ends on a degree's edge is not over that degree."""
    origin, last = np.array([180, 90]), np.array([359, 179])
    low = np.clip(np.floor(boxes[:, :2]) + origin, 0, last).astype(np.int64)
    high = np.clip(np.ceil(boxes[:, 2:]) + origin - 1, low, last).astype(np.int64)
    columns, rows = (high - low + 1).T
    offsets = offsets_of(columns * rows)
    row = row_of_each(offsets)
    north, east = np.divmod(np.arange(len(row)) - offsets[row], columns[row])
    return row, (low[row, 1] + north) * GLOBE_SHAPE[1] + low[row, 0] + east
