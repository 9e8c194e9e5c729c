"""Cuts outlines to a bucket.

What lies outside is pressed flat onto the border, so every ring stays closed and keeps its winding. A crossing is
worked out from the whole edge in world units, so the bucket on the other side finds the very same one.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.segments import near
from scenery_build.mesh.snap_grid import SIDE, SnapGrid
from scenery_build.model.scene import FOLD, NO_LABEL, Edges, Label
from scenery_build.runtime.kernels import kernel


class CutEdges(NamedTuple):
    segments: Floats  # (n, 4) on the bucket's grid
    source: Ints  # the edge that each came from
    touches: Floats  # (m, 2): where any edge meets the border
    winding: Ints  # of each label, just inside the south-west corner


class _Border(NamedTuple):
    """A bucket's rim, in world units."""

    west: float
    south: float
    top: float  # its height
    stretch: float  # to a step of x
    south_step: float  # between the vertices that the south side can have: the wider neighbour's step
    north_step: float


def edges_of(grid: SnapGrid, edges: Edges, labels: list[Label]) -> tuple[Edges, list[Label], Ints]:
    """Those near a bucket, with only the labels that count there, and the windings that the others leave it in."""
    close = near(edges.ends, grid.west, grid.south, grid.west + SIDE * grid.stretch, grid.south + grid.top)
    winding = _winding_from_west(edges.ends, edges.sides, grid.west, grid.south, len(labels))
    edges = edges[close]
    used = winding != 0
    used[0] = used[edges.sides[edges.sides >= 0]] = True
    renumbered = np.append(np.cumsum(used) - 1, [FOLD, NO_LABEL]).astype(np.int32)
    edges = replace(edges, sides=renumbered[edges.sides])
    return edges, [labels[number] for number in np.flatnonzero(used)], winding[used]


@kernel
def _winding_from_west(ends: Array, sides: Ints, west: int, south: int, label_count: int) -> Ints:
    winding = np.zeros(label_count, np.int64)
    for edge in range(len(ends)):
        if ends[edge, 2] < west and (ends[edge, 1] <= south) != (ends[edge, 3] <= south):
            _wind(winding, sides, edge, ends[edge, 3] <= south)
    return winding


@kernel
def _wind(winding: Ints, sides: Ints, edge: int, southward: bool) -> None:
    """Crosses an edge from its west to its east."""
    for side in range(2):
        if sides[edge, side] >= 0:
            winding[sides[edge, side]] += 1 if southward == (side == 0) else -1


def cut_edges(grid: SnapGrid, edges: Edges, winding: Ints) -> CutEdges:
    """What lies within the bucket, on its grid. `winding` is that which the edges left out to the west give."""
    south_step = max(grid.stretch, grid.south_stretch)
    north_step = max(grid.stretch, grid.north_stretch)
    border = _Border(*map(float, (grid.west, grid.south, grid.top, grid.stretch, south_step, north_step)))
    return CutEdges(*_cut(edges.ends, edges.sides, border, winding.copy()))


@kernel
def _snap_point(x: float, y: float, border: _Border) -> tuple[float, float]:
    """A point in world units from the corner, on the bucket's grid. Only what is on or over the border lands on it."""
    top, stretch = border.top, border.stretch
    if y <= 0 or y >= top:
        step = border.south_step if y <= 0 else border.north_step
        column = math.floor(x / step + 0.5) * step / stretch
    elif 0 < x < SIDE * stretch:
        column = min(max(float(math.floor(x / stretch + 0.5)), 1.0), SIDE - 1.0)
    else:
        column = x / stretch
    return min(max(column, 0.0), float(SIDE)), min(max(y, 0.0), top)


@kernel
def _cut(ends: Array, sides: Ints, border: _Border, winding: Ints) -> tuple[Floats, Ints, Floats, Ints]:
    west, south, top, width = border.west, border.south, border.top, SIDE * border.stretch
    segments, source, count = np.empty((len(ends), 4)), np.empty(len(ends), np.int64), 0
    touches, touch_count = np.empty((6 * len(ends), 2)), 0
    stops = np.empty((6, 3))  # share of the way along, x, y
    for edge in range(len(ends)):
        x0, y0, x1, y1 = ends[edge, 0] - west, ends[edge, 1] - south, ends[edge, 2] - west, ends[edge, 3] - south
        # List the edge's ends and its crossings of the four lines of the border, in order along it.
        stops[0, 0], stops[0, 1], stops[0, 2] = 0.0, x0, y0
        found = 1
        for line in range(4):
            level = (0.0, width, 0.0, top)[line]
            start, stop = (x0, x1) if line < 2 else (y0, y1)
            if min(start, stop) < level < max(start, stop):
                share = (level - start) / (stop - start)
                place = found
                while stops[place - 1, 0] > share:
                    for column in range(3):
                        stops[place, column] = stops[place - 1, column]
                    place -= 1
                stops[place, 0] = share
                stops[place, 1] = level if line < 2 else x0 + math.floor(share * (x1 - x0) + 0.5)
                stops[place, 2] = y0 + math.floor(share * (y1 - y0) + 0.5) if line < 2 else level
                found += 1
        stops[found, 0], stops[found, 1], stops[found, 2] = 1.0, x1, y1

        # Keep the stretches inside. One pressed onto the west side counts only if it passes the corner.
        last_x = last_y = 0.0
        for i in range(found + 1):
            world_x, world_y = stops[i, 1], stops[i, 2]
            x, y = _snap_point(world_x, world_y, border)
            if 0 <= world_x <= width and 0 <= world_y <= top and (x == 0 or x == SIDE or y == 0 or y == top):
                touches[touch_count, 0], touches[touch_count, 1] = x, y
                touch_count += 1
            if i and x == last_x == 0:
                if min(y, last_y) == 0 < max(y, last_y):
                    _wind(winding, sides, edge, y == 0)
            elif i and not (x == last_x and (x == SIDE or y == last_y)) and not (y == last_y and (y == 0 or y == top)):
                segments[count, 0], segments[count, 1], segments[count, 2], segments[count, 3] = last_x, last_y, x, y
                source[count] = edge
                count += 1
            last_x, last_y = x, y
    return segments[:count], source[:count], touches[:touch_count].copy(), winding
