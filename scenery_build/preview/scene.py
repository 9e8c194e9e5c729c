"""The selected ground as one 3D model, in metres east, up and south of its middle."""

import logging
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from scenery_build.formats.glb import Primitive, encode_glb
from scenery_build.geometry.arrays import Array, Bools, Floats, offsets_of
from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.preview.ground import SAMPLES, Painter, compacted
from scenery_build.preview.selection import Selection
from scenery_build.settings.materials import material_colour

log = logging.getLogger(__name__)

_MAX_GRID_CELLS = 300_000


class ModelScene(NamedTuple):
    origin: tuple[float, float]  # longitude and latitude, at sea level
    primitives: list[Primitive]
    detail: str  # in words

    def glb(self, title: str, credit: str) -> bytes:
        extras = {"origin_lon": self.origin[0], "origin_lat": self.origin[1], "detail": self.detail}
        return encode_glb(title, self.primitives, credit=credit, extras=extras)


class _Piece(NamedTuple):
    positions_m: Array
    normals: Array
    triangles: Array
    texture_uv: Array | None

    def part(self, rows: slice | Bools) -> "_Piece":
        used, triangles = compacted(self.triangles[rows], len(self.positions_m))
        texture_uv = None if self.texture_uv is None else self.texture_uv[used]
        return _Piece(self.positions_m[used], self.normals[used], triangles, texture_uv)


class _Axes:
    def __init__(self, lon: float, lat: float) -> None:
        east, north, up = east_north_up(lon, lat)
        self.from_ecef = np.array([east, up, -north]).T
        self._origin_m = to_ecef(lon, lat, 0.0)

    def positions_m(self, ecef_m: Floats) -> Array:
        return np.asarray((ecef_m - self._origin_m) @ self.from_ecef, np.float32)


def scene_of(selection: Selection, max_triangles: int, *, textured: bool) -> ModelScene:
    """At the finest level of detail that keeps to `max_triangles`, or else as a grid over the quads' overviews."""
    box = selection.built_box
    origin = wrapped_lon((box.west + box.east) / 2), (box.south + box.north) / 2
    axes = _Axes(*origin)
    level = next((level for level, count in enumerate(selection.triangles) if count <= max_triangles), None)
    if level is None or selection.is_vast:
        pieces, detail = _grid_pieces(selection, axes, min(max_triangles // 2, _MAX_GRID_CELLS))
    else:
        pieces, detail = _bucket_pieces(selection, axes, level, textured)
    if level != 0 or selection.is_vast:
        log.info("The area is large, so the model is %s. A smaller area gives more.", detail)
    return ModelScene(origin, [_joined(material, pieces[material]) for material in sorted(pieces)], detail)


def _bucket_pieces(
    selection: Selection, axes: _Axes, level: int, textured: bool
) -> tuple[dict[str, list[_Piece]], str]:
    pieces = defaultdict(list)
    for tile in map(selection.scenery.tile, selection.buckets):
        # Paint would float over coarser ground, or sink into it.
        bins = tile.bins(level) | (tile.paint() if level == 0 else {})
        used, triangles = compacted(np.concatenate(list(bins.values())), len(tile.positions_m))
        whole = _Piece(
            axes.positions_m(tile.origin_m + tile.positions_m[used] @ tile.axes),
            (tile.normals[used] @ (tile.axes @ axes.from_ecef)).astype(np.float32),
            triangles,
            # FlightGear's v runs upward, and glTF's downward.
            tile.texture_uv[used] * np.array([1, -1], np.float32) if textured else None,
        )
        start = 0
        for material, rows in bins.items():
            pieces[material].append(whole.part(slice(start, start + len(rows))))
            start += len(rows)
    return pieces, f"level of detail {level}, within {selection.errors_m[level]:.0f} m" if level else "full detail"


def _grid_pieces(selection: Selection, axes: _Axes, cells: int) -> tuple[dict[str, list[_Piece]], str]:
    box = selection.built_box
    square = PixelGrid.fitted(box, 10_000)
    frame = PixelGrid.fitted(box, max(1, int(10_000 * (cells / square.columns / square.rows) ** 0.5)))
    ground = Painter(selection).ground(frame)
    around = np.pad(np.nan_to_num(ground.height_m), 1, mode="edge")
    if box.east - box.west == 360:
        around[:, [0, -1]] = around[:, [-2, 1]]
    height_m = (around[:-1, :-1] + around[:-1, 1:] + around[1:, :-1] + around[1:, 1:]) / 4
    lon, lat = np.linspace(box.west, box.east, frame.columns + 1), np.linspace(box.north, box.south, frame.rows + 1)
    height_m[np.abs(lat) == 90] = height_m[np.abs(lat) == 90].mean(axis=1, keepdims=True)
    ecef_m = to_ecef(lon, lat[:, None], height_m)
    normals = np.cross(*np.gradient(ecef_m, axis=(0, 1)))
    normals[np.abs(lat) == 90] = ecef_m[np.abs(lat) == 90]

    north_west = np.arange(height_m.size).reshape(height_m.shape)[:-1, :-1].ravel()
    south = frame.columns + 1
    triangles = (north_west[:, None] + [0, south, south + 1, 0, south + 1, 1]).reshape(-1, 3)
    whole = _Piece(axes.positions_m(ecef_m.reshape(-1, 3)), normals.reshape(-1, 3) @ axes.from_ecef, triangles, None)
    codes = ground.material[::SAMPLES, ::SAMPLES].repeat(2)
    pieces = defaultdict(list)
    for code in np.unique(codes):
        pieces[ground.materials[code] or SEA_MATERIAL].append(whole.part(codes == code))
    return pieces, f"a grid of {frame.pixel_m / 1000:.3g} km"


def _joined(material: str, pieces: list[_Piece]) -> Primitive:
    offsets = offsets_of(np.array([len(piece.positions_m) for piece in pieces]))
    normals = np.concatenate([piece.normals for piece in pieces])
    textures = [piece.texture_uv for piece in pieces if piece.texture_uv is not None]
    return Primitive(
        material,
        material_colour(material),
        np.concatenate([piece.positions_m for piece in pieces]),
        normals / np.linalg.norm(normals, axis=1, keepdims=True),
        np.concatenate([piece.triangles + offset for piece, offset in zip(pieces, offsets, strict=False)]),
        np.concatenate(textures) if textures else None,
    )
