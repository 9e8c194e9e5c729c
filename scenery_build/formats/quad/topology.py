"""Which triangles are neighbours, and the lines between them.

Half-edge 3t + k runs from corner k of triangle t to its next corner, with the triangle on its left.
"""

import numpy as np

from scenery_build.geometry.arrays import Array, Ints
from scenery_build.runtime.kernels import kernel

_WELD_STEPS_PER_METRE = 1024


@kernel
def next_edge(edge: int) -> int:
    """The half-edge that follows this one round its triangle."""
    return edge - 2 if edge % 3 == 2 else edge + 1


@kernel
def previous_edge(edge: int) -> int:
    """The half-edge that comes before this one round its triangle."""
    return edge + 2 if edge % 3 == 0 else edge - 1


@kernel
def weld_vertices(positions_m: Array) -> Ints:
    """For each vertex, the first one in the same place."""
    size = 2
    while size < 2 * len(positions_m):
        size *= 2
    table = np.full(size, -1, np.int32)
    steps = np.empty((len(positions_m), 3), np.int64)
    first = np.empty(len(positions_m), np.int32)
    for vertex in range(len(positions_m)):
        for axis in range(3):
            steps[vertex, axis] = np.rint(positions_m[vertex, axis] * _WELD_STEPS_PER_METRE)
        x, y, z = steps[vertex, 0], steps[vertex, 1], steps[vertex, 2]
        slot = ((x * 0x2545F4914F6CDD1D + y * 0x1B03738712FAD5C9 + z * 0x369DEA0F31A53F85) >> 32) & (size - 1)
        while table[slot] >= 0:
            other = table[slot]
            if steps[other, 0] == x and steps[other, 1] == y and steps[other, 2] == z:
                break
            slot = (slot + 1) & (size - 1)
        else:
            table[slot] = vertex
        first[vertex] = table[slot]
    return first


@kernel
def twins(corners: Ints, vertex_count: int) -> Ints:
    """For each half-edge, the one that runs back along it, or -1. `corners` are welded, three to a triangle."""
    twin = np.full(len(corners), -1, np.int32)
    # Each vertex has a list of the unpaired half-edges that join it to an earlier one.
    waiting = np.full(vertex_count, -1, np.int32)
    behind = np.empty(len(corners), np.int32)
    ends = np.empty(len(corners), np.int32)
    for edge in range(len(corners)):
        start, end = corners[edge], corners[next_edge(edge)]
        ends[edge] = end
        owner = max(start, end)
        before, other = -1, waiting[owner]
        while other >= 0 and not (corners[other] == end and ends[other] == start):
            before, other = other, behind[other]
        if other < 0:
            behind[edge], waiting[owner] = waiting[owner], edge
            continue
        twin[edge], twin[other] = other, edge
        if before < 0:
            waiting[owner] = behind[other]
        else:
            behind[before] = behind[other]
    return twin


@kernel
def outline_edges(twin: Ints, materials: Ints) -> Ints:
    """The half-edges that have another material, or nothing, on their right."""
    edges = np.empty(len(twin), np.int32)
    count = 0
    for edge in range(len(twin)):
        if twin[edge] < 0 or materials[twin[edge] // 3] != materials[edge // 3]:
            edges[count] = edge
            count += 1
    return edges[:count]


@kernel
def chain_edges(edges: Ints, corners: Ints, twin: Ints, materials: Ints) -> tuple[Ints, Ints, Ints]:
    """Joins some outline edges into lines and closed rings, each along one patch of one material.

    Returns their vertices, each line's number of vertices, and a triangle on the left of each line.
    """
    waiting, continues = np.zeros(len(corners), np.bool_), np.zeros(len(corners), np.bool_)
    onward = np.empty(len(corners), np.int32)
    for edge in edges:
        turn = next_edge(edge)
        while twin[turn] >= 0 and materials[twin[turn] // 3] == materials[edge // 3]:
            turn = next_edge(twin[turn])
        waiting[edge], onward[edge], continues[turn] = True, turn, True

    vertices = np.empty(2 * len(edges), np.int32)
    lengths, beside = np.empty(len(edges), np.int32), np.empty(len(edges), np.int32)
    used = lines = 0
    for rings in range(2):
        for first in edges:
            if not waiting[first] or (continues[first] and not rings):
                continue
            start, edge = used, first
            while waiting[edge]:
                waiting[edge], vertices[used] = False, corners[edge]
                used, edge = used + 1, onward[edge]
            vertices[used] = corners[edge]
            used += 1
            lengths[lines], beside[lines] = used - start, first // 3
            lines += 1
    return vertices[:used], lengths[:lines], beside[:lines]
