"""Applies DAFIF's change files to its full sets, in order of cycle."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from scenery_build.model.air_entries import AirportEntry, AirportPart, Amendable, NavaidEntry
from scenery_build.model.airport import Airport, Navaid, NavaidKind
from scenery_build.model.records import PlaceRecord
from scenery_build.model.sources import Source

Entry = TypeVar("Entry", bound=Amendable)
Rows = Iterable[tuple[Source, PlaceRecord]]


def current_airports(rows: Rows) -> Iterator[tuple[int, Airport]]:
    """Yield each source's airports as they now stand, with the source's priority."""
    for history in _histories(rows, AirportEntry):
        airport, pieces = None, dict[str, AirportPart]()
        for _, entry in history:
            if entry.deleted or not entry.is_change:
                airport, pieces = None, {}
            if not entry.deleted:
                airport = entry.airport or airport
                pieces.update(entry.pieces)
        if airport:
            yield max(priority for priority, _ in history), _assemble(airport, pieces) if pieces else airport


def current_navaids(rows: Rows) -> Iterator[tuple[int, Navaid]]:
    """Yield each source's navaids as they now stand, with the source's priority."""
    latest = [history[-1] for history in _histories(rows, NavaidEntry)]
    localisers = {
        entry.system: navaid
        for _, entry in latest
        for navaid in entry.navaids
        if entry.system and navaid.kind is NavaidKind.LOCALISER
    }
    for priority, entry in latest:
        localiser = localisers.get(entry.system)
        for navaid in entry.navaids:
            yield priority, _tune_to(navaid, localiser) if localiser and navaid.runway else navaid


def _histories(rows: Rows, shape: type[Entry]) -> list[list[tuple[int, Entry]]]:
    """The entries of each key, oldest first; an entry with no key is alone. Ties go by content, never by source."""
    keyed, alone = defaultdict(list), []
    for priority, document in sorted({(source.priority, record.document) for source, record in rows}):
        entry = msgspec.json.decode(document, type=shape)
        if entry.key:
            keyed[entry.key].append((priority, entry))
        else:
            alone.append([(priority, entry)])
    return alone + [sorted(keyed[key], key=lambda row: (row[1].cycle, row[1].is_change)) for key in sorted(keyed)]


def _assemble(airport: Airport, pieces: dict[str, AirportPart]) -> Airport:
    ordered = [pieces[key] for key in sorted(pieces)]
    return replace(
        airport,
        runways=tuple(runway for piece in ordered for runway in piece.runways),
        helipads=tuple(pad for piece in ordered for pad in piece.helipads),
        frequencies=tuple(frequency for piece in ordered for frequency in piece.frequencies),
    )


def _tune_to(part: Navaid, localiser: Navaid) -> Navaid:
    part = replace(part, airport=localiser.airport)
    if part.kind is NavaidKind.DME:
        return replace(part, ident=part.ident or localiser.ident, khz=part.khz or localiser.khz)
    if part.kind is NavaidKind.GLIDE_SLOPE:
        part = replace(part, ident=localiser.ident, khz=localiser.khz)
    return replace(part, course_deg=localiser.course_deg)
