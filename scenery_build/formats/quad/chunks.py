"""Tagged chunks, and the shapes that their payloads take: rows, names, named runs of rows, and JSON."""

import struct
import zlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Array, Ints

Document = TypeVar("Document")

# Tag, the payload's CRC-32, and the payload's length.
_HEADER = struct.Struct("<4sIQ")
_ALIGNMENT = 8
_RUN_COUNT = struct.Struct("<Q")
_RUN = np.dtype(("<u4", 2))


class RowRuns(NamedTuple):
    """Rows in runs, such as triangles by material. Run i has counts[i] rows, and its name is number names[i]."""

    names: Ints
    counts: Ints
    rows: Array


class NameNumbers(dict[str, int]):
    """Numbers names in order of first use."""

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


class ChunkHeader(NamedTuple):
    """What a chunk says of itself. Its payload is content[start:stop], and has not been checked."""

    tag: bytes
    checksum: int
    start: int
    stop: int

    @classmethod
    def at(cls, content: memoryview, offset: int) -> "ChunkHeader | None":
        """Return the header at an offset, or None if it or its payload runs past the end."""
        if (start := offset + _HEADER.size) > len(content):
            return None
        tag, checksum, length = _HEADER.unpack_from(content, offset)
        return cls(tag, checksum, start, start + length) if start + length <= len(content) else None

    def checked_payload(self, content: memoryview, place: str, subject: str) -> memoryview:
        """Return a view of the payload. Raises InputError, saying that `subject` fails its checksum, if it does."""
        payload = content[self.start : self.stop]
        if zlib.crc32(payload) != self.checksum:
            raise damaged(place, f"{subject} fails its checksum")
        return payload


def chunk(tag: str, payload: bytes) -> bytes:
    """Return a whole chunk: its header, the payload and the padding."""
    header = _HEADER.pack(tag.encode(), zlib.crc32(payload), len(payload))
    return b"".join((header, payload, bytes(-len(payload) % _ALIGNMENT)))


def packed_names(names: Iterable[str]) -> bytes:
    """Return the payload of a `NAME` chunk."""
    return "".join(f"{name}\0" for name in names).encode()


def packed_runs(names: Ints | list[int], counts: Ints | list[int], rows: Iterable[Array]) -> bytes:
    """Return the payload of runs with these names' numbers and counts. The blocks of rows are laid end to end."""
    table = np.array((names, counts), _RUN.base).T
    return b"".join((_RUN_COUNT.pack(len(table)), table.tobytes(), *(block.tobytes() for block in rows)))


def packed_groups(groups: list[tuple[str, Array]], names: NameNumbers) -> bytes:
    """Return the payload of one run for each name and its rows."""
    blocks = [rows for _, rows in groups]
    return packed_runs([names[name] for name, _ in groups], [len(rows) for rows in blocks], blocks)


def damaged(place: str, fault: str) -> InputError:
    """Return the error for a fault in a file or a bucket, with its remedy."""
    return InputError(f"{place} is damaged: {fault}. Copy the file again, or delete it and run `scenery-build tile`.")


class Chunks:
    """A row of chunks. Only their headers are read at first, and a payload is checked when it is asked for."""

    def __init__(self, content: memoryview, place: str) -> None:
        self.place = place
        self._content = content
        self._found: dict[bytes, ChunkHeader] = {}
        at = 0
        while header := ChunkHeader.at(content, at):
            self._found[header.tag] = header
            at = header.stop + -header.stop % _ALIGNMENT
        self.require(at == len(content), "a chunk runs past the end")

    def __contains__(self, tag: str) -> bool:
        return tag.encode() in self._found

    def require(self, condition: object, fault: str) -> None:
        """Raise InputError for the fault unless the condition holds."""
        if not condition:
            raise damaged(self.place, fault)

    def payload(self, tag: str) -> memoryview:
        """Return a view of a chunk's payload. Raises InputError if it is missing or fails its checksum."""
        if (found := self._found.get(tag.encode())) is None:
            raise damaged(self.place, f"it has no {tag} chunk")
        return found.checked_payload(self._content, self.place, f"its {tag} chunk")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The strings of the `NAME` chunk, by number."""
        try:
            return tuple(str(self.payload("NAME"), "utf-8").split("\0")[:-1])
        except UnicodeDecodeError as error:
            raise damaged(self.place, "its names are not UTF-8") from error

    def rows(self, tag: str, row: np.dtype[Any], count: int | None = None) -> Array:
        """A read-only view of the file."""
        payload = self.payload(tag)
        expected = len(payload) // row.itemsize if count is None else count
        self.require(len(payload) == expected * row.itemsize, f"its {tag} chunk has the wrong length")
        return np.frombuffer(payload, row)

    def runs(self, tag: str, row: np.dtype[Any]) -> RowRuns:
        """Return a chunk's runs, whose rows are a read-only view of the file."""
        payload, fault = self.payload(tag), f"its {tag} chunk has the wrong length"
        self.require(len(payload) >= _RUN_COUNT.size, fault)
        rows_at = _RUN_COUNT.size + _RUN_COUNT.unpack_from(payload)[0] * _RUN.itemsize
        self.require(rows_at <= len(payload), fault)
        names, counts = np.frombuffer(payload[_RUN_COUNT.size : rows_at], _RUN).T.astype(np.int64)
        # Most tables are a few runs long, where a NumPy reduction costs more than a list.
        lengths = counts.tolist()
        self.require(sum(lengths) * row.itemsize == len(payload) - rows_at, fault)
        self.require(
            max(names.tolist(), default=-1) < len(self.names), f"its {tag} chunk uses a name that is not there"
        )
        self.require(all(lengths), f"its {tag} chunk has an empty run")
        return RowRuns(names, counts, np.frombuffer(payload[rows_at:], row))

    def document(self, tag: str, kind: type[Document]) -> Document:
        """Return a chunk's JSON as this type. Raises InputError if it is not one."""
        try:
            return msgspec.json.decode(self.payload(tag), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise damaged(self.place, f"its {tag} chunk does not parse ({error})") from error
