"""Stands buildings on the finished ground: no wall ends in the air, and no roof goes into a slope."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Floats, Geometries, Ints, offsets_of, row_of_each
from scenery_build.geometry.segments import joining
from scenery_build.geometry.thinning import stations
from scenery_build.objects.buildings.designs import LOWEST_WALL_M, Designs
from scenery_build.objects.buildings.plans import Plans
from scenery_build.objects.ground import MeshGround

SAMPLE_SPACING_M = 10.0
# Walls go this far below the lowest sample, for the dips between samples.
FOUNDATION_M = 1.0
# Past its border a bucket does not know the ground, so foundations there allow for a fall of this much to the metre.
_STEEPEST_UNSEEN_FALL = 1.0
_DEEPEST_UNSEEN_FALL_M = 30.0


class Seats(NamedTuple):
    """Metres above sea level. All the blocks of one building have the same floor."""

    floor_m: Floats
    lowest_ground_m: Floats  # under this block
    foot_m: Floats  # where its walls end if it stands on the ground


def seat_blocks(outlines: Geometries, building: Ints, plans: Plans, designs: Designs, ground: MeshGround) -> Seats:
    """Return where each block stands. The floor is the lowest ground, or as much higher as the uphill walls need."""
    lonlat, row = _samples(outlines, plans)
    heights_m, unseen_m = _ground_m(lonlat, plans.scale[row], ground)
    lowest_m = _extreme(np.minimum, heights_m, row, len(outlines))
    highest_m = _extreme(np.maximum, heights_m, row, len(outlines))
    foot_m = _extreme(np.minimum, heights_m - unseen_m, row, len(outlines)) - FOUNDATION_M

    count = building.max() + 1
    needed_m = highest_m - np.maximum(designs.eave_m - LOWEST_WALL_M, 0)
    floor_m = np.maximum(
        _extreme(np.minimum, lowest_m, building, count), _extreme(np.maximum, needed_m, building, count)
    )
    return Seats(floor_m[building], lowest_m, foot_m)


def _samples(outlines: Geometries, plans: Plans) -> tuple[Floats, Ints]:
    """Places along each outline and on a grid within it, in degrees; and the row of each."""
    edges, row = joining(*shapely.get_coordinates(outlines, return_index=True))
    lengths_m = np.hypot(*((edges[:, 2:] - edges[:, :2]) * plans.scale[row]).T)
    around, edge = stations(edges[:, :2], edges[:, 2:], (lengths_m // SAMPLE_SPACING_M).astype(np.int64) + 1)
    is_start = np.append(edge[1:] == edge[:-1], False)

    sides = (2 * plans.half_m // SAMPLE_SPACING_M).astype(np.int64)
    offsets = offsets_of(sides.prod(axis=1))
    owner = row_of_each(offsets)
    steps = np.column_stack(np.divmod(np.arange(len(owner)) - offsets[owner], sides[owner, 1]))
    within = plans.degrees(((2 * steps + 1) / sides[owner] - 1) * plans.half_m[owner], owner)
    inside = shapely.contains_xy(outlines[owner], within[:, 0], within[:, 1])
    return np.concatenate([around[is_start], within[inside]]), np.concatenate([row[edge[is_start]], owner[inside]])


def _ground_m(lonlat: Floats, scale: Floats, ground: MeshGround) -> tuple[Floats, Floats]:
    """The ground's height at each place, and how much lower it may be. Past the border, it keeps its slope."""
    heights_m = ground.heights_m(lonlat[:, 0], lonlat[:, 1])
    rim = np.column_stack(ground.nearest_inside(lonlat[:, 0], lonlat[:, 1]))
    beyond_m = np.hypot(*((lonlat - rim) * scale).T)
    outside = np.flatnonzero(beyond_m)
    mirrored = 2 * rim[outside] - lonlat[outside]
    heights_m[outside] = 2 * heights_m[outside] - ground.heights_m(mirrored[:, 0], mirrored[:, 1])
    return heights_m, np.minimum(beyond_m * _STEEPEST_UNSEEN_FALL, _DEEPEST_UNSEEN_FALL_M)


def _extreme(how: np.ufunc, values: Floats, group: Ints, count: int) -> Floats:
    result = np.full(count, np.inf if how is np.minimum else -np.inf)
    how.at(result, group, values)
    return result
