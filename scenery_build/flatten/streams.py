"""Waterways that are drawn as lines, as ribbons that stop short of the roads that cross them."""

from itertools import pairwise

import numpy as np

from scenery_build.flatten.drainage import STATION_M, Drainage
from scenery_build.flatten.influence import Precedence, nearest_on
from scenery_build.flatten.ribbons import RibbonIndex, Ribbons
from scenery_build.flatten.stations import PathRibbons, ribbons_through, stations_along
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import kernel_lon_scale, square_of
from scenery_build.geometry.thinning import lengths_m
from scenery_build.model.features import Layer
from scenery_build.runtime.kernels import kernel
from scenery_build.simplify.lines import Lines

# How far a ribbon's vertices may leave its profile, as a share of the mesh's own error bound.
_TOLERANCE_SHARE = 0.3
# A canal keeps each of its locks.
_POUND_TOLERANCE_M = 0.25
# A stream passes under a road in a culvert, so it stops this far short and the two need not share a height.
_CULVERT_M, _CULVERT_STEP_M = 2.0, 4.0


def stream_ribbons(lines: Lines, box: Box, drainage: Drainage, max_error_m: float) -> PathRibbons:
    """Those on the ground near the box, at the heights of their whole rivers' profiles."""
    at = stations_along(lines, lines.of_layer(Layer.WATERWAY) & ~lines.off_ground, box, STATION_M)
    numbers, starts = np.unique(at.line, return_index=True)
    profiles = drainage.profiles(drainage.waterway(lines.key[number]) for number in numbers)
    height_m = np.empty(len(at.line))
    tolerance_m = np.full(len(at.line), max_error_m * _TOLERANCE_SHARE)
    for number, (start, stop) in zip(numbers, pairwise([*starts, len(at.line)]), strict=True):
        height_m[start:stop] = np.interp(at.along_m[start:stop], *profiles[lines.key[number]])
        if drainage.waterway(lines.key[number]).is_canal:
            tolerance_m[start:stop] = _POUND_TOLERANCE_M
    return ribbons_through(lines, at, height_m, tolerance_m, Precedence.STREAM)


def cut_at_culverts(streams: PathRibbons, roads: Ribbons, box: Box) -> PathRibbons:
    """The stretches of the streams in a box that are clear of the roads."""
    if not (roads.size and streams.ribbons.size):
        return streams
    clearance_m = streams.ribbons.half_width_m + _CULVERT_M
    steps = np.ceil(lengths_m(streams.ribbons.ends) / _CULVERT_STEP_M).astype(np.int64)
    index = RibbonIndex.of(roads, roads.half_width_m + clearance_m.max(), box)
    source, shares = _clear_stretches(streams.ribbons.ends, steps, clearance_m, roads, index)
    whole = streams.ribbons.take(source)
    starts = np.column_stack([whole.ends[:, :2], whole.start_m])
    stops = np.column_stack([whole.ends[:, 2:], whole.stop_m])
    first, last = (np.where(share == 1, stops, starts + (stops - starts) * share) for share in shares.T[..., None])
    return PathRibbons(Ribbons.between(first, last, whole.half_width_m, Precedence.STREAM), streams.line[source])


@kernel
def _clear_stretches(
    streams: Floats, steps: Ints, clearance_m: Floats, roads: Ribbons, index: RibbonIndex
) -> tuple[Ints, Floats]:
    """The stream of each stretch that is clear of all roads, and the shares of it where that starts and stops."""
    offsets, items, box, side = index
    road_ends, road_half_m = roads.ends, roads.half_width_m
    room = steps.sum() // 2 + len(steps)
    source, shares, count = np.empty(room, np.int64), np.empty((room, 2)), 0
    per_x, per_y = side / (box[2] - box[0]), side / (box[3] - box[1])
    for i in range(len(streams)):
        shrink, first_clear = kernel_lon_scale(streams[i, 1]), 0
        for step in range(steps[i] + 2):
            lon = streams[i, 0] + (streams[i, 2] - streams[i, 0]) * step / steps[i]
            lat = streams[i, 1] + (streams[i, 3] - streams[i, 1]) * step / steps[i]
            square = square_of(lat, box[1], per_y, side) * side + square_of(lon, box[0], per_x, side)
            blocked = step > steps[i]
            for item in range(offsets[square], offsets[square + 1]):
                reach = (road_half_m[items[item]] + clearance_m[i]) / METRES_PER_DEGREE
                blocked = blocked or nearest_on(road_ends, items[item], lon, lat, shrink)[0] < reach * reach
            if blocked:
                if step - 1 > first_clear:
                    source[count], shares[count, 0], shares[count, 1] = i, first_clear / steps[i], (step - 1) / steps[i]
                    count += 1
                first_clear = step + 1
    return source[:count], shares[:count]
