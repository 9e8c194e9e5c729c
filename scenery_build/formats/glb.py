"""Writes binary glTF 2.0: one mesh, with one primitive for each material."""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array

_FLOAT, _UNSIGNED_SHORT, _UNSIGNED_INT = 5126, 5123, 5125
_COMPONENT_TYPES = {"<f4": _FLOAT, "<u2": _UNSIGNED_SHORT, "<u4": _UNSIGNED_INT}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Primitive(NamedTuple):
    """At least one triangle. As everywhere in glTF, Y is up and the front of a triangle is counter-clockwise."""

    material: str
    colour: tuple[int, int, int]  # sRGB, 0 to 255
    positions_m: Array  # (n, 3)
    normals: Array  # (n, 3), of unit length
    triangles: Array  # (m, 3)
    texture_uv: Array | None = None  # (n, 2), v downward


def encode_glb(name: str, primitives: Sequence[Primitive], *, credit: str, extras: Mapping[str, object]) -> bytes:
    """The whole file. `extras` go on the mesh's node, where Blender shows them as custom properties."""
    buffer = _Buffer()
    described = [buffer.add_primitive(primitive) | {"material": row} for row, primitive in enumerate(primitives)]
    document = {
        "asset": {"version": "2.0", "generator": "scenery-build"} | ({"copyright": credit} if credit else {}),
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0, "extras": extras}],
        "meshes": [{"name": name, "primitives": described}],
        "materials": [_material(primitive) for primitive in primitives],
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
        attributes = {
            "POSITION": self._add(positions, min=positions.min(0).tolist(), max=positions.max(0).tolist()),
            "NORMAL": self._add(np.asarray(primitive.normals, "<f4")),
        }
        if primitive.texture_uv is not None:
            attributes["TEXCOORD_0"] = self._add(np.asarray(primitive.texture_uv, "<f4"))
        # The largest value of an index type is reserved.
        indices = np.asarray(primitive.triangles, "<u2" if len(positions) <= 0xFFFF else "<u4").ravel()
        return {"attributes": attributes, "indices": self._add(indices)}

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
