"""Coarser levels of detail over the same vertices, by collapsing vertices onto their neighbours.

Only a vertex with a closed fan can go, so a bucket's rim is the same at every level. No triangle may turn over, so
every level covers the bucket once. Each collapse adds its exact change to the bounds of the vertices around it.
"""

import math

import numpy as np

from scenery_build.formats.quad.topology import next_edge, previous_edge
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.runtime.kernels import kernel

_KEPT_SHARE = 0.25
_FIRST_TOLERANCE_M = 4.0
_LAST_TOLERANCE_M = 8192.0
# The tolerance grows after a pass that removes less than this share of the vertices.
_SLOW_SHARE = 0.15
_TOLERANCE_GROWTH = 1.6
_LARGEST_FAN = 24
# A new triangle's height over its base. It keeps out slivers between the nearly aligned vertices of the rim.
_THINNEST = 0.004
_SLACK = 1e-9

# What is known of each vertex: how far the ground in its fan has risen and sunk, how far the outlines through it have
# moved, and the error that its last refused collapse would have made.
_RISEN, _SUNK, _MOVED, _REFUSED = range(4)
# A spoke of a fan: its half-edge, the welded vertex at its end, and whether it parts two materials.
_EDGE, _END, _OUTLINE = range(3)


def coarser_levels(
    positions_m: Array, triangles: Ints, corners: Ints, twin: Ints, materials: Ints, count: int
) -> list[tuple[Ints, Ints, float]]:
    """Each level's triangles, their materials and its error in metres. Uses up `corners` and `twin`.

    Heights stay within the error of the full mesh's, and materials differ only within that distance of its outlines.
    """
    copies = triangles.ravel().copy()
    bounds_m = np.zeros((len(positions_m), 4))
    leaving = _inner_half_edges(corners, twin, len(positions_m))
    goal, tolerance_m, error_m = float(np.count_nonzero(leaving >= 0)), _FIRST_TOLERANCE_M, 0.0
    levels = []
    for _ in range(count):
        goal *= _KEPT_SHARE
        tolerance_m, reached_m = _thin(
            positions_m, copies, corners, twin, materials, leaving, bounds_m, goal, tolerance_m
        )
        error_m = max(error_m, reached_m)
        kept = (copies[::3] >= 0).nonzero()[0]
        levels.append((copies.reshape(-1, 3).take(kept, axis=0), materials[kept], error_m))
    return levels


@kernel
def _inner_half_edges(corners: Ints, twin: Ints, vertex_count: int) -> Ints:
    """A half-edge that leaves each vertex, or -1 for one that is unused or on the rim."""
    leaving = np.full(vertex_count, -1, np.int32)
    for edge in range(len(corners)):
        leaving[corners[edge]] = edge
    for edge in range(len(corners)):
        if twin[edge] < 0:
            leaving[corners[edge]] = -1
    return leaving


@kernel
def _thin(
    positions_m: Array,
    copies: Ints,
    corners: Ints,
    twin: Ints,
    materials: Ints,
    leaving: Ints,
    bounds_m: Floats,
    goal: float,
    tolerance_m: float,
) -> tuple[float, float]:
    """Collapses, cheapest first, until `goal` inner vertices are left. Returns the tolerance and the error reached."""
    inner = np.empty(len(leaving), np.int32)
    left = 0
    for vertex in range(len(leaving)):
        if leaving[vertex] >= 0:
            inner[left] = vertex
            left += 1
    spokes, ring = np.empty((_LARGEST_FAN, 3), np.int32), np.empty((_LARGEST_FAN, 3))
    # A pass leaves the neighbours of a collapse alone, or the bounds would pile up along its sweep.
    touched_in = np.zeros(len(leaving), np.int32)
    sweep, error_m = 0, 0.0
    while left > goal and tolerance_m <= _LAST_TOLERANCE_M:
        sweep += 1
        before, left = left, 0
        for vertex in inner[:before]:
            inner[left] = vertex
            left += 1
            if touched_in[vertex] == sweep or bounds_m[vertex, _REFUSED] > tolerance_m:
                continue
            size, edge = 0, leaving[vertex]
            while size < _LARGEST_FAN and (size == 0 or edge != leaving[vertex]):
                end = corners[next_edge(edge)]
                spokes[size, _EDGE], spokes[size, _END] = edge, end
                spokes[size, _OUTLINE] = materials[edge // 3] != materials[twin[edge] // 3]
                for axis in range(3):
                    ring[size, axis] = np.float64(positions_m[end, axis]) - positions_m[vertex, axis]
                size, edge = size + 1, twin[previous_edge(edge)]
            onto, moved_m = _best_spoke(spokes, ring, size, copies) if edge == leaving[vertex] else (-1, 0.0)
            if onto < 0:
                bounds_m[vertex, _REFUSED] = tolerance_m * _TOLERANCE_GROWTH
                continue
            moved_m += bounds_m[vertex, _MOVED]
            risen_m, sunk_m = _height_change(ring, size, onto)
            risen_m, sunk_m = risen_m + bounds_m[vertex, _RISEN], sunk_m + bounds_m[vertex, _SUNK]
            cost_m = max(moved_m, risen_m, sunk_m)
            if cost_m > tolerance_m:
                bounds_m[vertex, _REFUSED] = cost_m
                continue
            for spoke in range(size):
                end = spokes[spoke, _END]
                touched_in[end] = sweep
                bounds_m[end, _RISEN] = max(bounds_m[end, _RISEN], risen_m)
                bounds_m[end, _SUNK] = max(bounds_m[end, _SUNK], sunk_m)
                if spokes[spoke, _OUTLINE] or spoke == onto:
                    bounds_m[end, _MOVED] = max(bounds_m[end, _MOVED], moved_m)
            _collapse(spokes, size, onto, copies, corners, twin, leaving)
            leaving[vertex] = -1
            left, error_m = left - 1, max(error_m, cost_m)
        if before - left < _SLOW_SHARE * before:
            tolerance_m *= _TOLERANCE_GROWTH
    return tolerance_m, error_m


@kernel
def _around(spoke: int, size: int) -> int:
    """The same as `spoke % size` within one turn, without a division."""
    return spoke - size if spoke >= size else spoke + size if spoke < 0 else spoke


@kernel
def _best_spoke(spokes: Ints, ring: Floats, size: int, copies: Ints) -> tuple[int, float]:
    """The spoke to collapse along that moves outlines least, then the shortest, or -1; and how far it moves them."""
    outlines, first, last = 0, 0, 0
    for spoke in range(size):
        if spokes[spoke, _OUTLINE]:
            outlines, first, last = outlines + 1, last, spoke
    bend_m = 0.0
    if outlines == 2:
        x, y = ring[first, 0], ring[first, 1]
        dx, dy = ring[last, 0] - x, ring[last, 1] - y
        along = min(max(-(x * dx + y * dy) / (dx * dx + dy * dy + _SLACK), 0.0), 1.0)
        bend_m = math.sqrt((x + along * dx) ** 2 + (y + along * dy) ** 2)
    best, best_moved_m, best_length_m = -1, np.inf, np.inf
    for spoke in range(size):
        length_m = math.sqrt(ring[spoke, 0] ** 2 + ring[spoke, 1] ** 2)
        moved_m = bend_m if outlines == 0 or (outlines == 2 and spokes[spoke, _OUTLINE]) else length_m
        better = moved_m < best_moved_m or (moved_m == best_moved_m and length_m < best_length_m)
        if better and _stays_upright(ring, size, spoke) and _keeps_textures(spokes, size, spoke, copies):
            best, best_moved_m, best_length_m = spoke, moved_m, length_m
    return best, best_moved_m


@kernel
def _stays_upright(ring: Floats, size: int, onto: int) -> bool:
    for step in range(1, size - 1):
        a, b = _around(onto + step, size), _around(onto + step + 1, size)
        ax, ay = ring[a, 0] - ring[onto, 0], ring[a, 1] - ring[onto, 1]
        bx, by = ring[b, 0] - ring[onto, 0], ring[b, 1] - ring[onto, 1]
        if ax * by - ay * bx <= _THINNEST * max(ax * ax + ay * ay, bx * bx + by * by):
            return False
    return size > 2


@kernel
def _keeps_textures(spokes: Ints, size: int, onto: int, copies: Ints) -> bool:
    """Whether the two triangles that go show, for each copy of the vertex, which copy of its neighbour replaces it."""
    left, right = spokes[onto, _EDGE], spokes[_around(onto - 1, size), _EDGE]
    for spoke in range(size):
        copy = copies[spokes[spoke, _EDGE]]
        if copy != copies[left] and copy != copies[right]:
            return False
    return bool(copies[left] != copies[right] or copies[next_edge(left)] == copies[previous_edge(right)])


@kernel
def _height_change(ring: Floats, size: int, onto: int) -> tuple[float, float]:
    """The most that the ground rises and sinks: either at the vertex, or where a new edge crosses an old spoke."""
    x, y, z = ring[onto, 0], ring[onto, 1], ring[onto, 2]
    risen_m = sunk_m = 0.0
    for step in range(1, size - 1):
        a, b = _around(onto + step, size), _around(onto + step + 1, size)
        ax, ay, az = ring[a, 0] - x, ring[a, 1] - y, ring[a, 2] - z
        bx, by, bz = ring[b, 0] - x, ring[b, 1] - y, ring[b, 2] - z
        area, toward_a, toward_b = ax * by - ay * bx, y * bx - x * by, x * ay - y * ax
        if min(toward_a, toward_b, area - toward_a - toward_b) >= -_SLACK * area:
            change_m = z + (toward_a * az + toward_b * bz) / area
            risen_m, sunk_m = max(risen_m, change_m), max(sunk_m, -change_m)
        if step == 1:
            continue
        # The new edge to `a` crosses the spokes that it cuts off from the vertex.
        for passed in range(1, step) if toward_b > 0 else range(step + 1, size):
            spoke = _around(onto + passed, size)
            across = ring[spoke, 0] * ay - ring[spoke, 1] * ax
            on_spoke, on_edge = toward_b / across, (x * ring[spoke, 1] - y * ring[spoke, 0]) / across
            if 0 <= on_spoke <= 1 and 0 <= on_edge <= 1:
                change_m = z + on_edge * az - on_spoke * ring[spoke, 2]
                risen_m, sunk_m = max(risen_m, change_m), max(sunk_m, -change_m)
    return risen_m, sunk_m


@kernel
def _collapse(spokes: Ints, size: int, onto: int, copies: Ints, corners: Ints, twin: Ints, leaving: Ints) -> None:
    left, right = spokes[onto, _EDGE], spokes[_around(onto - 1, size), _EDGE]
    for step in range(1, size - 1):
        edge = spokes[_around(onto + step, size), _EDGE]
        copies[edge] = copies[next_edge(left)] if copies[edge] == copies[left] else copies[previous_edge(right)]
        corners[edge] = spokes[onto, _END]
    for gone, inside in ((left, twin[previous_edge(left)]), (right, twin[right])):
        outside = twin[next_edge(gone)]
        twin[inside] = outside
        if outside >= 0:
            twin[outside] = inside
        for edge in (np.int64(inside), next_edge(inside)):
            if leaving[corners[edge]] >= 0:
                leaving[corners[edge]] = edge
        copies[gone - gone % 3] = -1
