"""Sorts a bucket's triangles into the terrain and each airport, and these into one bin for each material."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from scenery_build.geometry.arrays import Ints, offsets_of
from scenery_build.mesh.globe import GlobeMesh
from scenery_build.mesh.order import along_curve, number_vertices, sort_triangles
from scenery_build.mesh.texture import pavement_uv, terrain_uv
from scenery_build.model.layout import Furniture
from scenery_build.model.mesh import Bin, Part
from scenery_build.model.scene import Appearance, BucketScene


def parts_of(scene: BucketScene, surface: GlobeMesh, appearances: list[Appearance]) -> tuple[Part, ...]:
    """The terrain, then each airport. `appearances` are in order of airport, then material."""
    points = along_curve(scene.bucket.box, surface.lon, surface.lat)
    offsets = offsets_of(np.bincount(surface.appearance, minlength=len(appearances)))
    corners, appearance = sort_triangles(surface.corners, surface.appearance, offsets, points)
    starts = offsets.tolist()
    mapping = np.array([i if each.texture else -1 for i, each in enumerate(appearances)], np.int32)[appearance]

    furniture = dict(scene.furniture)
    parts = []
    for airport in sorted({appearance.airport for appearance in appearances} | {""} | furniture.keys()):
        own = [
            i for i, appearance in enumerate(appearances) if appearance.airport == airport and starts[i] < starts[i + 1]
        ]
        start, stop = (starts[own[0]], starts[own[-1] + 1]) if own else (0, 0)
        bins = []
        for material, group in groupby(own, lambda i: appearances[i].material):
            numbers = list(group)
            bins.append(Bin(material, starts[numbers[0]] - start, starts[numbers[-1] + 1] - start))
        vertices = number_vertices(corners[start:stop], mapping[start:stop], points)
        part = _part(scene, airport, surface, vertices, appearances, tuple(bins))
        if airport in furniture:
            parts.append(_add_furniture(part, furniture[airport]))
        elif own or not airport:
            parts.append(part)
    return tuple(parts)


def _part(
    scene: BucketScene,
    airport: str,
    surface: GlobeMesh,
    vertices: tuple[Ints, Ints, Ints],
    appearances: list[Appearance],
    bins: tuple[Bin, ...],
) -> Part:
    triangles, vertex, vertex_appearance = vertices
    lon, lat = surface.lon[vertex], surface.lat[vertex]
    uv = terrain_uv(scene.bucket, lon, lat)
    if airport:
        paved = vertex_appearance >= 0
        textures = np.array([appearance.texture or (0.0,) * 8 for appearance in appearances])
        uv[paved] = pavement_uv(textures[vertex_appearance[paved]], lon[paved], lat[paved])
    normals = surface.normals[vertex].astype(np.float32)
    return Part(airport, surface.positions_m[vertex], normals, uv.astype(np.float32), triangles, bins)


def _add_furniture(part: Part, furniture: Furniture) -> Part:
    """Paint joins the part as further bins, in their places by name."""
    first_vertex = offsets_of(np.array([len(part.positions_m), *(len(paint.positions_m) for paint in furniture.paint)]))
    by_material = {material: part.triangles[start:stop] for material, start, stop in part.bins}
    for paint, first in zip(furniture.paint, first_vertex[1:], strict=False):
        if len(paint.triangles):
            by_material[paint.material] = paint.triangles + first
    materials = sorted(by_material)
    starts = offsets_of(np.array([len(by_material[material]) for material in materials], np.int64)).tolist()
    positions_m = np.concatenate([part.positions_m, *(paint.positions_m for paint in furniture.paint)])
    painted_m = positions_m[len(part.positions_m) :]
    return replace(
        part,
        positions_m=positions_m,
        normals=np.concatenate(
            [part.normals, painted_m / np.linalg.norm(painted_m, axis=1)[:, None]], dtype=np.float32
        ),
        texture_uv=np.concatenate(
            [part.texture_uv, *(paint.texture_uv for paint in furniture.paint)], dtype=np.float32
        ),
        triangles=np.concatenate([part.triangles[:0], *map(by_material.get, materials)], dtype=np.int32),  # type: ignore[list-item]
        bins=tuple(map(Bin, materials, starts, starts[1:])),
        lights=furniture.lights,
    )
