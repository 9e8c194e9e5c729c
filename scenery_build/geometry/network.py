"""Distances along a network, from many sources at once, each as far as its own limit.

SciPy's shortest paths fill a matrix of sources by nodes, which for a city's bridges is gigabytes.
"""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of
from scenery_build.runtime.kernels import kernel


class Reached(NamedTuple):
    """A row for each node that each source reaches, itself included, in the order of the sources."""

    source: Ints  # its place among those asked for
    node: Ints
    distance: Floats


class Network(NamedTuple):
    """Node i has the links offsets[i] to offsets[i + 1]."""

    offsets: Ints
    neighbour: Ints
    length: Floats

    @classmethod
    def of(cls, nodes: int, ends: Ints, length: Floats) -> "Network":
        """From links that each join the two nodes in a row of `ends`, both ways."""
        start = ends.ravel()
        order = np.argsort(start, kind="stable")
        offsets = offsets_of(np.bincount(start, minlength=nodes))
        return cls(offsets, start[order ^ 1], length[order >> 1])

    def reach(self, sources: Ints, limit: Floats | float, stops: Bools | None = None) -> Reached:
        """The shortest distances below the limit. A path may start or end at one of `stops`, but not pass it."""
        stops = np.zeros(len(self.offsets) - 1, bool) if stops is None else stops
        limits = np.full(len(sources), limit, np.float64)
        counts, node, distance = _reach(*self, np.array(sources, np.int64), limits, stops)
        # `ufunc.at` is many times slower on a cached kernel's own copy of a dtype.
        return Reached(np.repeat(np.arange(len(sources)), counts), node.view(np.int64), distance.view(np.float64))


@kernel
def _reach(
    offsets: Ints, neighbour: Ints, length: Floats, sources: Ints, limits: Floats, stops: Bools
) -> tuple[Ints, Ints, Floats]:
    """Dijkstra's search from each source, run once to count the rows and once to fill them.

    A road network's frontier is a handful of nodes, so it is scanned and needs no heap.
    """
    best, found = np.full(len(stops), np.inf), np.empty(len(stops), np.int64)
    counts, nodes, distances = np.zeros(len(sources), np.int64), found, best
    for filling in range(2):
        row = 0
        for number in range(len(sources)):
            found[0], best[sources[number]], settled, size = sources[number], 0.0, 0, 1
            # found[:settled] are final, and found[settled:size] are the frontier.
            while settled < size:
                for i in range(settled + 1, size):
                    if best[found[i]] < best[found[settled]]:
                        found[i], found[settled] = found[settled], found[i]
                node = found[settled]
                settled += 1
                if stops[node] and settled > 1:
                    continue
                for link in range(offsets[node], offsets[node + 1]):
                    other, distance = neighbour[link], best[node] + length[link]
                    if distance < best[other] and distance < limits[number]:
                        if best[other] == np.inf:
                            found[size] = other
                            size += 1
                        best[other] = distance
            for i in range(size):
                if filling:
                    nodes[row + i], distances[row + i] = found[i], best[found[i]]
                best[found[i]] = np.inf
            counts[number], row = size, row + size
        if not filling:
            nodes, distances = np.empty(row, np.int64), np.empty(row)
    return counts, nodes, distances
