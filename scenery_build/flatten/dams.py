"""Where still waters touch: those at one level are one body, and between the others stands a dam."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.levels import CANOPY_M, LevelEstimates, level_tolerance_m
from scenery_build.geometry.arrays import Floats, Geometries, Ints
from scenery_build.geometry.buffers import buffer_m
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import pairs_within, polygons_in

_THINNEST_DAM_M, _THICKEST_DAM_M, _THICKNESS_PER_HEIGHT = 4.0, 60.0, 0.7


class PoolNetwork(NamedTuple):
    """A row for each pool, but for the dams."""

    polygon: Geometries  # less its dams; it may be empty, or in several parts
    body: Ints  # the first pool of those that share its level
    sea_level_m: Floats  # of the sea that its body is open to; else NaN
    dams: Geometries


def connect_pools(
    pools: Geometries, own: LevelEstimates, sea: Geometries, sea_m: Floats, gap_deg: float
) -> PoolNetwork:
    """`own` is what the DEM says of each pool alone, and `sea_m` the level of each polygon of sea.

    Waters touch if they come within `gap_deg`.
    """
    first, second = pairs_within(pools, shapely.STRtree(pools), gap_deg)
    # Each pair once, the lower first.
    rank = np.argsort(np.argsort(own.level_m, kind="stable"))
    lower, upper = first[rank[first] < rank[second]], second[rank[first] < rank[second]]
    body, level_m = _bodies(lower, upper, own)

    coastal, shore = pairs_within(pools, shapely.STRtree(sea), gap_deg)
    # Water that reads lower than the sea beside it is showing its bed, and water with no DEM has no other level.
    is_open = ~(level_m[coastal] > sea_m[shore] + level_tolerance_m(own.post_m[coastal]))
    sea_level_m = np.full(len(pools), np.nan)
    sea_level_m[body[coastal[is_open]]] = sea_m[shore[is_open]]
    sea_level_m = sea_level_m[body]
    level_m = np.where(np.isnan(sea_level_m), level_m, sea_level_m)

    # A dam's foot lies in the lower pool. The sea gives up nothing, so a sea wall lies in the lake.
    steps = (body[lower] != body[upper]) & (sea_level_m[lower] != sea_level_m[upper])
    cuts = [(a, pools[b], level_m[b] - level_m[a]) for a, b in zip(lower[steps], upper[steps], strict=True)]
    walled = sea_level_m[coastal] != sea_m[shore]
    cuts += [(a, sea[b], 0.0) for a, b in zip(coastal[walled], shore[walled], strict=True)]
    polygons, dams = pools.copy(), [np.empty(0, object)]
    for pool, other, height_m in cuts:
        thickness_m = min(max(_THINNEST_DAM_M, _THICKNESS_PER_HEIGHT * height_m), _THICKEST_DAM_M)
        beside = other.intersection(shapely.box(*Box(*pools[pool].bounds).grown_m(2 * thickness_m)))
        footprint = buffer_m(beside, thickness_m)
        dams.append(polygons_in(polygons[pool].intersection(footprint)))
        polygons[pool] = shapely.multipolygons(polygons_in(polygons[pool].difference(footprint)))
    return PoolNetwork(polygons, body, sea_level_m, np.concatenate(dams))


def _bodies(lower: Ints, upper: Ints, own: LevelEstimates) -> tuple[Ints, Floats]:
    """Each pool's body, and the level of that body's largest pool.

    The nearest levels join first, and a body's range is held within the tolerance, so that a flight of ponds with
    small steps does not become one lake.
    """
    step_m = np.nan_to_num(own.level_m[upper] - own.level_m[lower])
    # The DEM sees only the banks of a narrow arm that is mapped apart from its lake.
    is_arm = (own.half_width_m[upper] < own.post_m[upper] / 2) & (own.area_m2[upper] < own.area_m2[lower] / 10)
    is_arm &= step_m < CANOPY_M
    body = np.arange(len(own.level_m))
    members = {pool: [pool] for pool in np.union1d(lower, upper).tolist()}
    believed_m = own.level_m.copy()
    believed_m[upper[is_arm]] = own.level_m[lower[is_arm]]
    for pair in np.argsort(step_m, kind="stable"):
        kept, merged = sorted((body[lower[pair]], body[upper[pair]]))
        both = members[kept] + members[merged]
        range_m = np.fmax.reduce(believed_m[both]) - np.fmin.reduce(believed_m[both])
        if kept != merged and not range_m > level_tolerance_m(np.fmax.reduce(own.post_m[both])):
            body[both], members[kept] = kept, both
    by_area, level_m = np.argsort(own.area_m2, kind="stable"), own.level_m.copy()
    level_m[body[by_area]] = own.level_m[by_area]
    return body, level_m[body]
