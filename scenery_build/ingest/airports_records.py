"""Entries of airport data as the store's records."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import msgspec

from scenery_build.formats.air_rows import one_line
from scenery_build.geometry.courses import Located
from scenery_build.geometry.grid import Box, turn_deg
from scenery_build.model.air_entries import AirportEntry, AirportPart, NavaidEntry, StockIndex
from scenery_build.model.airport import Airport
from scenery_build.model.records import AIRPORT, NAVAID, NOWHERE, PlaceRecord

AnyEntry: TypeAlias = AirportEntry | NavaidEntry


def index_record(name: str, idents: Iterable[str]) -> PlaceRecord:
    """Return a record that is looked up by name, and lists the identifiers in one of FlightGear's own files."""
    document = msgspec.json.encode(StockIndex(" ".join(sorted(idents)))).decode()
    return PlaceRecord(AIRPORT, name, "(index)", 0.0, 0.0, NOWHERE, document)


def record_of(entry: AnyEntry) -> PlaceRecord:
    """The entry as JSON, with its place and the box around all its parts."""
    document = msgspec.json.encode(entry).decode()
    if isinstance(entry, NavaidEntry):
        ident, name = (entry.navaids[0].ident, entry.navaids[0].name) if entry.navaids else (entry.key, "(deleted)")
        box = _box(entry, [entry, *entry.navaids])
        return PlaceRecord(NAVAID, one_line(ident), one_line(name), entry.lon, entry.lat, box, document)
    airport = entry.airport
    if airport is None:
        # Such a change says nothing of where its airport is, so it is looked up by key.
        return PlaceRecord(AIRPORT, one_line(entry.key), "(changes)", 0.0, 0.0, NOWHERE, document)
    box = _box(airport, _places(airport, [piece for _, piece in entry.pieces]))
    name = "(deleted)" if entry.deleted else one_line(airport.name)
    return PlaceRecord(AIRPORT, one_line(airport.ident), name, airport.lon, airport.lat, box, document)


def count_parts(entry: AnyEntry) -> Counter[str]:
    """By plural nouns, such as "runways"."""
    if isinstance(entry, NavaidEntry):
        return Counter(navaids=len(entry.navaids), deletions=entry.is_change and not entry.navaids)
    if entry.deleted:
        return Counter(deletions=1)
    holders: list[Airport | AirportPart] = [*filter(None, [entry.airport]), *(piece for _, piece in entry.pieces)]
    return Counter(
        airports=int(entry.airport is not None),
        runways=sum(len(holder.runways) for holder in holders),
        helipads=sum(len(holder.helipads) for holder in holders),
    )


def _places(airport: Airport, pieces: list[AirportPart]) -> list[Located]:
    places: list[Located] = [airport, *airport.signs, *airport.indicators, *airport.windsocks, *airport.beacons]
    places += [end for lane in airport.water_runways for end in lane.ends]
    holders: list[Airport | AirportPart] = [airport, *pieces]
    for holder in holders:
        places += [*holder.helipads, *(end for runway in holder.runways for end in runway.ends)]
    for rings in (*(area.rings for area in airport.pavements), *(fence.rings for fence in airport.boundaries)):
        places += rings[0]
    for line in airport.lines:
        places += line.nodes
    return places


def _box(centre: Located, places: list[Located]) -> Box:
    lons, lats = [place.lon for place in places], [place.lat for place in places]
    if max(lons) - min(lons) > 180:
        lons = [centre.lon + turn_deg(centre.lon, lon) for lon in lons]
    return Box(min(lons), min(lats), max(lons), max(lats))
