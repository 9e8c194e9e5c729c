"""The outlines of ribbons. They overlap freely at junctions; the mesher keeps only what shows."""

import math

import numpy as np

from scenery_build.flatten.ribbons import Ribbons
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.segments import kernel_lon_scale
from scenery_build.runtime.kernels import kernel
from scenery_build.simplify.lines import place_keys

# A sharper bend, as the tangent of half its angle, is bevelled instead of mitred.
_SHARPEST_MITRE = 0.42


def ribbon_outlines(ribbons: Ribbons, label: Ints) -> tuple[Floats, Ints]:
    """Segments in degrees, with the inside on their left, and the label of each."""
    places = place_keys(ribbons.ends.reshape(-1, 2))
    mate = _mates(ribbons.ends, label, places, np.argsort(places, kind="stable"))
    return _outlines(ribbons.ends, ribbons.half_width_m, label, mate)


@kernel
def _leaving(ends: Floats, end: int) -> tuple[float, float, float]:
    """End 2i is the start of ribbon i and 2i + 1 its stop. The unit vector from there along it, and its length."""
    i, own, other = end >> 1, 2 * (end & 1), 2 - 2 * (end & 1)
    east = (ends[i, other] - ends[i, own]) * kernel_lon_scale(ends[i, own + 1])
    north = ends[i, other + 1] - ends[i, own + 1]
    length = max(math.sqrt(east * east + north * north), 1e-15)
    return east / length, north / length, length * METRES_PER_DEGREE


@kernel
def _mates(ends: Floats, label: Ints, places: Ints, order: Ints) -> Ints:
    """Pairs the ends that meet at each point: like with like, the straightest first. -1 where one is left over."""
    mate, start = np.full(len(order), -1, np.int64), 0
    while start < len(order):
        stop = start + 1
        while stop < len(order) and places[order[stop]] == places[order[start]]:
            stop += 1
        for _ in range((stop - start) // 2):
            best, first, second = math.inf, 0, 0
            for i in range(start, stop):
                for j in range(i + 1, stop):
                    a, b = order[i], order[j]
                    if mate[a] < 0 and mate[b] < 0:
                        (ax, ay, _), (bx, by, _) = _leaving(ends, a), _leaving(ends, b)
                        score = ax * bx + ay * by + (label[a >> 1] != label[b >> 1])
                        if score < best:
                            best, first, second = score, a, b
            mate[first], mate[second] = second, first
        start = stop
    return mate


@kernel
def _outlines(ends: Floats, half_width_m: Floats, label: Ints, mate: Ints) -> tuple[Floats, Ints]:
    """Finds the two corners at each end, mitred to its mate where that is alike; then joins them up."""
    corner = np.empty((len(mate), 2, 2))  # to the left and the right, seen from each end along its ribbon
    mitred, bend = np.zeros(len(mate), np.bool_), np.zeros(len(mate))
    for end in range(len(mate)):
        i, other = end >> 1, mate[end]
        half_m, lon, lat = half_width_m[i], ends[i, 2 * (end & 1)], ends[i, 2 * (end & 1) + 1]
        x, y, length_m = _leaving(ends, end)
        east, north = -y, x
        if other >= 0:
            other_x, other_y, other_m = _leaving(ends, other)
            bend[end], opening = x * other_y - y * other_x, 1 - (x * other_x + y * other_y)
            alike = label[i] == label[other >> 1] and half_m == half_width_m[other >> 1]
            if alike and abs(bend[end]) < opening * min(_SHARPEST_MITRE, min(length_m, other_m) / (2 * half_m)):
                mitred[end], east, north = True, (other_y - y) / opening, (x - other_x) / opening
        east *= half_m / (METRES_PER_DEGREE * kernel_lon_scale(lat))
        north *= half_m / METRES_PER_DEGREE
        corner[end, 0, 0], corner[end, 0, 1], corner[end, 1, 0], corner[end, 1, 1] = (
            lon + east,
            lat + north,
            lon - east,
            lat - north,
        )

    segments, owner, count = np.empty((5 * len(mate), 4)), np.empty(5 * len(mate), np.int64), 0
    for end in range(len(mate)):
        first, other = count, mate[end]
        node = ends[end >> 1, 2 * (end & 1)], ends[end >> 1, 2 * (end & 1) + 1]
        left, right = (corner[end, 0, 0], corner[end, 0, 1]), (corner[end, 1, 0], corner[end, 1, 1])
        count = _add(segments, count, right, (corner[end ^ 1, 0, 0], corner[end ^ 1, 0, 1]))
        if other < 0:
            count = _add(segments, count, left, right)
        elif not mitred[end]:
            count = _add(segments, count, left, node)
            if bend[end] > 0:
                # The end whose right side is the outside of the bend takes in the wedge that fills it.
                beyond = corner[other, 0, 0], corner[other, 0, 1]
                count = _add(segments, _add(segments, count, node, beyond), beyond, right)
            else:
                count = _add(segments, count, node, right)
        owner[first:count] = label[end >> 1]
    return segments[:count], owner[:count]


@kernel
def _add(segments: Floats, count: int, start: tuple[float, float], stop: tuple[float, float]) -> int:
    segments[count, 0], segments[count, 1], segments[count, 2], segments[count, 3] = (
        start[0],
        start[1],
        stop[0],
        stop[1],
    )
    return count + 1
