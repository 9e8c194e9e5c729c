"""Made-up scenery of someone else's, to lay ours over."""

from dataclasses import replace

import numpy as np

from scenery_build.formats.scenery_folders import SceneryFolders
from scenery_build.geometry.sides import SharedSide, rim_of
from scenery_build.model.mesh import BucketMesh
from tests.support.tiles import disown, grid_mesh, lattice, part_of, write_scenery

BOX_MODEL = """AC3Db
MATERIAL "plain" rgb 1 1 1 amb 1 1 1 emis 0 0 0 spec 0 0 0 shi 0 trans 0
OBJECT world
kids 1
OBJECT poly
texture "roof.png"
numvert 4
0 10 -10
0 10 10
60 10 10
60 10 -10
numsurf 1
SURF 0x0
mat 0
refs 4
0 0 0
1 0 0
2 0 0
3 0 0
kids 0
"""


def rolling(lon, lat):
    """The same on both sides of 180 degrees."""
    return 260 + 40 * np.sin(np.radians(lon) * 9000) * np.cos(lat * 190)


def around(*buckets):
    """These and all that touch them."""
    return sorted({near for bucket in buckets for near in bucket.box.grown(1e-3, 1e-3).buckets()})


def their_scenery(folder, buckets, height_m=rolling, material="Scrub"):
    """Tiles whose vertices are uneven with ours, and agree across a change of bucket width."""
    meshes = [grid_mesh(bucket, height_m, material, round(bucket.width_deg * 8 * 7), 11) for bucket in buckets]
    return disown(write_scenery(folder, *meshes))


def with_airport(buckets, listed_in, cells, ident, height_m=150.0):
    """Flat tiles of 16 by 16 cells, with a hole for an airport that takes the cells whose centres lie in a box."""
    meshes, corners = [], []
    for bucket in buckets:
        lon, lat, triangles = lattice(bucket.box, 16, 16)
        x, y = lon[triangles].mean(axis=1), lat[triangles].mean(axis=1)
        taken = (x > cells.west) & (x < cells.east) & (y > cells.south) & (y < cells.north)
        corners.append(np.stack([lon[triangles[taken]].ravel(), lat[triangles[taken]].ravel()]))
        meshes.append(BucketMesh(bucket, (part_of(lon, lat, lon * 0 + height_m, triangles[~taken], "Scrub"),), 0.0))
    lon, lat = np.hstack(corners)
    airport = part_of(lon, lat, lon * 0 + height_m, np.arange(len(lon)).reshape(-1, 3), "pa_tiedown", ident)
    return [replace(mesh, parts=(*mesh.parts, airport)) if mesh.bucket == listed_in else mesh for mesh in meshes]


def place(folder, bucket, *lines, kind="Objects"):
    """Adds lines to a bucket's STG, and returns the folder that holds it."""
    path = folder / bucket.folder.replace("Terrain", kind) / f"{bucket.number}.stg"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as stream:
        stream.writelines(f"{line}\n" for line in lines)
    return path.parent


def assert_same_border_vertices(ours, theirs, buckets):
    """On every side of the rim, each of the two has every vertex that the other has there, to 2 mm."""
    ours, theirs = SceneryFolders([ours]), SceneryFolders([theirs])
    for own, other in rim_of(set(buckets)):
        side = SharedSide.between(own, other)
        mine, others = (folders.ground(bucket).profile(side) for folders, bucket in ((ours, own), (theirs, other)))
        mine, others = (
            each.positions_m[abs(each.along_m - side.length_m / 2) < side.length_m / 2 + 0.01]
            for each in (mine, others)
        )
        assert mine.shape == others.shape, side
        assert abs(mine - others).max() < 0.002, side
