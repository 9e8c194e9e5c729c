"""How short segments and points lie to one another, in degrees, measured in metres."""

from itertools import product

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box

_MOST_SQUARES = 2_000


def metres_per_degree(lonlat: Floats) -> Floats:
    """East and north, at each of these places. The last axis begins with longitude and latitude."""
    scale = lon_scales(lonlat[..., 1])
    metres = np.full((*scale.shape, 2), METRES_PER_DEGREE)
    metres[..., 0] *= scale
    return metres


def offsets_m(start: Floats, stop: Floats) -> Floats:
    """Metres east and north from each place to another nearby."""
    return (stop[..., :2] - start[..., :2]) * metres_per_degree(start)


def unit_vectors(vectors: Floats) -> Floats:
    """Along the last axis. One with no length stays so."""
    return np.asarray(vectors / np.maximum(np.sqrt(_dot(vectors, vectors))[..., None], 1e-12))


def _dot(first: Floats, second: Floats) -> Floats:
    """Along the last axis, which is too short for NumPy's own sums to be quick."""
    return np.asarray(sum(first[..., axis] * second[..., axis] for axis in range(first.shape[-1])))


def left_of(vectors: Floats) -> Floats:
    """East and north, turned a quarter anticlockwise."""
    return np.asarray(vectors[..., ::-1] * np.array([-1.0, 1.0]))


def is_within(lonlat: Floats, box: Box) -> Bools:
    """Whether each place is in the box, which has its south and west edges and not the others."""
    lon, lat = lonlat[..., 0], lonlat[..., 1]
    return np.asarray((lon >= box.west) & (lon < box.east) & (lat >= box.south) & (lat < box.north))


def may_be_near(lonlat: Floats, others: Floats, reach_m: float) -> Bools:
    """True for each place within reach of one of the others, and for some that are a few times as far."""
    if not len(others):
        return np.zeros(len(lonlat), bool)
    low, span = others.min(axis=0), np.ptp(others, axis=0)
    square_deg = np.maximum(1.01 * reach_m / metres_per_degree(others).min(axis=0), span / _MOST_SQUARES)
    # The grid has a rim of two squares, the outer of which takes all that lies beyond.
    shape = (span / square_deg).astype(np.int64) + 5

    def squares(places: Floats, axis: int) -> Ints:
        return np.asarray(np.clip((places[:, axis] - low[axis]) / square_deg[axis] + 2, 0, shape[axis] - 1), np.int64)

    is_near, column, row = np.zeros(shape, bool), squares(others, 0), squares(others, 1)
    for east, north in product((-1, 0, 1), repeat=2):
        is_near[column + east, row + north] = True
    return np.asarray(is_near[squares(lonlat, 0), squares(lonlat, 1)])


def beside_segments(points: Floats, starts: Floats, stops: Floats) -> tuple[Floats, Floats]:
    """Row by row: the share of the way along a segment's line that is nearest a point, and the metres from there."""
    along, to_point = offsets_m(starts, stops), offsets_m(starts, points)
    share = _dot(along, to_point) / np.maximum(_dot(along, along), 1e-12)
    aside = to_point - along * share[..., None]
    return share, np.sqrt(_dot(aside, aside))


def crossing_shares(starts: Floats, stops: Floats, other_starts: Floats, other_stops: Floats) -> tuple[Floats, Floats]:
    """Row by row, the share of the way along each of two segments at which they meet. NaN if they do not."""
    own, other, between = (
        (b - a)[:, :2] for a, b in ((starts, stops), (other_starts, other_stops), (starts, other_starts))
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.stack([_dot(left_of(between), line) for line in (other, own)])
        shares /= _dot(left_of(own), other)
    own_share, other_share = np.where((abs(shares - 0.5) <= 0.5 + 1e-6).all(axis=0), shares, np.nan)
    return own_share, other_share
