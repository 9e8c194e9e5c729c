"""Lifts a finished triangulation onto the globe: positions, normals and the polar caps."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.mesh.refine import RefinedMesh
from scenery_build.mesh.rim import move_onto_rim
from scenery_build.mesh.snap_grid import SnapGrid
from scenery_build.model.scene import BucketScene, Heights, ShapedGround


class GlobeMesh(NamedTuple):
    """Vertices in degrees and Earth-centred, and the corners and appearance of each triangle."""

    lon: Floats
    lat: Floats
    positions_m: Floats
    normals: Floats
    corners: Ints
    appearance: Ints


def on_globe(
    grid: SnapGrid, scene: BucketScene, mesh: RefinedMesh, heights: Heights, ground: ShapedGround
) -> GlobeMesh:
    """Earth-centred positions and unit normals. Normals follow the DEM, and stand upright on levelled ground."""
    lon, lat = grid.lonlat(mesh.points)
    tilt = ground.slopes(lon, lat) * (heights.levelled - 1)[:, None]
    height_m, corners, appearance = heights.height_m, mesh.corners, mesh.appearance
    if scene.rim:
        move_onto_rim(mesh.points, scene.rim, lon, lat, height_m)
    if not np.isnan(scene.pole_height_m):
        north = scene.bucket.south > 0
        on_rim = (mesh.points[:, 1] == (grid.top if north else 0))[corners]
        triangle, edge = np.nonzero(on_rim & np.roll(on_rim, -1, axis=1))
        cap = np.stack(
            [corners[triangle, (edge + 1) % 3], corners[triangle, edge], np.full(len(edge), len(lon))], axis=1
        )
        corners, appearance = (
            np.concatenate([corners, cap.astype(np.int32)]),
            np.append(appearance, appearance[triangle]),
        )
        lon, lat = np.append(lon, scene.bucket.centre[0]), np.append(lat, 90.0 if north else -90.0)
        height_m, tilt = np.append(height_m, scene.pole_height_m), np.append(tilt, [(0, 0)], axis=0)

    axes = east_north_up(lon, lat)
    normals = axes[:, 0] * tilt[:, :1] + axes[:, 1] * tilt[:, 1:] + axes[:, 2]
    normals /= np.sqrt(1 + tilt[:, :1] ** 2 + tilt[:, 1:] ** 2)
    return GlobeMesh(lon, lat, to_ecef(lon, lat, height_m), normals, corners, appearance)
