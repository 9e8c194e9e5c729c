"""Connected components of a graph."""

import numpy as np

from scenery_build.geometry.arrays import Ints


def components(a: Ints, b: Ints, count: int) -> Ints:
    """For each of `count` nodes, the lowest node that the links from `a` to `b` connect it to."""
    root = np.arange(count)
    while True:
        apart = a != b
        a, b = a[apart], b[apart]
        if not len(a):
            return root
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(root, higher := root[root]):
            root = higher
        a, b = root[a], root[b]
