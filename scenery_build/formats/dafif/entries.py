"""Gathers DAFIF's rows into entries, one for each airport, navaid or part of an ILS."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from scenery_build.formats.air_rows import BadRow, Rejections, designator, height_m, number
from scenery_build.formats.air_tables import Cells, TableRow
from scenery_build.formats.dafif import navaids, runways
from scenery_build.formats.dafif.values import (
    AIRPORTS,
    HELIPORT,
    ILS,
    NAVAIDS,
    PADS,
    RADIOS,
    TRANSACTION,
    is_deleted,
    known,
    position,
)
from scenery_build.formats.radios import frequencies
from scenery_build.formats.runway_checks import check_near
from scenery_build.geometry.courses import midpoint
from scenery_build.model.air_entries import AirportEntry, AirportPart, NavaidEntry
from scenery_build.model.airport import Airport, AirportKind, Frequency, Origin


def dafif_entries(rows: Iterable[TableRow], rejections: Rejections) -> list[AirportEntry | NavaidEntry]:
    """The rows of one file, or of one set of tables with its airports first."""
    edition = _Edition()
    for row in rows:
        try:
            edition.add(row.table, row.cells)
        except ValueError as error:
            rejections.add(edition.name_of(row.cells), row.place, error)
    return edition.entries()


class _Edition:
    """A change file may delete a key and add it again, in either order: what is added wins."""

    def __init__(self) -> None:
        self._cycle = 0
        self._is_change = False
        self._airports: dict[str, AirportEntry] = {}
        self._pieces: dict[str, dict[str, AirportPart]] = defaultdict(dict)
        self._navaids: dict[str, NavaidEntry] = {}

    def add(self, table: str, cells: Cells) -> None:
        self._is_change |= cells[TRANSACTION] in ("M", "D")
        if re.fullmatch(r"\d{6}", cells["CYCLE_DATE"]):
            self._cycle = max(self._cycle, int(cells["CYCLE_DATE"]))
        key, deleted = cells["ARPT_IDENT"].upper(), is_deleted(cells)
        if table in (NAVAIDS, ILS):
            entry = self._navaid(table, cells)
            if not (deleted and entry.key in self._navaids):
                self._navaids[entry.key] = entry
        elif not key:
            raise BadRow("no-identifier", "its ARPT_IDENT is empty")
        elif table == AIRPORTS:
            if not (deleted and key in self._airports):
                self._airports[key] = AirportEntry(_airport(cells), deleted=deleted, key=key)
        elif key not in self._airports and not cells[TRANSACTION]:
            raise BadRow("no-airport", "its airport is not in the table of airports")
        else:
            self._add_piece(self._pieces[key], table, cells)

    def name_of(self, cells: Cells) -> str:
        if cells["NAV_KEY_CD"] and not cells["RWY_IDENT"]:
            return cells["NAV_IDENT"]
        ends = "/".join(filter(None, (cells["LOW_IDENT"], cells["HIGH_IDENT"])))
        return f"{self._ident(cells)} {ends or cells['RWY_IDENT'] or cells['PAD_NAME'] or cells['COMM_TYPE']}".strip()

    def entries(self) -> list[AirportEntry | NavaidEntry]:
        edition: dict[str, Any] = {"cycle": self._cycle, "is_change": self._is_change}
        entries: list[AirportEntry | NavaidEntry] = []
        for key in sorted(self._airports.keys() | self._pieces.keys()):
            entry = self._airports.get(key)
            pieces = tuple(sorted(self._pieces[key].items()))
            if entry:
                entries.append(replace(entry, pieces=pieces, **edition))
            elif pieces:
                entries.append(AirportEntry(pieces=pieces, key=key, cycle=self._cycle, is_change=True))
        return entries + [replace(self._navaids[key], **edition) for key in sorted(self._navaids)]

    def _airport_of(self, cells: Cells) -> Airport | None:
        entry = self._airports.get(cells["ARPT_IDENT"].upper())
        return entry.airport if entry else None

    def _ident(self, cells: Cells) -> str:
        airport = self._airport_of(cells)
        return airport.ident if airport else _identifiers(cells)[0]

    def _add_piece(self, pieces: dict[str, AirportPart], table: str, cells: Cells) -> None:
        if table == RADIOS:
            key = f"radio {cells['COMM_TYPE']} {cells['COMM_NAME']}".upper()
        elif table == PADS:
            key = f"pad {cells['PAD_NUMBER']}"
        else:
            key = f"runway {designator(cells['LOW_IDENT'])}/{designator(cells['HIGH_IDENT'])}"
        if is_deleted(cells):
            pieces.setdefault(key, AirportPart())
        elif table == RADIOS:
            # A station with over five frequencies takes several rows.
            pieces[key] = AirportPart(
                frequencies=(*pieces.get(key, AirportPart()).frequencies[:100], *_frequencies(cells))
            )
        else:
            airport = self._airport_of(cells)
            pad = runways.helipad(cells, airport) if table == PADS and not cells["HIGH_IDENT"] else None
            piece = AirportPart(helipads=(pad,)) if pad else AirportPart(runways=(runways.runway(cells),))
            if airport:
                check_near(airport, pad or midpoint(*piece.runways[0].ends))
            pieces[key] = piece

    def _navaid(self, table: str, cells: Cells) -> NavaidEntry:
        if table == NAVAIDS:
            key = "/".join(cells[column].upper() for column in ("NAV_IDENT", "TYPE", "CTRY", "NAV_KEY_CD"))
            return NavaidEntry(*position(cells), () if is_deleted(cells) else navaids.station(cells), key=key)
        system = f"{cells['ARPT_IDENT'].upper()}/{designator(cells['RWY_IDENT'])}"
        parts = () if is_deleted(cells) else navaids.ils_part(cells, self._ident(cells))
        return NavaidEntry(*position(cells), parts, system, key=f"{system}/{cells['COMP_TYPE'].upper()}")


def _identifiers(cells: Cells) -> list[str]:
    """Best first. ICAO may hold only a region, such as KZ, and a host's identifier of N means that there is none."""
    icao, host = cells["ICAO"].upper(), cells["FAA_HOST_ID"].upper()
    usable = (icao if len(icao) > 2 else "", host if len(host) > 2 else "", cells["ARPT_IDENT"].upper())
    return list(dict.fromkeys(filter(None, usable))) or [""]


def _airport(cells: Cells) -> Airport:
    ident, *aliases = _identifiers(cells)
    kind = AirportKind.HELIPORT if cells[HELIPORT] else AirportKind.LAND
    elevation_m = height_m(known(cells, "ELEV"))
    return Airport(ident, cells["NAME"], *position(cells), elevation_m, kind, Origin.DAFIF, aliases=tuple(aliases))


def _frequencies(cells: Cells) -> list[Frequency]:
    megahertz = (known(cells, f"FREQ_{slot}") for slot in range(1, 6))
    channels = [round(number(text[:-1]) * 1000) for text in megahertz if re.fullmatch(r"[\d.,]+ *M", text)]
    return [found for khz in channels for found in frequencies(cells["COMM_TYPE"], cells["COMM_NAME"], khz)]
