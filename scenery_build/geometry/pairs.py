"""Finds which short segments, or points, may come near one another."""

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.nearness import metres_per_degree
from scenery_build.runtime.kernels import kernel

# Boxes that only touch still count, whatever the rounding.
_SLACK_M = 0.01


def close_pairs(few: Floats, many: Floats, reach_m: Floats | float = 0.0) -> tuple[Ints, Ints]:
    """Return the rows of each pair, one of either set, whose bounding boxes come within the first's reach.

    Both sets are [row, end], with one end or two, and an end begins with its longitude and latitude.
    """
    reach_deg = (np.reshape(reach_m, (-1, 1)) * 1.01 + _SLACK_M) / metres_per_degree(few[:, 0])
    boxes = _boxes(few) + np.column_stack([-reach_deg, reach_deg])
    order = np.argsort(boxes[:, 0])
    boxes, others = boxes.take(order, axis=0), _boxes(many)
    # Taken from the west, no box before the first that reaches another's west side can meet it.
    first, second = _sweep(boxes, others, np.searchsorted(np.maximum.accumulate(boxes[:, 2]), others[:, 0]))
    return order[first], second


def _boxes(points: Floats) -> Floats:
    """West, south, east and north of each row's first and last points."""
    first, last = points[:, 0], points[:, -1]
    return np.column_stack([how(first[:, axis], last[:, axis]) for how in (np.minimum, np.maximum) for axis in (0, 1)])


@kernel
def _sweep(from_west: Floats, others: Floats, starts: Ints) -> tuple[Ints, Ints]:
    """The pairs of boxes that meet. The first pass counts them, and the second lists them."""
    first, second = np.empty(0, np.int64), np.empty(0, np.int64)
    for filling in range(2):
        count = 0
        for other in range(len(others)):
            west, south, east, north = others[other, 0], others[other, 1], others[other, 2], others[other, 3]
            for own in range(starts[other], len(from_west)):
                if from_west[own, 0] > east:
                    break
                if from_west[own, 1] <= north and from_west[own, 3] >= south and from_west[own, 2] >= west:
                    if filling:
                        first[count], second[count] = own, other
                    count += 1
        if not filling:
            first, second = np.empty(count, np.int64), np.empty(count, np.int64)
    return first, second
