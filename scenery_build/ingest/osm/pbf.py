"""A PBF file in chunks, each of which can be unpacked by itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import deflate
import numpy as np

from scenery_build.geometry.arrays import offsets_of
from scenery_build.ingest.osm.protobuf import Messages

CHUNK_BYTES, _MAX_BLOBS_IN_CHUNK = 2**19, 32
# A blob's header: its type, perhaps an index, and last the size of its data, as a protobuf varint.
_BLOB_HEADER = re.compile(rb"\x0a.OSM(?:Header|Data).*\x18([\x80-\xff]{0,4}[\x00-\x7f])", re.DOTALL)
# The format's own limits.
_MAX_HEADER_BYTES, _MAX_BLOCK_BYTES = 2**16, 2**25
_RAW, _RAW_SIZE, _ZLIB = 1, 2, 3  # a blob's fields


class PbfChunk(NamedTuple):
    path: Path
    spans: list[tuple[int, int]]  # where each of its blobs starts and stops

    def blocks(self) -> Messages:
        """Unpacked. Raises ValueError if one is damaged, or is packed with something other than zlib."""
        start, stop = self.spans[0][0], self.spans[-1][1]
        with self.path.open("rb") as stream:
            stream.seek(start)
            blobs = Messages(stream.read(stop - start), *(np.array(self.spans) - start).T)
        forms = blobs.part(_RAW).contents(), blobs.part(_ZLIB).contents(), blobs.scalar(_RAW_SIZE).tolist()
        if sum(forms[2]) > 2 * _MAX_BLOCK_BYTES:
            raise ValueError("it unpacks to far more than map data does")
        blocks = [raw or _inflated(packed, size) for raw, packed, size in zip(*forms, strict=True)]
        offsets = offsets_of(np.array(list(map(len, blocks))))
        return Messages(b"".join(blocks), offsets[:-1], offsets[1:])


def split_pbf(path: Path) -> list[PbfChunk]:
    """All but its header, in runs of about CHUNK_BYTES. Raises ValueError if the file is damaged."""
    chunks: list[PbfChunk] = []
    for start, stop in list(_blob_spans(path))[1:]:
        if not chunks or start - chunks[-1].spans[0][0] >= CHUNK_BYTES or len(chunks[-1].spans) == _MAX_BLOBS_IN_CHUNK:
            chunks.append(PbfChunk(path, []))
        chunks[-1].spans.append((start, stop))
    return chunks


def has_usual_packing(path: Path) -> bool:
    """Whether `PbfChunk.blocks` can unpack it. A few tools use LZ4."""
    try:
        PbfChunk(path, [next(_blob_spans(path))]).blocks()
    except ValueError:
        return False
    return True


def _inflated(packed: bytes, size: int) -> bytearray:
    if not 0 < size <= _MAX_BLOCK_BYTES:
        raise ValueError("a block of it has an impossible size")
    try:
        block: bytearray = deflate.zlib_decompress(packed, size)
    except deflate.DeflateError:
        raise ValueError("a block of it cannot be unpacked") from None
    return block


def _blob_spans(path: Path) -> Iterator[tuple[int, int]]:
    file_bytes = path.stat().st_size
    with path.open("rb") as stream:
        while length := stream.read(4):
            header = _BLOB_HEADER.fullmatch(stream.read(min(int.from_bytes(length), _MAX_HEADER_BYTES)))
            data_bytes = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(header[1])) if header else 0
            if not header or data_bytes > _MAX_BLOCK_BYTES or stream.seek(data_bytes, 1) > file_bytes:
                raise ValueError("a block of it is incomplete")
            yield stream.tell() - data_bytes, stream.tell()
