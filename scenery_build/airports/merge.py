"""Makes one airport or navaid of what several sources say. docs/airport-data.md states the rule."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from scenery_build.airports.equipment import add_customary_equipment
from scenery_build.airports.merge_changes import Rows, current_airports, current_navaids
from scenery_build.airports.merge_matching import (
    SAME_AIRPORT_M,
    Neighbourhood,
    are_parallel,
    counterpart,
    is_same_airport,
)
from scenery_build.geometry.courses import leg
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.air_entries import Amendable
from scenery_build.model.airport import Airport, Navaid, NavaidKind, Origin, Runway
from scenery_build.settings.airports import AirportSettings

# An end further than this from its counterpart has been moved, and the published height is that of another place.
SAME_END_M = 100.0
SAME_STATION_M = 10_000.0
SAME_ANTENNA_M = 300.0
_MOST_PRECISE_FIRST = (Origin.APT_DAT, Origin.NAV_DAT, Origin.DAFIF, Origin.OURAIRPORTS)


class _Account(NamedTuple):
    """One source's account of an airport."""

    priority: int
    airport: Airport


def change_keys(rows: Rows) -> list[str]:
    """The names under which the store may hold further changes to these airports, ones that have no position."""
    keys = {msgspec.json.decode(record.document, type=Amendable).key for _, record in rows}
    return sorted(keys - {""})


def merged_airports(rows: Rows, settings: AirportSettings) -> list[Airport]:
    """In order of identifier. Neither the order of the rows nor the names of their sources matter."""
    groups = Neighbourhood[list[_Account]](SAME_AIRPORT_M)
    for account in sorted(map(_Account._make, current_airports(rows)), key=_by_detail):
        airport = account.airport
        alike = [group for group in groups.around(airport) if any(is_same_airport(airport, a.airport) for a in group)]
        if alike:
            min(alike, key=lambda group: group[0].airport.ident != airport.ident).append(account)
        else:
            groups.add(airport, [account])
    merged = filter(None, (_merged(group, settings) for group in groups.things))
    airports = map(add_customary_equipment, merged) if settings.customary_equipment else merged
    return sorted(airports, key=lambda airport: (airport.ident, airport.lon, airport.lat))


def merged_navaids(rows: Rows) -> list[Navaid]:
    """Each transmitter once, from the source of highest priority, and then the most precise."""
    kept = Neighbourhood[Navaid](SAME_STATION_M)
    for _, navaid in sorted(current_navaids(rows), key=lambda row: (-row[0], _MOST_PRECISE_FIRST.index(row[1].origin))):
        if not any(_is_same_navaid(navaid, other) for other in kept.around(navaid)):
            kept.add(navaid, navaid)
    return sorted(kept.things, key=lambda navaid: (navaid.ident, navaid.kind, navaid.lon, navaid.lat))


def _has_layout(airport: Airport) -> bool:
    return bool(airport.runways or airport.water_runways or airport.helipads)


def _by_detail(account: _Account) -> tuple[int, ...]:
    airport = account.airport
    return (
        not _has_layout(airport),
        -account.priority,
        not airport.runways,
        -len(airport.pavements) - len(airport.lines) - len(airport.signs),
        _MOST_PRECISE_FIRST.index(airport.origin),
        -len(airport.runways) - len(airport.helipads),
    )


def _merged(group: list[_Account], settings: AirportSettings) -> Airport | None:
    airports = [account.airport for account in group]
    idents = list(dict.fromkeys(ident for airport in airports for ident in (airport.ident, *airport.aliases)))
    choice = settings.sources.choice(*idents)
    if choice.skip:
        return None
    named = _in_order(airports, settings.sources.layout if choice.layout is None else choice.layout)
    layout = next(filter(_has_layout, named), airports[0])
    others = [airport for airport in airports if airport is not layout]
    runways = list(layout.runways)
    if not layout.pavements and layout not in named:
        for runway in (runway for other in others for runway in other.runways):
            if _is_missing_from(runways, layout, runway):
                runways.append(runway)
    surveys = _in_order(airports, settings.sources.heights if choice.heights is None else choice.heights)
    priorities = {id(account.airport): account.priority for account in group}
    surveys.sort(key=lambda survey: -priorities[id(survey)])
    best_first = [layout, *others]
    return replace(
        layout,
        aliases=tuple(sorted(set(idents) - {layout.ident})),
        elevation_m=next((airport.elevation_m for airport in best_first if airport.elevation_m is not None), None),
        runways=tuple(_with_heights(runway, surveys) for runway in runways),
        frequencies=next((airport.frequencies for airport in best_first if airport.frequencies), ()),
    )


def _in_order(airports: list[Airport], formats: Sequence[str]) -> list[Airport]:
    return [airport for name in formats for airport in airports if airport.origin == name]


def _is_missing_from(runways: list[Runway], layout: Airport, runway: Runway) -> bool:
    """A parallel runway may be a misplaced or renumbered one that is there already, unless both have a letter."""
    taken = {end.designator for known in runways for end in known.ends}
    if runway.closed or taken & {end.designator for end in runway.ends}:
        return False
    parallel = [known for known in runways if are_parallel(known, runway)]
    if parallel and not all(strip.ends[0].designator.endswith(("L", "C", "R")) for strip in (runway, *parallel)):
        return False
    return not counterpart(runway, (*runways, *layout.water_runways))


def _with_heights(runway: Runway, surveys: list[Airport]) -> Runway:
    matches = list(filter(None, (counterpart(runway, survey.runways) for survey in surveys)))
    ends = []
    for at, end in enumerate(runway.ends):
        heights_m = (match[at].height_m for match in matches if leg(end, match[at]).length_m <= SAME_END_M)
        ends.append(replace(end, height_m=next((height for height in heights_m if height is not None), None)))
    return replace(runway, ends=(ends[0], ends[1]))


def _is_same_navaid(one: Navaid, other: Navaid) -> bool:
    if one.kind is not other.kind and {one.kind, other.kind} != {NavaidKind.DME, NavaidKind.TACAN}:
        return False
    if (
        one.course_deg is not None
        and other.course_deg is not None
        and abs(turn_deg(one.course_deg, other.course_deg)) > 45
    ):
        return False
    apart_m = leg(one, other).length_m
    if one.origin is other.origin:
        return (one.ident, one.khz, one.runway) == (other.ident, other.khz, other.runway) and apart_m <= SAME_ANTENNA_M
    if one.ident and one.ident == other.ident:
        return apart_m <= SAME_STATION_M
    # Stations are given new idents, and markers have none.
    return apart_m <= SAME_ANTENNA_M and bool(one.airport) == bool(other.airport)
