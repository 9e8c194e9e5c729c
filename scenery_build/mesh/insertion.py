"""Adds a vertex to a constrained Delaunay triangulation.

A row of `table` is a triangle: its corners, the neighbour across each edge, which edges are fixed, and its appearance.
"""

import math

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.mesh.snap import turn
from scenery_build.runtime.kernels import kernel

NEIGHBOUR, FIXED, APPEARANCE, COLUMNS = 3, 6, 9, 10
# A point this close to an edge, in grid steps, splits the edge rather than leave a needle beside it.
_ON_EDGE = 0.25
# An edge between two land covers bends by up to this share of its length, rather than leave a wall beside the point.
_COVER_BEND = 0.004


@kernel
def insert(
    table: Ints, count: int, points: Floats, vertex: int, triangle: int, aspect: float, is_cover: Bools, fan: Ints
) -> int:
    """Adds two rows after `count`, and lists the triangles round the vertex in `fan`.

    Returns how many those are, or 0 where the vertex cannot go in: on another vertex, or on the border.
    """
    x, y = points[vertex, 0], points[vertex, 1]
    # Walk to the triangle that holds the point, and find its nearest edge.
    for _ in range(count):
        nearest, least = 0, math.inf
        for k in range(3):
            distance = _distance_left_of(points, table[triangle, k], table[triangle, (k + 1) % 3], x, y)
            if distance < least:
                nearest, least = k, distance
        other = table[triangle, NEIGHBOUR + nearest]
        if least >= 0 or other < 0:
            break
        triangle = other

    a, b, c, past_ab, past_bc, past_ca, ab, bc, ca = _row_from(table, triangle, nearest)
    appearance = table[triangle, APPEARANCE]
    splits, reach = False, _ON_EDGE
    if ab and other >= 0 and is_cover[appearance] and is_cover[table[other, APPEARANCE]]:
        reach = max(reach, _COVER_BEND * math.hypot(points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]))
    # On that edge, two triangles become four; else one becomes three.
    if least < reach and other >= 0:
        _, _, d, _, past_ad, past_db, _, ad, db = _row_from(table, other, _edge_to(table, other, triangle))
        thinnest = math.inf
        for start, stop in ((b, c), (c, a), (a, d), (d, b)):
            thinnest = min(thinnest, _distance_left_of(points, start, stop, x, y))
        # Only a point that is all but on the edge has to put up with a needle elsewhere.
        splits = thinnest > (0 if least < _ON_EDGE else _ON_EDGE)
        if splits:
            other_appearance = table[other, APPEARANCE]
            _put(table, triangle, vertex, b, c, count + 1, past_bc, count, ab, bc, 0, appearance)
            _put(table, count, vertex, c, a, triangle, past_ca, other, 0, ca, ab, appearance)
            _put(table, other, vertex, a, d, count, past_ad, count + 1, ab, ad, 0, other_appearance)
            _put(table, count + 1, vertex, d, b, other, past_db, triangle, 0, db, ab, other_appearance)
            _relink(table, past_db, other, count + 1)
    if not splits:
        if least <= 0:
            return 0
        _put(table, triangle, vertex, b, c, count + 1, past_bc, count, 0, bc, 0, appearance)
        _put(table, count, vertex, c, a, triangle, past_ca, count + 1, 0, ca, 0, appearance)
        _put(table, count + 1, vertex, a, b, count, past_ab, triangle, 0, ab, 0, appearance)
        _relink(table, past_ab, triangle, count + 1)
    _relink(table, past_ca, triangle, count)
    fan[0], fan[1], fan[2], fan[3] = triangle, count, count + 1, other
    return _flip_around(table, points, aspect, fan, 4 if splits else 3)


@kernel
def _flip_around(table: Ints, points: Floats, aspect: float, fan: Ints, size: int) -> int:
    """Lawson's flips. Each triangle of the fan has the new vertex as its first corner."""
    done = 0
    while done < size:
        triangle = fan[done]
        v, a, b, past_va, other, past_bv, va, ab, bv = _row_from(table, triangle, 0)
        if not ab and other >= 0:
            _, _, d, _, past_ad, past_db, _, ad, db = _row_from(table, other, _edge_to(table, other, triangle))
            if _in_circle(points, aspect, v, a, b, d) and min(_area(points, v, a, d), _area(points, v, d, b)) > 0:
                appearance = table[triangle, APPEARANCE]
                _put(table, triangle, v, a, d, past_va, past_ad, other, va, ad, 0, appearance)
                _put(table, other, v, d, b, triangle, past_db, past_bv, 0, db, bv, appearance)
                _relink(table, past_ad, other, triangle)
                _relink(table, past_bv, triangle, other)
                fan[size] = other
                size += 1
                continue
        done += 1
    return size


@kernel
def _in_circle(points: Floats, aspect: float, a: int, b: int, c: int, d: int) -> bool:
    ax, ay = (points[a, 0] - points[d, 0]) * aspect, points[a, 1] - points[d, 1]
    bx, by = (points[b, 0] - points[d, 0]) * aspect, points[b, 1] - points[d, 1]
    cx, cy = (points[c, 0] - points[d, 0]) * aspect, points[c, 1] - points[d, 1]
    lifted = (ax * ax + ay * ay) * (bx * cy - cx * by) + (bx * bx + by * by) * (cx * ay - ax * cy)
    return bool(lifted + (cx * cx + cy * cy) * (ax * by - bx * ay) > 0)


@kernel
def _distance_left_of(points: Floats, a: int, b: int, x: float, y: float) -> float:
    ax, ay, bx, by = points[a, 0], points[a, 1], points[b, 0], points[b, 1]
    return turn(ax, ay, bx, by, x, y) / math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)


@kernel
def _area(points: Floats, a: int, b: int, c: int) -> float:
    return turn(points[a, 0], points[a, 1], points[b, 0], points[b, 1], points[c, 0], points[c, 1])


@kernel
def _row_from(table: Ints, row: int, first: int) -> tuple[int, int, int, int, int, int, int, int, int]:
    """The corners, neighbours and fixed flags, starting from this corner."""
    second, third = (first + 1) % 3, (first + 2) % 3
    return (
        table[row, first], table[row, second], table[row, third],
        table[row, NEIGHBOUR + first], table[row, NEIGHBOUR + second], table[row, NEIGHBOUR + third],
        table[row, FIXED + first], table[row, FIXED + second], table[row, FIXED + third],
    )  # fmt: skip


@kernel
def _edge_to(table: Ints, row: int, neighbour: int) -> int:
    return 0 if table[row, NEIGHBOUR] == neighbour else 1 if table[row, NEIGHBOUR + 1] == neighbour else 2


@kernel
def _relink(table: Ints, row: int, old: int, new: int) -> None:
    if row >= 0:
        table[row, NEIGHBOUR + _edge_to(table, row, old)] = new


@kernel
def _put(
    table: Ints, row: int, a: int, b: int, c: int,
    past_ab: int, past_bc: int, past_ca: int, ab: int, bc: int, ca: int, appearance: int,
) -> None:  # fmt: skip
    table[row, 0], table[row, 1], table[row, 2] = a, b, c
    table[row, NEIGHBOUR], table[row, NEIGHBOUR + 1], table[row, NEIGHBOUR + 2] = past_ab, past_bc, past_ca
    table[row, FIXED], table[row, FIXED + 1], table[row, FIXED + 2] = ab, bc, ca
    table[row, APPEARANCE] = appearance
