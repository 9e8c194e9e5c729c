"""The island's nature: its shores, hills, water and land cover, in metres east and north of its middle."""

from functools import cached_property

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.geodesy import SEMI_MAJOR_M

# A point, a line or an outline, and its OpenStreetMap tags.
Mapped = tuple[shapely.Geometry, dict[str, str]]

# In the open Atlantic, on the corner of four buckets.
CENTRE_DEG = np.array([-70.5, 30.5])
METRES_PER_DEGREE = np.radians(SEMI_MAJOR_M) * np.array([np.cos(np.radians(CENTRE_DEG[1])), 1])
HALF_SIDE_M = 12_800

TOWN = np.array([3_150.0, -4_450.0])
TOWN_RADIUS_M = 1_150
AIRPORT = np.array([-2_900.0, -3_300.0])
AIRPORT_HEIGHT_M = 18.0
LAKE = np.array([1_700.0, -300.0])
LAKE_LEVEL_M = 85.0
SUMMIT = np.array([-900.0, 2_300.0])
ISLET = np.array([9_600.0, 4_700.0])

_SEED = 7
_STEP_M = 50
_AXIS_M = np.arange(-HALF_SIDE_M, HALF_SIDE_M, _STEP_M, dtype=float)
_ISLET_RADIUS_M = 750
_LAKE_RADII_M = np.array([850.0, 520.0])
_RADII_M = np.array([8_800.0, 6_300.0])

# NLCD's classes.
_SEA, _WATER, _PARK, _VILLAGE, _SUBURB, _CITY, _ROCK = 0, 11, 21, 22, 23, 24, 31
_BROADLEAF, _CONIFER, _SCRUB, _GRASS, _PASTURE, _CROP, _MARSH = 41, 42, 52, 71, 81, 82, 95


def in_degrees(points_m: Floats) -> Floats:
    """Longitudes and latitudes, along the last axis."""
    return np.asarray(CENTRE_DEG + points_m / METRES_PER_DEGREE)


def in_metres(lon: Floats, lat: Floats) -> Floats:
    """Metres east and north, as a last axis of 2."""
    return np.asarray((np.stack([lon, lat], axis=-1) - CENTRE_DEG) * METRES_PER_DEGREE)


def river_x(y: Floats) -> Floats:
    """The river runs south from the lake."""
    below_lake = LAKE[1] - y
    return np.asarray(LAKE[0] + 0.2 * below_lake + 210 * np.sin(below_lake / 430) + 60 * np.sin(below_lake / 170))


def loop(centre: Floats, radii_m: Floats | float, share: float = 1.0, *, roughness: int = 40) -> Floats:
    """The closed outline of a lobed oval, at a share of its size; `roughness` is the number of harmonics."""
    angle = np.linspace(0, 2 * np.pi, 24 * roughness, endpoint=False)
    points = centre + share * radii_m * _lobes(angle, roughness)[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    return np.vstack([points, points[:1]])


def coast_loop(share: float, roughness: int) -> Floats:
    """The main island's outline, at a share of its size."""
    return loop(np.zeros(2), _RADII_M, share, roughness=roughness)


def land() -> list[shapely.Polygon]:
    """The main island, and then the islet."""
    return [shapely.Polygon(coast_loop(1, 40)), shapely.Polygon(loop(ISLET, _ISLET_RADIUS_M, roughness=8))]


def lake() -> shapely.Polygon:
    """Its shore."""
    return shapely.Polygon(loop(LAKE, _LAKE_RADII_M, roughness=8))


def river() -> shapely.LineString:
    """Its centre line, from just inside the lake to just past the coast."""
    y = np.arange(LAKE[1], -HALF_SIDE_M, -40)
    return shapely.LineString(np.c_[river_x(y), y]).intersection(land()[0].buffer(20)).difference(lake().buffer(-20))


def _lobes(angle: Floats, harmonics: int) -> Floats:
    order = np.arange(3, harmonics + 3)
    phase = np.random.default_rng(_SEED).uniform(0, 2 * np.pi, harmonics)
    table_angle = np.linspace(0, 2 * np.pi, 2_048)
    table = 1 + (0.33 * order**-1.5 * np.sin(table_angle[:, None] * order + phase)).sum(axis=1)
    return np.asarray(np.interp(angle % (2 * np.pi), table_angle, table))


def _ramp(value: Floats, start: float, end: float) -> Floats:
    """Eases from 0 at `start` to 1 at `end`."""
    along = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(along * along * (3 - 2 * along))


class Terrain:
    """Heights and classes on one grid, [row, column] with row 0 in the south."""

    def __init__(self) -> None:
        self._x, self._y = np.meshgrid(_AXIS_M, _AXIS_M)
        self._inland = 1 - self._share(np.zeros(2), _RADII_M, 40)
        self._on_islet = 1 - self._share(ISLET, np.full(2, _ISLET_RADIUS_M), 8)
        self._from_lake = self._share(LAKE, _LAKE_RADII_M, 8)
        self._from_river_m = np.hypot(self._x - river_x(self._y), np.maximum(self._y - LAKE[1], 0))

    def heights_m(self, points_m: Floats) -> Floats:
        """Above the sea, at each of (n, 2) points."""
        cell, along = np.divmod((points_m + HALF_SIDE_M) / _STEP_M, 1)
        column, row = np.clip(cell.astype(int), 0, len(_AXIS_M) - 2).T
        east, north = along.T
        grid = self._heights_m
        south_m, north_m = (grid[y, column] * (1 - east) + grid[y, column + 1] * east for y in (row, row + 1))
        return np.asarray(south_m * (1 - north) + north_m * north)

    def classes(self, points_m: Floats) -> Array:
        """NLCD's class at each of (n, 2) points."""
        column, row = np.clip(np.rint((points_m + HALF_SIDE_M) / _STEP_M).astype(int), 0, len(_AXIS_M) - 1).T
        return np.asarray(self._classes[row, column])

    @cached_property
    def _heights_m(self) -> Floats:
        ridges = sum((np.abs(self._noise(size_m)) - 0.5) * size_m / 24 for size_m in (3_600, 1_700, 800))
        range_share = np.exp(-((self._distance_m(SUMMIT, (1.0, 1.7)) / 4_600) ** 2))
        hills = range_share * (400 + ridges) + _ramp(self._y, -3_000, 1_500) * (70 + 0.35 * ridges)
        heights = 3 + 45 * self._inland + _ramp(self._inland, 0.02, 0.55) * np.maximum(hills, 0)
        valley_floor = 1 + (LAKE_LEVEL_M - 1) * _ramp(self._y, -5_600, LAKE[1] - 400)
        heights += (valley_floor - heights) * _ramp(self._from_river_m, 900, 30)
        heights += (LAKE_LEVEL_M - heights) * _ramp(self._from_lake, 2.8, 1.0)
        heights += (AIRPORT_HEIGHT_M - heights) * _ramp(self._distance_m(AIRPORT, (1.0, 2.6)), 2_800, 1_400)
        return np.asarray(heights * _ramp(self._inland, -0.004, 0.02) + 110 * _ramp(self._on_islet, 0, 1))

    @cached_property
    def _classes(self) -> Array:
        patches, ragged = self._noise(1_300), self._noise(500)
        level_m = self._heights_m + 45 * patches + 20 * ragged
        from_town = self._distance_m(TOWN) / TOWN_RADIUS_M + 0.07 * ragged
        first_that_holds = [
            (np.maximum(self._inland, self._on_islet) < 0, _SEA),
            (self._from_lake < 1, _WATER),
            (self._distance_m(AIRPORT, (1.0, 2.6)) + 80 * ragged < 1_700, _GRASS),
            (self._from_river_m < 110, np.where(self._inland < 0.1, _MARSH, _PARK)),
            (from_town < 0.4, _CITY),
            (from_town < 0.8, _SUBURB),
            (from_town < 1.1, _VILLAGE),
            (level_m > 730, _ROCK),
            (level_m > 590, _SCRUB),
            (level_m > 260, _CONIFER),
            (level_m > 90, _BROADLEAF),
            (self._inland + 0.02 * patches < 0.06, _GRASS),
            (self._noise(900) > 0.1, _CROP),
        ]
        conditions, classes = zip(*first_that_holds, strict=True)
        return np.asarray(np.select(conditions, classes, _PASTURE), np.uint8)

    def _noise(self, size_m: int) -> Floats:
        """Of unit spread, with features about this large."""
        white = np.random.default_rng([_SEED, size_m]).standard_normal(self._x.shape)
        per_m = np.hypot(np.fft.fftfreq(len(_AXIS_M), _STEP_M)[:, None], np.fft.rfftfreq(len(_AXIS_M), _STEP_M))
        noise = np.fft.irfft2(np.fft.rfft2(white) * np.exp(-((per_m * size_m * 1.6) ** 2)))
        return np.asarray((noise - noise.mean()) / noise.std())

    def _distance_m(self, place: Floats, stretch: tuple[float, float] = (1.0, 1.0)) -> Floats:
        return np.asarray(np.hypot((self._x - place[0]) * stretch[0], (self._y - place[1]) * stretch[1]))

    def _share(self, centre: Floats, radii_m: Floats, roughness: int) -> Floats:
        """0 at the centre of a `loop`, and 1 on it."""
        x, y = (self._x - centre[0]) / radii_m[0], (self._y - centre[1]) / radii_m[1]
        return np.asarray(np.hypot(x, y) / _lobes(np.arctan2(y, x), roughness))
