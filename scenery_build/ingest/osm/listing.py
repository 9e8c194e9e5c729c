"""OSM objects as columns. osmium lists them as OPL text, which is taken apart in bulk, with no Python for each.

A line is `w7 v2 dV Tkey=value,key=value Nn1x9.5y47.1,n2xy`. Within a tag, a space, comma or = is escaped as `%20%`.
"""

import functools
import itertools
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import osmium

from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of
from scenery_build.ingest.osm.copying import copy_objects
from scenery_build.ingest.osm.tags import Tags, TagTable

_FORMAT = "opl,locations_on_ways=true,add_metadata=version"
_ESCAPE = re.compile(r"%([0-9a-f]+)%")
_NAME = re.compile(rb"(?:[^\n]*,name=([^,\n]*))?[^\n]*\n")
_AXES_TO_COMMAS = bytes.maketrans(b"xy", b",,")
_NOWHERE = 999
_NUMBERS = msgspec.json.Decoder(list[float])


class OsmListing(NamedTuple):
    """Objects of one type."""

    ids: Ints
    versions: Ints  # 0 if the file has none
    tags: list[bytes]  # as text
    bodies: list[bytes]  # the positions, nodes or members, as text

    @classmethod
    def parse(cls, text: bytes) -> "OsmListing":
        """Of whole lines."""
        fields = text.replace(b" y", b"y").split() if text.startswith(b"n") else text.split()
        ids, versions = (_numbers(b",".join(fields[column::5]), b"nwrv").astype(np.int64) for column in (0, 1))
        return cls(ids, versions, fields[3::5], fields[4::5])

    def positions(self) -> Floats:
        """Of nodes, as (n, 2) degrees; NaN for one that has none."""
        return _positions(b",".join(self.bodies).replace(b"xy", b"x999y999").replace(b"x", b""), 2)

    def way_nodes(self, wanted: Bools) -> "WayNodes":
        """Of ways. Those that are not wanted get none."""
        counts = np.fromiter(map(bytes.count, self.bodies, itertools.repeat(b"n")), np.int64, len(wanted))
        counts[~wanted] = 0
        text = b",".join(itertools.compress(self.bodies, counts.tolist()))
        columns = _positions(text.replace(b"xy", b"x999y999"), 3)
        return WayNodes(offsets_of(counts), columns[:, 0].astype(np.int64), columns[:, 1:])

    def member_ways(self, row: int) -> list[tuple[int, bool]]:
        """Of one relation: each way's id, and whether its role is inner."""
        members = (member.partition(b"@") for member in self.bodies[row][1:].split(b","))
        return [(int(ref[1:]), role == b"inner") for ref, _, role in members if ref.startswith(b"w")]


class WayNodes(NamedTuple):
    offsets: Ints  # of each way's nodes
    ids: Ints
    points: Floats  # (n, 2) degrees; NaN where the file lacks the node


def list_objects(
    source: Any, entities: osmium.osm.osm_entity_bits, handlers: Iterable[Any], thread_count: int
) -> bytes:
    """The OPL text of the objects in an osmium file or buffer that pass the handlers."""
    with tempfile.TemporaryDirectory(prefix="scenery-build-") as folder:
        copy_objects(source, entities, handlers, path := Path(folder, "objects"), _FORMAT, thread_count)
        return path.read_bytes()


def tag_table(tags: list[bytes], keys: Iterable[str]) -> TagTable:
    """From `OsmListing.tags`, with the names and these keys."""
    text = b"\n".join([b"", *tags, b""]).replace(b"\nT", b"\n,")[1:]
    names = _unescaped(b"\0".join(_NAME.findall(text))).split("\0")[: len(tags)]
    return TagTable.of(_other_tags(frozenset(keys)).sub(b"", text).split(b"\n")[:-1], names, _parsed_tags)


@functools.cache
def _other_tags(keys: frozenset[str]) -> re.Pattern[bytes]:
    escaped = (re.sub(r"[ ,=@%]", lambda match: f"%{ord(match[0]):02x}%", key) for key in sorted(keys))
    return re.compile(rf",(?!(?:{'|'.join(map(re.escape, escaped))})=)[^,\n]*".encode())


def _parsed_tags(text: bytes) -> Tags:
    return tuple(map(_parsed_tag, text.split(b",")[1:]))


@functools.lru_cache(2**16)
def _parsed_tag(text: bytes) -> tuple[str, str]:
    key, _, value = text.partition(b"=")
    return _unescaped(key), _unescaped(value)


def _unescaped(text: bytes) -> str:
    if b"%" not in text:
        return text.decode()
    pieces = _ESCAPE.split(text.decode())
    pieces[1::2] = map(chr, map(int, pieces[1::2], itertools.repeat(16)))
    return "".join(pieces)


def _numbers(text: bytes, letters: bytes) -> Floats:
    numbers = _NUMBERS.decode(b"[%b]" % text.translate(_AXES_TO_COMMAS, letters))
    return np.fromiter(numbers, np.float64, len(numbers))


def _positions(text: bytes, width: int) -> Floats:
    """Rows of numbers whose last two are a position."""
    rows = _numbers(text, b"Nn").reshape(-1, width)
    rows[rows[:, -1] == _NOWHERE, -2:] = np.nan
    return rows
