"""Distances and true courses between single places, such as the ends of a runway."""

import math
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from pyproj import Geod


@cache
def _wgs84() -> "Geod":
    from pyproj import Geod  # It is slow to load, and a run with nothing to do never needs it.

    return Geod(ellps="WGS84")


class Located(Protocol):
    @property
    def lon(self) -> float: ...
    @property
    def lat(self) -> float: ...


class Place(NamedTuple):
    lon: float
    lat: float


class Leg(NamedTuple):
    course_deg: float  # at its start, 0 to 360
    length_m: float


def leg(start: Located, end: Located) -> Leg:
    """The true course and the metres from one place to another, on the ellipsoid."""
    course_deg, _, length_m = _wgs84().inv(start.lon, start.lat, end.lon, end.lat)
    return Leg(course_deg % 360, length_m)


def moved(start: Located, course_deg: float, distance_m: float) -> Place:
    """Rounded to a millimetre, which keeps documents short."""
    lon, lat, _ = _wgs84().fwd(start.lon, start.lat, course_deg, distance_m)
    return Place(round(lon, 8), round(lat, 8))


def midpoint(start: Located, end: Located) -> Place:
    """The place halfway along the shortest way between two others."""
    course_deg, length_m = leg(start, end)
    return moved(start, course_deg, length_m / 2)


def along_and_across_m(start: Located, course_deg: float, place: Located) -> tuple[float, float]:
    """How far ahead of `start` a place lies on this course, and how far to the right."""
    bearing_deg, distance_m = leg(start, place)
    angle = math.radians(bearing_deg - course_deg)
    return distance_m * math.cos(angle), distance_m * math.sin(angle)
