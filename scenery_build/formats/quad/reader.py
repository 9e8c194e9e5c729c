"""A memory-mapped quad file. Nothing is read or checked before it is asked for."""

import mmap
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.quad import layout
from scenery_build.formats.quad.chunks import ChunkHeader, Chunks, damaged
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.bucket_numbers import bucket_boxes, bucket_numbers
from scenery_build.geometry.grid import Bucket, Quad


class QuadFile(Mapping[Bucket, memoryview]):
    """Maps each bucket to what `encode_bucket` gave for it. The file is unmapped when its last view has gone."""

    def __init__(self, content: memoryview, place: str) -> None:
        self.place = place
        if content[: len(layout.MAGIC)] != layout.MAGIC[: len(content)]:
            raise InputError(f"{place} is not a quad file. `scenery-build tile` writes them to {layout.FOLDER}/.")
        if len(content) < layout.HEADER_BYTES:
            raise damaged(place, f"it is cut short at {len(content)} bytes")
        _, version, checksum = layout.FILE_START.unpack_from(content)
        if version > layout.VERSION:
            raise InputError(
                f"{place} is a quad file of version {version}, and this program reads version {layout.VERSION}. "
                "Upgrade scenery-build, or delete the file and run `scenery-build tile`."
            )
        extent = content[layout.FILE_START.size : layout.HEADER_BYTES]
        if version != layout.VERSION or zlib.crc32(extent) != checksum:
            raise damaged(place, "its header fails its checksum")
        west, south, directory_at, length = layout.FILE_EXTENT.unpack(extent)
        if len(content) != length:
            fault = "is cut short at" if len(content) < length else "has grown to"
            raise damaged(place, f"it {fault} {len(content)} bytes, from {length}")
        try:
            self.quad = Quad.named(Quad(west, south).name)
        except ValueError as error:
            raise damaged(place, str(error)) from error
        self.chunks = Chunks(content[directory_at:], place)
        self._buckets = content[:directory_at]

    @classmethod
    def open(cls, path: Path) -> "QuadFile":
        """Map a file. Raises InputError if it cannot be read, is cut short or is of a newer version."""
        try:
            with path.open("rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
        return cls(memoryview(content), str(path))

    @cached_property
    def index(self) -> Array:
        """The offset and summary of each bucket, by rising number."""
        index = self.chunks.rows("INDX", layout.INDEX_ENTRY)
        numbers = index["summary"]["number"]
        west, south = bucket_boxes(numbers).T[:2]
        box = self.quad.box
        inside = (box.west <= west) & (west < box.east) & (box.south <= south) & (south < box.north)
        sound = inside.all() and (bucket_numbers(west, south) == numbers).all() and (numbers[1:] > numbers[:-1]).all()
        self.chunks.require(sound, f"its index is not a sorted list of buckets in {self.quad.name}")
        return index

    @property
    def boxes(self) -> Floats:
        """(n, 4) degrees: west, south, east and north of each bucket in the index."""
        return bucket_boxes(self.index["summary"]["number"])

    def samples(self) -> Array:
        """Those of each bucket in the index, as [bucket, row, column]."""
        samples = self.chunks.rows("OVER", layout.BUCKET_SAMPLES, len(self))
        named = (samples["material"] < min(len(self.chunks.names), np.iinfo(np.uint16).max)).all()
        self.chunks.require(named, "its OVER chunk uses a name that is not there")
        return samples

    def check(self) -> None:
        """Reads the whole file, and raises InputError if any checksum fails."""
        for tag in layout.DIRECTORY_TAGS:
            self.chunks.payload(tag)
        for bucket in self:
            self[bucket]

    def bucket_chunks(self, bucket: Bucket) -> Chunks:
        """Return a bucket's chunks, each checked when it is read. Raises KeyError if it is not stored."""
        header, place = self._stored(bucket)
        return Chunks(self._buckets[header.start : header.stop], place)

    def __getitem__(self, bucket: Bucket) -> memoryview:
        header, place = self._stored(bucket)
        return header.checked_payload(self._buckets, place, "it")

    def __contains__(self, bucket: object) -> bool:
        return isinstance(bucket, Bucket) and bucket.number in self._offsets

    def __iter__(self) -> Iterator[Bucket]:
        return (Bucket(west, south) for west, south in self.boxes[:, :2].tolist())

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def _offsets(self) -> dict[int, int]:
        return dict(zip(self.index["summary"]["number"].tolist(), self.index["offset"].tolist(), strict=True))

    def _stored(self, bucket: Bucket) -> tuple[ChunkHeader, str]:
        """Its header, and what to call it in an error."""
        number = bucket.number
        if number not in self._offsets:
            raise KeyError(bucket)
        header, place = ChunkHeader.at(self._buckets, self._offsets[number]), f"bucket {number} of {self.place}"
        if header is None or header.tag != b"BUCK":
            raise damaged(place, "it is not where the index says")
        return header, place


def stored_buckets(path: Path) -> Mapping[Bucket, memoryview]:
    """Empty if there is no file. Raises InputError for a damaged file, and on reading a damaged bucket."""
    return QuadFile.open(path) if path.exists() else {}
