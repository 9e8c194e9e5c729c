"""AC3D files: the faces of any model, and the writing of a mesh that has one texture.

Points are metres south, east and up, which are FlightGear's axes for a model at heading 0.
"""

import re
from typing import NamedTuple

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.decimals import decimal_lines
from scenery_build.geometry.arrays import Floats, Ints, offsets_of, row_of_each

# The file is text, and FlightGear takes it only uncompressed. These decimals give 10 cm, and a pixel or two.
_POINT_DIGITS, _U_DIGITS, _V_DIGITS = 1, 2, 4
_FACE_KIND_BITS = 0xF  # of a surface's flags; any other kind than 0 is a line
# Over 1, since FlightGear's facades are dark: it lightens walls in the shade and lit windows, and sunlight is capped.
_MATERIAL = 'MATERIAL "plain" rgb 1.6 1.6 1.6 amb 1.6 1.6 1.6 emis 0 0 0 spec 0 0 0 shi 0 trans 0'

_OBJECT = re.compile(rb"^[ \t]*OBJECT\b", re.MULTILINE)
_SURFACE = re.compile(rb"SURF\s+(\w+)\s+(?:mat\s+\d+\s+)?refs\s+(\d+)")
_KEYWORD = re.compile(rb"^[ \t]*(loc|rot|texture|numvert)[ \t]+([^\r\n]*)", re.MULTILINE)


class Ac3dModel(NamedTuple):
    """The faces of all its objects together."""

    points_m: Floats  # (n, 3): the corners of each face in turn
    offsets: Ints  # face i has points_m[offsets[i] : offsets[i + 1]]
    textures: tuple[str, ...]


def encode_ac3d(points_m: Floats, texture_uv: Floats, offsets: Ints, texture: str) -> bytes:
    """Return a file of flat-shaded faces, whose corners are as in Ac3dModel and lie within 100 km of the origin."""
    south, east, up = np.rint(points_m.T * 10**_POINT_DIGITS).astype(np.int64)
    places, vertex = np.unique((south << 42) + (east << 21) + up, return_inverse=True)
    corner = np.empty(len(places), np.int64)  # any one of each vertex, since they round alike
    corner[vertex] = np.arange(len(vertex))
    # A corner that repeats the one before it goes, and so does a face that is left with no area.
    face, before = row_of_each(offsets), np.arange(len(vertex)) - 1
    before[offsets[:-1]] = offsets[1:] - 1
    is_kept = vertex != vertex[before]
    sizes = np.bincount(face[is_kept], minlength=len(offsets) - 1)
    is_kept &= sizes[face] >= 3
    sizes = sizes[sizes >= 3]

    vertices = decimal_lines(points_m.take(corner, axis=0)[:, [0, 2, 1]] * (1, 1, -1), (_POINT_DIGITS,) * 3)
    corners = np.column_stack([vertex, texture_uv]).compress(is_kept, axis=0)
    size_at_start = np.zeros(len(corners), np.int64)
    size_at_start[offsets_of(sizes)[:-1]] = sizes
    surfaces = decimal_lines(corners, (0, _U_DIGITS, _V_DIGITS), b"SURF 0\nmat 0\nrefs ", size_at_start)
    head = f'AC3Db\n{_MATERIAL}\nOBJECT world\nkids 1\nOBJECT poly\ntexture "{texture}"\nnumvert {len(places)}\n'
    return b"".join([head.encode(), vertices, b"numsurf %d\n" % len(sizes), surfaces, b"kids 0\n"])


def decode_ac3d(content: bytes, name: str) -> Ac3dModel:
    """Return the faces, each moved by its object's `loc` and `rot`. Raises InputError for a damaged file."""
    if not content.startswith(b"AC3D"):
        raise InputError(f"{name} is not an AC3D file: it does not begin with AC3D. Export it again.")
    points_m, textures = [np.empty((0, 3))], []
    sizes: list[Ints] = [np.empty(0, np.int64)]
    frames = [np.eye(4)]  # for each object still to come, that of its parent; the next is last
    try:
        for text in _OBJECT.split(content)[1:]:
            body, _, kids = text.rpartition(b"kids")
            head, _, surfaces = body.partition(b"\nnumsurf")
            found = {match[1]: match for match in _KEYWORD.finditer(head)}
            frame = (frames.pop() if frames else np.eye(4)) @ _own_frame(found)
            frames += [frame] * min(int(kids.split()[0]), len(content) // len(b"OBJECT"))
            if texture := found.get(b"texture"):
                textures.append(texture[2].strip().split(b'"')[texture[2].startswith(b'"')].decode(errors="replace"))
            if surfaces:
                corners, counts = _faces(surfaces)
                vertices = _vertices(head[found[b"numvert"].end() :], int(found[b"numvert"][2]))
                points_m.append(np.einsum("ij,kj->ik", vertices, frame[:3, :3])[corners] + frame[:3, 3])
                sizes.append(counts)
    except (ValueError, IndexError, KeyError, OverflowError) as error:
        raise InputError(f"{name} is a damaged AC3D file, or is cut short. Export it or build it again.") from error
    south_east_up = np.concatenate(points_m)[:, [0, 2, 1]] * (1, -1, 1)
    return Ac3dModel(south_east_up, offsets_of(np.concatenate(sizes)), tuple(dict.fromkeys(textures)))


def _own_frame(found: dict[bytes, re.Match[bytes]]) -> Floats:
    frame = np.eye(4)
    if rot := found.get(b"rot"):
        frame[:3, :3] = _numbers(rot[2]).reshape(3, 3).T
    if loc := found.get(b"loc"):
        frame[:3, 3] = _numbers(loc[2]).reshape(3)
    return frame


def _vertices(text: bytes, count: int) -> Floats:
    """Some programs put a normal after each position."""
    return _numbers(text).reshape(count, -1)[:, :3] if count else np.empty((0, 3))


def _faces(text: bytes) -> tuple[Ints, Ints]:
    """The vertex of each corner and the size of each face, from what follows `numsurf`. Lines are left out."""
    declared, *pieces = _SURFACE.split(text)
    flags, sizes = np.array([int(flag, 16) for flag in pieces[0::3]], np.int64), np.array(pieces[1::3], np.int64)
    corners = _numbers(b" ".join(pieces[2::3])).reshape(sizes.sum(), 3)[:, 0].astype(np.int64)
    if int(declared) != len(sizes) or corners.min(initial=0) < 0:
        raise ValueError("its surfaces are not as declared")
    is_face = (flags & _FACE_KIND_BITS == 0) & (sizes >= 3)
    return corners[is_face.repeat(sizes)], sizes[is_face]


def _numbers(text: bytes) -> Floats:
    numbers = np.fromiter(map(float, text.split()), np.float64)
    if not (np.abs(numbers) < 1e12).all():
        raise ValueError("a number is not finite")
    return numbers
