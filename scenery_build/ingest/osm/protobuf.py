"""Protocol Buffers, read a column at a time: the same field of many messages in one step."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Ints, offsets_of, rows_between

_NUMBER, _BYTES = 0, 2  # the wire types that OSM uses
_MAX_VARINT_BYTES = 10
# With fewer messages than this, a step of NumPy over them all costs more than a step of Python for each.
_MIN_TO_STEP_TOGETHER = 64
_DAMAGED = "a block of it is garbled"


class PackedNumbers(NamedTuple):
    """A row of numbers for each message."""

    values: Ints
    offsets: Ints

    def summed(self) -> Ints:
        """The values of a field that stores signed steps from one to the next."""
        sums = offsets_of(signed(self.values))
        return np.asarray(sums[1:] - np.repeat(sums[self.offsets[:-1]], np.diff(self.offsets)))


class _Fields(NamedTuple):
    owner: Ints
    number: Ints
    value: Ints  # a number, or the length of the bytes
    start: Ints  # of the bytes
    stop: Ints


class Messages:
    """Spans of one buffer. Reading a damaged one raises ValueError or IndexError."""

    def __init__(self, content: bytes, starts: Ints, stops: Ints) -> None:
        self._content, self._bytes = content, np.frombuffer(content, np.uint8)
        self._starts, self._stops = starts, stops

    def __len__(self) -> int:
        return len(self._starts)

    def take(self, rows: Ints | Bools) -> "Messages":
        """Those at these places."""
        return Messages(self._content, self._starts[rows], self._stops[rows])

    def only(self, wanted: Bools) -> "Messages":
        """As many as before, but those that are not wanted are empty."""
        return Messages(self._content, self._starts, np.where(wanted, self._stops, self._starts))

    def contents(self) -> list[bytes]:
        """The bytes of each."""
        return list(map(self._content.__getitem__, map(slice, self._starts.tolist(), self._stops.tolist())))

    def first_field(self) -> Ints:
        """The number of the field that each starts with, if that is under 16; 0 for an empty one."""
        return np.where(self._starts < self._stops, self._bytes.take(self._starts, mode="clip") >> 3, 0)

    def scalar(self, number: int, default: int = 0) -> Ints:
        """A number from each."""
        return self._column(number, self._fields.value, default)

    def part(self, number: int) -> "Messages":
        """A message, text or packed field from each; empty where it is absent."""
        return Messages(self._content, *(self._column(number, ends, 0) for ends in self._fields[3:]))

    def repeated(self, number: int) -> tuple["Messages", Ints]:
        """All the messages or texts of this field in order, and the row that each came from."""
        fields = self._fields
        rows = np.flatnonzero(fields.number == number)
        rows = rows[np.argsort(fields.start[rows], kind="stable")]
        return Messages(self._content, fields.start[rows], fields.stop[rows]), fields.owner[rows]

    def numbers(self) -> PackedNumbers:
        """Each read as a packed field."""
        byte_offsets = offsets_of(self._stops - self._starts)
        if len(self) < _MIN_TO_STEP_TOGETHER:
            packed = np.frombuffer(b"".join(self.contents()), np.uint8)
        else:
            packed = self._bytes[rows_between(self._starts, self._stops)[1]]
        starts = np.append(0, np.flatnonzero(packed < 128) + 1)
        offsets = np.searchsorted(starts, byte_offsets)
        if (starts[offsets] != byte_offsets).any():
            raise ValueError(_DAMAGED)
        return PackedNumbers(_varints_at(packed, starts[:-1])[0], offsets)

    def _column(self, number: int, values: Ints, default: int) -> Ints:
        column, rows = np.full(len(self), default, np.int64), np.flatnonzero(self._fields.number == number)
        column[self._fields.owner[rows]] = values[rows]
        return column

    @cached_property
    def _fields(self) -> _Fields:
        owners = np.flatnonzero(self._starts < self._stops)
        places, found = self._starts[owners], []
        while len(owners) >= _MIN_TO_STEP_TOGETHER:
            found.append(fields := self._fields_at(owners, places))
            has_more = fields.stop < self._stops[owners]
            owners, places = owners[has_more], fields.stop[has_more]
        rest = list(map(self._field_places, places.tolist(), self._stops[owners].tolist()))
        places = np.concatenate([np.empty(0, np.int64), *rest])
        found.append(self._fields_at(owners.repeat(list(map(len, rest))), places))
        return _Fields(*map(np.concatenate, zip(*found, strict=True)))

    def _fields_at(self, owners: Ints, places: Ints) -> _Fields:
        key, places = _varints_at(self._bytes, places)
        value, start = _varints_at(self._bytes, places)
        has_bytes = key & 7 == _BYTES
        length = value * has_bytes
        if not ((has_bytes | (key & 7 == _NUMBER)) & (length >= 0) & (length <= self._stops[owners] - start)).all():
            raise ValueError(_DAMAGED)
        return _Fields(owners, key >> 3, value, start, start + length)

    def _field_places(self, place: int, stop: int) -> Ints:
        content, places = self._content, []
        while place < stop:
            places.append(place)
            if content[place] & 0x87 == _BYTES and (length := content[place + 1]) < 128:
                place += 2 + length
            else:
                key, place = _varint(content, place)
                length, place = _varint(content, place)
                place += length if key & 7 == _BYTES else 0
        return np.array(places, np.int64)


def signed(values: Ints) -> Ints:
    """From the zigzag form, in which the lowest bit is the sign."""
    return np.asarray((values.view(np.uint64) >> np.uint64(1)).view(np.int64) ^ -(values & 1))


def _varint(content: bytes, place: int) -> tuple[int, int]:
    """Its value, and the place after it."""
    value = 0
    for step, byte in enumerate(content[place : place + _MAX_VARINT_BYTES]):
        value |= (byte & 127) << 7 * step
        if byte < 128:
            return value, place + step + 1
    raise ValueError(_DAMAGED)


def _varints_at(content: Ints, places: Ints) -> tuple[Ints, Ints]:
    """As `_varint`, for many."""
    byte = content.take(places)
    values, after, rows = (byte & 127).astype(np.int64), places + 1, np.flatnonzero(byte > 127)
    for step in range(1, _MAX_VARINT_BYTES):
        if not len(rows):
            break
        byte = content.take(places := after.take(rows))
        values[rows] |= (byte & 127).astype(np.int64) << 7 * step
        after[rows] = places + 1
        rows = rows.compress(byte > 127)
    if len(rows):
        raise ValueError(_DAMAGED)
    return values, after
