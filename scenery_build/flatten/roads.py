"""The profiles of roads and railways, smoothed over their whole network."""

import math

import numpy as np

from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.stations import PathRibbons, ribbons_through, stations_along
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import Box
from scenery_build.model.features import Layer
from scenery_build.model.layout import HeightsAt
from scenery_build.runtime.kernels import kernel
from scenery_build.simplify.lines import Lines, place_keys

# An outline at a border depends on its own ribbon and the next, and those on the stations that smoothing reaches.
# So twice the longest ribbon, plus the rounds times the station spacing, must stay within the paths' margin.
ROAD_STATION_M, SMOOTHING_M, SMOOTHING_ROUNDS = 30.0, 30.0, 64
# How far a ribbon's vertices may leave its profile, as a share of the mesh's own error bound.
_TOLERANCE_SHARE = 0.15


def road_ribbons(lines: Lines, box: Box, ground: HeightsAt, max_error_m: float) -> PathRibbons:
    """Those on the ground near the box. Exact wherever lines and ground are for SMOOTHING_ROUNDS stations around."""
    at = stations_along(lines, ~lines.of_layer(Layer.WATERWAY) & ~lines.off_ground, box, ROAD_STATION_M)
    # Stations at one place are one node of the network.
    _, first, node = np.unique(place_keys(at.lonlat), return_index=True, return_inverse=True)
    steps = np.flatnonzero(at.segment[1:] == at.segment[:-1])
    length_m = np.maximum(at.along_m[steps + 1] - at.along_m[steps], 0.1)
    ground_m = ground(at.lonlat[first, 0], at.lonlat[first, 1])
    height_m = _smooth(ground_m, node[steps], node[steps + 1], length_m, lines.width_m[at.line[steps]] ** 2)
    return ribbons_through(lines, at, height_m[node].round(2), max_error_m * _TOLERANCE_SHARE, Precedence.ROAD)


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
