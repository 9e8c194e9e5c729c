"""Heights for the land between a DEM's last posts and the coastline, which its own mask of the sea often misses."""

import numpy as np

from scenery_build.geometry.arrays import Array, Bools
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.segments import dilated
from scenery_build.model.rasters import Lattice

# A wider gap is missing data. It is at least the first of these in posts, and at most the second.
_WIDEST_GAP_M, _GAP_POSTS = 1_000.0, (8, 24)
# Land with no post near it is a rock if it all lies this near the sea, and stands this high.
_ROCK_REACH_M, _ROCK_M = 150.0, 1.0


def gap_posts(lattice: Lattice) -> int:
    """The widest gap that is filled."""
    return int(np.clip(_WIDEST_GAP_M * lattice.per_lat_degree / METRES_PER_DEGREE, *_GAP_POSTS))


def heights_in_gaps(values_m: Array, missing: Bools, sea_m: Array, is_land: Bools, lattice: Lattice) -> Array:
    """Metres for the missing posts of coastal land and of the sea beside it, sloping evenly to the shore; else NaN.

    `sea_m` is the sea's level at each post, and NaN ashore. At least one post of land is missing.
    """
    reach, wanted = gap_posts(lattice), missing & dilated(missing & is_land, 2)
    rows, columns = (np.flatnonzero(wanted.any(axis=axis)) for axis in (1, 0))
    around = np.s_[max(rows[0] - reach, 0) : rows[-1] + reach + 1, max(columns[0] - reach, 0) : columns[-1] + reach + 1]
    ground_m, to_ground = _carry(values_m[around], reach)
    shore_m, to_sea = _carry(sea_m[around], reach)
    with np.errstate(invalid="ignore"):
        height_m = shore_m + (ground_m - shore_m) * to_sea / (to_sea + to_ground)
    rock_posts = max(2.0, _ROCK_REACH_M * lattice.per_lat_degree / METRES_PER_DEGREE)
    is_rock = np.isnan(ground_m) & (to_sea <= rock_posts)
    height_m[is_rock] = shore_m[is_rock] + _ROCK_M
    found_m = np.full(values_m.shape, np.nan, np.float32)
    found_m[around] = np.where(wanted[around], height_m, np.nan)
    return found_m


def _carry(values_m: Array, posts: int) -> tuple[Array, Array]:
    """The values carried outward ring by ring, and each post's ring. Both are NaN beyond the last."""
    values_m = np.pad(values_m, 1, constant_values=np.nan)
    ring = np.where(np.isnan(values_m), np.float32("nan"), np.float32(0))
    is_open = np.pad(np.isnan(values_m[1:-1, 1:-1]), 1)
    steps = np.add.outer(np.arange(-1, 2) * values_m.shape[1], np.arange(-1, 2)).ravel()
    front = np.flatnonzero(is_open & dilated(ring == 0, 1))
    for number in range(1, posts + 1):
        beside = front[:, None] + steps
        known = ~np.isnan(around_m := values_m.take(beside))
        values_m.put(front, around_m.sum(axis=1, where=known) / known.sum(axis=1))
        ring.put(front, number)
        is_open.put(front, False)
        if not len(front := np.unique(beside[is_open.take(beside)])):
            break
    return values_m[1:-1, 1:-1], ring[1:-1, 1:-1]
