"""Ties each instrument landing system to the runway that was built, which another source may have supplied."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from scenery_build.geometry.courses import along_and_across_m, leg
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.airport import Airport, Navaid, NavaidKind, Origin, RunwayEnd

_MAX_LOCALISER_SKEW_DEG, _MAX_LOCALISER_ASIDE_M = 5.0, 60.0
# A course worked out from a magnetic one is often a degree out, which would lead a pilot beside the runway.
_MAX_REAIMING_DEG = 2.0


class _Approach(NamedTuple):
    airport: str
    runway: str
    course_deg: float | None


def on_our_runways(navaids: Sequence[Navaid], listed_as: Mapping[str, list[Airport]]) -> list[Navaid]:
    """`listed_as` gives the airports as the simulator has them, by each identifier that a source may use."""
    localisers = defaultdict(list)
    for navaid in navaids:
        if navaid.kind is NavaidKind.LOCALISER:
            localisers[navaid.airport].append(navaid)
    tied = []
    for navaid in navaids:
        if navaid.airport and navaid.origin is Origin.DAFIF and navaid.airport not in listed_as:
            continue  # with no runway to aim it by, it would be worse than FlightGear's own
        # A runway may have two localisers, so the ident decides; but a marker has only its runway.
        kin = localisers.get(navaid.airport, [])
        same_runway = [localiser for localiser in kin if navaid.runway in ("", localiser.runway)]
        if leader := next((localiser for localiser in same_runway if navaid.ident in ("", localiser.ident)), None):
            served = _approach(leader, listed_as.get(navaid.airport, []))
            course_deg = None if navaid.course_deg is None else served.course_deg
            navaid = replace(navaid, airport=served.airport, runway=served.runway, course_deg=course_deg)
        tied.append(navaid)
    return tied


def _approach(localiser: Navaid, airports: list[Airport]) -> _Approach:
    """A localiser that is set off to the side keeps its own runway number and course."""
    published = _Approach(localiser.airport, localiser.runway, localiser.course_deg)
    airport = min(airports, key=lambda candidate: leg(localiser, candidate).length_m, default=None)
    if airport is None or localiser.course_deg is None:
        return published
    end = _end_in_line(localiser, localiser.course_deg, airport)
    if end is None:
        return published._replace(airport=airport.ident)
    through_end_deg = (leg(localiser, end).course_deg + 180) % 360
    agrees = abs(turn_deg(localiser.course_deg, through_end_deg)) <= _MAX_REAIMING_DEG
    return _Approach(airport.ident, end.designator, through_end_deg if agrees else localiser.course_deg)


def _end_in_line(localiser: Navaid, inbound_deg: float, airport: Airport) -> RunwayEnd | None:
    nearest, least_aside_m = None, _MAX_LOCALISER_ASIDE_M
    for start, stop in (ends for runway in airport.runways for ends in (runway.ends, runway.ends[::-1])):
        course_deg = leg(start, stop).course_deg
        aside_m = abs(along_and_across_m(start, course_deg, localiser)[1])
        if abs(turn_deg(course_deg, inbound_deg)) <= _MAX_LOCALISER_SKEW_DEG and aside_m <= least_aside_m:
            nearest, least_aside_m = start, aside_m
    return nearest
