"""The joining of points that lie together."""

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.graphs import components

WELD_M = 0.01
# Square to no parallel, meridian or axis, so that distinct points seldom fall together along it.
_SWEEP = np.array([0.5481926, 0.6727351, 0.4969026])
# A point is compared with at most this many of those that follow it in the sweep.
_MAX_CROWD = 200


def weld_points(positions_m: Floats) -> Ints:
    """For each point, the first of those that steps of at most WELD_M connect it to."""
    along_m = positions_m @ _SWEEP
    order = np.argsort(along_m)
    along_m = np.append(along_m[order], np.inf)
    ours, theirs = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    rank = np.arange(len(order))
    for step in range(1, _MAX_CROWD):
        rank = rank[along_m[rank + step] - along_m[rank] <= WELD_M]
        if not len(rank):
            break
        a, b = order[rank], order[rank + step]
        apart_m = positions_m[a] - positions_m[b]
        distances_m2 = np.einsum("ij,ij->i", apart_m, apart_m)
        ours.append(a[distances_m2 <= WELD_M**2])
        theirs.append(b[distances_m2 <= WELD_M**2])
        rank = rank[distances_m2 > 0]  # a point's exact copy finds the rest of its neighbours
    return components(np.concatenate(ours), np.concatenate(theirs), len(order))
