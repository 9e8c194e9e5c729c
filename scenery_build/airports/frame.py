"""Metres east and north of an airport's origin."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from scenery_build.geometry.arrays import Bools, Floats, Geometries
from scenery_build.geometry.geodesy import degree_lengths_m
from scenery_build.geometry.grid import wrapped_lon

if TYPE_CHECKING:
    from scenery_build.geometry.courses import Located

REACH_M = 20_000.0  # nothing farther from the origin is taken as part of an airport
# Nearer a pole, a line that is straight in degrees is plainly bent on the ground.
HIGHEST_LATITUDE_DEG = 89.0
_CLOCKWISE = np.array([1.0, -1.0])


class AirportFrame(NamedTuple):
    """Linear in degrees, as the mesh is, so that straight edges and textures stay straight in both."""

    lon: float
    lat: float

    @property
    def metres_per_degree(self) -> Floats:
        """Of longitude and of latitude, at the origin."""
        return _degree_lengths_m(self.lat)

    def metres(self, lonlat: ArrayLike) -> Floats:
        """Return (n, 2) metres east and north of the origin, the short way round the globe."""
        offset = np.asarray(lonlat, np.float64).reshape(-1, 2) - (self.lon, self.lat)
        offset[:, 0] = wrapped_lon(offset[:, 0], 0.0)
        return offset * self.metres_per_degree

    def places(self, things: Iterable["Located"]) -> Floats:
        """Return (n, 2) metres for things that have a `lon` and a `lat`."""
        return self.metres([degrees for thing in things for degrees in (thing.lon, thing.lat)])

    def degrees(self, points_m: Floats) -> Floats:
        """Return (n, 2) longitudes and latitudes. Longitudes run on past 180."""
        return np.asarray(points_m / self.metres_per_degree + (self.lon, self.lat))

    def shapes_in_metres(self, shapes: Geometries) -> Geometries:
        """Return geometries in degrees as geometries in this frame."""
        return np.asarray(shapely.transform(shapes, self.metres))

    def shapes_in_degrees(self, shapes: Geometries) -> Geometries:
        """Return geometries in this frame as geometries in degrees."""
        return np.asarray(shapely.transform(shapes, self.degrees))


@lru_cache(64)
def _degree_lengths_m(lat: float) -> Floats:
    """Kept, since each airport asks for the same one over and over."""
    return degree_lengths_m(np.array(lat))


def within_reach(points_m: Floats) -> Bools:
    """Return whether each point is near enough to the origin to be part of the airport."""
    return np.asarray(np.abs(points_m).max(axis=1) < REACH_M)


def direction(heading_deg: float) -> Floats:
    """Return the unit vector, east and north, of a true heading."""
    return np.array([math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))])


def right_of(forward: Floats) -> Floats:
    """Return vectors turned a right angle clockwise."""
    return np.asarray(forward[..., ::-1] * _CLOCKWISE)


class Axis(NamedTuple):
    """A place and a direction, from which things are set out forward and to the right."""

    start: Floats
    forward: Floats

    @property
    def heading_deg(self) -> float:
        return math.degrees(math.atan2(*self.forward)) % 360

    def at(self, along_m: ArrayLike, right_m: ArrayLike = 0.0) -> Floats:
        """Return the points that far ahead and to the right. The two broadcast, and a last axis of 2 is added."""
        along, right = np.asarray(along_m, np.float64)[..., None], np.asarray(right_m, np.float64)[..., None]
        return self.start + along * self.forward + right * right_of(self.forward)

    def moved(self, along_m: float, right_m: float = 0.0) -> "Axis":
        """Return a parallel axis that starts that far ahead and to the right."""
        return Axis(self.at(along_m, right_m), self.forward)

    def texture(self, across_m: float, along_m: float) -> Floats:
        """(2, 3): from (east, north, 1) to u and v, which are 0 here and 1 that far to the right and ahead."""
        (east, north), (x_m, y_m) = self.forward.tolist(), self.start.tolist()
        rates = (north / across_m, -east / across_m), (east / along_m, north / along_m)
        return np.array([(by_x, by_y, -(by_x * x_m + by_y * y_m)) for by_x, by_y in rates])
