"""How water, roads, airports and patches pull the ground at a point.

Each has a core, where it sets the height outright and the highest standing wins, and a halo. Halos are averaged with
the DEM, by weights that grow without bound toward their cores. So the ground is continuous, and no halo tilts a core.
"""

import math
from enum import IntEnum

import numpy as np

from scenery_build.flatten.grids import bilinear
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import square_of
from scenery_build.runtime.kernels import kernel


class Precedence(IntEnum):
    """An airport yields at its rim, whose vertices the water shares, but not within it."""

    NONE = 0
    STREAM = 1
    RIVER = 2
    ROAD = 3
    FIELD_RIM = 4
    LAKE = 5
    FIELD = 6
    SEA = 7
    FILL = 8
    PATCH = 9


# Columns of the result, of a zone, and of a ribbon after its four coordinates.
WEIGHT, WEIGHTED_M, STANDING, CORE_M, TOLERANCE_M, LEVELLED, RESULT_COLUMNS = range(7)
INNER_STANDING, RIM_STANDING, BLEND_M, ZONE_TOLERANCE_M, LEVEL_M, SURFACE, SPINE_START, SPINE_STOP = range(8)
START_M, STOP_M, HALF_WIDTH_M, RIBBON_STANDING = range(4, 8)

# A core reaches this far past its outline, which snapping may have moved.
ZONE_RIM_M = 1.0
RIBBON_RIM_M = 0.5
RIBBON_BLEND_M = 20.0
# Where roads meet, the wider and the more level one keeps its height; grades under this count as level.
_LEVEL_GRADE = 0.05
# Added to the distance from a spine before it is divided by the width, so that a brook cannot win by being very near.
_SPINE_HANDICAP_M = 100.0


@kernel
def _halo_weight(share_of_blend: float) -> float:
    return ((1 - share_of_blend) / max(share_of_blend, 1e-4)) ** 2


@kernel
def nearest_on(rows: Floats, i: int, lon: float, lat: float, shrink: float) -> tuple[float, float]:
    """The squared distance to segment i in degrees of latitude, and the share of the way along it."""
    x, y = (lon - rows[i, 0]) * shrink, lat - rows[i, 1]
    dx, dy = (rows[i, 2] - rows[i, 0]) * shrink, rows[i, 3] - rows[i, 1]
    share = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-30), 0.0), 1.0)
    return (x - share * dx) ** 2 + (y - share * dy) ** 2, share


@kernel
def _spine_m(spines: Floats, start: int, stop: int, lon: float, lat: float, shrink: float) -> float:
    """The height of the nearest centre line, where a wide one counts as nearer than a brook."""
    least, height_m = math.inf, math.nan
    for i in range(start, stop):
        squared, share = nearest_on(spines, i, lon, lat, shrink)
        score = (math.sqrt(squared) * METRES_PER_DEGREE + _SPINE_HANDICAP_M) / spines[i, HALF_WIDTH_M]
        if score < least:
            least, height_m = score, spines[i, START_M] + share * (spines[i, STOP_M] - spines[i, START_M])
    return height_m


def spines_near(spines: Floats, box: Box) -> Floats:
    """Less the rows that are too far off to give the height anywhere in the box."""
    if not len(spines):
        return spines
    # A degree of longitude is taken at its shortest for the least distance, and at its longest for the greatest.
    shrink = math.cos(math.radians(max(abs(box.south), abs(box.north))))
    low, high = np.minimum(spines[:, :2], spines[:, 2:4]), np.maximum(spines[:, :2], spines[:, 2:4])
    least = np.hypot(*(np.maximum(np.maximum(low - box[2:], box[:2] - high), 0) * (shrink, 1)).T)
    greatest = np.hypot(*np.maximum(abs(spines[:, :2] - box[:2]), abs(spines[:, :2] - box[2:])).T)
    least, greatest = ((d * METRES_PER_DEGREE + _SPINE_HANDICAP_M) / spines[:, HALF_WIDTH_M] for d in (least, greatest))
    return np.asarray(spines[least <= greatest.min() * 1.001])


@kernel
def pull_of_zones(
    lon: Floats, lat: Floats, result: Floats, zones: Floats, edges: Floats, edge_zone: Ints, offsets: Ints, items: Ints,
    box: Floats, spines: Floats, surface_layout: Floats, surface_values: Array,
) -> None:  # fmt: skip
    """`offsets` and `items` list the edges by band of latitude. A ray to the west tells inside from outside."""
    bands = len(offsets) - 2
    last_lat = shrink = same_until = math.nan
    for p in range(len(lon)):
        x, y = lon[p], lat[p]
        if y != last_lat:
            last_lat, shrink = y, math.cos(math.radians(y))
        elif lon[p - 1] <= x < same_until:
            for column in range(RESULT_COLUMNS):
                result[p, column] = result[p - 1, column]
            continue
        same_until, nearest_core_m = math.inf, math.inf
        band = square_of(y, box[1], bands / (box[3] - box[1]), bands)
        item, stop = offsets[band], offsets[band + 1]
        while item < stop:
            zone, inside, least = edge_zone[items[item]], False, math.inf
            reach = (zones[zone, BLEND_M] + ZONE_RIM_M) / METRES_PER_DEGREE
            reach_x = reach / shrink
            while item < stop and edge_zone[items[item]] == zone:
                i = items[item]
                item += 1
                x0, y0, x1, y1 = edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3]
                if x < min(x0, x1) - reach_x:
                    same_until = min(same_until, min(x0, x1) - reach_x)
                    continue
                if (y0 > y) != (y1 > y) and x > x0 + (x1 - x0) * (y - y0) / (y1 - y0):
                    inside = not inside
                if x <= max(x0, x1) + reach_x and min(y0, y1) - reach <= y <= max(y0, y1) + reach:
                    same_until, least = x, min(least, nearest_on(edges, i, x, y, shrink)[0])
            if not inside and least >= reach * reach:
                continue

            height_m = zones[zone, LEVEL_M]
            if zones[zone, SURFACE] >= 0:
                same_until, height_m = x, bilinear(surface_layout, surface_values, int(zones[zone, SURFACE]), x, y)
            elif zones[zone, SPINE_STOP] > zones[zone, SPINE_START]:
                same_until = x
                height_m = _spine_m(spines, int(zones[zone, SPINE_START]), int(zones[zone, SPINE_STOP]), x, y, shrink)
            outside_m = min(math.sqrt(least), reach) * METRES_PER_DEGREE * (-1 if inside else 1)
            if outside_m <= ZONE_RIM_M:
                standing = zones[zone, INNER_STANDING if outside_m < -ZONE_RIM_M else RIM_STANDING]
                # Two lakes all but touching each keep their own shore; otherwise the later of equals wins.
                nearer = standing != Precedence.LAKE.value or outside_m < nearest_core_m
                if standing > result[p, STANDING] or (standing == result[p, STANDING] and nearer):
                    nearest_core_m, result[p, STANDING], result[p, CORE_M] = outside_m, standing, height_m
                    result[p, TOLERANCE_M], result[p, LEVELLED] = zones[zone, ZONE_TOLERANCE_M], math.inf
            elif zones[zone, BLEND_M] > 0 and not math.isnan(height_m):
                weight = _halo_weight((outside_m - ZONE_RIM_M) / zones[zone, BLEND_M])
                result[p, WEIGHT] += weight
                result[p, WEIGHTED_M] += weight * height_m
                result[p, LEVELLED] += weight


@kernel
def pull_of_ribbons(
    lon: Floats, lat: Floats, result: Floats, ribbons: Floats, offsets: Ints, items: Ints, box: Floats, side: int
) -> None:
    """`offsets` and `items` list the ribbons by square of a grid, `side` squares each way."""
    per_x, per_y = side / (box[2] - box[0]), side / (box[3] - box[1])
    last_lat = shrink = math.nan
    for p in range(len(lon)):
        square = square_of(lat[p], box[1], per_y, side) * side + square_of(lon[p], box[0], per_x, side)
        if offsets[square] == offsets[square + 1] or result[p, STANDING] > Precedence.ROAD.value:
            continue
        if lat[p] != last_lat:
            last_lat, shrink = lat[p], math.cos(math.radians(lat[p]))
        standing, core, core_m, halo, halo_m, strongest = result[p, STANDING], 0.0, 0.0, 0.0, 0.0, 0.0
        for i in items[offsets[square] : offsets[square + 1]]:
            squared, share = nearest_on(ribbons, i, lon[p], lat[p], shrink)
            core_width_m = ribbons[i, HALF_WIDTH_M] + RIBBON_RIM_M
            if squared * METRES_PER_DEGREE**2 >= (core_width_m + RIBBON_BLEND_M) ** 2:
                continue
            rise_m = ribbons[i, STOP_M] - ribbons[i, START_M]
            height_m = ribbons[i, START_M] + share * rise_m
            outside_m = math.sqrt(squared) * METRES_PER_DEGREE - core_width_m
            if outside_m > 0:
                weight = _halo_weight(outside_m / RIBBON_BLEND_M)
                halo, halo_m, strongest = halo + weight, halo_m + weight * height_m, max(strongest, weight)
            elif ribbons[i, RIBBON_STANDING] >= standing:
                if ribbons[i, RIBBON_STANDING] > standing:
                    standing, core, core_m = ribbons[i, RIBBON_STANDING], 0.0, 0.0
                run_squared = ((ribbons[i, 2] - ribbons[i, 0]) * shrink) ** 2 + (ribbons[i, 3] - ribbons[i, 1]) ** 2
                grade_squared = rise_m**2 / (run_squared * METRES_PER_DEGREE**2 + 1e-6)
                weight = ribbons[i, HALF_WIDTH_M] ** 4 / (grade_squared + _LEVEL_GRADE**2)
                core, core_m = core + weight, core_m + weight * height_m
        if core:
            result[p, STANDING], result[p, CORE_M], result[p, TOLERANCE_M] = standing, core_m / core, math.inf
        elif halo:
            result[p, WEIGHT] += strongest
            result[p, WEIGHTED_M] += strongest * halo_m / halo


@kernel
def settle(height_m: Floats, result: Floats, tolerance_m: Floats, levelled: Floats) -> None:
    """Turns the DEM's heights into those of the shaped ground."""
    for p in range(len(height_m)):
        if result[p, STANDING]:
            height_m[p], tolerance_m[p] = result[p, CORE_M], result[p, TOLERANCE_M]
        elif result[p, WEIGHT]:
            height_m[p] = (height_m[p] + result[p, WEIGHTED_M]) / (1 + result[p, WEIGHT])
        levelled[p] = 1 - 1 / (1 + result[p, LEVELLED])
