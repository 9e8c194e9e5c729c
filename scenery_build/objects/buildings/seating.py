"""Stands buildings on the finished ground: no wall ends in the air, and no roof goes into a slope."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Floats, Geometries, Ints, row_and_place
from scenery_build.geometry.nearness import is_within
from scenery_build.geometry.segments import joining
from scenery_build.geometry.thinning import stations
from scenery_build.objects.buildings.boxes import BOX_FILL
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
    heights_m, unseen_m = _ground_m(lonlat, plans.scale.take(row, axis=0), ground)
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
    lengths_m = np.hypot(*((edges[:, 2:] - edges[:, :2]) * plans.scale.take(row, axis=0)).T)
    around, edge = stations(edges[:, :2], edges[:, 2:], (lengths_m // SAMPLE_SPACING_M).astype(np.int64) + 1)
    is_start = np.append(edge[1:] == edge[:-1], False)

    sides = (2 * plans.half_m // SAMPLE_SPACING_M).astype(np.int64)
    owner, place = row_and_place(sides.prod(axis=1))
    steps = np.column_stack(np.divmod(place, sides[owner, 1]))
    within = plans.degrees(((2 * steps + 1) / sides[owner] - 1) * plans.half_m[owner], owner)
    # An outline that fills its box needs no test.
    is_inside = (plans.fill >= BOX_FILL)[owner]
    doubtful = np.flatnonzero(~is_inside)
    shapely.prepare(outlines[(sides.prod(axis=1) > 1) & (plans.fill < BOX_FILL)])
    is_inside[doubtful] = shapely.contains_xy(outlines[owner[doubtful]], *within[doubtful].T)
    lonlat = np.concatenate([around.compress(is_start, axis=0), within.compress(is_inside, axis=0)])
    return lonlat, np.concatenate([row[edge[is_start]], owner[is_inside]])


def _ground_m(lonlat: Floats, scale: Floats, ground: MeshGround) -> tuple[Floats, Floats]:
    """The ground's height at each place, and how much lower it may be. Past the border, it keeps its slope."""
    heights_m, beyond_m = ground.heights_m(lonlat[:, 0], lonlat[:, 1]), np.zeros(len(lonlat))
    outside = np.flatnonzero(~is_within(lonlat, ground.bucket.box))
    rim = np.column_stack(ground.nearest_inside(*lonlat[outside].T))
    beyond_m[outside] = np.hypot(*((lonlat[outside] - rim) * scale[outside]).T)
    heights_m[outside] = 2 * heights_m[outside] - ground.heights_m(*(2 * rim - lonlat[outside]).T)
    return heights_m, np.minimum(beyond_m * _STEEPEST_UNSEEN_FALL, _DEEPEST_UNSEEN_FALL_M)


def _extreme(how: np.ufunc, values: Floats, group: Ints, count: int) -> Floats:
    result = np.full(count, np.inf if how is np.minimum else -np.inf)
    how.at(result, group, values)
    return result
