"""Takes roads down from the tops of the woods and blocks of buildings that a surface model carries them over.

Such a stretch is short, and every way out of it drops by a tree's height, more steeply than any road, onto calm ground.
"""

import numpy as np

from scenery_build.flatten.levels import CANOPY_M
from scenery_build.flatten.road_network import RoadNetwork
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.graphs import components
from scenery_build.geometry.grid import METRES_PER_DEGREE

# A longer wood is not known to both sides of a border, and the road stays on the DEM with the land around it.
WIDEST_WOOD_M = 800.0
# A ramp's steps are steeper than the first. Somewhere it is steeper than the second, which no street is.
_RAMP_GRADE, _EDGE_GRADE = 0.12, 0.35
_LOWEST_WOOD_M, _TALLEST_WOOD_M = 8.0, CANOPY_M + 5
_MOST_RAMP_STEPS, _FEWEST_CALM_NODES = 7, 4


def canopy_m(roads: RoadNetwork, ground_m: Floats) -> Floats:
    """By how many metres the DEM stands over the road at each node; 0 for most."""
    start, stop = roads.ends.T
    count, found_m = len(ground_m), np.zeros(len(ground_m))
    grade = (ground_m[start] - ground_m[stop]) / roads.length_m
    steep = abs(grade) > _RAMP_GRADE
    if not (abs(grade) > _EDGE_GRADE).any():
        return found_m
    high, low = np.where(grade > 0, start, stop)[steep], np.where(grade > 0, stop, start)[steep]
    grade, stretch = abs(grade[steep]), components(start[~steep], stop[~steep], count)

    # A top is a calm stretch, or a single node, from which steep steps only lead down.
    is_top = np.zeros(count, bool)
    is_top[stretch[high]] = True
    is_top[stretch[low]] = False
    members = np.flatnonzero(is_top[stretch])
    least, most = np.full((count, 2), np.inf), np.full((count, 2), -np.inf)
    np.minimum.at(least, stretch[members], roads.lonlat[members])
    np.maximum.at(most, stretch[members], roads.lonlat[members])
    east, north = (most[is_top] - least[is_top]).T
    is_top[is_top] = np.hypot(east * lon_scales(least[is_top, 1]), north) * METRES_PER_DEGREE < WIDEST_WOOD_M

    # Each ramp is followed down from its top's rim.
    top, rim_m, steepest = np.where(is_top[stretch], stretch, -1), ground_m.copy(), np.zeros(count)
    for _ in range(_MOST_RAMP_STEPS):
        onward = (top[high] >= 0) & (top[low] < 0)
        upper, lower = high[onward], low[onward]
        top[lower], rim_m[lower], steepest[lower] = top[upper], rim_m[upper], np.maximum(steepest[upper], grade[onward])
    descent_m = rim_m - ground_m
    is_foot = (top >= 0) & (descent_m > 0)
    is_foot[high[top[low] == top[high]]] = False
    feet = np.flatnonzero(is_foot)
    is_edge = (steepest[feet] > _EDGE_GRADE) & (np.bincount(stretch)[stretch[feet]] >= _FEWEST_CALM_NODES)
    is_edge &= (descent_m[feet] > _LOWEST_WOOD_M) & (descent_m[feet] < _TALLEST_WOOD_M)
    height_m = np.where(np.bincount(top[feet], minlength=count) > 1, np.inf, 0)
    np.minimum.at(height_m, top[feet], np.where(is_edge, descent_m[feet], 0))
    found_m[top >= 0] = np.maximum(height_m[top] - descent_m, 0)[top >= 0]
    return found_m
