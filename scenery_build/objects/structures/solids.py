"""Flat faces and lights, gathered into what one BTG file holds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints, offsets_of
from scenery_build.geometry.geodesy import along_axes, east_north_up, to_ecef
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.nearness import metres_per_degree, unit_vectors
from scenery_build.mesh.texture import PERIOD_KM, terrain_uv
from scenery_build.model.mesh import Bin, LightGroup, Part

# Pavement's textures have no size of their own. Every other material is textured as the terrain is.
_UNSIZED_PREFIXES, _PAVEMENT_REPEAT_M = ("pa_", "pc_"), 5.0
# The ground's materials have next to no ambient light, and a true wall is black at noon. So normals lean this far up.
_SKYLIGHT = 0.9
_CARRIER_MATERIAL = "pc_tiedown"


class MaterialFaces(NamedTuple):
    material: str
    # [face, corner]: longitude, latitude and metres above sea level. Convex, and anticlockwise from outside.
    corners: Floats


def moved(points: Floats, east_north_m: Floats | None = None, up_m: Floats | float = 0.0) -> Floats:
    """Longitudes, latitudes and heights, moved by these metres. The shapes broadcast."""
    lonlat = points if east_north_m is None else points[..., :2] + east_north_m / metres_per_degree(points)
    return np.stack(np.broadcast_arrays(lonlat[..., 0], lonlat[..., 1], points[..., 2] + up_m), axis=-1)


def strip(right: Floats, left: Floats) -> Floats:
    """The face between two lines that each have [face, start or stop], seen with these on the right and left."""
    return np.stack([right[:, 0], right[:, 1], left[:, 1], left[:, 0]], axis=1)


def columns(tops: Floats, foot_m: Floats) -> Floats:
    """The walls down from level outlines, [column, corner], that run anticlockwise from above."""
    rims = np.stack([tops, np.roll(tops, -1, axis=1)], axis=2)
    feet = rims.copy()
    feet[..., 2] = foot_m[:, None, None]
    return strip(feet.reshape(-1, 2, 3), rims.reshape(-1, 2, 3))


def solid(name: str, bucket: Bucket, faces: Sequence[MaterialFaces]) -> tuple[Part, ...]:
    """One part, or none if there are no faces."""
    faces = sorted((some for some in faces if len(some.corners)), key=lambda some: some.material)
    if not faces:
        return ()
    positions_m, normals, uv, triangles, stops = [], [], [], [], {}
    up = east_north_up(*bucket.centre)[2]
    first_vertices = offsets_of(np.array([some.corners[..., 0].size for some in faces]))
    for (material, corners), first in zip(faces, first_vertices, strict=False):
        count, sides, _ = corners.shape
        ecef_m = to_ecef(corners[..., 0], corners[..., 1], corners[..., 2])
        normal = unit_vectors(np.cross(ecef_m[:, 2] - ecef_m[:, 0], ecef_m[:, -1] - ecef_m[:, 1]))
        positions_m.append(ecef_m.reshape(-1, 3))
        normals.append(np.repeat(unit_vectors(normal + _SKYLIGHT * up), sides, axis=0))
        if material.startswith(_UNSIZED_PREFIXES):
            uv.append(_pavement_uv(bucket, ecef_m, normal))
        else:
            uv.append(_road_uv(bucket, corners.reshape(-1, 3)))
        fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)])
        triangles.append((first + sides * np.arange(count)[:, None, None] + fan).reshape(-1, 3))
        stops[material] = sum(map(len, triangles))
    return (
        Part(
            name,
            np.concatenate(positions_m),
            np.concatenate(normals, dtype=np.float32),
            np.concatenate(uv, dtype=np.float32),
            np.concatenate(triangles, dtype=np.int32),
            tuple(map(Bin, stops, [0, *stops.values()], stops.values())),
        ),
    )


def _pavement_uv(bucket: Bucket, ecef_m: Floats, normal: Floats) -> Floats:
    """Each face is seen along the bucket's axis nearest its normal, so faces that overlap in one plane look alike."""
    axes = east_north_up(*bucket.centre)
    # [corner, face], so that NumPy's loops run along the faces.
    east, north, up = along_axes((ecef_m - to_ecef(*bucket.centre, 0.0)).swapaxes(0, 1), axes).transpose(2, 0, 1)
    facing = abs(along_axes(normal, axes)).argmax(axis=1)
    uv = np.stack([np.where(facing == 0, north, east), np.where(facing == 2, north, up)]) / _PAVEMENT_REPEAT_M
    # Coarse steps compress well, and FlightGear crashes on negative ones.
    return np.asarray(np.rint((uv - np.floor(uv.min(axis=1, keepdims=True))) * 64).T.reshape(-1, 2) / 64)


def _road_uv(bucket: Bucket, points: Floats) -> Floats:
    """As on the ground, so that the texture runs on across a bridge's end; but never negative beyond the bucket."""
    uv = terrain_uv(bucket, points[:, 0], points[:, 1])
    return np.asarray(uv - np.minimum(uv.min(axis=0) // PERIOD_KM, 0) * PERIOD_KM)


def bands(name: str, material: str, points: Floats, line: Ints, depth_m: float) -> Part:
    """An upright band below each line of points, seen from both sides, in one colour and lit as the ground is."""
    lon, lat, height_m = np.stack([points, moved(points, up_m=-depth_m)], axis=1).reshape(-1, 3).T
    corners = np.array([(0, 1, 3), (0, 3, 2), (0, 3, 1), (0, 2, 3)])
    triangles = (2 * np.flatnonzero(line[1:] == line[:-1])[:, None, None] + corners).reshape(-1, 3).astype(np.int32)
    # A face with no extent in its texture has no tangent, and FlightGear 2020.3 draws it black through any fog.
    along = np.arange(len(line)) - np.searchsorted(line, line)
    uv = (np.column_stack([along.repeat(2), np.arange(len(lon)) % 2]) / 1024).astype(np.float32)
    normals = east_north_up(lon, lat)[:, 2].astype(np.float32)
    return Part(name, to_ecef(lon, lat, height_m), normals, uv, triangles, (Bin(material, 0, len(triangles)),))


def lights(name: str, bucket: Bucket, material: str, points: Floats, beams: Floats) -> tuple[Part, ...]:
    """One part with a light at each point for each beam (east, north, up); or none if there are no points."""
    if not len(points):
        return ()
    lon, lat, height_m = points.T
    normals = np.einsum("bk,nkj->nbj", beams, east_north_up(lon, lat)).reshape(-1, 3)
    group = LightGroup(material, np.repeat(to_ecef(lon, lat, height_m), len(beams), axis=0), normals)
    return (replace(_carrier(name, bucket, points[0]), lights=(group,)),)


def _carrier(name: str, bucket: Bucket, point: Floats) -> Part:
    """FlightGear draws no lights from a file without a triangle, so this has a small upright one."""
    corners = moved(point, np.array([(0, 0), (0.1, 0), (0, 0)]), np.array([0, 0, 0.1]))
    return solid(name, bucket, [MaterialFaces(_CARRIER_MATERIAL, corners[None])])[0]
