"""Splits a water polygon into pools, which are level, and reaches, which fall, by what the ground shows."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.levels import CANOPY_M, level_tolerance_m
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.flatten.skeleton import Skeleton, WaterSurface, falling_surface
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.graphs import components
from scenery_build.geometry.shapes import polygons_in

# A coarser DEM can show that a long river falls, but not where a lake ends.
_COARSEST_FOR_POOLS_M = 500.0
# A pool's surface keeps within the first of these over most of it, and ends where it leaves the second.
_POOL_FLATNESS_M, _POOL_RANGE_M = 1.2, 2.0
# A river is at least this many widths and posts long, and falls by this many times the DEM's noise.
_RIVER_WIDTHS, _RIVER_POSTS, _FALL_OVER_NOISE = 8.0, 15.0, 4.0
_RIVER_GRADE = 0.03
_STEP_OVER_NOISE = 2.0
# Fewer posts than this in a row are no evidence.
_EVIDENCE_POSTS = 3.0
_REACH = -1


class WaterPart(NamedTuple):
    polygon: shapely.Polygon
    spine: Ribbons | None  # a reach's centre lines; None for a pool


def river_spine(skeleton: Skeleton, post_m: float, *, is_canal: bool) -> Ribbons:
    """Centre lines with heights, for water that is known to flow. A canal's may climb."""
    cut_m = np.full(len(skeleton.ground_m), _POOL_RANGE_M) if is_canal else skeleton.relief_m + CANOPY_M
    surface = falling_surface(skeleton, cut_m, float(level_tolerance_m(post_m)))
    return _spine(skeleton, surface, surface.is_stem)


def split_water(skeleton: Skeleton, post_m: float, *, has_flow_line: bool) -> list[WaterPart]:
    """The pools and reaches of water that may be either. Empty if one level explains it all."""
    tolerance_m = float(level_tolerance_m(post_m))
    cut_m = np.where(skeleton.is_wide, 2 * tolerance_m, skeleton.relief_m + CANOPY_M)
    surface = falling_surface(skeleton, cut_m, tolerance_m)
    pool, level_m = _pools(skeleton, surface, post_m)
    # Where a flow line is mapped, a rise need not be taller than trees to be believed.
    doubt_m = skeleton.relief_m + tolerance_m + (0 if has_flow_line else CANOPY_M)

    # Each stretch outside the pools is a reach, or else an arm of its lowest pool.
    nodes, below = np.arange(len(pool)), surface.downstream
    outside = pool == _REACH
    stretch = components(nodes[outside & outside[below]], below[outside & outside[below]], len(pool))
    mouths = np.flatnonzero(outside != outside[below])
    mouth_stretch = stretch[np.where(outside[mouths], mouths, below[mouths])]
    mouth_pool = np.maximum(pool[mouths], pool[below[mouths]])
    stems = np.flatnonzero(outside & surface.is_stem)
    stems = stems[np.argsort(stretch[stems], kind="stable")]
    part_of_stretch = np.full(len(pool), _REACH)
    order = np.argsort(-level_m[mouth_pool], kind="stable")
    part_of_stretch[mouth_stretch[order]] = mouth_pool[order]
    has_reach = False
    for own in np.split(stems, np.flatnonzero(np.diff(stretch[stems])) + 1) if len(stems) else []:
        beside_m = level_m[mouth_pool[mouth_stretch == stretch[own[0]]]]
        if _is_reach(skeleton, surface, own, beside_m, doubt_m[own], post_m, has_flow_line):
            part_of_stretch[stretch[own[0]]], has_reach = _REACH, True
    if not has_reach and (len(level_m) < 2 or np.ptp(level_m) <= tolerance_m):
        return []

    part = np.where(outside, part_of_stretch[stretch], pool)
    surface = _meeting_pools(surface, part, level_m, stretch)
    parts = []
    for number in np.unique(part).tolist():
        spine = _spine(skeleton, surface, surface.is_stem & _with_mouths(part == number, below))
        merged = shapely.coverage_union_all(shapely.polygons(skeleton.triangles[part == number]))
        merged = shapely.make_valid(merged, method="structure", keep_collapsed=False).simplify(1e-10)
        parts += [WaterPart(polygon, spine if number == _REACH else None) for polygon in polygons_in(merged)]
    return parts


def _pools(skeleton: Skeleton, surface: WaterSurface, post_m: float) -> tuple[Ints, Floats]:
    """Each node's pool or _REACH, and each pool's level. A pool is flat, and is left by a narrowing or a steep step."""
    height_m, below, half_width_m = surface.height_m, surface.downstream, skeleton.half_width_m
    nodes = np.arange(len(below))
    pool = np.full(len(below), _REACH)
    levels_m: list[float] = []
    noises_m: list[float] = []
    untried = skeleton.is_wide & surface.is_stem & (post_m < _COARSEST_FOR_POOLS_M)
    # On rough water the surface sinks from one low reading to the next, though the water does not.
    slack_m = np.median(np.fmax(skeleton.ground_m - height_m, 0)[untried]) if untried.any() else 0.0
    while untried.any():
        seed = int(np.where(untried, half_width_m, 0).argmax())
        alike = (abs(height_m - height_m[seed]) <= _POOL_RANGE_M + slack_m) & (pool == _REACH)
        linked = alike & alike[below]
        group = components(nodes[linked], below[linked], len(below))
        own = group == group[seed]
        untried &= ~own
        core = own & skeleton.is_wide & surface.is_stem
        core &= ~np.isnan(skeleton.ground_m)
        if (evidence := surface.step_m[core].sum() / (_EVIDENCE_POSTS * post_m)) < 1:
            continue
        exits = np.flatnonzero((own != own[below]) & surface.is_stem)
        beyond_m = np.where(own[exits], surface.to_outlet_m[exits], surface.to_source_m[exits])
        wide_exits = exits[(half_width_m[exits] > half_width_m[seed] / 2) & (beyond_m > 4 * half_width_m[seed])]
        is_flat = np.ptp(np.quantile(height_m[core], [0.2, 0.8])) <= _POOL_FLATNESS_M + slack_m
        if not (is_flat and all(_is_steep(skeleton, surface, node, post_m) for node in wide_exits)):
            continue
        level_m = np.median(np.minimum(skeleton.ground_m[core], height_m[core] + _POOL_RANGE_M))
        noise_m = np.ptp(np.quantile(skeleton.ground_m[core], [0.2, 0.8]))
        # The shorter and the rougher a pool, the farther it must lie from a wider one to have a level of its own.
        doubt_m = level_tolerance_m(post_m) + CANOPY_M / evidence + _STEP_OVER_NOISE * (noise_m + np.array(noises_m))
        alike_pools = np.flatnonzero(abs(np.array(levels_m) - level_m) <= doubt_m)
        pool[own] = alike_pools[0] if len(alike_pools) else len(levels_m)
        if not len(alike_pools):
            levels_m.append(level_m)
            noises_m.append(noise_m)
    return pool, np.array(levels_m, np.float64)


def _is_steep(skeleton: Skeleton, surface: WaterSurface, node: int, post_m: float) -> bool:
    close = np.hypot(*(skeleton.points_m - skeleton.points_m[node]).T) < 2 * post_m + skeleton.half_width_m[node] / 2
    close[surface.downstream[node]] = True
    return bool(np.ptp(surface.height_m[close]) > 2.5 * _POOL_RANGE_M)


def _is_reach(
    skeleton: Skeleton, surface: WaterSurface, stems: Ints, pools_m: Floats, doubt_m: Floats, post_m: float, flows: bool
) -> bool:
    """Whether a stretch falls, given the levels of the pools that it touches."""
    height_m, step_m = surface.height_m[stems], surface.step_m[stems]
    length_m, width_m = step_m.sum(), 2 * np.median(skeleton.half_width_m[stems])
    tolerance_m = level_tolerance_m(post_m)
    if len(pools_m) > 1 and np.ptp(pools_m) > tolerance_m:
        # What is short and broad between two levels is a dam's face.
        return bool(flows or length_m > max(2 * width_m, _EVIDENCE_POSTS * post_m))

    is_long = length_m > max(_RIVER_WIDTHS * width_m, _RIVER_POSTS * post_m)
    if flows and is_long and width_m < post_m and not len(pools_m):
        # The DEM cannot see so narrow a channel, so the map is believed.
        return True

    ground_m = np.fmax(skeleton.ground_m[stems], height_m)
    # One pit drags all the surface below it down, but not the ground.
    low_m, high_m = np.quantile(ground_m, 0.1), np.quantile(height_m, 0.95)
    base_m = pools_m.min() if len(pools_m) else low_m
    noise_m = np.median(ground_m - height_m)
    doubt_m = doubt_m + _STEP_OVER_NOISE * noise_m
    # Uneven wide water may be a lake's bed, so only narrow water can prove that it stands higher.
    is_higher = (height_m - doubt_m > base_m) & (~skeleton.is_wide[stems] | flows)
    is_lower = (height_m + doubt_m < base_m) & (len(pools_m) > 0)
    if np.minimum(step_m, post_m)[is_higher | is_lower].sum() > _EVIDENCE_POSTS * post_m:
        return True
    # Trees and banks make steep steps; only a river falls gently, and farther than they explain.
    drop_m = np.maximum(height_m - surface.height_m[surface.downstream[stems]], 0)
    # With no flow line, the fall must show in its middle too, since a lake's tips read high and its dam low.
    range_m = high_m - low_m if flows else np.ptp(np.quantile(height_m, [0.2, 0.8]))
    fall_m = range_m * np.minimum(drop_m, _RIVER_GRADE * step_m).sum() / max(drop_m.sum(), 1e-9)
    fall_m -= np.median(skeleton.relief_m[stems])
    return bool(is_long and fall_m > np.maximum(tolerance_m, _FALL_OVER_NOISE * noise_m))


def _meeting_pools(surface: WaterSurface, part: Ints, level_m: Floats, stretch: Ints) -> WaterSurface:
    """With pools at their levels, and no reach below the pool that it runs into."""
    floor_m, below = np.full(len(part), -np.inf), surface.downstream
    inflows = np.flatnonzero((part == _REACH) & (part[below] != _REACH))
    floor_m[stretch[inflows]] = level_m[part[below[inflows]]]
    reach_m = np.maximum(surface.height_m, floor_m[stretch])
    return surface._replace(height_m=np.where(part == _REACH, reach_m, np.append(level_m, np.nan)[part]))


def _with_mouths(nodes: Bools, downstream: Ints) -> Bools:
    return nodes | nodes[downstream]


def _spine(skeleton: Skeleton, surface: WaterSurface, nodes: Bools) -> Ribbons:
    points = np.column_stack([skeleton.lonlat, surface.height_m])
    return Ribbons.between(points[nodes], points[surface.downstream[nodes]], 1.0, Precedence.RIVER)
