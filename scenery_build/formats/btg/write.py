"""Encodes one part of a bucket as a compressed BTG file."""

import math
from collections import defaultdict

import deflate
import numpy as np

from scenery_build.formats.btg import layout
from scenery_build.formats.btg.layout import Widths
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.model.mesh import Part

# Centres and vertices lie on one Earth-centred lattice, on which float32 is exact out to 32 km. Neighbouring files
# therefore agree to the last bit, and no vertex moves by more than 1.7 mm.
POSITION_STEPS_PER_M = 512
# The terrain's texture coordinates are kilometres, so a step is a quarter of a metre: a texel of the finest texture.
TERRAIN_TEXTURE_STEPS = 4096
# Most of a file is mantissas, in which a longer search finds nothing more.
COMPRESSION_LEVEL = 2


def encode_btg(part: Part, centre_m: Floats) -> bytes:
    """One element for each material and each group of lights; version 7 if the vertices fit it, else 10."""
    positions_m, normals = part.positions_m, part.normals
    if part.lights:
        positions_m = np.concatenate([positions_m, *(group.positions_m for group in part.lights)])
        normals = np.concatenate([normals, *(group.normals for group in part.lights)])
    widths = layout.NARROW if len(positions_m) <= layout.NARROW_LIST_LIMIT else layout.WIDE

    centre_m = _rounded(centre_m, POSITION_STEPS_PER_M)
    offsets_m = _rounded(positions_m - centre_m, POSITION_STEPS_PER_M).astype("<f4")
    radius_m = math.sqrt(np.einsum("ij,ij->i", offsets_m, offsets_m).max(initial=0))
    texture_uv = part.texture_uv if part.name else _rounded(part.texture_uv, TERRAIN_TEXTURE_STEPS)
    objects = [
        _object(widths, layout.SPHERE, [layout.CENTRE_AND_RADIUS.pack(*centre_m.tolist(), math.ceil(radius_m))]),
        _object(widths, layout.VERTICES, [offsets_m.tobytes()]),
        _object(widths, layout.NORMALS, [(normals * 127.5 + 128).astype(np.uint8).tobytes()]),
        _object(widths, layout.TEXTURE_UV, [texture_uv.astype("<f4", copy=False).tobytes()]),
        *_light_objects(widths, part),
        *_triangle_objects(widths, part),
    ]
    header = widths.header.pack(widths.version, layout.MAGIC, 0, len(objects))
    return bytes(deflate.gzip_compress(b"".join([header, *objects]), COMPRESSION_LEVEL))


def _rounded(values: Array, steps_per_unit: int) -> Array:
    rounded: Array = np.rint(values * steps_per_unit)
    rounded *= 1 / steps_per_unit
    return rounded


def _triangle_objects(widths: Widths, part: Part) -> list[bytes]:
    # Normals go by the vertex index when they have none of their own; texture coordinates do not.
    corners = _paired(widths, part.triangles)
    mask = layout.BY_VERTEX | layout.BY_TEXTURE
    return [
        _object(widths, layout.TRIANGLES, [corners[start:stop].tobytes()], _properties(material, mask))
        for material, start, stop in part.bins
        if stop > start
    ]


def _light_objects(widths: Widths, part: Part) -> list[bytes]:
    # Each light has a vertex of its own, even the two of a two-way lamp: SimGear drops a group of exactly three
    # that repeats one.
    groups = defaultdict(list)
    stop = len(part.positions_m)
    for group in part.lights:
        start, stop = stop, stop + len(group.positions_m)
        if stop > start:
            groups[group.material].append(_paired(widths, np.arange(start, stop)).tobytes())
    mask = layout.BY_VERTEX | layout.BY_NORMAL
    return [_object(widths, layout.POINTS, groups[material], _properties(material, mask)) for material in groups]


def _paired(widths: Widths, indices: Array) -> Array:
    """Each index twice over, as one number of double the width."""
    narrow = widths is layout.NARROW
    pairs = indices.astype("<u4" if narrow else "<u8")
    pairs *= (1 << (16 if narrow else 32)) + 1
    return pairs


def _properties(material: str, mask: int) -> tuple[bytes, bytes]:
    name = material.encode()
    return (
        layout.PROPERTY.pack(layout.MATERIAL, len(name)) + name,
        layout.PROPERTY.pack(layout.INDEX_MASK, 1) + bytes([mask]),
    )


def _object(widths: Widths, kind: int, elements: list[bytes], properties: tuple[bytes, ...] = ()) -> bytes:
    pieces = [widths.object.pack(kind, len(properties), len(elements)), *properties]
    for element in elements:
        pieces += layout.SIZE.pack(len(element)), element
    return b"".join(pieces)
