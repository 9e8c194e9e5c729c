"""Traces the boundaries of a class grid as arcs, each shared by the two classes beside it, so no gap can open."""

import math

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats, Ints
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.thinning import line_ends
from scenery_build.runtime.kernels import kernel

_SMOOTHING_STEPS, _PULL, _PUSH = 6, 0.63, -0.67
_ROUNDINGS = 2
# A loop of more points loses next to no area, and growing it would move its far ends.
_FEW_POINTS = 16
_MOST_GROWTH = 8.0  # a lone pixel needs 6


@kernel
def trace_arcs(classes: Array) -> tuple[Floats, Ints, Ints]:
    """Points in pixels from the grid's south-west corner, the arc of each, and each arc's left and right classes.

    An arc runs between corners where three classes meet, through the middles of the pixels' sides, which takes the
    stairs off. All beyond the grid counts as class 0, and arcs along its rim are straight.
    """
    rows, columns = classes.shape
    padded = np.zeros((rows + 2, columns + 2), np.uint8)
    # Bit d of a corner: a boundary leaves it east, north, west or south, and has not been walked.
    open_ways = np.zeros((rows + 1, columns + 1), np.uint8)
    is_node = np.zeros((rows + 1, columns + 1), np.bool_)
    for y in range(rows):
        for x in range(columns):
            padded[y + 1, x + 1] = classes[y, x]
    sides = 0
    for y in range(rows + 1):
        for x in range(columns + 1):
            south_west, south_east, north_west, north_east = (
                padded[y, x],
                padded[y, x + 1],
                padded[y + 1, x],
                padded[y + 1, x + 1],
            )
            east, north = int(north_east != south_east), int(north_west != north_east)
            west, south = int(north_west != south_west), int(south_west != south_east)
            open_ways[y, x] = east + 2 * north + 4 * west + 8 * south
            is_node[y, x] = east + north + west + south > 2
            sides += east + north
    for y in range(rows + 1):
        for x in range(0, columns + 1, 1 if y == 0 or y == rows else columns):
            is_node[y, x] = open_ways[y, x] != 5 and open_ways[y, x] != 10

    points, arc, count = np.empty((3 * sides, 2)), np.empty(3 * sides, np.int64), 0
    beside, arcs = np.empty((sides, 2), np.int64), 0
    for loops in (False, True):
        for start_y in range(rows + 1):
            for start_x in range(columns + 1):
                while open_ways[start_y, start_x] and (loops or is_node[start_y, start_x]):
                    x, y, first = start_x, start_y, count
                    way = _first_way(open_ways[y, x])
                    beside[arcs, 0] = padded[y + (way < 2), x + (way == 0 or way == 3)]
                    beside[arcs, 1] = padded[y + (way == 1 or way == 2), x + (way < 2)]
                    on_rim = (y == 0 or y == rows) if way % 2 == 0 else (x == 0 or x == columns)
                    if not loops:
                        points[count, 0], points[count, 1] = x, y
                        count += 1
                    while True:
                        dx, dy = (1, 0, -1, 0)[way], (0, 1, 0, -1)[way]
                        if not on_rim:
                            points[count, 0], points[count, 1] = x + dx / 2, y + dy / 2
                            count += 1
                        open_ways[y, x] -= 1 << way
                        x, y = x + dx, y + dy
                        open_ways[y, x] -= 1 << (way + 2) % 4
                        if is_node[y, x] or not open_ways[y, x]:
                            break
                        way = _first_way(open_ways[y, x])
                    points[count, 0] = points[first, 0] if loops else x
                    points[count, 1] = points[first, 1] if loops else y
                    count += 1
                    arc[first:count] = arcs
                    arcs += 1
    return points[:count], arc[:count], beside[:arcs]


@kernel
def _first_way(ways: int) -> int:
    return 0 if ways & 1 else 1 if ways & 2 else 2 if ways & 4 else 3


@kernel
def smooth_arcs(points: Floats, arc: Ints, is_loop: Bools) -> Floats:
    """Irons out what is left of the stairs. A push follows each pull toward the neighbours, lest it shrink."""
    place, first = points.copy(), 0
    for last in range(len(arc)):
        if last + 1 < len(arc) and arc[last + 1] == arc[last]:
            continue
        # A loop's last point is its first; the ends of any other arc stay.
        loops = is_loop[arc[first]]
        for step in range(_SMOOTHING_STEPS):
            share = (_PUSH if step % 2 else _PULL) / 2
            for axis in range(2):
                before = place[last - 1 if loops else first, axis]
                for i in range(first if loops else first + 1, last):
                    own = place[i, axis]
                    place[i, axis] += share * ((before - own) + (place[i + 1, axis] - own))
                    before = own
                if loops:
                    place[last, axis] = place[first, axis]
        first = last + 1
    return place


def round_corners(
    points: Floats, arc: Ints, is_loop: Bools, max_turn_deg: float, reach_m: float
) -> tuple[Floats, Ints]:
    """Cuts each corner that turns by more than this, and again those that the cuts leave. Returns the arcs too.

    The points are degrees. A cut starts at most `reach_m` from its corner.
    """
    for _ in range(_ROUNDINGS):
        # As complex numbers, since NumPy is slow on rows of two.
        place = np.ascontiguousarray(points).view(complex).ravel()
        back, ahead = (place[neighbour] - place for neighbour in _neighbours(arc, is_loop))
        scale = lon_scales(place.imag) ** 2
        lengths = [np.sqrt(arm.real**2 * scale + arm.imag**2) for arm in (back, ahead)]
        straightness = -(back.real * ahead.real * scale + back.imag * ahead.imag)
        sharp = np.flatnonzero(straightness < math.cos(math.radians(max_turn_deg)) * lengths[0] * lengths[1])
        if not len(sharp):
            break
        start, stop = (
            place[sharp] + arm[sharp] * np.minimum(0.27, reach_m / METRES_PER_DEGREE / length[sharp])
            for arm, length in zip((back, ahead), lengths, strict=True)
        )
        # A loop's first point is its last too, and takes only the later end of its cut.
        follows = (sharp > 0) & (arc[sharp - 1] == arc[sharp])
        place = place.copy()
        place[sharp] = stop
        points = np.insert(place, sharp[follows], start[follows]).view(float).reshape(-1, 2)
        arc = np.insert(arc, sharp[follows], arc[sharp[follows]])
    return points, arc


def loop_areas(points: Floats, arc: Ints, is_loop: Bools) -> Floats:
    """The area of each arc that is a loop, in the points' units; 0 for the others."""
    rows = np.flatnonzero(is_loop[arc])
    x, y = (points[rows] - points[arc.searchsorted(arc[rows])]).T
    # Each loop starts at its own origin, so the step from one to the next adds nothing.
    return abs(np.bincount(arc[rows[1:]], x[:-1] * y[1:] - x[1:] * y[:-1], len(is_loop))) / 2


def restore_areas(points: Floats, arc: Ints, is_loop: Bools, areas: Floats) -> None:
    """In place, grows each small loop about its middle to the area that it should have."""
    is_small = is_loop & (np.bincount(arc) < _FEW_POINTS)
    if not len(rows := np.flatnonzero(is_small[arc])):
        return
    own, arc = points[rows], arc[rows]
    growth = np.minimum(np.sqrt(areas / np.maximum(loop_areas(own, arc, is_small), 1e-30)), _MOST_GROWTH)
    loops, starts, number = np.unique(arc, return_index=True, return_inverse=True)
    middles = (np.minimum.reduceat(own, starts) + np.maximum.reduceat(own, starts)) / 2
    points[rows] += (own - middles[number]) * (growth[loops] - 1)[number, None]


def _neighbours(arc: Ints, is_loop: Bools) -> tuple[Ints, Ints]:
    """The point before and after each. The ends of an arc that is no loop are their own, so they never move."""
    before, after = np.arange(len(arc)) - 1, np.arange(len(arc)) + 1
    first, last = np.flatnonzero(line_ends(arc)).reshape(-1, 2).T
    loops = is_loop[arc[first]]
    for end in (first, last):
        before[end], after[end] = np.where(loops, last - 1, end), np.where(loops, first + 1, end)
    return before, after


@kernel
def centre_chords(points: Floats, keep: Bools, ends: Bools) -> Floats:
    """The kept points, moved so that each chord runs through the middle of its stretch and not along its inside."""
    kept = np.flatnonzero(keep)
    moved, push, weight = np.empty((len(kept), 2)), np.zeros((len(kept), 2)), np.zeros(len(kept))
    for k in range(len(kept) - 1):
        start, stop = kept[k], kept[k + 1]
        dx, dy = points[stop, 0] - points[start, 0], points[stop, 1] - points[start, 1]
        if (ends[start] and ends[stop]) or not (dx or dy):
            continue
        doubled_area = 0.0
        for i in range(start + 1, stop):
            x, y = points[i, 0] - points[start, 0], points[i, 1] - points[start, 1]
            doubled_area += x * (points[i + 1, 1] - points[start, 1]) - y * (points[i + 1, 0] - points[start, 0])
        length = math.sqrt(dx * dx + dy * dy)
        for end in (k, k + 1):
            push[end, 0] += doubled_area / 2 * dy / length
            push[end, 1] -= doubled_area / 2 * dx / length
            weight[end] += length
    for k in range(len(kept)):
        for axis in range(2):
            moved[k, axis] = points[kept[k], axis] + (0.0 if ends[kept[k]] else push[k, axis] / max(weight[k], 1e-30))
    return moved
