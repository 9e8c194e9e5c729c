"""Distances and true courses between single places, such as the ends of a runway."""

import math
from typing import NamedTuple, Protocol

from pyproj import Geod

_WGS84 = Geod(ellps="WGS84")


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
    course_deg, _, length_m = _WGS84.inv(start.lon, start.lat, end.lon, end.lat)
    return Leg(course_deg % 360, length_m)


def moved(start: Located, course_deg: float, distance_m: float) -> Place:
    """Rounded to a millimetre, which keeps documents short."""
    lon, lat, _ = _WGS84.fwd(start.lon, start.lat, course_deg, distance_m)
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
