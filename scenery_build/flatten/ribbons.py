"""Roads, railways and streams as ribbons: level from side to side, with a profile along them."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scenery_build.flatten.drainage import STATION_M, Drainage
from scenery_build.flatten.ground import ribbon_index
from scenery_build.flatten.influence import HALF_WIDTH_M, START_M, STOP_M, Precedence, nearest_on
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import joining, near, square_of
from scenery_build.geometry.thinning import kept_in_profile, lengths_m, line_ends, stations
from scenery_build.model.features import Layer
from scenery_build.model.layout import HeightsAt
from scenery_build.runtime.kernels import kernel
from scenery_build.simplify.lines import Lines, place_keys

# An outline at a border depends on its own ribbon and the next, and those on the stations that smoothing reaches.
# So twice the longest ribbon, plus the rounds times the station spacing, must stay within the paths' margin.
LONGEST_RIBBON_M = 400.0
ROAD_STATION_M, SMOOTHING_M, SMOOTHING_ROUNDS = 30.0, 30.0, 64
# How far a ribbon's vertices may leave its profile, as a share of the mesh's own error bound.
_ROAD_SHARE, _STREAM_SHARE = 0.15, 0.3
# A stream passes under a road in a culvert, so it stops this far short and the two need not share a height.
_CULVERT_M, _CULVERT_STEP_M = 2.0, 4.0


class Ribbons(NamedTuple):
    rows: Floats  # as Shaping holds them; a height is NaN where there is no DEM
    line: Ints


def road_ribbons(lines: Lines, box: Box, ground: HeightsAt, max_error_m: float) -> Ribbons:
    """Exact wherever the lines and the ground are exact for SMOOTHING_ROUNDS stations around."""
    wanted = ~lines.of_layer(Layer.WATERWAY) & ~lines.off_ground
    points, segment, line = _stations_of(lines, wanted, box, ROAD_STATION_M)
    _, first, node = np.unique(place_keys(points[:, :2]), return_index=True, return_inverse=True)
    steps = np.flatnonzero(segment[1:] == segment[:-1])
    length_m = np.maximum(points[steps + 1, 2] - points[steps, 2], 0.1)
    ground_m = ground(points[first, 0], points[first, 1])
    height_m = _smoothed(ground_m, node[steps], node[steps + 1], length_m, lines.width_m[line[segment[steps]]] ** 2)
    return _thinned(lines, points, height_m[node].round(2), segment, line, max_error_m * _ROAD_SHARE, Precedence.ROAD)


def stream_ribbons(lines: Lines, box: Box, drainage: Drainage, roads: Floats, max_error_m: float) -> Ribbons:
    points, segment, line = _stations_of(lines, lines.of_layer(Layer.WATERWAY) & ~lines.off_ground, box, STATION_M)
    numbers, starts = np.unique(line[segment], return_index=True)
    profiles = drainage.profiles(drainage.way(lines.key[number]) for number in numbers)
    height_m = np.empty(len(points))
    for number, (start, stop) in zip(numbers, pairwise([*starts, len(points)]), strict=True):
        height_m[start:stop] = np.interp(points[start:stop, 2], *profiles[lines.key[number]])
    ribbons = _thinned(lines, points, height_m, segment, line, max_error_m * _STREAM_SHARE, Precedence.STREAM)
    return _clear_of(roads, ribbons, box) if len(roads) and len(ribbons.line) else ribbons


def with_known_heights(rows: Floats) -> Floats:
    """A ribbon that runs off the DEM stays level from there; one wholly off it shapes nothing."""
    rows = rows.copy()
    for own, other in ((START_M, STOP_M), (STOP_M, START_M)):
        rows[:, own] = np.where(np.isnan(rows[:, own]), rows[:, other], rows[:, own])
    return np.asarray(rows[~np.isnan(rows[:, START_M])])


def _stations_of(lines: Lines, wanted: Bools, box: Box, spacing_m: float) -> tuple[Floats, Ints, Ints]:
    """Longitude, latitude and distance along of each station; its segment; and each segment's line."""
    chosen = wanted[lines.line]
    ends, line = joining(np.column_stack([lines.lonlat[chosen], lines.along_m[chosen]]), lines.line[chosen])
    points, segment, line = _in_steps(ends, line, box, LONGEST_RIBBON_M)
    ends, segment = joining(points, segment)
    return _in_steps(ends, line[segment], box, spacing_m)


def _in_steps(ends: Floats, line: Ints, box: Box, longest_m: float) -> tuple[Floats, Ints, Ints]:
    segments = np.ascontiguousarray(ends[:, [0, 1, 3, 4]])
    length_m = lengths_m(segments)
    keep = near(segments, *box) & (length_m > 0)
    return *stations(ends[keep, :3], ends[keep, 3:], np.ceil(length_m[keep] / longest_m).astype(np.int64)), line[keep]


def _thinned(
    lines: Lines, points: Floats, height_m: Floats, segment: Ints, line: Ints, tolerance_m: float, standing: Precedence
) -> Ribbons:
    known = ~np.isnan(height_m)
    pinned = line_ends(segment) | line_ends(known.astype(np.int64))
    ones = np.ones(len(points))
    keep = kept_in_profile(points[:, 2].copy(), ones, height_m, ones * tolerance_m, pinned)
    ends, segment = joining(np.column_stack([points[keep, :2], height_m[keep]]), segment[keep])
    half_width_m = lines.width_m[line[segment]] / 2
    return Ribbons(
        np.column_stack([ends[:, [0, 1, 3, 4, 2, 5]], half_width_m, np.full(len(ends), standing)]).copy("C"),
        line[segment],
    )


@kernel
def _smoothed(ground_m: Floats, first: Ints, second: Ints, length_m: Floats, importance: Floats) -> Floats:
    """Relaxes the network like a taut string on springs. A fixed number of rounds keeps each height local."""
    mass, tension, total = np.zeros(len(ground_m)), np.zeros(len(first)), np.zeros(len(ground_m))
    for i in range(len(first)):
        if not math.isnan(ground_m[first[i]] + ground_m[second[i]]):
            tension[i] = importance[i] * SMOOTHING_M**2 / length_m[i]
        for node in (first[i], second[i]):
            mass[node] += importance[i] * length_m[i] / 2
            total[node] += importance[i] * length_m[i] / 2 + tension[i]
    height_m, pull = ground_m.copy(), np.empty(len(ground_m))
    for _ in range(SMOOTHING_ROUNDS):
        for node in range(len(pull)):
            pull[node] = mass[node] * ground_m[node]
        for i in range(len(first)):
            if tension[i]:
                pull[first[i]] += tension[i] * height_m[second[i]]
                pull[second[i]] += tension[i] * height_m[first[i]]
        for node in range(len(pull)):
            height_m[node] += 0.8 * (pull[node] / total[node] - height_m[node])
    return height_m


def _clear_of(roads: Floats, streams: Ribbons, box: Box) -> Ribbons:
    rows = streams.rows
    clearance_m = rows[:, HALF_WIDTH_M] + _CULVERT_M
    steps = np.ceil(lengths_m(rows) / _CULVERT_STEP_M).astype(np.int64)
    index = ribbon_index(roads, roads[:, HALF_WIDTH_M] + clearance_m.max(), box)
    source, shares = _clear_stretches(rows, steps, clearance_m, roads, *index)
    rows, starts, stops = rows[source], rows[source][:, [0, 1, START_M]], rows[source][:, [2, 3, STOP_M]]
    for columns, share in (([0, 1, START_M], shares[:, :1]), ([2, 3, STOP_M], shares[:, 1:])):
        rows[:, columns] = np.where(share == 1, stops, starts + (stops - starts) * share)
    return Ribbons(rows, streams.line[source])


@kernel
def _clear_stretches(
    streams: Floats, steps: Ints, clearance_m: Floats, roads: Floats, offsets: Ints, items: Ints, box: Floats, side: int
) -> tuple[Ints, Floats]:
    """The stream of each stretch that is clear of all roads, and the shares of it where that starts and stops."""
    room = steps.sum() // 2 + len(steps)
    source, shares, count = np.empty(room, np.int64), np.empty((room, 2)), 0
    per_x, per_y = side / (box[2] - box[0]), side / (box[3] - box[1])
    for i in range(len(streams)):
        shrink, first_clear = math.cos(math.radians(streams[i, 1])), 0
        for step in range(steps[i] + 2):
            lon = streams[i, 0] + (streams[i, 2] - streams[i, 0]) * step / steps[i]
            lat = streams[i, 1] + (streams[i, 3] - streams[i, 1]) * step / steps[i]
            square = square_of(lat, box[1], per_y, side) * side + square_of(lon, box[0], per_x, side)
            blocked = step > steps[i]
            for item in range(offsets[square], offsets[square + 1]):
                reach = (roads[items[item], HALF_WIDTH_M] + clearance_m[i]) / METRES_PER_DEGREE
                blocked = blocked or nearest_on(roads, items[item], lon, lat, shrink)[0] < reach * reach
            if blocked:
                if step - 1 > first_clear:
                    source[count], shares[count, 0], shares[count, 1] = i, first_clear / steps[i], (step - 1) / steps[i]
                    count += 1
                first_clear = step + 1
    return source[:count], shares[:count]
