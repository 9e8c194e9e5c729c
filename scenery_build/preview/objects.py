"""A bucket's objects as plain shapes: a prism for each building, a spike for each obstacle, and bridges as they are.

All positions are in the tile's frame: metres east, north and up.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from scenery_build.formats.glb import Primitive
from scenery_build.geometry.arrays import Array, Floats, Geometries, Ints, row_of_each
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.tables import rows_of
from scenery_build.model.objects import Footprints, Obstacles
from scenery_build.query import Tile
from scenery_build.settings.materials import material_colour

BUILDINGS = "Buildings"
BUILDING_COLOUR, OBSTACLE_COLOUR = (238, 230, 218), (232, 84, 40)
TRIANGLES_PER_CORNER = 3  # two of a wall, and about one of the roof
_SPIKE_HALF_WIDTH = 0.05  # of its height
_SPIKE_BASE = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
_SPIKE_FACES = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])


def tallest_footprints(tiles: Sequence[Tile], max_corners: int) -> tuple[list[Footprints], int]:
    """Each tile's footprints, less the lowest of all if they have too many corners; and how many were left out."""
    each = [tile.footprints() for tile in tiles]
    heights_m = np.concatenate([footprints.top_m - footprints.base_m for footprints in each])
    corners = np.concatenate([shapely.get_num_coordinates(footprints.outline) for footprints in each])
    order = np.argsort(-heights_m, kind="stable")
    is_kept = np.zeros(len(order), bool)
    is_kept[order] = np.cumsum(corners[order]) <= max_corners
    masks = np.split(is_kept, np.cumsum([len(footprints.key) for footprints in each])[:-1])
    return list(map(rows_of, each, masks)), int((~is_kept).sum())


def building_primitives(tile: Tile, footprints: Footprints) -> list[Primitive]:
    """Walls and flat roofs as one primitive, or none if there is no building."""
    if not len(footprints.key):
        return []
    outlines = shapely.orient_polygons(footprints.outline)
    _, lonlat, (ring_offsets, outline_offsets) = shapely.to_ragged_array(outlines)
    ring = row_of_each(ring_offsets)
    building = row_of_each(outline_offsets)[ring]
    roof_lonlat, roof_building, roofs = _roofs(outlines, lonlat, ring_offsets[outline_offsets])
    tops_m = _in_tile(tile, np.concatenate([lonlat, roof_lonlat]), footprints.top_m[np.append(building, roof_building)])
    feet_m = _in_tile(tile, lonlat, footprints.base_m[building])
    # A ring repeats its first point, so each other point starts a wall.
    top = np.flatnonzero(ring[:-1] == ring[1:])
    foot = top + len(tops_m)
    walls = np.column_stack([foot, foot + 1, top + 1, foot, top + 1, top]).reshape(-1, 3)
    return [Primitive(BUILDINGS, BUILDING_COLOUR, np.concatenate([tops_m, feet_m]), np.concatenate([roofs, walls]))]


def bare_obstacles(tile: Tile) -> Obstacles:
    """Those that are not also buildings, which are drawn as such."""
    obstacles, footprints = tile.obstacles(), tile.footprints()
    keys = set(footprints.key)
    is_built = np.array([key in keys for key in obstacles.key], bool)
    # A building that is mapped in parts has other keys than its obstacle.
    inner, outer = shapely.STRtree(footprints.outline).query(shapely.points(obstacles.lon, obstacles.lat), "intersects")
    is_built[inner[footprints.top_m[outer] >= obstacles.top_m[inner]]] = True
    return rows_of(obstacles, ~is_built)


def obstacle_primitives(tile: Tile) -> list[Primitive]:
    """One for each kind, which names it."""
    obstacles = bare_obstacles(tile)
    return [_spikes(tile, rows_of(obstacles, obstacles.kind == kind)) for kind in sorted(set(obstacles.kind))]


def solid_primitives(tile: Tile) -> list[Primitive]:
    """Bridges, piers and cables, by material. Their names tell them from ground of the same material."""
    solids = tile.solids()
    whole = Primitive.of_vertices(solids.positions_m)
    return [
        whole.part(f"Structure_{name}", material_colour(name), triangles) for name, triangles in solids.bins.items()
    ]


def upness(corners_m: Array) -> Floats:
    """For (n, 3, 3) triangles: 1 if one faces straight up, 0 for a wall or one with no area, and -1 for down."""
    normals = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0])
    return np.asarray(normals[:, 2] / np.maximum(np.linalg.norm(normals, axis=1), 1e-12))


def _roofs(outlines: Geometries, lonlat: Floats, offsets: Ints) -> tuple[Floats, Ints, Ints]:
    """Further points, the building of each, and upward triangles over `lonlat` followed by those points.

    Most outlines are convex, and a fan is far quicker than GEOS.
    """
    building = row_of_each(offsets)
    sides = np.diff(lonlat, axis=0)
    first = offsets[building]
    from_first = lonlat - lonlat[first]
    fan = np.flatnonzero((np.arange(len(lonlat)) > first) & (np.arange(len(lonlat)) < offsets[building + 1] - 2))
    is_folded = from_first[fan, 0] * sides[fan, 1] < from_first[fan, 1] * sides[fan, 0]
    needs_geos = shapely.get_num_interior_rings(outlines) > 0
    needs_geos[building[fan[is_folded]]] = True
    fan = fan[~needs_geos[building[fan]]]

    hard = np.flatnonzero(needs_geos)
    cut = shapely.orient_polygons(shapely.constrained_delaunay_triangles(shapely.make_valid(outlines[hard])))
    points, which = shapely.get_coordinates(cut, return_index=True)
    is_corner = np.arange(len(points)) % 4 < 3
    others = len(lonlat) + np.arange(is_corner.sum()).reshape(-1, 3)
    return (
        points[is_corner],
        hard[which[is_corner]],
        np.concatenate([np.column_stack([first[fan], fan, fan + 1]), others]),
    )


def _spikes(tile: Tile, obstacles: Obstacles) -> Primitive:
    lonlat = np.column_stack([obstacles.lon, obstacles.lat])
    feet_m, tips_m = _in_tile(tile, lonlat, obstacles.base_m), _in_tile(tile, lonlat, obstacles.top_m)
    half_widths_m = (obstacles.top_m - obstacles.base_m) * _SPIKE_HALF_WIDTH
    corners_m = np.concatenate([feet_m[:, None] + _SPIKE_BASE * half_widths_m[:, None, None], tips_m[:, None]], axis=1)
    faces = _SPIKE_FACES + corners_m.shape[1] * np.arange(len(corners_m))[:, None, None]
    return Primitive(obstacles.kind[0], OBSTACLE_COLOUR, corners_m.reshape(-1, 3), faces.reshape(-1, 3))


def _in_tile(tile: Tile, lonlat: Floats, height_m: Floats) -> Array:
    return np.asarray((to_ecef(lonlat[:, 0], lonlat[:, 1], height_m) - tile.origin_m) @ tile.axes.T)
