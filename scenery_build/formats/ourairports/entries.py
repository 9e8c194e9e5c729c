"""Joins the tables of airports, runways and frequencies, and reads that of navaids."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from scenery_build.formats.air_rows import NAUTICAL_MILE_M, AirportFilter, BadRow, Rejections, height_m, number, place
from scenery_build.formats.air_tables import Cells, TableRow
from scenery_build.formats.ourairports.runways import landing_area
from scenery_build.formats.radios import frequencies, transmitters
from scenery_build.model.air_entries import AirportEntry, NavaidEntry
from scenery_build.model.airport import (
    FIELD_OF_LANDING_AREA,
    Airport,
    AirportKind,
    Origin,
)

AIRPORTS, RUNWAYS, FREQUENCIES, NAVAIDS = "airports.csv", "runways.csv", "airport-frequencies.csv", "navaids.csv"
# The columns that tell each table from the others.
TABLES = {
    NAVAIDS: {"IDENT", "TYPE", "FREQUENCY_KHZ", "LATITUDE_DEG", "LONGITUDE_DEG"},
    AIRPORTS: {"IDENT", "TYPE", "NAME", "LATITUDE_DEG", "LONGITUDE_DEG"},
    RUNWAYS: {"AIRPORT_IDENT", "LE_IDENT", "LE_LATITUDE_DEG", "HE_LATITUDE_DEG"},
    FREQUENCIES: {"AIRPORT_IDENT", "TYPE", "FREQUENCY_MHZ"},
}
_KINDS = {"heliport": AirportKind.HELIPORT, "seaplane_base": AirportKind.SEAPLANE_BASE}
# The standard reach of each class of power.
_VHF_RANGES_NM = {"LOW": 25, "MEDIUM": 40, "HIGH": 130}
_NDB_RANGES_NM = {"LOW": 25, "MEDIUM": 50, "HIGH": 75}


def ourairports_entries(
    rows: Iterable[TableRow], rejections: Rejections, wanted: AirportFilter | None = None
) -> Iterator[AirportEntry | NavaidEntry]:
    """Yield the navaids, and the airports or those that `wanted` accepts, whose rows must come first.

    Closed airports are left out, as many have been built over.
    """
    airports: dict[str, Airport] = {}
    left_out: set[str] = set()
    parts: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for table, cells, where in rows:
        ident = (cells["AIRPORT_IDENT"] or cells["IDENT"]).upper()
        try:
            if table == NAVAIDS:
                yield _station(cells)
            elif table == AIRPORTS:
                left_out.add(ident)
                if wanted and not wanted(ident, place(cells["LATITUDE_DEG"], cells["LONGITUDE_DEG"])):
                    continue
                if ident in airports:
                    raise BadRow("repeated-identifier", "an earlier airport has this identifier")
                airports[ident] = _airport(ident, cells)
                left_out.remove(ident)
            elif ident not in airports:
                if ident not in left_out:
                    raise BadRow("no-airport", "its airport is not in the table of airports")
            elif table == RUNWAYS:
                area = landing_area(cells, airports[ident], parts[ident]["helipads"])
                parts[ident][FIELD_OF_LANDING_AREA[type(area)]].append(area)
            else:
                khz = round(number(cells["FREQUENCY_MHZ"] or "0", 0) * 1000)
                parts[ident]["frequencies"] += frequencies(cells["TYPE"], cells["DESCRIPTION"], khz)
        except ValueError as error:
            ends = "/".join(filter(None, (cells["LE_IDENT"], cells["HE_IDENT"])))
            rejections.add(f"{ident} {ends}".strip(), where, error)
    for ident, airport in airports.items():
        yield AirportEntry(replace(airport, **{name: tuple(found) for name, found in parts.pop(ident, {}).items()}))


def _airport(ident: str, cells: Cells) -> Airport:
    kind = cells["TYPE"].lower()
    if not ident:
        raise BadRow("no-identifier", "it has no identifier")
    if kind.startswith("closed"):
        raise BadRow("closed", "it is closed")
    aliases = {cells[column].upper() for column in ("ICAO_CODE", "GPS_CODE", "LOCAL_CODE")} - {"", ident}
    return Airport(
        ident,
        cells["NAME"],
        *place(cells["LATITUDE_DEG"], cells["LONGITUDE_DEG"]),
        height_m(cells["ELEVATION_FT"]),
        _KINDS.get(kind, AirportKind.LAND),
        Origin.OURAIRPORTS,
        aliases=tuple(sorted(aliases)),
    )


def _station(cells: Cells) -> NavaidEntry:
    station = cells["TYPE"].upper()
    site = ranging_site = place(cells["LATITUDE_DEG"], cells["LONGITUDE_DEG"]), height_m(cells["ELEVATION_FT"])
    if cells["DME_LATITUDE_DEG"] and cells["DME_LONGITUDE_DEG"]:
        ranging_site = place(cells["DME_LATITUDE_DEG"], cells["DME_LONGITUDE_DEG"]), height_m(cells["DME_ELEVATION_FT"])
    range_nm = (_NDB_RANGES_NM if station.startswith("NDB") else _VHF_RANGES_NM).get(cells["POWER"].upper())
    variation = cells["SLAVED_VARIATION_DEG"] or cells["MAGNETIC_VARIATION_DEG"]
    navaids = transmitters(
        station,
        cells["IDENT"].upper(),
        cells["NAME"].upper(),
        khz=number(cells["FREQUENCY_KHZ"] or "0"),
        channel=cells["DME_CHANNEL"],
        site=site,
        ranging_site=ranging_site,
        range_m=range_nm * NAUTICAL_MILE_M if range_nm else None,
        variation_deg=number(variation, -360, 360) if variation else None,
        origin=Origin.OURAIRPORTS,
    )
    return NavaidEntry(*site[0], navaids)
