"""The constrained Delaunay triangulation of a bucket's visible outlines."""

from typing import NamedTuple

import numpy as np
import pythoncdt

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.mesh.faces import BucketFaces, OutlineGraph
from scenery_build.runtime.kernels import kernel


class Triangulation(NamedTuple):
    """Edge k of a triangle runs from its corner k to the next."""

    points: Floats  # (n, 2); the first is the south-west corner
    corners: Ints  # (m, 3) int32, counter-clockwise
    neighbours: Ints  # (m, 3) int32: the triangle across each edge, or -1
    # The segments on each edge, as in BucketFaces.
    first_link: Ints  # (m, 3) int32, or -1
    next_link: Ints

    def as_faces(self) -> BucketFaces:
        """Each triangle as a face of three edges."""
        across, ends = self.neighbours.ravel(), np.flatnonzero(self.corners == 0)
        into_corner = np.where(ends % 3, ends - 1, ends + 2)
        edge = int(into_corner[across[into_corner] < 0][0])
        return BucketFaces(
            np.arange(0, len(across) + 1, 3), across, self.first_link.ravel(), self.next_link, edge // 3, edge
        )


def triangulate(graph: OutlineGraph, aspect: float) -> Triangulation:
    """Every segment is an edge, and every lone point a vertex. `aspect` is a step of x over a step of y."""
    points, pairs, hull = graph
    mesher = pythoncdt.Triangulation(
        pythoncdt.VertexInsertionOrder.AUTO, pythoncdt.IntersectingConstraintEdges.NOT_ALLOWED, 0.0
    )
    mesher.insert_vertices(points * (aspect, 1.0))  # type: ignore[call-overload]
    edges = np.concatenate([hull, pairs[pairs[:, 0] != pairs[:, 1]]])
    mesher.insert_edges(edges.astype(np.uint32))  # type: ignore[call-overload]
    corners, neighbours = _without_outer(mesher.triangles_array(copy=False).view(np.int32).reshape(-1, 6))
    return Triangulation(points, corners, neighbours, *_links(corners, pairs, len(points)))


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
    """Chains the links that leave each point, then finds each triangle's edges among them."""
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
