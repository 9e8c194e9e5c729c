"""Iterated snap rounding: afterwards no segments cross, and no vertex lies within half a step of a segment."""

import math

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.segments import by_square
from scenery_build.mesh.snap_grid import SIDE
from scenery_build.runtime.kernels import kernel

# Real tangles settle in under ten.
MAX_ROUNDS = 200


def snap_round(segments: Floats, top: int, suspects: Ints | None = None) -> tuple[Floats, Ints]:
    """The segments, split and bent, and the one that each came from. A lone point goes in as a segment of no length.

    If `suspects` are given, the other rows are already settled among themselves.
    """
    source = np.arange(len(segments))
    fresh = np.zeros(len(segments), bool)
    fresh[slice(None) if suspects is None else suspects] = True
    squares = min(int(1.5 * math.sqrt(len(segments))) + 1, 1024)
    box = np.array([0.0, 0.0, SIDE, top])
    for _ in range(MAX_ROUNDS):
        offsets, items = by_square(segments, np.ones(len(segments)), 1.0, box, squares, squares)
        bends = _bends(segments, fresh, offsets, items, float(top))
        if not len(bends):
            return segments, source
        segments, parent, fresh = _split_at_bends(segments, bends[np.lexsort(bends.T[::-1])])
        source = source[parent]
    raise ArithmeticError("the outlines did not settle on the snapping grid")


@kernel
def _bends(segments: Floats, fresh: Bools, offsets: Ints, items: Ints, top: float) -> Floats:
    """Rows of: a segment, how far along it, and the x and y of a point that it must pass through."""
    found = [(0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    for square in range(len(offsets) - 2):
        for first in range(offsets[square], offsets[square + 1]):
            i = items[first]
            if not fresh[i]:
                continue
            ax, ay, bx, by = segments[i, 0], segments[i, 1], segments[i, 2], segments[i, 3]
            for second in range(offsets[square], offsets[square + 1]):
                j = items[second]
                if fresh[j] and j <= i:
                    continue
                cx, cy, dx, dy = segments[j, 0], segments[j, 1], segments[j, 2], segments[j, 3]
                if max(cx, dx) < min(ax, bx) or min(cx, dx) > max(ax, bx):
                    continue
                if max(cy, dy) < min(ay, by) or min(cy, dy) > max(ay, by):
                    continue
                # An end of one that grazes the other bends it; failing that, a crossing bends both.
                before = len(found)
                if _grazes(ax, ay, bx, by, cx, cy):
                    found.append(_bend(i, ax, ay, bx, by, cx, cy))
                if _grazes(ax, ay, bx, by, dx, dy):
                    found.append(_bend(i, ax, ay, bx, by, dx, dy))
                if _grazes(cx, cy, dx, dy, ax, ay):
                    found.append(_bend(j, cx, cy, dx, dy, ax, ay))
                if _grazes(cx, cy, dx, dy, bx, by):
                    found.append(_bend(j, cx, cy, dx, dy, bx, by))
                if len(found) > before:
                    continue
                a_side, b_side = turn(cx, cy, dx, dy, ax, ay), turn(cx, cy, dx, dy, bx, by)
                if a_side * b_side < 0 and turn(ax, ay, bx, by, cx, cy) * turn(ax, ay, bx, by, dx, dy) < 0:
                    share = a_side / (a_side - b_side)
                    # Kept off the border, whose vertices are agreed with the neighbour.
                    x = min(max(float(math.floor(ax + share * (bx - ax) + 0.5)), 1.0), SIDE - 1.0)
                    y = min(max(float(math.floor(ay + share * (by - ay) + 0.5)), 1.0), top - 1)
                    found.append(_bend(i, ax, ay, bx, by, x, y))
                    found.append(_bend(j, cx, cy, dx, dy, x, y))
    bends = np.empty((len(found), 4))
    for row in range(len(found)):
        bends[row, 0], bends[row, 1], bends[row, 2], bends[row, 3] = found[row]
    return bends


@kernel
def turn(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """Twice the area of the triangle: positive if the point is left of a to b, and exact on the grid."""
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@kernel
def _grazes(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> bool:
    """Whether the segment passes through the grid square of a point that is not one of its ends."""
    return (
        2 * abs(turn(ax, ay, bx, by, x, y)) < abs(bx - ax) + abs(by - ay)
        and min(ax, bx) <= x <= max(ax, bx)
        and min(ay, by) <= y <= max(ay, by)
        and (x != ax or y != ay)
        and (x != bx or y != by)
    )


@kernel
def _bend(
    segment: int, ax: float, ay: float, bx: float, by: float, x: float, y: float
) -> tuple[float, float, float, float]:
    return float(segment), (x - ax) * (bx - ax) + (y - ay) * (by - ay), x, y


@kernel
def _split_at_bends(segments: Floats, bends: Floats) -> tuple[Floats, Ints, Bools]:
    """The parts, the segment of each, and which are new. `bends` are sorted by segment, then along it."""
    size = len(segments) + len(bends)
    parts, parent, fresh = np.empty((size, 4)), np.empty(size, np.int64), np.empty(size, np.bool_)
    count = bend = 0
    for i in range(len(segments)):
        x, y, end_x, end_y = segments[i, 0], segments[i, 1], segments[i, 2], segments[i, 3]
        first_bend = bend
        while True:
            last = bend == len(bends) or bends[bend, 0] != i
            next_x, next_y = (end_x, end_y) if last else (bends[bend, 2], bends[bend, 3])
            if last or ((next_x != x or next_y != y) and (next_x != end_x or next_y != end_y)):
                parts[count, 0], parts[count, 1], parts[count, 2], parts[count, 3] = x, y, next_x, next_y
                parent[count], fresh[count] = i, not last or bend > first_bend
                count += 1
                x, y = next_x, next_y
            if last:
                break
            bend += 1
    return parts[:count], parent[:count], fresh[:count]
