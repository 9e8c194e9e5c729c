"""What an airport adds to a bucket's ground: painted lines, runway markings and lamps.

All positions are in the tile's frame: metres east, north and up.
"""

from collections import defaultdict

import numpy as np
import shapely

from scenery_build.formats.glb import Primitive
from scenery_build.geometry.arrays import Array, row_and_place
from scenery_build.preview.runway_pictures import runway_picture
from scenery_build.query import Tile
from scenery_build.settings.materials import material_colour

_RUNWAY_MARKINGS = "Runway markings", material_colour("lf_sng_solid_white")
_STOPWAY_MARKINGS = "Stopway chevrons", material_colour("lf_sng_solid_yellow")
_LIFT_M = 0.02
# No runway repeats its picture this often within one triangle.
_MAX_REPEATS = 64


def paint_primitives(tile: Tile) -> list[Primitive]:
    """Triangles that lie just over the finest level of detail."""
    primitives = []
    if lines := tile.paint():
        whole = Primitive.of_vertices(tile.positions_m, tile.normals, tile.texture_uv)
        primitives += [whole.part(name, material_colour(name), triangles) for name, triangles in lines.items()]
    for material, triangles in tile.bins().items():
        if (picture := runway_picture(material)) is not None:
            corners_m = paint_corners_m(picture, tile.positions_m[triangles], tile.texture_uv[triangles])
            if len(corners_m):
                name, colour = _STOPWAY_MARKINGS if material.endswith("stopway") else _RUNWAY_MARKINGS
                primitives.append(Primitive.of_corners(name, colour, corners_m + np.array([0, 0, _LIFT_M])))
    return primitives


def lamp_primitives(tile: Tile) -> list[Primitive]:
    """Points, by material. Each normal is the way that its lamp shines; one that shines both ways is there twice."""
    by_material = defaultdict(list)
    for group in (*tile.lights(), *tile.solids().lights):
        by_material[group.material].append(group)
    return [
        Primitive.of_corners(
            material, material_colour(material), np.concatenate([group.positions_m for group in groups])[:, None]
        )._replace(normals=np.concatenate([group.normals for group in groups]))
        for material, groups in sorted(by_material.items())
    ]


def paint_corners_m(picture: shapely.Geometry, corners_m: Array, corners_uv: Array) -> Array:
    """(n, 3, 3): the picture as triangles, laid on the given ones by their texture coordinates.

    So a preview shows the markings where FlightGear will, and not merely where the airport's record puts them.
    """
    uv = np.nan_to_num(corners_uv.astype(np.float64), posinf=0, neginf=0)
    sides_uv = uv[:, 1:] - uv[:, :1]
    is_textured = np.abs(np.linalg.det(sides_uv)) > 1e-9
    uv, sides_uv, corners_m = uv[is_textured], sides_uv[is_textured], corners_m[is_textured].astype(np.float64)

    # The picture repeats along v, so each triangle is cut against it once for each repeat that it reaches.
    first_v = np.floor(uv[..., 1].min(axis=1))
    face, repeat = row_and_place(np.minimum(np.ceil(uv[..., 1].max(axis=1)) - first_v, _MAX_REPEATS).astype(int))
    shifted_uv = uv[face]
    shifted_uv[..., 1] -= (first_v[face] + repeat)[:, None]
    painted = shapely.constrained_delaunay_triangles(shapely.intersection(shapely.polygons(shifted_uv), picture))
    pieces, cut = shapely.get_parts(painted, return_index=True)
    pieces_uv = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]

    metres_per_uv = np.linalg.solve(sides_uv, corners_m[:, 1:] - corners_m[:, :1])
    pieces_m: Array = corners_m[face[cut], :1] + (pieces_uv - shifted_uv[cut, :1]) @ metres_per_uv[face[cut]]
    faces_down = np.cross(pieces_m[:, 1] - pieces_m[:, 0], pieces_m[:, 2] - pieces_m[:, 0])[:, 2] < 0
    pieces_m[faces_down] = pieces_m[faces_down, ::-1]
    return pieces_m
