"""The faces into which snap-rounded outlines divide a bucket, traced with no triangulation."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints, offsets_of
from scenery_build.mesh.snap_grid import SIDE
from scenery_build.runtime.kernels import kernel

# No segment comes within half a step of a vertex, so a ray this far below one starts in the face beneath it.
_BELOW_VERTEX = 0.25
# What is left of a signed 64-bit key beside a place on the grid.
_ROW_BITS = 63 - ((SIDE + 1) ** 2).bit_length()


class OutlineGraph(NamedTuple):
    """Link 2i is segment i, and link 2i + 1 is the same, reversed."""

    points: Floats  # (n, 2), by y and then by x; the first is the south-west corner
    pairs: Ints  # the two points of each segment; the same point twice for a lone one
    hull: Ints  # the two points of each edge of the border, counter-clockwise from the south-west corner


class BucketFaces(NamedTuple):
    """Face i has the edges from offsets[i] up to offsets[i + 1], and lies on their left."""

    offsets: Ints
    across: Ints  # the face beyond each edge, or -1
    # The segments that lie on each edge, as a linked list that ends in -1.
    first_link: Ints
    next_link: Ints
    corner_face: int
    corner_edge: int  # of that face; it runs down the west border into the south-west corner


def outline_graph(ring: Floats, segments: Floats) -> OutlineGraph:
    """Numbers the points of the border's ring, and of snap-rounded segments that lie within it."""
    ends = np.concatenate([ring, segments.reshape(-1, 2)])
    # Sorting keys that carry their own row is several times quicker than np.unique.
    keys = (ends[:, 1] * (SIDE + 1) + ends[:, 0]).astype(np.int64) << _ROW_BITS | np.arange(len(ends))
    keys.sort()
    points, number = _number_points(ends, keys)
    hull = np.empty((len(ring), 2), np.int64)
    hull[:, 0], hull[:-1, 1], hull[-1, 1] = number[: len(ring)], number[1 : len(ring)], number[0]
    return OutlineGraph(points, number[len(ring) :].reshape(-1, 2), hull)


@kernel
def _number_points(ends: Floats, sorted_keys: Ints) -> tuple[Floats, Ints]:
    points, number, count = np.empty((len(ends), 2)), np.empty(len(ends), np.int64), 0
    for i in range(len(ends)):
        row = sorted_keys[i] & ((1 << _ROW_BITS) - 1)
        if i == 0 or sorted_keys[i] >> _ROW_BITS != sorted_keys[i - 1] >> _ROW_BITS:
            points[count, 0], points[count, 1] = ends[row, 0], ends[row, 1]
            count += 1
        number[row] = count - 1
    return points[:count], number


def trace_faces(graph: OutlineGraph) -> tuple[BucketFaces, Floats]:
    """The faces, and the area of each in square grid steps. An island's outline is among the edges of its face."""
    points, starts = graph.points, np.concatenate([graph.pairs, graph.hull]).ravel()
    leaving, next_leaving, next_link = _links_round_points(points, starts, graph.pairs.size)
    links, ring_of_link, lowest, area = _trace_rings(points, starts, leaving, next_leaving)

    # A ring that runs counter-clockwise bounds a face. Any other is an island in one; the first is the bucket itself.
    face_of_ring = np.where(area > 0, np.cumsum(area > 0) - 1, -1)
    islands = np.flatnonzero(area <= 0)[1:]
    feet = points[lowest[islands]]
    islands_to_south = np.searchsorted(feet[:, 1], points[:, 1], "right")
    _place_islands(points, starts, links, ring_of_link, islands, feet, islands_to_south, face_of_ring)

    face = face_of_ring[ring_of_link[links]]
    edges = links[np.argsort(face, kind="stable")[len(graph.hull) :]]
    corner_edge = int(np.flatnonzero((starts[edges] == graph.hull[-1, 0]) & (starts[edges ^ 1] == 0))[0])
    faces = BucketFaces(
        offsets_of(np.bincount(face + 1)[1:]),
        face_of_ring[ring_of_link[edges ^ 1]].astype(np.int32),
        np.where(edges < graph.pairs.size, edges, np.int32(-1)),
        next_link,
        int(face_of_ring[ring_of_link[edges[corner_edge]]]),
        corner_edge,
    )
    return faces, np.asarray(np.bincount(face_of_ring + 1, area)[1:], np.float64)


@kernel
def _links_round_points(points: Floats, starts: Ints, first_of_hull: int) -> tuple[Ints, Ints, Ints]:
    """Chains the links that leave each point, counter-clockwise. Of those that lie on one another, the chain has only
    the lowest, and the others hang from it by `next_link`."""
    leaving, next_leaving = np.full(len(points), -1, np.int32), np.full(len(starts), -1, np.int32)
    next_link, bearing = np.full(len(starts), -1, np.int32), np.empty(len(starts))
    for link in range(len(starts) - 1, -1, -1):
        start, end = starts[link], starts[link ^ 1]
        if start == end:
            continue
        east, north = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
        # It grows with the angle, from -1 due east to 3, and needs no trigonometry.
        bearing[link] = -east / (abs(east) + abs(north)) if north >= 0 else 2 + east / (abs(east) + abs(north))
        before, after = -1, leaving[start]
        while after >= 0 and bearing[after] < bearing[link]:
            before, after = after, next_leaving[after]
        if after >= 0 and bearing[after] == bearing[link]:
            next_link[link], after = after if after < first_of_hull else -1, next_leaving[after]
        next_leaving[link] = after
        if before < 0:
            leaving[start] = link
        else:
            next_leaving[before] = link
    return leaving, next_leaving, next_link


@kernel
def _trace_rings(points: Floats, starts: Ints, leaving: Ints, next_leaving: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """The links, ring after ring, and the ring of each link; then each ring's lowest point, and its signed area.

    Rings come in the order of their lowest points.
    """
    # Arriving at a point, a ring takes the sharpest turn to the left: the link just clockwise of the way back.
    following = np.full(len(starts), -1, np.int32)
    for point in range(len(points)):
        link = leaving[point]
        while link >= 0:
            following[(next_leaving[link] if next_leaving[link] >= 0 else leaving[point]) ^ 1] = link
            link = next_leaving[link]

    links, ring_of_link = np.empty(len(starts), np.int32), np.full(len(starts), -1, np.int32)
    lowest, area, count, rings = np.empty(len(starts), np.int32), np.empty(len(starts)), 0, 0
    for point in range(len(points)):
        first = leaving[point]
        while first >= 0:
            if ring_of_link[first] < 0:
                link, lowest[rings], area[rings] = first, point, 0.0
                while ring_of_link[link] < 0:
                    start, end = starts[link], starts[link ^ 1]
                    area[rings] += (points[start, 0] * points[end, 1] - points[end, 0] * points[start, 1]) / 2
                    links[count], ring_of_link[link] = link, rings
                    link, count = following[link], count + 1
                rings += 1
            first = next_leaving[first]
    return links[:count], ring_of_link, lowest[:rings], area[:rings]


@kernel
def _place_islands(
    points: Floats, starts: Ints, links: Ints, ring_of_link: Ints,
    islands: Ints, feet: Floats, islands_to_south: Ints, face_of_ring: Ints,
) -> None:  # fmt: skip
    """Gives each island the face that lies east of the first southward link to the west of its lowest point."""
    nearest_x, nearest_ring = np.empty(len(islands)), np.full(len(islands), -1, np.int32)
    for link in links:
        start, end = starts[link], starts[link ^ 1]
        for island in range(islands_to_south[end], islands_to_south[start]):
            share = (points[start, 1] - feet[island, 1] + _BELOW_VERTEX) / (points[start, 1] - points[end, 1])
            x = points[start, 0] + share * (points[end, 0] - points[start, 0])
            if x < feet[island, 0] and (nearest_ring[island] < 0 or x > nearest_x[island]):
                nearest_x[island], nearest_ring[island] = x, ring_of_link[link]
    # That link may be of another island, which reaches further south, and so has its face already.
    for island in range(len(islands)):
        face_of_ring[islands[island]] = face_of_ring[nearest_ring[island]]
