"""How short segments and points lie to one another, in degrees, measured in metres."""

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints, rows_between
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box

_ROW = 1 << 32
_AROUND = np.array([row * _ROW + column for row in (-1, 0, 1) for column in (-1, 0, 1)])


def metres_per_degree(lonlat: Floats) -> Floats:
    """East and north, at each of these places. The last axis begins with longitude and latitude."""
    scale = lon_scales(lonlat[..., 1])
    return np.stack([scale, np.ones_like(scale)], axis=-1) * METRES_PER_DEGREE


def offsets_m(start: Floats, stop: Floats) -> Floats:
    """Metres east and north from each place to another nearby."""
    return (stop[..., :2] - start[..., :2]) * metres_per_degree(start)


def unit_vectors(vectors: Floats) -> Floats:
    """Along the last axis. One with no length stays so."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def left_of(vectors: Floats) -> Floats:
    """East and north, turned a quarter anticlockwise."""
    return np.asarray(vectors[..., ::-1] * np.array([-1.0, 1.0]))


def is_within(lonlat: Floats, box: Box) -> Bools:
    """Whether each place is in the box, which has its south and west edges and not the others."""
    return np.asarray(((lonlat[..., :2] >= box[:2]) & (lonlat[..., :2] < box[2:])).all(axis=-1))


def close_pairs(few: Floats, many: Floats, reach_m: float) -> tuple[Ints, Ints]:
    """The rows of each pair of places, one of either set, that lie within reach of one another."""
    if not (len(few) and len(many)):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    square_deg = 1.01 * reach_m / metres_per_degree(few).min(axis=0)

    def squares(lonlat: Floats) -> Ints:
        column, row = np.floor(lonlat[:, :2] / square_deg).astype(np.int64).T
        return np.asarray(row * _ROW + column)

    around, asked = (squares(few)[:, None] + _AROUND).ravel(), squares(many)
    order = np.argsort(around)
    second, found = rows_between(*(np.searchsorted(around[order], asked, side) for side in ("left", "right")))
    first = order[found] // len(_AROUND)
    close = np.hypot(*offsets_m(few[first], many[second]).T) <= reach_m
    return first[close], second[close]


def beside_segments(points: Floats, starts: Floats, stops: Floats) -> tuple[Floats, Floats]:
    """Row by row: the share of the way along a segment's line that is nearest a point, and the metres from there."""
    along, to_point = offsets_m(starts, stops), offsets_m(starts, points)
    share = (along * to_point).sum(axis=-1) / np.maximum((along * along).sum(axis=-1), 1e-12)
    return share, np.linalg.norm(to_point - along * share[..., None], axis=-1)


def crossing_shares(starts: Floats, stops: Floats, other_starts: Floats, other_stops: Floats) -> tuple[Floats, Floats]:
    """Row by row, the share of the way along each of two segments at which they meet. NaN if they do not."""
    own, other, between = (
        (b - a)[:, :2] for a, b in ((starts, stops), (other_starts, other_stops), (starts, other_starts))
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.stack([(left_of(between) * line).sum(axis=1) for line in (other, own)])
        shares /= (left_of(own) * other).sum(axis=1)
    own_share, other_share = np.where((abs(shares - 0.5) <= 0.5 + 1e-6).all(axis=0), shares, np.nan)
    return own_share, other_share
