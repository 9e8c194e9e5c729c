"""Makes one airport or navaid of what several sources say. docs/airport-data.md states the rule."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from scenery_build.airports.equipment import add_customary_equipment
from scenery_build.airports.merge_changes import AirportAccount, Rows, current_airports, current_navaids
from scenery_build.airports.merge_matching import (
    SAME_AIRPORT_M,
    Neighbourhood,
    are_parallel,
    counterpart,
    designators,
    is_same_airport,
)
from scenery_build.airports.merge_stock import complete_from_stock, update_runways
from scenery_build.geometry.courses import leg
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.air_entries import STOCK_AIRPORTS, STOCK_ILS, Amendable, MergedAirport, StockIndex
from scenery_build.model.airport import Airport, Navaid, NavaidKind, Origin, Runway
from scenery_build.settings.airports import AirportSettings

# An end further than this from its counterpart has been moved, and the published height is that of another place.
SAME_END_M = 100.0
SAME_STATION_M = 10_000.0
SAME_ANTENNA_M = 300.0
_MOST_PRECISE_FIRST = (Origin.APT_DAT, Origin.NAV_DAT, Origin.DAFIF, Origin.OURAIRPORTS)


class _StockIdents(NamedTuple):
    """From FlightGear's own files; each is None unless its file is stored."""

    airports: set[str] | None
    with_ils: set[str] | None


def change_keys(rows: Rows) -> list[str]:
    """Return the names under which the store may hold further changes to these airports, ones that have no position."""
    keys = {msgspec.json.decode(record.document, type=Amendable).key for _, record in rows}
    return sorted(keys - {""})


def merge_airports(rows: Rows, settings: AirportSettings) -> list[MergedAirport]:
    """Return the airports in order of identifier. Neither the order of the rows nor their sources' names matter."""
    groups = Neighbourhood[list[AirportAccount]](SAME_AIRPORT_M)
    for account in sorted(current_airports(rows), key=_by_precedence):
        airport = account.airport
        alike = [group for group in groups.around(airport) if any(is_same_airport(airport, a.airport) for a in group)]
        if alike:
            min(alike, key=lambda group: group[0].airport.ident != airport.ident).append(account)
        else:
            groups.add(airport, [account])
    known = _StockIdents(_indexed(rows, STOCK_AIRPORTS), _indexed(rows, STOCK_ILS))
    merged = filter(None, (_merge_group(group, settings, known) for group in groups.things))
    return sorted(merged, key=lambda one: (one.airport.ident, one.airport.lon, one.airport.lat))


def merge_navaids(rows: Rows) -> list[Navaid]:
    """Return each transmitter once, from the source of highest priority, and then the most precise."""
    kept = Neighbourhood[Navaid](SAME_STATION_M)
    for _, navaid in sorted(current_navaids(rows), key=lambda row: (-row[0], _MOST_PRECISE_FIRST.index(row[1].origin))):
        if not any(_is_same_navaid(navaid, other) for other in kept.around(navaid)):
            kept.add(navaid, navaid)
    return sorted(kept.things, key=lambda navaid: (navaid.ident, navaid.kind, navaid.lon, navaid.lat))


def _has_layout(airport: Airport) -> bool:
    return bool(airport.runways or airport.water_runways or airport.helipads)


def _indexed(rows: Rows, name: str) -> set[str] | None:
    indexes = [msgspec.json.decode(record.document, type=StockIndex) for _, record in rows if record.ident == name]
    return {ident for index in indexes for ident in index.idents.split()} if indexes else None


def _by_precedence(account: AirportAccount) -> tuple[int, ...]:
    airport = account.airport
    return (
        not _has_layout(airport),
        -account.source.priority,
        account.is_from_world_file,
        not airport.runways,
        -len(airport.pavements) - len(airport.lines) - len(airport.signs),
        _MOST_PRECISE_FIRST.index(airport.origin),
        -len(airport.runways) - len(airport.helipads),
    )


def _replaces(account: AirportAccount, other: AirportAccount) -> bool:
    """Whether it is an edited copy of the other: the same airport in a smaller apt.dat."""
    return (
        account.airport.origin is other.airport.origin is Origin.APT_DAT
        and account.file_airports < other.file_airports
        and account.source.priority >= other.source.priority
    )


def _merge_group(group: list[AirportAccount], settings: AirportSettings, known: _StockIdents) -> MergedAirport | None:
    """`group` is in order of precedence. Returns None for an airport that the project skips."""
    idents = list(dict.fromkeys(ident for a in group for ident in a.airport.idents))
    choice = settings.sources.choice(*idents)
    if choice.skip:
        return None
    current = [account for account in group if not any(_replaces(other, account) for other in group)]
    named = _in_order(current, settings.sources.layout if choice.layout is None else choice.layout)
    chosen = next((account for account in named if _has_layout(account.airport)), None)
    leader = chosen or current[0]
    stock = max(
        (account for account in group if account.airport.stock),
        key=lambda account: (account.airport.ident == leader.airport.ident, account.file_airports),
        default=None,
    )
    others = [account.airport for account in current if account is not leader]
    airport = leader.airport if chosen else _gather_layout(leader, others, stock)
    surveys = _in_order(current, settings.sources.heights if choice.heights is None else choice.heights)
    surveys.sort(key=lambda survey: -survey.source.priority)
    best_first = [airport, *others, *(account.airport for account in group)]
    airport = replace(
        airport,
        aliases=tuple(sorted(set(idents) - {airport.ident})),
        elevation_m=next((each.elevation_m for each in best_first if each.elevation_m is not None), None),
        runways=tuple(_with_heights(runway, [survey.airport for survey in surveys]) for runway in airport.runways),
        frequencies=next((each.frequencies for each in best_first if each.frequencies), ()),
    )
    return MergedAirport(
        add_customary_equipment(airport) if settings.customary_equipment else airport,
        tuple(dict.fromkeys(account.source.name for account in (leader, *group))),
        any(_replaces(leader, account) for account in group),
        stock.airport if stock else None,
        None if known.airports is None else tuple(ident for ident in airport.idents if ident not in known.airports),
        None if known.with_ils is None else not known.with_ils.isdisjoint(airport.idents),
    )


def _gather_layout(leader: AirportAccount, others: list[Airport], stock: AirportAccount | None) -> Airport:
    """Return the leading source's layout, with what the others can add to it."""
    layout, donors = leader.airport, [] if leader.airport.pavements else others
    if leader is stock and leader.is_from_world_file:
        # FlightGear's file is precise but old, and OurAirports is current but coarse.
        newer = [other for other in others if other.origin is Origin.OURAIRPORTS]
        layout, donors = update_runways(layout, newer[0]) if newer else layout, donors or newer
    runways = list(layout.runways)
    for runway in (runway for donor in donors for runway in donor.runways):
        if _is_missing_from(runways, layout, runway):
            runways.append(runway)
    layout = replace(layout, runways=tuple(runways))
    # What an edited copy of FlightGear's own record lacks was taken out on purpose.
    return complete_from_stock(layout, stock.airport) if stock and not layout.stock else layout


def _in_order(accounts: list[AirportAccount], formats: Sequence[str]) -> list[AirportAccount]:
    return [account for name in formats for account in accounts if account.airport.origin == name]


def _is_missing_from(runways: list[Runway], layout: Airport, runway: Runway) -> bool:
    """A parallel runway may be a misplaced or renumbered one that is there already, unless both have a letter."""
    if runway.closed or not set(designators(runways)).isdisjoint(designators([runway])):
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
