"""The journal that carries a quad's record through a crash."""

import struct
import weakref
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import msgspec
import xxhash

from scenery_build.geometry.grid import Quad
from scenery_build.outputs.record import BucketEntry, ProductEntry, QuadRecord, record_path
from scenery_build.runtime.files import writing

_FRAME = struct.Struct("<QQ")  # the length and the digest of the change that follows


class RecordChange(msgspec.Struct, array_like=True):
    buckets: dict[int, BucketEntry | None] = {}  # None: removed
    products: dict[str, ProductEntry | None] = {}
    parts: dict[str, bytes] = {}  # of its one bucket, by writer


class Journal:
    """Changes appended as the work goes, each before or after the writing that it tells of.

    It also holds the buckets' parts of a quad's products until those are written. It ends at the first torn change.
    """

    def __init__(self, out: Path, quad: Quad) -> None:
        self.path = record_path(out, quad).with_suffix(".journal")
        self._part_offsets: dict[tuple[str, int], int] = {}  # of the change, by writer and bucket
        self._size = 0
        self._stream: BinaryIO | None = None

    def replay(self, record: QuadRecord) -> None:
        """Applies what an interrupted run left, if anything."""
        while self.path.exists() and (content := self._read(self._size)):
            self._apply(record, msgspec.msgpack.decode(content, type=RecordChange), len(content))

    def add(self, record: QuadRecord, change: RecordChange) -> None:
        """Appends a change, and applies it to the record."""
        content = msgspec.msgpack.encode(change)
        with writing(self.path):
            if not self._stream:
                self._stream = self.path.open("a+b")
                weakref.finalize(self, self._stream.close)
                self._stream.truncate(self._size)
            self._stream.write(_FRAME.pack(len(content), xxhash.xxh3_64_intdigest(content)) + content)
            self._stream.flush()
        self._apply(record, change, len(content))

    def remove(self) -> None:
        """Call it once the record holds every change."""
        if self._stream:
            self._stream.close()
        self.path.unlink(missing_ok=True)

    def holds_part(self, writer: str, bucket: int) -> bool:
        """Whether `part` has anything for that writer and bucket."""
        return (writer, bucket) in self._part_offsets

    def part(self, writer: str, bucket: int) -> bytes:
        """The latest share of that writer's product that was added for the bucket."""
        return msgspec.msgpack.decode(self._read(self._part_offsets[writer, bucket]), type=RecordChange).parts[writer]

    def _read(self, offset: int) -> bytes:
        """The change that begins there; empty if it is not whole."""
        with nullcontext(self._stream) if self._stream else self.path.open("rb") as stream:
            left = stream.seek(0, 2) - offset - _FRAME.size
            if left < 0:
                return b""
            stream.seek(offset)
            length, digest = _FRAME.unpack(stream.read(_FRAME.size))
            content = stream.read(min(length, left))
        return content if xxhash.xxh3_64_intdigest(content) == digest else b""

    def _apply(self, record: QuadRecord, change: RecordChange, length: int) -> None:
        for number, bucket in change.buckets.items():
            self._part_offsets.update({(writer, number): self._size for writer in change.parts})
            if bucket is None:
                record.buckets.pop(number, None)
            else:
                record.buckets[number] = bucket
        for name, product in change.products.items():
            if product is None:
                record.products.pop(name, None)
            else:
                record.products[name] = product
        self._size += _FRAME.size + length
