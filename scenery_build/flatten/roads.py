"""The profiles of roads and railways, smoothed over their whole network."""

import math

import numpy as np

from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.road_network import RoadNetwork
from scenery_build.flatten.stations import PathRibbons, ribbons_through
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.runtime.kernels import kernel
from scenery_build.simplify.lines import Lines

# An outline at a border depends on its own ribbon and the next, and those on the stations that smoothing reaches.
# So twice the longest ribbon, the rounds times the station spacing, and the widest wood must fit in the paths' margin.
SMOOTHING_M, SMOOTHING_ROUNDS = 30.0, 40
# How far a ribbon's vertices may leave its profile, as a share of the mesh's own error bound.
_TOLERANCE_SHARE = 0.15


def road_heights_m(lines: Lines, roads: RoadNetwork, ground_m: Floats) -> Floats:
    """Of each node, from the ground's. Exact wherever lines and ground are for SMOOTHING_ROUNDS stations around."""
    first, second = np.ascontiguousarray(roads.ends.T)
    return _smooth(ground_m, first, second, roads.length_m, lines.width_m[roads.line] ** 2)


def road_ribbons(lines: Lines, roads: RoadNetwork, height_m: Floats, max_error_m: float) -> PathRibbons:
    """Those on the ground, through the heights of the network's nodes."""
    station_m = height_m[roads.station_node].round(2)
    return ribbons_through(
        lines, roads.stations_on_ground(), station_m, max_error_m * _TOLERANCE_SHARE, Precedence.ROAD
    )


@kernel
def _smooth(ground_m: Floats, first: Ints, second: Ints, length_m: Floats, importance: Floats) -> Floats:
    """Relaxes the network like a taut string on springs. A fixed number of rounds keeps each height local."""
    mass, tension, total = np.zeros(len(ground_m)), np.zeros(len(first)), np.zeros(len(ground_m))
    for i in range(len(first)):
        if not math.isnan(ground_m[first[i]] + ground_m[second[i]]):
            tension[i] = importance[i] * SMOOTHING_M**2 / length_m[i]
        for node in (first[i], second[i]):
            mass[node] += importance[i] * length_m[i] / 2
            total[node] += importance[i] * length_m[i] / 2 + tension[i]
    height_m, pull, per_total = ground_m.copy(), np.empty(len(ground_m)), np.empty(len(ground_m))
    for node in range(len(pull)):
        pull[node], per_total[node] = mass[node] * ground_m[node], 1 / total[node]
    for _ in range(SMOOTHING_ROUNDS):
        for i in range(len(first)):
            # Unsigned, so that numba need not allow for counting from the end.
            start, stop = np.uint64(first[i]), np.uint64(second[i])
            if tension[i]:
                pull[start] += tension[i] * height_m[stop]
                pull[stop] += tension[i] * height_m[start]
        for node in range(len(pull)):
            height_m[node] += 0.8 * (pull[node] * per_total[node] - height_m[node])
            pull[node] = mass[node] * ground_m[node]
    return height_m
