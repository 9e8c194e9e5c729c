"""Reads the geometry of a BTG file of version 6, 7 or 10, whoever wrote it."""

import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.btg import layout
from scenery_build.formats.btg.cursor import Cursor
from scenery_build.formats.limited import read_limited
from scenery_build.geometry.arrays import Array, Floats, Ints, offsets_of

MAX_BTG_BYTES = 256 << 20  # packed, and unpacked
MAX_OBJECTS = 100_000
MAX_TRIANGLES = 8_000_000
MAX_FROM_EARTH_CENTRE_M = 7e6

_ENTRY_BYTES = {layout.VERTICES: 12, layout.NORMALS: 3, layout.TEXTURE_UV: 8}
_LIST_NAMES = {layout.VERTICES: "vertex", layout.NORMALS: "normal", layout.TEXTURE_UV: "texture coordinate"}


class BadIndexError(InputError):
    """A file that SimGear loads without complaint, and then draws from stray memory."""


class BtgSurface(NamedTuple):
    """The triangles of one of a file's objects."""

    material: str
    triangles: Ints  # (m, 3), never empty; strips and fans are taken apart


class Lights(NamedTuple):
    """The lights of one of a file's objects: the vertices of each group in turn."""

    material: str
    vertices: Ints
    group_sizes: Ints


class Btg(NamedTuple):
    """What FlightGear would draw from one file."""

    positions_m: Floats  # (n, 3), Earth-centred and finite; every index is in range
    surfaces: list[BtgSurface]  # a material may come more than once
    lights: list[Lights]
    negative_uv: dict[str, int]  # by material, a vertex whose texture coordinate is below 0 or not a number


class _Primitives(NamedTuple):
    """An object of points, triangles, strips or fans."""

    kind: int
    material: str
    mask: int
    tuples: Array  # a column for each bit of the mask
    counts: Ints  # of tuples in each element


def read_btg(path: Path) -> Btg:
    """Return a file's geometry, gzipped or not. Raises InputError if it is missing, damaged or too large."""
    return decode_btg(read_limited(path, MAX_BTG_BYTES), str(path))


def decode_btg(content: bytes, name: str) -> Btg:
    """Raises InputError for a file that is damaged or past a limit. `name` is for its message."""
    content = _unpacked(content, name)
    if content[2:4] != layout.MAGIC:
        raise InputError(f"{name} is not a BTG file: it lacks the signature. Build it again.")
    widths = layout.WIDE if int.from_bytes(content[:2], "little") >= layout.WIDE.version else layout.NARROW
    cursor = Cursor(content, name)
    *_, object_count = cursor.record(widths.header)
    if object_count > MAX_OBJECTS:
        raise cursor.damaged(f"it has {object_count:,} objects, over the limit of {MAX_OBJECTS:,}")

    centre_m = [0.0, 0.0, 0.0]
    lists: dict[int, list[bytes]] = {kind: [] for kind in _ENTRY_BYTES}
    drawn = []
    for _ in range(object_count):
        kind, property_count, element_count = cursor.record(widths.object)
        properties = cursor.properties(property_count)
        body, sizes = cursor.elements(element_count)
        if kind == layout.SPHERE and element_count:
            if sizes[-1] < layout.CENTRE_AND_RADIUS.size:
                raise cursor.damaged("its centre is cut short")
            *centre_m, _ = layout.CENTRE_AND_RADIUS.unpack_from(body, len(body) - sizes[-1])
        elif kind in lists:
            _whole_counts(cursor, sizes, _ENTRY_BYTES[kind])
            lists[kind].append(body)
        elif layout.POINTS <= kind <= layout.FAN:
            drawn.append(_primitives(cursor, widths, kind, properties, body, sizes))

    drawn = [primitives for primitives in drawn if len(primitives.tuples)]
    if sum(len(each.tuples) // (3 if each.kind == layout.TRIANGLES else 1) for each in drawn) > MAX_TRIANGLES:
        raise cursor.damaged(f"it has more than the limit of {MAX_TRIANGLES:,} triangles and lights")
    lengths = {kind: sum(map(len, lists[kind])) // size for kind, size in _ENTRY_BYTES.items()}
    btg = Btg(_positions(b"".join(lists[layout.VERTICES]), centre_m, name), [], [], {})
    is_negative = ~(np.frombuffer(b"".join(lists[layout.TEXTURE_UV]), "<f4") >= 0)
    any_negative = is_negative.any()
    for primitives in drawn:
        _check_indices(primitives, lengths, name)
        vertices, counts = _as_simgear_keeps(primitives)
        if primitives.kind == layout.POINTS:
            btg.lights.append(Lights(primitives.material, vertices, counts))
        elif len(triangles := _triangles(primitives.kind, vertices, counts)):
            btg.surfaces.append(BtgSurface(primitives.material, triangles))
            if any_negative and primitives.mask & layout.BY_TEXTURE:
                used = is_negative.reshape(-1, 2)[primitives.tuples[:, _column(primitives.mask, layout.BY_TEXTURE)]]
                for row in np.flatnonzero(used.any(axis=1))[:1]:
                    btg.negative_uv[primitives.material] = int(primitives.tuples[row, 0])
    return btg


def _unpacked(content: bytes, name: str) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    stream = zlib.decompressobj(wbits=31)
    try:
        unpacked = stream.decompress(content, MAX_BTG_BYTES + 1)
    except zlib.error as error:
        raise InputError(f"{name} is damaged: it does not decompress ({error}). Build it again.") from error
    if len(unpacked) > MAX_BTG_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_BTG_BYTES >> 20} MiB.")
    if not stream.eof:
        raise InputError(f"{name} is damaged: the data ends early, on which FlightGear aborts. Build it again.")
    return unpacked


def _positions(offsets: bytes, centre_m: list[float], name: str) -> Floats:
    with np.errstate(invalid="ignore"):
        positions_m: Floats = np.frombuffer(offsets, "<f4").reshape(-1, 3) + np.array(centre_m)
    if not np.abs(positions_m).max(initial=0) < MAX_FROM_EARTH_CENTRE_M:
        raise InputError(f"{name} is damaged: a vertex is not a number, or far from the Earth. Build it again.")
    return positions_m


def _whole_counts(cursor: Cursor, sizes: Ints, entry_bytes: int) -> Ints:
    counts, rest = np.divmod(sizes, entry_bytes)
    if np.count_nonzero(rest):
        raise cursor.damaged("an element ends in the middle of an entry")
    return counts


def _primitives(
    cursor: Cursor, widths: layout.Widths, kind: int, properties: dict[int, bytes], body: bytes, sizes: Ints
) -> _Primitives:
    default = layout.BY_VERTEX | (0 if kind == layout.POINTS else layout.BY_TEXTURE)
    given = properties.get(layout.INDEX_MASK, b"")
    mask = given[0] if len(given) == 1 else default
    if not mask & layout.BY_VERTEX:
        raise cursor.damaged("an object has no vertex indices")
    attributes = properties.get(layout.ATTRIBUTE_MASK, b"")
    columns = mask.bit_count() + (int.from_bytes(attributes).bit_count() if len(attributes) == 4 else 0)
    index_type = np.dtype(widths.index_type)
    corners = 3 if kind == layout.TRIANGLES else 1
    counts = _whole_counts(cursor, sizes, corners * columns * index_type.itemsize) * corners
    material = properties.get(layout.MATERIAL, b"")[:255].partition(b"\0")[0].decode(errors="replace")
    return _Primitives(kind, material, mask, np.frombuffer(body, index_type).reshape(-1, columns), counts)


def _column(mask: int, bit: int) -> int:
    return (mask & (bit - 1)).bit_count()


def _check_indices(primitives: _Primitives, lengths: dict[int, int], name: str) -> None:
    kind, material, mask, tuples, _ = primitives
    columns = [(0, layout.VERTICES)]
    if mask & layout.BY_NORMAL:
        columns.append((1, layout.NORMALS))
    elif kind != layout.POINTS or (material.startswith("RWY") and material != "RWY_ODALS_LIGHTS"):
        columns.append((0, layout.NORMALS))  # what needs a normal and has no index for it takes its vertex's
    columns += [(_column(mask, bit), layout.TEXTURE_UV) for bit in layout.BY_TEXTURE_SETS if mask & bit]
    if tuples.max() < min(lengths[listed] for _, listed in columns):
        return
    for column, listed in columns:
        if (highest := tuples[:, column].max()) >= lengths[listed]:
            raise BadIndexError(
                f"{name}: {material!r} uses {_LIST_NAMES[listed]} {highest:,} of a list of {lengths[listed]:,}, "
                "so FlightGear would read stray memory. Build it again."
            )


def _as_simgear_keeps(primitives: _Primitives) -> tuple[Ints, Ints]:
    """The vertex indices and the elements' counts, less each element of exactly three that repeats a vertex."""
    vertices, counts = primitives.tuples[:, 0].astype(np.int32), primitives.counts
    threes = counts == 3
    if np.count_nonzero(threes):
        a, b, c = (vertices[offsets_of(counts)[:-1][threes] + corner] for corner in range(3))
        kept = ~threes
        kept[threes] = (a != b) & (b != c) & (c != a)
        return vertices[np.repeat(kept, counts)], counts[kept]
    return vertices, counts


def _triangles(kind: int, vertices: Ints, counts: Ints) -> Ints:
    if kind == layout.TRIANGLES:
        return vertices.reshape(-1, 3)
    starts = np.repeat(offsets_of(counts)[:-1], counts)
    last = np.flatnonzero(np.arange(len(vertices)) - starts >= 2)
    odd = (last - starts[last]) & 1
    first, second = (starts[last], last - 1) if kind == layout.FAN else (last - 2 + odd, last - 1 - odd)
    return np.column_stack([vertices[first], vertices[second], vertices[last]])
