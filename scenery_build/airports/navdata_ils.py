"""Ties each instrument landing system to the runway that was built, which another source may have supplied."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from scenery_build.airports.merge_matching import designators
from scenery_build.airports.navdata_records import SimulatorRecord
from scenery_build.geometry.courses import along_and_across_m, leg
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.airport import Airport, Navaid, NavaidKind, Origin, RunwayEnd

_MAX_LOCALISER_SKEW_DEG, _MAX_LOCALISER_ASIDE_M = 5.0, 60.0
# A course worked out from a magnetic one is often a degree out, which would lead a pilot beside the runway.
_MAX_REAIMING_DEG = 2.0
_MAX_OFFSET_DEG = 30.0  # of a straight-in approach from its runway


class _Approach(NamedTuple):
    airport: str
    runway: str
    course_deg: float | None


def localisers_by_airport(navaids: Sequence[Navaid]) -> dict[str, list[Navaid]]:
    """Return the localisers, by the identifier of the airport that each names."""
    localisers = defaultdict(list)
    for navaid in navaids:
        if navaid.kind is NavaidKind.LOCALISER:
            localisers[navaid.airport].append(navaid)
    return dict(localisers)


def tie_to_runways(navaids: Sequence[Navaid], records: Mapping[str, list[SimulatorRecord]]) -> list[Navaid]:
    """Return the navaids, with each part of an ILS under the airport and runway that the simulator will have.

    FlightGear drops a part whose runway it does not find. `records` are by each identifier that a source may use.
    """
    localisers, tied = localisers_by_airport(navaids), []
    for navaid in navaids:
        if navaid.airport and navaid.origin is Origin.DAFIF and navaid.airport not in records:
            continue  # with no runway to aim it by, it would be worse than FlightGear's own
        # A runway may have two localisers, so the ident decides; but a marker has only its runway.
        kin = localisers.get(navaid.airport, [])
        same_runway = [localiser for localiser in kin if navaid.runway in ("", localiser.runway)]
        leader = next((localiser for localiser in same_runway if navaid.ident in ("", localiser.ident)), navaid)
        if leader.runway and (candidates := records.get(navaid.airport)):
            served = _approach(leader, min(candidates, key=lambda record: leg(leader, record.airport).length_m))
            course_deg = None if navaid.course_deg is None else served.course_deg
            navaid = replace(navaid, airport=served.airport, runway=served.runway, course_deg=course_deg)
        tied.append(navaid)
    return tied


def _approach(leader: Navaid, record: SimulatorRecord) -> _Approach:
    """A localiser that is set off to the side keeps its own course, as does a part that has no localiser."""
    airport, course_deg = record.airport, leader.course_deg
    if (
        leader.kind is NavaidKind.LOCALISER
        and course_deg is not None
        and (end := _end_in_line(leader, course_deg, airport))
    ):
        through_end_deg = (leg(leader, end).course_deg + 180) % 360
        agrees = abs(turn_deg(course_deg, through_end_deg)) <= _MAX_REAIMING_DEG
        return _Approach(airport.ident, end.designator, through_end_deg if agrees else course_deg)
    runway = record.renumbered.get(leader.runway, leader.runway)
    if record.is_written and course_deg is not None and runway not in designators(airport.runways):
        runway = _nearest_end(leader, course_deg, airport) or runway
    return _Approach(airport.ident, runway, course_deg)


def _nearest_end(part: Navaid, inbound_deg: float, airport: Airport) -> str | None:
    """Return the number of the runway that lies nearest to a part, among those that it could lead to."""
    choices = []
    for start, stop in _landing_directions(airport):
        course_deg = leg(start, stop).course_deg
        if abs(turn_deg(course_deg, inbound_deg)) <= _MAX_OFFSET_DEG:
            choices.append((abs(along_and_across_m(start, course_deg, part)[1]), start.designator))
    return min(choices)[1] if choices else None


def _landing_directions(airport: Airport) -> list[tuple[RunwayEnd, ...]]:
    return [ends for runway in airport.runways for ends in (runway.ends, runway.ends[::-1])]


def _end_in_line(localiser: Navaid, inbound_deg: float, airport: Airport) -> RunwayEnd | None:
    nearest, least_aside_m = None, _MAX_LOCALISER_ASIDE_M
    for start, stop in _landing_directions(airport):
        course_deg = leg(start, stop).course_deg
        aside_m = abs(along_and_across_m(start, course_deg, localiser)[1])
        if abs(turn_deg(course_deg, inbound_deg)) <= _MAX_LOCALISER_SKEW_DEG and aside_m <= least_aside_m:
            nearest, least_aside_m = start, aside_m
    return nearest
