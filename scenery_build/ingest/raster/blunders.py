"""Finds the posts of a DEM that cannot be ground: spikes, pits, and false depths in low land."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.model.rasters import BLOCK_SIDE, Lattice

# A spike or a pit is at most two posts across, and leaves calm ground by this much, or by half the posts' spacing.
# A peak has flanks, and a quarry a floor.
_SPIKE_M, _SPIKE_POSTS = 40.0, 4
# A false depth is a hollow this far below the sea, in land near sea level that closes round it within this radius.
# Polders are shallower, and real depressions wider.
_FALSE_DEPTH_M, _LOW_LAND_M, _HOLLOW_RADIUS_M, _HOLLOW_POSTS = -15.0, (-6.0, 15.0), 450.0, (2, 48)


class Blunders(NamedTuple):
    posts: Bools  # [row, column] of a block
    worst: tuple[int, int]  # the row and column of the one that is farthest from the ground around it


def find_blunders(block_m: Array, with_margin: Callable[[int], Array], lattice: Lattice) -> Blunders | None:
    """`with_margin` gives the block with so many posts around it. It is called only if the block has a suspect."""
    post_m = METRES_PER_DEGREE / lattice.per_lat_degree
    spike_m, radius = max(_SPIKE_M, post_m / 2), min(round(_HOLLOW_RADIUS_M / post_m), _HOLLOW_POSTS[1])
    lowest_m, highest_m = block_m.min(), block_m.max()
    if not np.isfinite(highest_m):
        block_m = _known(block_m)
        lowest_m, highest_m = np.fmin.reduce(block_m, axis=None), np.fmax.reduce(block_m, axis=None)
    if not highest_m > lowest_m:
        return None
    off_m = np.zeros(block_m.shape, np.float32)
    if highest_m - lowest_m > spike_m and len((suspects := _suspects(block_m, spike_m))[0]):
        off_m[suspects] = _spikes_m(_known(with_margin(2)), suspects[0] + 2, suspects[1] + 2, spike_m)
    if radius >= _HOLLOW_POSTS[0] and lowest_m < _LOW_LAND_M[0] < highest_m:
        off_m = np.maximum(off_m, _false_depths_m(_known(with_margin(2 * radius)), radius))
    if not off_m.any():
        return None
    row, column = divmod(int(off_m.argmax()), BLOCK_SIDE)
    return Blunders(off_m > 0, (row, column))


def _known(values_m: Array) -> Array:
    return np.where(np.isinf(values_m), np.float32("nan"), values_m) if not np.isfinite(values_m.max()) else values_m


def _suspects(block_m: Array, spike_m: float) -> tuple[Ints, ...]:
    """The posts far above or below all those two away along their row and column, as far as the block has them."""
    padded = np.pad(block_m, 2, constant_values=np.nan)
    west, east, south, north = padded[2:-2, :-4], padded[2:-2, 4:], padded[:-4, 2:-2], padded[4:, 2:-2]
    is_off = block_m - spike_m > np.fmax(np.fmax(west, east), np.fmax(south, north))
    is_off |= block_m + spike_m < np.fmin(np.fmin(west, east), np.fmin(south, north))
    return np.divmod(np.flatnonzero(is_off), block_m.shape[1])


def _spikes_m(window_m: Array, row: Ints, column: Ints, spike_m: float) -> Array:
    """How far each of these posts stands from the ground around it, if it is a spike or a pit; else 0."""
    own_m, ring_m = window_m[row, column], _ring(window_m, row, column, 2)
    low_m, high_m = np.fmin.reduce(ring_m, axis=1), np.fmax.reduce(ring_m, axis=1)
    off_m = np.fmax(own_m - high_m, low_m - own_m)
    beside_m = _ring(window_m, row, column, 1)
    also_off = np.fmax(beside_m - high_m[:, None], low_m[:, None] - beside_m) > off_m[:, None] / 4
    is_alone = (also_off.sum(axis=1) < _SPIKE_POSTS) & (np.isnan(ring_m).sum(axis=1) <= ring_m.shape[1] // 2)
    return np.where((off_m > spike_m) & (high_m - low_m < off_m / 2) & is_alone, off_m, 0)


def _false_depths_m(window_m: Array, radius: int) -> Array:
    """The depth of each post of a block that lies in such a hollow; else 0. The window has two radii of margin."""
    row, column = (axis + radius for axis in np.nonzero(window_m[radius:-radius, radius:-radius] < _FALSE_DEPTH_M))
    for north, east in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        closed = window_m[row + north * radius, column + east * radius] >= _LOW_LAND_M[0]
        row, column = row[closed], column[closed]
    hollow = np.zeros(window_m.shape, bool)
    if len(row):
        ring_m = _ring(window_m, row, column, radius)
        closed = ~(ring_m < _FALSE_DEPTH_M).any(axis=1) & (np.nanmedian(ring_m, axis=1) < _LOW_LAND_M[1])
        hollow[row[closed], column[closed]] = True
        for axis in (0, 1) * radius:
            hollow |= (np.roll(hollow, 1, axis) | np.roll(hollow, -1, axis)) & (window_m < _LOW_LAND_M[0])
    return np.where(hollow, -window_m, 0)[2 * radius : -2 * radius, 2 * radius : -2 * radius]


def _ring(window_m: Array, row: Ints, column: Ints, radius: int) -> Array:
    """For each post, a row of those on the square at this distance round it."""
    north, east = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    on_ring = np.maximum(abs(north), abs(east)) == radius
    return np.asarray(window_m[row[:, None] + north[on_ring], column[:, None] + east[on_ring]])
