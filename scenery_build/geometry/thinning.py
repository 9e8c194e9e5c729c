"""Douglas-Peucker in plan and in profile, and its opposite. Each span between pinned points stands alone."""

import math

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of, row_of_each
from scenery_build.geometry.geodesy import SEMI_MAJOR_M
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.runtime.kernels import kernel


def line_ends(line: Ints) -> Bools:
    """Which points are the first or last of their line."""
    changes = np.concatenate([[True], line[1:] != line[:-1], [True]])
    return np.asarray(changes[:-1] | changes[1:])[: len(line)]


def lengths_m(segments: Floats) -> Floats:
    x0, y0, x1, y1 = segments.T[:4]
    return np.asarray(np.hypot((x1 - x0) * np.cos(np.radians((y0 + y1) / 2)), y1 - y0) * METRES_PER_DEGREE)


def stations(starts: Floats, stops: Floats, steps: Ints) -> tuple[Floats, Ints]:
    """Even steps from each row of `starts` to that of `stops`, both ends exact; and the row of each point."""
    offsets = offsets_of(steps + 1)
    row = row_of_each(offsets)
    share = (np.arange(len(row)) - offsets[row]) / steps[row]
    points = starts[row] + (stops - starts)[row] * share[:, None]
    points[offsets[1:] - 1] = stops
    return points, row


@kernel
def distances_along_m(lonlat: Floats, line: Ints) -> Floats:
    """Each point's distance from the start of its own line."""
    along_m = np.zeros(len(line))
    for i in range(1, len(line)):
        if line[i] == line[i - 1]:
            east = (lonlat[i, 0] - lonlat[i - 1, 0]) * math.cos(math.radians(lonlat[i, 1]))
            along_m[i] = along_m[i - 1] + math.hypot(east, lonlat[i, 1] - lonlat[i - 1, 1]) * METRES_PER_DEGREE
    return along_m


@kernel
def kept_in_plan(lonlat: Floats, pinned: Bools, tolerance_m: float) -> Bools:
    """The points to keep so that none left out is farther than the tolerance from the line. Ends must be pinned."""
    keep = pinned.copy()
    start = 0
    while start < len(keep) - 1:
        stop = start + 1
        while not keep[stop]:
            stop += 1
        worst, worst_squared = -1, (tolerance_m / METRES_PER_DEGREE) ** 2
        if stop > start + 1:
            shrink = math.cos(math.radians(lonlat[start, 1]))
            dx, dy = (lonlat[stop, 0] - lonlat[start, 0]) * shrink, lonlat[stop, 1] - lonlat[start, 1]
            per_length_squared = 1 / max(dx * dx + dy * dy, 1e-30)
            for i in range(start + 1, stop):
                x, y = (lonlat[i, 0] - lonlat[start, 0]) * shrink, lonlat[i, 1] - lonlat[start, 1]
                share = min(max((x * dx + y * dy) * per_length_squared, 0.0), 1.0)
                squared = (x - share * dx) ** 2 + (y - share * dy) ** 2
                if squared > worst_squared:
                    worst, worst_squared = i, squared
        if worst < 0:
            start = stop
        else:
            keep[worst] = True
    return keep


@kernel
def kept_in_profile(
    along: Floats, metres_per_unit: Floats, height_m: Floats, tolerance_m: Floats, pinned: Bools
) -> Bools:
    """The points to keep so that straight chords, which sag under the Earth's curve, pass within tolerance of all."""
    keep = pinned.copy()
    start = 0
    while start < len(keep) - 1:
        stop = start + 1
        while not keep[stop]:
            stop += 1
        worst, worst_ratio = -1, 1.0
        for i in range(start + 1, stop):
            before, after = along[i] - along[start], along[stop] - along[i]
            chord_m = (height_m[start] * after + height_m[stop] * before) / (before + after)
            sag_m = before * after * metres_per_unit[i] ** 2 / (2 * SEMI_MAJOR_M)
            ratio = abs(chord_m - sag_m - height_m[i]) / tolerance_m[i]
            if ratio > worst_ratio:
                worst, worst_ratio = i, ratio
        if worst < 0:
            start = stop
        else:
            keep[worst] = True
    return keep
