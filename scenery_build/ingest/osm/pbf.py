"""A PBF file in chunks, each of which osmium can read by itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import osmium

CHUNK_BYTES = 2**19
# A blob's header: its type, perhaps an index, and last the size of its data, as a protobuf varint.
_BLOB_HEADER = re.compile(rb"\x0a.OSM(?:Header|Data).*\x18([\x80-\xff]{0,4}[\x00-\x7f])", re.DOTALL)
_MAX_HEADER_BYTES = 2**16


class Chunk(NamedTuple):
    path: Path
    header_bytes: int  # of the file's own header, which each chunk is read with
    start: int
    stop: int

    def buffer(self) -> osmium.io.FileBuffer:
        """Its content, as a PBF file in memory."""
        with self.path.open("rb") as stream:
            header = stream.read(self.header_bytes)
            stream.seek(self.start)
            return osmium.io.FileBuffer(header + stream.read(self.stop - self.start), "pbf")


def split_pbf(path: Path) -> list[Chunk]:
    """Runs of whole blobs, of about CHUNK_BYTES each. Raises ValueError if the file is damaged."""
    ends = _blob_ends(path)
    chunks, start = [], (header_bytes := next(ends))
    for stop in ends:
        if stop - start >= CHUNK_BYTES or stop == path.stat().st_size:
            chunks.append(Chunk(path, header_bytes, start, stop))
            start = stop
    return chunks


def _blob_ends(path: Path) -> Iterator[int]:
    file_bytes = path.stat().st_size
    with path.open("rb") as stream:
        while length := stream.read(4):
            header = _BLOB_HEADER.fullmatch(stream.read(min(int.from_bytes(length), _MAX_HEADER_BYTES)))
            data_bytes = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[1])) if header else 0
            if not header or stream.seek(data_bytes, 1) > file_bytes:
                raise ValueError("a block of it is incomplete")
            yield stream.tell()
