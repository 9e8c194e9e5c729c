"""Tells whether two sources mean the same runway or airport. It goes by geometry, as runways get renumbered."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Generic, TypeVar

from msgspec.structs import replace

from scenery_build.geometry.courses import Located, along_and_across_m, leg
from scenery_build.geometry.geodesy import SEMI_MAJOR_M
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.airport import Airport, AirportKind, Runway, RunwayEnd, WaterRunway

MAX_SKEW_DEG = 10.0
MAX_SIDESTEP_M = 75.0
MIN_SHARED_LENGTH = 0.5  # of the shorter runway
# Airports that share an identifier, and that share a runway, have their middles within this.
SAME_AIRPORT_M = 8_000.0
SAME_HELIPORT_M = 100.0

Thing = TypeVar("Thing")
Ends = tuple[RunwayEnd, RunwayEnd]


class Neighbourhood(Generic[Thing]):
    """Finds what may lie within a reach of a place, over the poles and the antimeridian too."""

    def __init__(self, reach_m: float) -> None:
        self._cubes_per_radius = SEMI_MAJOR_M / reach_m
        self._cubes: dict[tuple[int, ...], list[tuple[int, Thing]]] = defaultdict(list)
        self.things: list[Thing] = []

    def add(self, place: Located, thing: Thing) -> None:
        """File a thing under its place."""
        self._cubes[self._cube(place)].append((len(self.things), thing))
        self.things.append(thing)

    def around(self, place: Located) -> list[Thing]:
        """Return all that lies within the reach, and some that lies farther, in the order added."""
        cubes = product(*((at - 1, at, at + 1) for at in self._cube(place)))
        return [thing for _, thing in sorted(row for cube in cubes for row in self._cubes.get(cube, ()))]

    def _cube(self, place: Located) -> tuple[int, ...]:
        lon, lat = math.radians(place.lon), math.radians(place.lat)
        axes = math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)
        return tuple(math.floor(axis * self._cubes_per_radius) for axis in axes)


def counterpart(runway: Runway | WaterRunway, others: Iterable[Runway | WaterRunway]) -> Ends | None:
    """Return the ends of the other runway that lies most nearly on this one, in this one's order; or None."""
    return min(_overlying(runway.ends, others), key=lambda found: found[0], default=(0.0, None))[1]


def paired_runways(ours: Sequence[Runway], theirs: Sequence[Runway]) -> dict[int, Runway]:
    """Return their runway, with its ends in our order, by the position of each of ours that it alone lies on."""
    pairs = {}
    for number, runway in enumerate(ours):
        if ends := counterpart(runway, theirs):
            other = next(other for other in theirs if ends[0] in other.ends)
            if (back := counterpart(other, ours)) and back[0] in runway.ends:
                pairs[number] = replace(other, ends=ends)
    return pairs


def designators(runways: Iterable[Runway | WaterRunway]) -> list[str]:
    """Return the names of all their ends."""
    return [end.designator for runway in runways for end in runway.ends]


def are_parallel(one: Runway, other: Runway) -> bool:
    """Return whether two runways run roughly the same way, wherever they lie."""
    return _skew_deg(leg(*one.ends).course_deg, leg(*other.ends).course_deg) <= 2 * MAX_SKEW_DEG


def is_same_airport(one: Airport, other: Airport) -> bool:
    """Return whether two records lie close, and share an identifier, a runway or a heliport's place."""
    apart_m = leg(one, other).length_m
    if apart_m > SAME_AIRPORT_M:
        return False
    if not set(one.idents).isdisjoint(other.idents):
        return True
    if one.kind is other.kind is AirportKind.HELIPORT and one.origin is not other.origin:
        return apart_m <= SAME_HELIPORT_M
    return any(counterpart(runway, other.runways) for runway in one.runways)


def _overlying(ends: Ends, others: Iterable[Runway | WaterRunway]) -> Iterator[tuple[float, Ends]]:
    course_deg, length_m = leg(*ends)
    for other in others:
        (start_m, start_aside_m), (end_m, end_aside_m) = (
            along_and_across_m(ends[0], course_deg, end) for end in other.ends
        )
        skew_deg = _skew_deg(0.0, math.degrees(math.atan2(end_aside_m - start_aside_m, end_m - start_m)))
        sidestep_m = abs(start_aside_m + end_aside_m) / 2
        shared_m = min(length_m, max(start_m, end_m)) - max(0.0, min(start_m, end_m))
        shorter_m = min(length_m, abs(end_m - start_m))
        if skew_deg <= MAX_SKEW_DEG and sidestep_m <= MAX_SIDESTEP_M and shared_m >= MIN_SHARED_LENGTH * shorter_m:
            misfit_m = sidestep_m + abs(length_m - abs(end_m - start_m)) / 10
            yield misfit_m, other.ends if start_m < end_m else (other.ends[1], other.ends[0])


def _skew_deg(one_deg: float, other_deg: float) -> float:
    """Between two lines, whichever way each runs."""
    return abs(turn_deg(2 * one_deg, 2 * other_deg)) / 2
