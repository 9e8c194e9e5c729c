"""The selected scenery as one 3D model, in metres east, up and south of its middle."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from scenery_build.formats.glb import Primitive, encode_glb
from scenery_build.geometry.arrays import Array, Floats, offsets_of
from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.preview.airfield import lamp_primitives, paint_primitives
from scenery_build.preview.ground import SAMPLES, GroundRenderer
from scenery_build.preview.objects import (
    TRIANGLES_PER_CORNER,
    building_primitives,
    obstacle_primitives,
    solid_primitives,
    tallest_footprints,
)
from scenery_build.preview.selection import Selection
from scenery_build.query import Tile
from scenery_build.settings.materials import material_colour

log = logging.getLogger(__name__)

_MAX_GRID_CELLS = 300_000
_FULL_DETAIL = "full detail"


class SceneryModel(NamedTuple):
    """Each list has one primitive for each of its materials."""

    origin: tuple[float, float]  # longitude and latitude, at sea level
    detail: str  # in words
    ground: list[Primitive]
    paint: list[Primitive]
    lamps: list[Primitive]
    objects: list[Primitive]

    def glb(self, title: str, credit: str) -> bytes:
        """The ground and its paint as one mesh, and the objects as another. glTF has no use for the lamps."""
        extras = {"origin_lon": self.origin[0], "origin_lat": self.origin[1], "detail": self.detail}
        meshes = {title: sorted(self.ground + self.paint, key=lambda primitive: primitive.material)}
        if self.objects:
            meshes[f"{title}: objects"] = self.objects
        return encode_glb(meshes, credit=credit, extras=extras)


class _ModelAxes:
    """East, up and south from sea level at a place."""

    def __init__(self, lon: float, lat: float) -> None:
        east, north, up = east_north_up(lon, lat)
        self.from_ecef = np.array([east, up, -north]).T
        self._origin_m = to_ecef(lon, lat, 0.0)

    def positions_m(self, ecef_m: Floats) -> Array:
        return np.asarray((ecef_m - self._origin_m) @ self.from_ecef, np.float32)

    def from_tile(self, tile: Tile, primitive: Primitive) -> Primitive:
        turn = tile.axes @ self.from_ecef
        shift_m = (tile.origin_m - self._origin_m) @ self.from_ecef
        return primitive._replace(
            positions_m=(primitive.positions_m @ turn + shift_m).astype(np.float32),
            normals=None if primitive.normals is None else primitive.normals @ turn.astype(np.float32),
            # FlightGear's v runs upward, and glTF's downward.
            texture_uv=None if primitive.texture_uv is None else primitive.texture_uv * np.array([1, -1], np.float32),
        )


def build_model(selection: Selection, max_triangles: int) -> SceneryModel:
    """At the finest level of detail that keeps to `max_triangles`, or else as a grid over the quads' overviews."""
    box = selection.built_box
    origin = wrapped_lon((box.west + box.east) / 2), (box.south + box.north) / 2
    axes = _ModelAxes(*origin)
    level = next((level for level, count in enumerate(selection.triangles) if count <= max_triangles), None)
    if level is None or selection.is_vast:
        ground, detail = _grid_ground(selection, axes, min(max_triangles // 2, _MAX_GRID_CELLS))
        model = SceneryModel(origin, detail, _merge_by_material(ground), [], [], [])
    else:
        model = _mesh_model(selection, origin, axes, level, max_triangles)
    if model.detail != _FULL_DETAIL:
        log.info("The area is large, so the model is %s. A smaller area gives more.", model.detail)
    return model


def _mesh_model(
    selection: Selection, origin: tuple[float, float], axes: _ModelAxes, level: int, max_triangles: int
) -> SceneryModel:
    tiles = list(selection.tiles())
    ground = _merge_by_material(primitive for tile in tiles for primitive in _tile_ground(tile, axes, level))
    # Anything else would float over coarser ground, or sink into it.
    if level:
        detail = f"level of detail {level}, within {selection.errors_m[level]:.0f} m, without objects, paint or lights"
        return SceneryModel(origin, detail, ground, [], [], [])

    def gather(primitives_of: Callable[[Tile], list[Primitive]]) -> list[Primitive]:
        return _merge_by_material(axes.from_tile(tile, one) for tile in tiles for one in primitives_of(tile))

    others = gather(solid_primitives) + gather(obstacle_primitives)
    spare_triangles = max_triangles - sum(len(primitive.elements) for primitive in ground + others)
    footprints, lost = tallest_footprints(tiles, spare_triangles // TRIANGLES_PER_CORNER)
    of_tile = dict(zip(tiles, footprints, strict=True))
    objects = gather(lambda tile: building_primitives(tile, of_tile[tile])) + others
    detail = f"{_FULL_DETAIL}, less the {lost:,} lowest buildings" if lost else _FULL_DETAIL
    return SceneryModel(origin, detail, ground, gather(paint_primitives), gather(lamp_primitives), objects)


def _tile_ground(tile: Tile, axes: _ModelAxes, level: int) -> list[Primitive]:
    whole = axes.from_tile(tile, Primitive.of_vertices(tile.positions_m, tile.normals, tile.texture_uv))
    return [whole.part(name, material_colour(name), triangles) for name, triangles in tile.bins(level).items()]


def _grid_ground(selection: Selection, axes: _ModelAxes, cells: int) -> tuple[list[Primitive], str]:
    box = selection.built_box
    square = PixelGrid.fitted(box, 10_000)
    grid = PixelGrid.fitted(box, max(1, int(10_000 * (cells / square.columns / square.rows) ** 0.5)))
    ground = GroundRenderer(selection).render(grid)

    # Each vertex takes the mean height of the four cells around it, and a pole has one height.
    around = np.pad(np.nan_to_num(ground.height_m), 1, mode="edge")
    if box.east - box.west == 360:
        around[:, [0, -1]] = around[:, [-2, 1]]
    height_m = (around[:-1, :-1] + around[:-1, 1:] + around[1:, :-1] + around[1:, 1:]) / 4
    lon, lat = np.linspace(box.west, box.east, grid.columns + 1), np.linspace(box.north, box.south, grid.rows + 1)
    height_m[np.abs(lat) == 90] = height_m[np.abs(lat) == 90].mean(axis=1, keepdims=True)
    ecef_m = to_ecef(lon, lat[:, None], height_m)
    normals = np.cross(*np.gradient(ecef_m, axis=(0, 1)))
    normals[np.abs(lat) == 90] = ecef_m[np.abs(lat) == 90]
    whole = Primitive.of_vertices(axes.positions_m(ecef_m.reshape(-1, 3)), normals.reshape(-1, 3) @ axes.from_ecef)

    north_west = np.arange(height_m.size).reshape(height_m.shape)[:-1, :-1].ravel()
    south = grid.columns + 1
    triangles = (north_west[:, None] + [0, south, south + 1, 0, south + 1, 1]).reshape(-1, 3)
    codes = ground.material[::SAMPLES, ::SAMPLES].repeat(2)
    names = {code: ground.materials[code] or SEA_MATERIAL for code in np.unique(codes)}
    primitives = [whole.part(name, material_colour(name), triangles[codes == code]) for code, name in names.items()]
    return primitives, f"a grid of {grid.pixel_m / 1000:.3g} km"


def _merge_by_material(primitives: Iterable[Primitive]) -> list[Primitive]:
    by_material = defaultdict(list)
    for primitive in primitives:
        by_material[primitive.material].append(primitive)
    return [_merge(by_material[material]) for material in sorted(by_material)]


def _merge(parts: list[Primitive]) -> Primitive:
    offsets = offsets_of(np.array([len(part.positions_m) for part in parts])).tolist()
    merged = parts[0]._replace(
        positions_m=np.concatenate([part.positions_m for part in parts]),
        elements=np.concatenate([part.elements + offset for part, offset in zip(parts, offsets, strict=False)]),
    )
    if normals := [part.normals for part in parts if part.normals is not None]:
        scaled = np.concatenate(normals)
        merged = merged._replace(normals=scaled / np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None])
    if textures := [part.texture_uv for part in parts if part.texture_uv is not None]:
        merged = merged._replace(texture_uv=np.concatenate(textures))
    return merged
