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
CHUNK_HEADER = struct.Struct("<4sIQ")
_ALIGNMENT = 8
_RUN_COUNT = struct.Struct("<Q")
_RUN = np.dtype(("<u4", 2))


class RowRuns(NamedTuple):
    """Rows in runs, such as triangles by material. Run i has counts[i] rows, and its name is number names[i]."""

    names: Ints
    counts: Ints
    rows: Array


def chunk(tag: str, payload: bytes) -> bytes:
    header = CHUNK_HEADER.pack(tag.encode(), zlib.crc32(payload), len(payload))
    return b"".join((header, payload, bytes(-len(payload) % _ALIGNMENT)))


def packed_names(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\0" for name in names).encode()


def packed_runs(names: Ints | list[int], counts: Ints | list[int], rows: Iterable[Array]) -> bytes:
    table = np.array((names, counts), _RUN.base).T
    return b"".join((_RUN_COUNT.pack(len(table)), table.tobytes(), *(block.tobytes() for block in rows)))


def damaged(place: str, fault: str) -> InputError:
    return InputError(f"{place} is damaged: {fault}. Copy the file again, or delete it and run `scenery-build tile`.")


class Chunks:
    """A row of chunks. Only their headers are read at first, and a payload is checked when it is asked for."""

    def __init__(self, content: memoryview, place: str) -> None:
        self.place = place
        self._content = content
        self._found: dict[bytes, tuple[int, int, int]] = {}
        at, size = 0, len(content)
        while (start := at + CHUNK_HEADER.size) <= size:
            tag, checksum, length = CHUNK_HEADER.unpack_from(content, at)
            self._found[tag] = checksum, start, start + length
            at = start + length + -length % _ALIGNMENT
        self.require(at == size, "a chunk runs past the end")

    def require(self, condition: object, fault: str) -> None:
        if not condition:
            raise damaged(self.place, fault)

    def payload(self, tag: str) -> memoryview:
        if (found := self._found.get(tag.encode())) is None:
            raise damaged(self.place, f"it has no {tag} chunk")
        checksum, start, stop = found
        payload = self._content[start:stop]
        self.require(zlib.crc32(payload) == checksum, f"its {tag} chunk fails its checksum")
        return payload

    @cached_property
    def names(self) -> tuple[str, ...]:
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
        try:
            return msgspec.json.decode(self.payload(tag), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise damaged(self.place, f"its {tag} chunk does not parse ({error})") from error
