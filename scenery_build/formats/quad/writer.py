"""Streams encoded buckets into a quad file, and gathers what is read without touching them."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from scenery_build.formats.quad import layout
from scenery_build.formats.quad.chunks import Chunks, RowRuns, chunk, packed_names, packed_runs
from scenery_build.formats.quad.lines import join_lines, read_lines
from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.runtime.files import replacing


class _Gathered(NamedTuple):
    number: int
    offset: int
    summary: bytes
    names: tuple[str, ...]
    samples: bytes
    lines: RowRuns | None


def write_quad(
    path: Path,
    quad: Quad,
    buckets: Iterable[tuple[Bucket, bytes | memoryview]],
    airports: Iterable[Airport],
    navaids: Iterable[Navaid],
    credits: Iterable[str],
) -> None:
    """Buckets are stored in the order given, and all else is sorted. The file appears whole or not at all."""
    with replacing(path) as partial, partial.open("wb") as file:
        offset = file.write(bytes(layout.HEADER_BYTES))
        gathered: dict[Bucket, _Gathered] = {}
        for bucket, encoded in buckets:
            if bucket.cell.quad != quad or bucket in gathered:
                raise ValueError(f"bucket {bucket.number} is given twice or lies outside {quad.name}")
            gathered[bucket] = _gather(bucket, offset, Chunks(memoryview(encoded), f"bucket {bucket.number} of {path}"))
            offset += file.write(chunk("BUCK", bytes(encoded)))

        kept = [Airport(**{field: getattr(airport, field) for field in layout.AIRPORT_FIELDS}) for airport in airports]
        payloads = _directory(sorted(gathered.values())) | {
            "APTS": _sorted_json(kept),
            "NAVS": _sorted_json(navaids),
            "CRED": _sorted_json(set(credits) - {""}),
        }
        length = offset + sum(file.write(chunk(tag, payload)) for tag, payload in payloads.items())
        extent = layout.FILE_EXTENT.pack(quad.west, quad.south, offset, length)
        file.seek(0)
        file.write(layout.FILE_START.pack(layout.MAGIC, layout.VERSION, zlib.crc32(extent)) + extent)


def _gather(bucket: Bucket, offset: int, chunks: Chunks) -> _Gathered:
    """Copies what the directory needs, so that the bucket's bytes can be let go."""
    lines = None
    if any("/" in name for name in chunks.names):
        names, counts, points = read_lines(chunks, "MAPL")
        lines = RowRuns(names, counts, points.copy())
    summary, samples = bytes(chunks.payload("HEAD")), bytes(chunks.payload("OVER"))
    return _Gathered(bucket.number, offset, summary, chunks.names, samples, lines)


def _directory(buckets: list[_Gathered]) -> dict[str, bytes]:
    names = {name: number for number, name in enumerate(sorted({name for bucket in buckets for name in bucket.names}))}
    renumbered: dict[tuple[str, ...], Array] = {
        own: np.array([names[name] for name in own]) for own in {bucket.names for bucket in buckets}
    }
    index = np.empty(len(buckets), layout.INDEX_ENTRY)
    index["offset"] = [bucket.offset for bucket in buckets]
    index["summary"] = np.frombuffer(b"".join(bucket.summary for bucket in buckets), layout.SUMMARY)
    samples = np.frombuffer(bytearray().join(bucket.samples for bucket in buckets), layout.BUCKET_SAMPLES)
    for bucket, materials in zip(buckets, samples["material"], strict=True):
        materials[:] = renumbered[bucket.names][materials]
    lines = join_lines([b.lines._replace(names=renumbered[b.names][b.lines.names]) for b in buckets if b.lines])
    return {
        "INDX": index.tobytes(),
        "NAME": packed_names(names),
        "OVER": samples.tobytes(),
        "MAPL": packed_runs(lines.names, lines.counts, [lines.rows]),
    }


def _sorted_json(values: Iterable[object]) -> bytes:
    return b"[%s]" % b",".join(sorted(map(msgspec.json.encode, values)))
