"""The order of vertices and triangles in a file. What lies together is stored together, which compresses best."""

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints, stable_order
from scenery_build.geometry.grid import Box
from scenery_build.runtime.kernels import kernel

_CURVE_BITS = 12
_LAST_STEP = (1 << _CURVE_BITS) - 1
# Each number with a zero put between its bits.
_SPREAD = np.sum([(np.arange(_LAST_STEP + 1) >> bit & 1) << 2 * bit for bit in range(_CURVE_BITS)], axis=0)


def along_curve(box: Box, lon: Floats, lat: Floats) -> Ints:
    """The points in Morton's order."""
    column = ((lon - box.west) * (_LAST_STEP / (box.east - box.west))).astype(np.int64)
    row = ((lat - box.south) * (_LAST_STEP / (box.north - box.south))).astype(np.int64)
    keys: Ints = np.take(_SPREAD, column, mode="clip") | np.take(_SPREAD, row, mode="clip") << 1
    return stable_order(keys)


@kernel
def sort_triangles(
    corners: Ints, appearance: Ints, appearance_offsets: Ints, points_in_order: Ints
) -> tuple[Ints, Ints]:
    """Corners and appearances, sorted by appearance, then by the earliest point, which each triangle now starts at."""
    rank = np.empty(len(points_in_order), np.int32)
    for place in range(len(rank)):
        rank[points_in_order[place]] = place
    # Each point heads a chain of the triangles that start at it.
    head, following = np.full(len(rank), -1, np.int32), np.empty(len(corners), np.int32)
    for triangle in range(len(corners)):
        earliest = min(rank[corners[triangle, 0]], rank[corners[triangle, 1]], rank[corners[triangle, 2]])
        following[triangle], head[earliest] = head[earliest], triangle

    sorted_corners, sorted_appearance, free = (
        np.empty_like(corners),
        np.empty_like(appearance),
        appearance_offsets.copy(),
    )
    for place in range(len(rank)):
        point, triangle = points_in_order[place], head[place]
        while triangle >= 0:
            row = free[appearance[triangle]]
            free[appearance[triangle]] += 1
            turn = 0 if corners[triangle, 0] == point else 1 if corners[triangle, 1] == point else 2
            for k in range(3):
                sorted_corners[row, k] = corners[triangle, (turn + k) % 3]
            sorted_appearance[row], triangle = appearance[triangle], following[triangle]
    return sorted_corners, sorted_appearance


@kernel
def number_vertices(corners: Ints, mapping: Ints, points_in_order: Ints) -> tuple[Ints, Ints, Ints]:
    """Triangles of fresh vertices, with each vertex's point and texture mapping (-1 for the terrain's own).

    Vertices of the terrain's mapping come first, in order. A point is repeated for each other that it is used under.
    """
    plain = np.full(len(points_in_order), -1, np.int32)
    for triangle in range(len(corners)):
        if mapping[triangle] < 0:
            for k in range(3):
                plain[corners[triangle, k]] = 0
    point, point_mapping, count = np.empty(corners.size, np.int32), np.empty(corners.size, np.int32), 0
    for corner in points_in_order:
        if plain[corner] == 0:
            plain[corner], point[count], point_mapping[count] = count, corner, -1
            count += 1

    triangles, latest = np.empty((len(corners), 3), np.int32), np.full(len(plain), -1, np.int32)
    for triangle in range(len(corners)):
        for k in range(3):
            corner = corners[triangle, k]
            if mapping[triangle] >= 0 and (latest[corner] < 0 or point_mapping[latest[corner]] != mapping[triangle]):
                latest[corner], point[count], point_mapping[count] = count, corner, mapping[triangle]
                count += 1
            triangles[triangle, k] = plain[corner] if mapping[triangle] < 0 else latest[corner]
    return triangles, point[:count], point_mapping[:count]
