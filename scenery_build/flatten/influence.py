"""How water, roads, airports and patches pull the ground at a point.

Each has a core, where it sets the height outright and the highest precedence wins, and a halo. Halos are averaged with
the DEM, by weights that grow without bound toward their cores. So the ground is continuous, and no halo tilts a core.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from scenery_build.flatten.grids import Grids, bilinear
from scenery_build.flatten.ribbons import RibbonIndex, Ribbons
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale
from scenery_build.geometry.segments import by_square, kernel_lon_scale, square_of
from scenery_build.model.scene import Heights
from scenery_build.runtime.kernels import kernel


class Precedence(IntEnum):
    """An airport yields at its rim, whose vertices the water shares, but not within it."""

    NONE = 0
    BED = 1  # the ground dug away under a bridge
    STREAM = 2
    RIVER = 3
    CREST = 4  # of a breakwater
    ROAD = 5
    FIELD_RIM = 6
    LAKE = 7
    FIELD = 8
    SEA = 9
    FILL = 10
    PATCH = 11


class Influence(NamedTuple):
    """What has been found to act on each of some points."""

    precedence: Ints  # of the core that it lies in; NONE if there is none
    core_m: Floats  # that core's height
    tolerance_m: Floats  # how closely the mesh must follow that core
    halo_weight: Floats  # the sum of the halos' weights, where the DEM's is 1
    halo_sum_m: Floats  # the sum of their weighted heights
    zone_weight: Floats  # as halo_weight but of zones alone, and infinite in their cores

    @classmethod
    def none(cls, points: int) -> "Influence":
        return cls(np.zeros(points, np.int64), *np.zeros((5, points)))


class ZoneTable(NamedTuple):
    """A row for each zone."""

    inner_precedence: Ints
    rim_precedence: Ints
    blend_m: Floats
    tolerance_m: Floats
    level_m: Floats
    surface: Ints  # the number of its grid of heights; -1 for none
    spine_offsets: Ints  # its centre lines are rows spine_offsets[zone] to spine_offsets[zone + 1] of the spines


class ZoneEdges(NamedTuple):
    """All zones' outlines. Band b of latitude within the box holds edges items[offsets[b] : offsets[b + 1]]."""

    ends: Floats  # (n, 4) degrees
    zone: Ints  # ascending
    offsets: Ints
    items: Ints
    box: Floats
    squares: Array  # [row, column] over the box: what is known of each, as one of the three states below

    @classmethod
    def of(cls, ends: Floats, zone: Ints, reach_m: Floats, box: Box) -> "ZoneEdges":
        """`reach_m` is how far from each edge its zone's halo ends."""
        reach, corners, side = reach_m / METRES_PER_DEGREE, np.array(box), min(int(2 * math.sqrt(len(ends))), 128)
        squares = np.full((1, 1), _NEAR_AN_EDGE, np.int8)
        if len(ends) > _FEW_EDGES:
            x_per_y = 1 / max(lon_scale(max(abs(box.south), abs(box.north))), 1e-9)
            listed = np.diff(by_square(ends, reach, x_per_y, corners, side, side)[0][: side * side + 1])
            squares = np.where(listed, _NEAR_AN_EDGE, _NOT_YET_TRIED).astype(np.int8).reshape(side, side)
        bands = by_square(ends, reach, 1.0, corners, 1, min(len(ends) // 8 + 1, 512))
        return cls(ends, zone, *bands, corners, squares)


# A square that no edge comes near lies wholly inside a zone or outside it, and the first point there tells which.
_NEAR_AN_EDGE, _NOT_YET_TRIED, _OUTSIDE_ALL = range(3)
_FEW_EDGES = 64

# A core reaches this far past its outline, which snapping may have moved.
ZONE_RIM_M = 1.0
RIBBON_RIM_M = 0.5
RIBBON_BLEND_M = 20.0
# Where roads meet, the wider and the more level one keeps its height; grades under this count as level.
_LEVEL_GRADE = 0.05
# Added to the distance from a spine before it is divided by the width, so that a brook cannot win by being very near.
_SPINE_HANDICAP_M = 100.0
# So few cost less to search than to thin out.
_FEW_SPINES = 16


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
def _spine_m(spines: Ribbons, start: int, stop: int, lon: float, lat: float, shrink: float) -> float:
    """The height of the nearest centre line, where a wide one counts as nearer than a brook."""
    ends, start_m, stop_m, half_width_m, _ = spines
    least, height_m = math.inf, math.nan
    for i in range(start, stop):
        squared, share = nearest_on(ends, i, lon, lat, shrink)
        score = (math.sqrt(squared) * METRES_PER_DEGREE + _SPINE_HANDICAP_M) / half_width_m[i]
        if score < least:
            least, height_m = score, start_m[i] + share * (stop_m[i] - start_m[i])
    return height_m


def spines_near(spines: Ribbons, box: Box) -> Ribbons:
    """The centre lines less those that are too far off to give the height anywhere in the box."""
    if spines.size <= _FEW_SPINES:
        return spines
    # A degree of longitude is taken at its shortest for the least distance, and at its longest for the greatest.
    shrink = lon_scale(max(abs(box.south), abs(box.north)))
    starts, stops = spines.ends[:, :2], spines.ends[:, 2:]
    low, high = np.minimum(starts, stops), np.maximum(starts, stops)
    least = np.hypot(*(np.maximum(np.maximum(low - box[2:], box[:2] - high), 0) * (shrink, 1)).T)
    greatest = np.hypot(*np.maximum(abs(starts - box[:2]), abs(starts - box[2:])).T)
    least, greatest = ((d * METRES_PER_DEGREE + _SPINE_HANDICAP_M) / spines.half_width_m for d in (least, greatest))
    return spines.take(least <= greatest.min() * 1.001)


@kernel
def add_zones(
    lon: Floats, lat: Floats, found: Influence, zones: ZoneTable, edges: ZoneEdges, spines: Ribbons, surfaces: Grids
) -> None:
    """Adds the zones' cores and halos to what has been `found` at each point."""
    precedence, core_m, tolerance_m, halo_weight, halo_sum_m, zone_weight = found
    ends, edge_zone, offsets, items, box, squares = edges
    bands, side = len(offsets) - 2, len(squares)
    per_x, per_y = side / (box[2] - box[0]), side / (box[3] - box[1])
    last_lat = shrink = same_until = math.nan
    for p in range(len(lon)):
        x, y = lon[p], lat[p]
        row, column = square_of(y, box[1], per_y, side), square_of(x, box[0], per_x, side)
        if squares[row, column] == _OUTSIDE_ALL:
            same_until = math.nan
            continue
        if y != last_lat:
            last_lat, shrink = y, kernel_lon_scale(y)
        elif lon[p - 1] <= x < same_until:
            # Along a row of posts, nothing changes until the next edge comes within reach.
            precedence[p], core_m[p], tolerance_m[p] = precedence[p - 1], core_m[p - 1], tolerance_m[p - 1]
            halo_weight[p], halo_sum_m[p], zone_weight[p] = halo_weight[p - 1], halo_sum_m[p - 1], zone_weight[p - 1]
            continue
        same_until, nearest_core_m = math.inf, math.inf
        band = square_of(y, box[1], bands / (box[3] - box[1]), bands)
        item, stop = offsets[band], offsets[band + 1]
        while item < stop:
            # One zone's edges: a ray to the west tells inside from outside, and the nearest gives the distance.
            zone, inside, least = edge_zone[items[item]], False, math.inf
            blend_m = zones.blend_m[zone]
            reach = (blend_m + ZONE_RIM_M) / METRES_PER_DEGREE
            reach_x = reach / shrink
            while item < stop and edge_zone[items[item]] == zone:
                i = items[item]
                item += 1
                x0, y0, x1, y1 = ends[i, 0], ends[i, 1], ends[i, 2], ends[i, 3]
                if x < min(x0, x1) - reach_x:
                    same_until = min(same_until, min(x0, x1) - reach_x)
                    continue
                if (y0 > y) != (y1 > y) and x > x0 + (x1 - x0) * (y - y0) / (y1 - y0):
                    inside = not inside
                if x <= max(x0, x1) + reach_x and min(y0, y1) - reach <= y <= max(y0, y1) + reach:
                    same_until, least = x, min(least, nearest_on(ends, i, x, y, shrink)[0])
            if not inside and least >= reach * reach:
                continue

            height_m, first, last = zones.level_m[zone], zones.spine_offsets[zone], zones.spine_offsets[zone + 1]
            if zones.surface[zone] >= 0:
                same_until, height_m = x, bilinear(surfaces.layout, surfaces.values, zones.surface[zone], x, y)
            elif last > first:
                same_until, height_m = x, _spine_m(spines, first, last, x, y, shrink)
            outside_m = min(math.sqrt(least), reach) * METRES_PER_DEGREE * (-1 if inside else 1)
            if outside_m <= ZONE_RIM_M:
                own = zones.inner_precedence[zone] if outside_m < -ZONE_RIM_M else zones.rim_precedence[zone]
                # Two lakes all but touching each keep their own shore; otherwise the later of equals wins.
                nearer = own != Precedence.LAKE.value or outside_m < nearest_core_m
                if own > precedence[p] or (own == precedence[p] and nearer):
                    nearest_core_m, precedence[p], core_m[p] = outside_m, own, height_m
                    tolerance_m[p], zone_weight[p] = zones.tolerance_m[zone], math.inf
            elif blend_m > 0 and not math.isnan(height_m):
                weight = _halo_weight((outside_m - ZONE_RIM_M) / blend_m)
                halo_weight[p] += weight
                halo_sum_m[p] += weight * height_m
                zone_weight[p] += weight
        if squares[row, column] == _NOT_YET_TRIED and not precedence[p] and box[0] < x < box[2] and box[1] < y < box[3]:
            squares[row, column] = _OUTSIDE_ALL


@kernel
def add_ribbons(lon: Floats, lat: Floats, found: Influence, ribbons: Ribbons, index: RibbonIndex) -> None:
    """Adds the ribbons' cores and halos to what has been `found` at each point. Cores that overlap are averaged."""
    ends, start_m, stop_m, half_width_m, own = ribbons
    offsets, items, box, side = index
    per_x, per_y = side / (box[2] - box[0]), side / (box[3] - box[1])
    last_lat = shrink = math.nan
    for p in range(len(lon)):
        square = square_of(lat[p], box[1], per_y, side) * side + square_of(lon[p], box[0], per_x, side)
        if offsets[square] == offsets[square + 1] or found.precedence[p] > Precedence.ROAD.value:
            continue
        if lat[p] != last_lat:
            last_lat, shrink = lat[p], kernel_lon_scale(lat[p])
        precedence, core, core_m, halo, halo_m, strongest = found.precedence[p], 0.0, 0.0, 0.0, 0.0, 0.0
        for item in range(offsets[square], offsets[square + 1]):
            i = items[item]
            squared, share = nearest_on(ends, i, lon[p], lat[p], shrink)
            core_width_m = half_width_m[i] + RIBBON_RIM_M
            if squared * METRES_PER_DEGREE**2 >= (core_width_m + RIBBON_BLEND_M) ** 2:
                continue
            rise_m = stop_m[i] - start_m[i]
            height_m = start_m[i] + share * rise_m
            outside_m = math.sqrt(squared) * METRES_PER_DEGREE - core_width_m
            if outside_m > 0:
                weight = _halo_weight(outside_m / RIBBON_BLEND_M)
                halo, halo_m, strongest = halo + weight, halo_m + weight * height_m, max(strongest, weight)
            elif own[i] >= precedence:
                if own[i] > precedence:
                    precedence, core, core_m = own[i], 0.0, 0.0
                run_squared = ((ends[i, 2] - ends[i, 0]) * shrink) ** 2 + (ends[i, 3] - ends[i, 1]) ** 2
                grade_squared = rise_m**2 / (run_squared * METRES_PER_DEGREE**2 + 1e-6)
                weight = half_width_m[i] ** 4 / (grade_squared + _LEVEL_GRADE**2)
                core, core_m = core + weight, core_m + weight * height_m
        if core:
            found.precedence[p], found.core_m[p], found.tolerance_m[p] = precedence, core_m / core, math.inf
        elif halo:
            found.halo_weight[p] += strongest
            found.halo_sum_m[p] += strongest * halo_m / halo


@kernel
def apply_influence(found: Influence, heights: Heights) -> None:
    """Turns the DEM's heights into those of the shaped ground. `heights.levelled` starts at 0."""
    height_m, tolerance_m, levelled = heights
    for p in range(len(height_m)):
        if found.precedence[p]:
            height_m[p], tolerance_m[p] = found.core_m[p], found.tolerance_m[p]
        elif found.halo_weight[p]:
            height_m[p] = (height_m[p] + found.halo_sum_m[p]) / (1 + found.halo_weight[p])
        if found.zone_weight[p]:
            levelled[p] = 1 - 1 / (1 + found.zone_weight[p])
