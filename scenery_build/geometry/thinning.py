"""Douglas-Peucker in plan and in profile, and its opposite. Each span between pinned points stands alone."""

import math
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.geodesy import SEMI_MAJOR_M, lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.segments import kernel_lon_scale
from scenery_build.runtime.kernels import kernel


def line_ends(line: Ints) -> Bools:
    """Which points are the first or last of their line."""
    changes = np.concatenate([[True], line[1:] != line[:-1], [True]])
    return np.asarray(changes[:-1] | changes[1:])[: len(line)]


def lengths_m(segments: Floats) -> Floats:
    """Of segments given in degrees."""
    x0, y0, x1, y1 = segments.T[:4]
    return np.asarray(np.hypot((x1 - x0) * lon_scales((y0 + y1) / 2), y1 - y0) * METRES_PER_DEGREE)


def stations(starts: Floats, stops: Floats, steps: Ints) -> tuple[Floats, Ints]:
    """Even steps from each row of `starts` to that of `stops`, both ends exact; and the row of each point."""
    return _stations(np.array(starts, np.float64, order="C"), np.array(stops, np.float64, order="C"), steps + 1)


@kernel
def _stations(starts: Floats, stops: Floats, counts: Ints) -> tuple[Floats, Ints]:
    total, point = counts.sum(), 0
    points, rows = np.empty((total, starts.shape[1])), np.empty(total, np.int64)
    for row in range(len(counts)):
        last = counts[row] - 1
        for step in range(last + 1):
            for axis in range(starts.shape[1]):
                start, stop = starts[row, axis], stops[row, axis]
                points[point, axis] = stop if step == last else start + (stop - start) * (step / last)
            rows[point] = row
            point += 1
    return points, rows


@kernel
def distances_along_m(lonlat: Floats, line: Ints) -> Floats:
    """Each point's distance from the start of its own line."""
    along_m = np.zeros(len(line))
    for i in range(1, len(line)):
        if line[i] == line[i - 1]:
            east = (lonlat[i, 0] - lonlat[i - 1, 0]) * kernel_lon_scale(lonlat[i, 1])
            along_m[i] = along_m[i - 1] + math.hypot(east, lonlat[i, 1] - lonlat[i - 1, 1]) * METRES_PER_DEGREE
    return along_m


class _Plan(NamedTuple):
    lonlat: Floats
    tolerance_m: float


class _Profile(NamedTuple):
    along: Floats
    metres_per_unit: Floats
    height_m: Floats
    tolerance_m: Floats


def kept_in_plan(lonlat: Floats, pinned: Bools, tolerance_m: float) -> Bools:
    """The points to keep so that none left out is farther than the tolerance from the line. Ends must be pinned."""
    return _douglas_peucker(pinned, _Plan(np.ascontiguousarray(lonlat), float(tolerance_m)), None)


def kept_in_profile(
    along: Floats, metres_per_unit: Floats, height_m: Floats, tolerance_m: Floats, pinned: Bools
) -> Bools:
    """The points to keep so that straight chords, which sag under the Earth's curve, pass within tolerance of all."""
    columns = (np.ascontiguousarray(column, float) for column in (along, metres_per_unit, height_m, tolerance_m))
    return _douglas_peucker(pinned, None, _Profile(*columns))


@kernel
def _douglas_peucker(pinned: Bools, plan: _Plan | None, profile: _Profile | None) -> Bools:
    """Splits the first unsettled span at its worst point until it fits, then moves on; so it needs no stack."""
    keep = pinned.copy()
    start = 0
    while start < len(keep) - 1:
        stop, worst = start + 1, -1
        while not keep[stop]:
            stop += 1
        if stop > start + 1:
            if plan is not None:
                worst = _worst_in_plan(plan, start, stop)
            if profile is not None:
                worst = _worst_in_profile(profile, start, stop)
        if worst < 0:
            start = stop
        else:
            keep[worst] = True
    return keep


@kernel
def _worst_in_plan(plan: _Plan, start: int, stop: int) -> int:
    """The point farthest from the chord, or -1 if all are within tolerance."""
    lonlat = plan.lonlat
    worst, worst_squared = -1, (plan.tolerance_m / METRES_PER_DEGREE) ** 2
    scale = kernel_lon_scale(lonlat[start, 1])
    dx, dy = (lonlat[stop, 0] - lonlat[start, 0]) * scale, lonlat[stop, 1] - lonlat[start, 1]
    per_length_squared = 1 / max(dx * dx + dy * dy, 1e-30)
    for i in range(start + 1, stop):
        x, y = (lonlat[i, 0] - lonlat[start, 0]) * scale, lonlat[i, 1] - lonlat[start, 1]
        share = min(max((x * dx + y * dy) * per_length_squared, 0.0), 1.0)
        squared = (x - share * dx) ** 2 + (y - share * dy) ** 2
        if squared > worst_squared:
            worst, worst_squared = i, squared
    return worst


@kernel
def _worst_in_profile(profile: _Profile, start: int, stop: int) -> int:
    """The point that the chord misses by most, as a share of its tolerance; or -1 if it misses none."""
    along, metres_per_unit, height_m, tolerance_m = profile
    worst, worst_ratio = -1, 1.0
    for i in range(start + 1, stop):
        before, after = along[i] - along[start], along[stop] - along[i]
        chord_m = (height_m[start] * after + height_m[stop] * before) / (before + after)
        sag_m = before * after * metres_per_unit[i] ** 2 / (2 * SEMI_MAJOR_M)
        ratio = abs(chord_m - sag_m - height_m[i]) / tolerance_m[i]
        if ratio > worst_ratio:
            worst, worst_ratio = i, ratio
    return worst
