"""Each outline in a frame of its own: metres along and across the box that its walls line up with."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.geodesy import degree_lengths_m
from scenery_build.geometry.segments import joining


class Plans(NamedTuple):
    """The frame's origin is the box's centre, x runs along the ridge, and y lies to its left."""

    centre: Floats  # (n, 2) degrees
    scale: Floats  # (n, 2) metres to a degree of longitude and of latitude
    axis: Floats  # (n, 2): the east and north of x
    half_m: Floats  # (n, 2): half of the box along x and y
    area_m2: Floats

    @property
    def fill(self) -> Floats:
        """The share of its box that each outline covers."""
        return np.asarray(self.area_m2 / (4 * self.half_m.prod(axis=1)))

    def metres(self, lonlat: Floats, row: Ints) -> Floats:
        """Return (n, 2) places in the frames of these rows."""
        centre, scale, axis = (column.take(row, axis=0) for column in (self.centre, self.scale, self.axis * (1, -1)))
        return _turned((lonlat - centre) * scale, axis)

    def degrees(self, points_m: Floats, row: Ints) -> Floats:
        """Return (n, 2) longitudes and latitudes of points in the frames of these rows."""
        centre, scale, axis = (column.take(row, axis=0) for column in (self.centre, self.scale, self.axis))
        return centre + _turned(points_m, axis) / scale


def plans_of(outlines: Geometries, ridge_across: Bools) -> Plans:
    """Return the plans of one or more polygons in degrees. A ridge runs the long way, unless it is said not to."""
    count = len(outlines)
    lonlat, row = shapely.get_coordinates(shapely.get_exterior_ring(outlines), return_index=True)
    starts = np.searchsorted(row, np.arange(count))
    origin = lonlat[starts]
    scale = degree_lengths_m(origin[:, 1])
    points_m = (lonlat - origin.take(row, axis=0)) * scale.take(row, axis=0)

    # Four times a wall's angle is the same for all the walls of a right-angled outline.
    edges, owner = joining(points_m, row)
    east, north = (edges[:, 2:] - edges[:, :2]).T
    angle, weight = 4 * np.arctan2(north, east), east**2 + north**2
    angle = np.arctan2(*(np.bincount(owner, weight * wave(angle), count) for wave in (np.sin, np.cos))) / 4
    axis = np.column_stack([np.cos(angle), np.sin(angle)])

    points_m = _turned(points_m, (axis * (1, -1)).take(row, axis=0))
    low_m, high_m = np.minimum.reduceat(points_m, starts), np.maximum.reduceat(points_m, starts)
    centre, half_m = origin + _turned((low_m + high_m) / 2, axis) / scale, (high_m - low_m) / 2
    swap = (half_m[:, 0] < half_m[:, 1]) != ridge_across
    axis[swap], half_m[swap] = axis[swap, ::-1] * (-1, 1), half_m[swap, ::-1]
    return Plans(centre, scale, axis, half_m, shapely.area(outlines) * scale.prod(axis=1))


def _turned(points: Floats, by: Floats) -> Floats:
    """Each point turned counter-clockwise by the angle of which `by` is the cosine and sine."""
    (x, y), (cos, sin) = points.T, by.T
    return np.column_stack([x * cos - y * sin, x * sin + y * cos])
