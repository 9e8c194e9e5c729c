"""The shells and holes of each connected patch of a material, traced along its triangles."""

import numpy as np

from scenery_build.formats.quad.topology import chain_edges, outline_edges
from scenery_build.geometry.arrays import Array, Bools, Ints, offsets_of, row_of_each
from scenery_build.runtime.kernels import kernel


def patch_rings(
    positions_m: Array, corners: Ints, twin: Ints, materials: Ints, wanted: Bools
) -> tuple[Ints, Ints, Ints, Ints]:
    """The vertices of closed rings, where each ring starts, where each patch's rings start, and its material.

    A patch's shell comes before its holes.
    """
    edges = outline_edges(twin, materials)
    vertices, counts, beside = chain_edges(edges[wanted[materials[edges // 3]]], corners, twin, materials)
    vertices, counts, sources = _simple_rings(vertices, counts, len(positions_m))
    offsets, patches = offsets_of(counts), _patches(twin, materials, beside[sources])

    ring_of = row_of_each(offsets)
    x, y = positions_m[vertices, :2].astype(np.float64).T
    swept = (x[:-1] * y[1:] - x[1:] * y[:-1]) * (ring_of[:-1] == ring_of[1:])
    order = np.lexsort((-np.bincount(ring_of[:-1], swept, len(counts)), patches))
    sorted_offsets = offsets_of(counts[order])
    vertices = vertices[np.arange(len(vertices)) + np.repeat(offsets[order] - sorted_offsets[:-1], counts[order])]
    firsts, ring_counts = np.unique(patches, return_counts=True)
    return vertices, sorted_offsets, offsets_of(ring_counts), materials[firsts]


@kernel
def _simple_rings(vertices: Ints, counts: Ints, vertex_count: int) -> tuple[Ints, Ints, Ints]:
    """Splits rings where they touch themselves, which a valid polygon's may not. Also gives the source of each."""
    split, path = np.empty(2 * len(vertices), np.int32), np.empty(len(vertices), np.int32)
    lengths, sources = np.empty(len(vertices), np.int32), np.empty(len(vertices), np.int32)
    depth_of = np.zeros(vertex_count, np.int32)
    at = used = rings = 0
    for source in range(len(counts)):
        depth = 0
        for vertex in vertices[at : at + counts[source]]:
            met = depth_of[vertex]
            if met >= depth or path[met] != vertex:
                path[depth], depth_of[vertex] = vertex, depth
                depth += 1
                continue
            if depth - met >= 3:
                for step in range(met, depth + 1):
                    split[used] = path[step] if step < depth else vertex
                    used += 1
                lengths[rings], sources[rings] = depth - met + 1, source
                rings += 1
            depth = met + 1
        at += counts[source]
    return split[:used], lengths[:rings], sources[:rings]


@kernel
def _patches(twin: Ints, materials: Ints, seeds: Ints) -> Ints:
    """For each seed triangle, the first seed that it reaches across edges within its material."""
    patch, stack = np.full(len(materials), -1, np.int32), np.empty(len(materials), np.int32)
    found = np.empty(len(seeds), np.int32)
    for row, seed in enumerate(seeds):
        depth = 0
        if patch[seed] < 0:
            patch[seed], stack[0], depth = seed, seed, 1
        while depth:
            depth -= 1
            triangle = stack[depth]
            for edge in range(3 * triangle, 3 * triangle + 3):
                other = twin[edge] // 3
                if other >= 0 and patch[other] < 0 and materials[other] == materials[seed]:
                    patch[other], stack[depth] = seed, other
                    depth += 1
        found[row] = patch[seed]
    return found
