"""A PBF file in chunks, each of which osmium can read by itself."""

import bisect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import osmium

CHUNK_BYTES = 2**19
# With fewer, looking into some costs more than unpacking them all twice.
_MIN_CHUNKS_TO_SEARCH = 16
# A blob's header: its type, perhaps an index, and last the size of its data, as a protobuf varint.
_BLOB_HEADER = re.compile(rb"\x0a.OSM(?:Header|Data).*\x18([\x80-\xff]{0,4}[\x00-\x7f])", re.DOTALL)
_MAX_HEADER_BYTES = 2**16


class PbfChunk(NamedTuple):
    path: Path
    header_bytes: int  # of the file's own header, which each chunk is read with
    start: int
    first_blob_end: int
    stop: int

    def buffer(self) -> osmium.io.FileBuffer:
        """Its content, as a PBF file in memory."""
        with self.path.open("rb") as stream:
            header = stream.read(self.header_bytes)
            stream.seek(self.start)
            return osmium.io.FileBuffer(header + stream.read(self.stop - self.start), "pbf")


def split_pbf(path: Path) -> list[PbfChunk]:
    """Runs of whole blobs, of about CHUNK_BYTES each. Raises ValueError if the file is damaged."""
    ends = list(_blob_ends(path))
    chunks, first = [], 0
    for last, stop in enumerate(ends):
        if last > first and (stop - ends[first] >= CHUNK_BYTES or stop == ends[-1]):
            chunks.append(PbfChunk(path, ends[0], ends[first], ends[first + 1], stop))
            first = last
    return chunks


def split_at_ways(chunks: list[PbfChunk], *, is_sorted: bool) -> tuple[list[PbfChunk], list[PbfChunk]]:
    """The chunks that may hold nodes or relations, and those that may hold ways."""
    if not is_sorted or len(chunks) < _MIN_CHUNKS_TO_SEARCH:
        return chunks, chunks
    past_nodes, past_ways = (bisect.bisect_right(chunks, place, key=_first_type) for place in (0, 1))
    ways = slice(max(past_nodes - 1, 0), past_ways)
    return chunks[:past_nodes] + chunks[max(past_ways - 1, past_nodes) :], chunks[ways]


def _first_type(chunk: PbfChunk) -> int:
    """0 for a node, 1 for a way and 2 for a relation. Raises ValueError if the chunk starts with an empty blob."""
    for first in osmium.FileProcessor(chunk._replace(stop=chunk.first_blob_end).buffer()):
        return "nwr".index(first.type_str())
    raise ValueError("a block of it is empty")


def _blob_ends(path: Path) -> Iterator[int]:
    file_bytes = path.stat().st_size
    with path.open("rb") as stream:
        while length := stream.read(4):
            header = _BLOB_HEADER.fullmatch(stream.read(min(int.from_bytes(length), _MAX_HEADER_BYTES)))
            data_bytes = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[1])) if header else 0
            if not header or stream.seek(data_bytes, 1) > file_bytes:
                raise ValueError("a block of it is incomplete")
            yield stream.tell()
