"""Writes binary glTF 2.0: named meshes of plainly coloured primitives."""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, used_vertices

_FLOAT, _UNSIGNED_SHORT, _UNSIGNED_INT = 5126, 5123, 5125
_COMPONENT_TYPES = {"<f4": _FLOAT, "<u2": _UNSIGNED_SHORT, "<u4": _UNSIGNED_INT}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_MODES = {1: 0, 2: 1, 3: 4}  # points, lines and triangles, by their number of corners
_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Primitive(NamedTuple):
    """Points, lines or triangles of one material. The front of a triangle is counter-clockwise."""

    material: str
    colour: tuple[int, int, int]  # sRGB, 0 to 255
    positions_m: Array  # (n, 3)
    elements: Array  # rows of vertices: (m, 1) for points, (m, 2) for lines and (m, 3) for triangles
    normals: Array | None = None  # (n, 3), of unit length; without them, faces are lit as flat
    texture_uv: Array | None = None  # (n, 2)

    @classmethod
    def of_corners(cls, material: str, colour: tuple[int, int, int], corners_m: Array) -> "Primitive":
        """From (m, corners, 3) positions, with no vertex shared."""
        positions_m = corners_m.reshape(-1, 3)
        return cls(material, colour, positions_m, np.arange(len(positions_m)).reshape(corners_m.shape[:2]))

    @classmethod
    def of_vertices(
        cls, positions_m: Array, normals: Array | None = None, texture_uv: Array | None = None
    ) -> "Primitive":
        """With no elements, to take parts from."""
        return cls("", (0, 0, 0), positions_m, np.empty((0, 3), np.int32), normals, texture_uv)

    def part(self, material: str, colour: tuple[int, int, int], elements: Array) -> "Primitive":
        """Other elements over the same vertices, less those that they do not use."""
        used, elements = used_vertices(elements, len(self.positions_m))
        normals, texture_uv = (None if values is None else values[used] for values in (self.normals, self.texture_uv))
        return Primitive(material, colour, self.positions_m[used], elements, normals, texture_uv)


def encode_glb(meshes: Mapping[str, Sequence[Primitive]], *, credit: str, extras: Mapping[str, object]) -> bytes:
    """The whole file, with a node for each named mesh. No mesh or primitive may be empty.

    As everywhere in glTF, Y is up and a texture's v runs downward. `extras` go on the first node, where Blender shows
    them as custom properties.
    """
    buffer = _Buffer()
    materials: list[dict[str, Any]] = []
    described = []
    for name, primitives in meshes.items():
        rows = enumerate(primitives, len(materials))
        described.append(
            {"name": name, "primitives": [buffer.add_primitive(one) | {"material": row} for row, one in rows]}
        )
        materials += map(_material, primitives)
    nodes: list[dict[str, object]] = [{"name": name, "mesh": row} for row, name in enumerate(meshes)]
    nodes[0]["extras"] = extras
    document = {
        "asset": {"version": "2.0", "generator": "scenery-build"} | ({"copyright": credit} if credit else {}),
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": described,
        "materials": materials,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.size}],
    }
    text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    size = _HEADER.size + 2 * _CHUNK_HEADER.size + len(text) + buffer.size
    chunks = _CHUNK_HEADER.pack(len(text), b"JSON"), text, _CHUNK_HEADER.pack(buffer.size, b"BIN\0"), *buffer.pieces
    return b"".join([_HEADER.pack(b"glTF", 2, size), *chunks])


def _material(primitive: Primitive) -> dict[str, Any]:
    shares = [channel / 255 for channel in primitive.colour]
    linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
    factor = [round(channel, 5) for channel in linear]
    return {"name": primitive.material, "pbrMetallicRoughness": {"baseColorFactor": [*factor, 1], "metallicFactor": 0}}


class _Buffer:
    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []
        self.size = 0

    def add_primitive(self, primitive: Primitive) -> dict[str, Any]:
        positions = np.asarray(primitive.positions_m, "<f4")
        attributes = {"POSITION": self._add(positions, min=positions.min(0).tolist(), max=positions.max(0).tolist())}
        if primitive.normals is not None:
            attributes["NORMAL"] = self._add(np.asarray(primitive.normals, "<f4"))
        if primitive.texture_uv is not None:
            attributes["TEXCOORD_0"] = self._add(np.asarray(primitive.texture_uv, "<f4"))
        # The largest value of an index type is reserved.
        indices = np.asarray(primitive.elements, "<u2" if len(positions) <= 0xFFFF else "<u4")
        return {"attributes": attributes, "indices": self._add(indices.ravel()), "mode": _MODES[indices.shape[1]]}

    def _add(self, values: Array, **limits: list[float]) -> int:
        target, kind = (_INDEX_BUFFER, "SCALAR") if values.ndim == 1 else (_VERTEX_BUFFER, f"VEC{values.shape[1]}")
        component = _COMPONENT_TYPES[values.dtype.str]
        number = len(self.views)
        self.views.append({"buffer": 0, "byteOffset": self.size, "byteLength": values.nbytes, "target": target})
        self.accessors.append(
            {"bufferView": number, "componentType": component, "count": len(values), "type": kind, **limits}
        )
        self.pieces.append(values.tobytes() + bytes(-values.nbytes % 4))
        self.size += len(self.pieces[-1])
        return number
