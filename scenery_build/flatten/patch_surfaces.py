"""The ground of a patch that slopes, or that smooths over what lies within it."""

import math

import numpy as np
import shapely

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale
from scenery_build.model.layout import AirportSurface, HeightsAt

_RIM_SAMPLES, _GRID_SIDE = 256, 48


def rim_heights(polygon: shapely.Geometry, ground: HeightsAt) -> tuple[Floats, Floats]:
    """Evenly spaced (n, 2) degrees on the outline where the ground is known, and its metres there."""
    shares = np.arange(_RIM_SAMPLES) / _RIM_SAMPLES
    lonlat = shapely.get_coordinates(shapely.line_interpolate_point(polygon.boundary, shares, normalized=True))
    height_m = ground(*lonlat.T)
    return lonlat[np.isfinite(height_m)], height_m[np.isfinite(height_m)]


def sloping_surface(
    reach: Box, centre: shapely.Point, height_m: float, slope_pct: float, uphill_deg: float
) -> AirportSurface:
    """A plane over the box, at this height at `centre`."""
    course = math.radians(uphill_deg)
    rise = slope_pct / 100 * np.array([math.sin(course), math.cos(course)])
    return _surface(reach, 2, height_m + _metres_from(centre, _posts(reach, 2)) @ rise)


def smooth_surface(reach: Box, centre: shapely.Point, rim_lonlat: Floats, rim_m: Floats) -> AirportSurface:
    """A skin over the box that meets the rim: the plane that fits it best, plus what that misses, by nearness."""
    rim, posts = _metres_from(centre, rim_lonlat), _metres_from(centre, _posts(reach, _GRID_SIDE))
    plane = np.linalg.lstsq(np.column_stack([rim, np.ones(len(rim))]), rim_m)[0]
    missed_m = rim_m - rim @ plane[:2] - plane[2]
    weights = (np.hypot(posts[:, None, 0] - rim[:, 0], posts[:, None, 1] - rim[:, 1]) + 1e-3) ** -3
    return _surface(reach, _GRID_SIDE, posts @ plane[:2] + plane[2] + weights @ missed_m / weights.sum(axis=1))


def _posts(box: Box, side: int) -> Floats:
    lon, lat = np.meshgrid(np.linspace(box.west, box.east, side), np.linspace(box.south, box.north, side))
    return np.column_stack([lon.ravel(), lat.ravel()])


def _metres_from(centre: shapely.Point, lonlat: Floats) -> Floats:
    return np.asarray((lonlat - (centre.x, centre.y)) * (lon_scale(centre.y), 1) * METRES_PER_DEGREE)


def _surface(box: Box, side: int, heights_m: Floats) -> AirportSurface:
    steps_deg = (box.east - box.west) / (side - 1), (box.north - box.south) / (side - 1)
    return AirportSurface(box.west, box.south, *steps_deg, heights_m.reshape(side, side))
