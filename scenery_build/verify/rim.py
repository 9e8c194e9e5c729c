"""The outer rim of the scenery, where open edges are no fault."""

import numpy as np

from scenery_build.formats.ground_faces import SEA_CELLS_PER_SIDE
from scenery_build.geometry.arrays import Array, Bools, Floats, Ints
from scenery_build.geometry.bucket_numbers import widths_deg
from scenery_build.geometry.geodesy import SEMI_MAJOR_M, lon_scales, to_ecef, to_geodetic
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, METRES_PER_DEGREE, ROWS_PER_DEGREE, Box, Bucket
from scenery_build.verify.report import VerifyReport
from scenery_build.verify.sea import SeaBorders, check_sea_edges
from scenery_build.verify.seams import Seams

# No tile; one of ours; someone else's; one that is unreadable, or outside the area asked for.
SEA, OUR_TILE, OTHER_TILE, UNJUDGED = range(4)
ON_BORDER_M = 0.2

_ROWS, _COLUMNS = 180 * ROWS_PER_DEGREE, 360 * ROWS_PER_DEGREE
_WIDTHS_DEG = widths_deg().repeat(ROWS_PER_DEGREE)


class TileMap:
    """What lies in each square of the globe that is as wide as the narrowest bucket."""

    def __init__(self, state: int) -> None:
        self._states = np.full((_ROWS, _COLUMNS), state, np.uint8)

    def mark(self, box: Box, state: int) -> None:
        """Sets the state of whole buckets, within -180..180."""
        west, south, east, north = (round(side * ROWS_PER_DEGREE) for side in box)
        rows, columns = _ROWS // 2, _COLUMNS // 2
        self._states[south + rows : north + rows, west + columns : east + columns] = state

    def mark_other_scenery(self, bucket: Bucket) -> None:
        """Notes that a tile was joined to someone else's here, so that FlightGear's sea is not to be expected."""
        if self.at(*np.array([bucket.centre]).T)[0] == SEA:
            self.mark(bucket.box, UNJUDGED)

    def at(self, lon: Floats, lat: Floats) -> Array:
        """Return the state at each place."""
        return self._states[_row(lat), np.floor((lon + 180) * ROWS_PER_DEGREE).astype(np.int64) % _COLUMNS]


def inner_edges(seams: Seams, tiles: TileMap, report: VerifyReport) -> Bools:
    """The open edges that have sound tiles on both sides. Those of the sea along the rim are checked on the way."""
    end_lon, end_lat, _ = to_geodetic(seams.ends_m)
    middle_m = seams.ends_m.mean(axis=1)
    lon, lat = np.degrees(np.arctan2(middle_m[:, 1], middle_m[:, 0])), end_lat.mean(axis=1)
    parallel, meridian = (np.rint(degrees * ROWS_PER_DEGREE) / ROWS_PER_DEGREE for degrees in (lat, lon))

    # A vertex may have been moved onto the sea's chord, which bows toward the pole.
    off_parallel_m = np.abs(end_lat - parallel[:, None]) * METRES_PER_DEGREE - _bow_m(parallel)[:, None]
    off_meridian_m = np.abs(np.sin(np.radians(end_lon - meridian[:, None]))) * lon_scales(end_lat)
    on_meridian = off_meridian_m.max(axis=1) * SEMI_MAJOR_M < ON_BORDER_M
    on_parallel = off_parallel_m.max(axis=1) < ON_BORDER_M
    runs_north = np.ptp(end_lat, axis=1) * METRES_PER_DEGREE > np.linalg.norm(np.ptp(seams.ends_m, axis=1), axis=1) / 2
    on_parallel &= ~(on_meridian & runs_north)
    on_meridian &= ~on_parallel

    # Look to both sides of an edge that lies on a border, and beneath any other.
    step_deg = BUCKET_HEIGHT_DEG / 2 * np.array([[-1], [1]])
    side_lon = np.where(on_meridian, meridian + step_deg, lon)
    side_lat = np.where(on_parallel, parallel + step_deg, lat)
    sides = tiles.at(side_lon, side_lat)
    is_tile = (sides == OUR_TILE) | (sides == OTHER_TILE)

    shore = np.flatnonzero(seams.is_sea & (sides == SEA).any(axis=0) & is_tile.any(axis=0))
    beyond_width_deg = _WIDTHS_DEG[_row(side_lat[sides[:, shore].argmin(axis=0), shore])]
    borders = SeaBorders(on_parallel[shore], np.where(on_parallel, parallel, meridian)[shore], beyond_width_deg)
    check_sea_edges(seams.edges(shore), borders, sides[:, shore].max(axis=0) == OUR_TILE, report)
    inner: Bools = is_tile.all(axis=0)
    return inner


def _row(lat: Floats) -> Ints:
    return np.clip(np.floor((lat + 90) * ROWS_PER_DEGREE).astype(np.int64), 0, _ROWS - 1)


def _bow_m(parallel: Floats) -> Floats:
    """How far the sea's chords can lie off a parallel, with the wider of the buckets beside it."""
    half_chord = np.radians(_WIDTHS_DEG[_row(np.abs(parallel))]) / SEA_CELLS_PER_SIDE / 2
    from_axis_m = np.linalg.norm(to_ecef(0.0, parallel, 0.0)[:, :2], axis=1)
    bow_m: Floats = from_axis_m * (1 - np.cos(half_chord)) * np.sin(np.radians(np.abs(parallel)))
    return bow_m
