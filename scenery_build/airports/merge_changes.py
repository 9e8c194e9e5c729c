"""Applies DAFIF's change files to its full sets, in order of cycle."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from scenery_build.model.air_entries import WORLD_FILE_AIRPORTS, AirportEntry, AirportPart, Amendable, NavaidEntry
from scenery_build.model.airport import Airport, Navaid, NavaidKind
from scenery_build.model.records import PlaceRecord
from scenery_build.model.sources import Source

Entry = TypeVar("Entry", bound=Amendable)
Rows = Sequence[tuple[Source, PlaceRecord]]


class AirportAccount(NamedTuple):
    """What one source says of an airport."""

    airport: Airport
    source: Source
    file_airports: int

    @property
    def is_from_world_file(self) -> bool:
        return self.file_airports >= WORLD_FILE_AIRPORTS


def current_airports(rows: Rows) -> Iterator[AirportAccount]:
    """Yield each source's airports as they now stand."""
    for history in _histories(rows, AirportEntry):
        airport, parts = None, dict[str, AirportPart]()
        for _, entry in history:
            if entry.deleted or not entry.is_change:
                airport, parts = None, {}
            if not entry.deleted:
                airport = entry.airport or airport
                parts.update(entry.pieces)
        if airport:
            source, entry = max(history, key=lambda row: row[0].priority)
            yield AirportAccount(_assemble(airport, parts) if parts else airport, source, entry.file_airports)


def current_navaids(rows: Rows) -> Iterator[tuple[int, Navaid]]:
    """Yield each source's navaids as they now stand, with the source's priority."""
    latest = [history[-1] for history in _histories(rows, NavaidEntry)]
    localisers = {
        entry.system: navaid
        for _, entry in latest
        for navaid in entry.navaids
        if entry.system and navaid.kind is NavaidKind.LOCALISER
    }
    for source, entry in latest:
        localiser = localisers.get(entry.system)
        for navaid in entry.navaids:
            yield source.priority, _tune_to(navaid, localiser) if localiser and navaid.runway else navaid


def _histories(rows: Rows, shape: type[Entry]) -> list[list[tuple[Source, Entry]]]:
    """The entries of each key, oldest first; an entry with no key is alone. Ties go by content, never by source."""
    keyed, alone = defaultdict(list), []
    sources = {(source.priority, record.document): source for source, record in rows}
    for priority, document in sorted(sources):
        entry = msgspec.json.decode(document, type=shape)
        if entry.key:
            keyed[entry.key].append((sources[priority, document], entry))
        else:
            alone.append([(sources[priority, document], entry)])
    return alone + [sorted(keyed[key], key=lambda row: (row[1].cycle, row[1].is_change)) for key in sorted(keyed)]


def _assemble(airport: Airport, parts: dict[str, AirportPart]) -> Airport:
    ordered = [parts[key] for key in sorted(parts)]
    return replace(
        airport,
        runways=tuple(runway for part in ordered for runway in part.runways),
        helipads=tuple(pad for part in ordered for pad in part.helipads),
        frequencies=tuple(frequency for part in ordered for frequency in part.frequencies),
    )


def _tune_to(part: Navaid, localiser: Navaid) -> Navaid:
    part = replace(part, airport=localiser.airport)
    if part.kind is NavaidKind.DME:
        return replace(part, ident=part.ident or localiser.ident, khz=part.khz or localiser.khz)
    if part.kind is NavaidKind.GLIDE_SLOPE:
        part = replace(part, ident=localiser.ident, khz=localiser.khz)
    return replace(part, course_deg=localiser.course_deg)
