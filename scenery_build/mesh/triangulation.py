"""The constrained Delaunay triangulation, and the label of each of its triangles."""

from typing import NamedTuple

import numpy as np
import pythoncdt

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.mesh.snap_grid import SIDE
from scenery_build.model.scene import FOLD
from scenery_build.runtime.kernels import kernel


class Triangulation(NamedTuple):
    """Edge k of a triangle runs from its corner k to the next."""

    points: Floats  # (n, 2); the first is the south-west corner
    corners: Ints  # (m, 3) int32, counter-clockwise
    neighbours: Ints  # (m, 3) int32: the triangle across each edge, or -1
    # The constraints on each edge, as a linked list. Link 2i is constraint i; 2i + 1 is the same, reversed.
    first_link: Ints  # (m, 3) int32, or -1
    next_link: Ints
    pairs: Ints  # the two points of each constraint


def triangulate(ring: Floats, segments: Floats, aspect: float) -> Triangulation:
    """`segments` are snap-rounded and lie within the ring; those of no length are lone points."""
    ends = np.concatenate([ring, segments.reshape(-1, 2)])
    keys, number = np.unique((ends[:, 1] * (SIDE + 1) + ends[:, 0]).astype(np.int64), return_inverse=True)
    points = np.empty((len(keys), 2))
    points[:, 1], points[:, 0] = np.divmod(keys, SIDE + 1)
    border, pairs = number[: len(ring)], number[len(ring) :].reshape(-1, 2)
    hull = np.stack([border, np.concatenate([border[1:], border[:1]])], axis=1)

    mesher = pythoncdt.Triangulation(
        pythoncdt.VertexInsertionOrder.AUTO, pythoncdt.IntersectingConstraintEdges.NOT_ALLOWED, 0.0
    )
    mesher.insert_vertices(points * (aspect, 1.0))  # type: ignore[call-overload]
    edges = np.concatenate([hull, pairs[pairs[:, 0] != pairs[:, 1]]])
    mesher.insert_edges(edges.astype(np.uint32))  # type: ignore[call-overload]
    corners, neighbours = _without_outer(mesher.triangles_array(copy=False).view(np.int32).reshape(-1, 6))
    return Triangulation(points, corners, neighbours, *_links(corners, pairs, len(points)), pairs)


@kernel
def _without_outer(rows: Ints) -> tuple[Ints, Ints]:
    """Drops the triangles on the library's three outer vertices, several times faster than its own call does."""
    renumbered, count = np.full(len(rows) + 1, -1, np.int32), 0
    for i in range(len(rows)):
        if min(rows[i, 0], rows[i, 1], rows[i, 2]) >= 3:
            renumbered[i] = count
            count += 1
    corners, neighbours = np.empty((count, 3), np.int32), np.empty((count, 3), np.int32)
    for i in range(len(rows)):
        if renumbered[i] >= 0:
            for k in range(3):
                corners[renumbered[i], k] = rows[i, k] - 3
                neighbours[renumbered[i], k] = renumbered[rows[i, 3 + k]]
    return corners, neighbours


@kernel
def _links(corners: Ints, pairs: Ints, point_count: int) -> tuple[Ints, Ints]:
    """Chains the constraints that leave each point, then finds each triangle's edges among them."""
    leaving, next_leaving = np.full(point_count, -1, np.int32), np.empty(2 * len(pairs), np.int32)
    for link in range(2 * len(pairs)):
        start = pairs[link >> 1, link & 1]
        next_leaving[link], leaving[start] = leaving[start], link
    first_link, next_link = np.full((len(corners), 3), -1, np.int32), np.empty(2 * len(pairs), np.int32)
    for triangle in range(len(corners)):
        for k in range(3):
            link, end = leaving[corners[triangle, k]], corners[triangle, (k + 1) % 3]
            while link >= 0:
                if pairs[link >> 1, 1 - (link & 1)] == end:
                    next_link[link], first_link[triangle, k] = first_link[triangle, k], link
                link = next_leaving[link]
    return first_link, next_link


def corner_edge(mesh: Triangulation) -> tuple[int, int]:
    """The triangle, and its edge, that runs down the west border into the south-west corner."""
    return _corner_edge(mesh.corners, mesh.neighbours)


@kernel
def _corner_edge(corners: Ints, neighbours: Ints) -> tuple[int, int]:
    for triangle in range(len(corners)):
        for k in range(3):
            if neighbours[triangle, k] < 0 and corners[triangle, (k + 1) % 3] == 0:
                return triangle, k
    return -1, -1


def flood_labels(mesh: Triangulation, sides: Ints, winding: Ints) -> Ints:
    """The highest label that winds round each triangle, given the windings outside `corner_edge`."""
    return _flood_labels(mesh.neighbours, mesh.first_link, mesh.next_link, sides, winding.copy(), *corner_edge(mesh))


@kernel
def _flood_labels(
    neighbours: Ints, first_link: Ints, next_link: Ints, sides: Ints, winding: Ints, start: int, edge: int
) -> Ints:
    """A walk in depth that takes each step back as well, so that one set of windings serves the whole mesh."""
    label = np.full(len(neighbours), -1, np.int32)
    came_from, tried = np.empty(len(neighbours), np.int32), np.zeros(len(neighbours), np.int8)
    came_from[start] = -1
    top, triangle, link, sign = len(winding) - 1, start, first_link[start, edge], 1
    while True:
        # Cross the constraints on the edge just stepped over.
        while link >= 0:
            gained, lost = sides[link >> 1, link & 1], sides[link >> 1, 1 - (link & 1)]
            if gained >= 0:
                winding[gained] += sign
            if lost >= 0:
                winding[lost] -= sign
            top = max(top, gained, lost)
            link = next_link[link]
        if label[triangle] < 0:
            while top > 0 and winding[top] <= 0:
                top -= 1
            label[triangle] = top
        # Step on to a neighbour with no label, or else back.
        k = tried[triangle]
        while k < 3 and (neighbours[triangle, k] < 0 or label[neighbours[triangle, k]] >= 0):
            k += 1
        if k < 3:
            tried[triangle] = k + 1
            came_from[neighbours[triangle, k]] = triangle
            triangle, link, sign = neighbours[triangle, k], first_link[triangle, k], -1
        elif came_from[triangle] < 0:
            return label
        else:
            triangle = came_from[triangle]
            link, sign = first_link[triangle, tried[triangle] - 1], 1


def visible_edges(mesh: Triangulation, appearance: Ints, sides: Ints) -> tuple[Ints, Ints, Ints]:
    """The constraints between different appearances, and the folds; one for each edge, in their own order.

    Also what shows on the left and right of each, and how many of them meet at each point.
    """
    shown = _visible_edges(mesh.neighbours, mesh.first_link, mesh.next_link, appearance, sides[:, 0] == FOLD)
    rows = np.flatnonzero(shown[:, 0] >= 0)
    return rows, shown[rows], np.bincount(mesh.pairs[rows].ravel(), minlength=len(mesh.points))


@kernel
def _visible_edges(neighbours: Ints, first_link: Ints, next_link: Ints, appearance: Ints, is_fold: Bools) -> Ints:
    shown = np.full((len(is_fold), 2), -1, np.int32)
    for triangle in range(len(neighbours)):
        for k in range(3):
            link, other = first_link[triangle, k], neighbours[triangle, k]
            if link < 0 or other < triangle:
                continue
            fold = link
            while fold >= 0 and not is_fold[fold >> 1]:
                fold = next_link[fold]
            if fold >= 0 or appearance[triangle] != appearance[other]:
                shown[link >> 1, link & 1], shown[link >> 1, 1 - (link & 1)] = appearance[triangle], appearance[other]
    return shown
