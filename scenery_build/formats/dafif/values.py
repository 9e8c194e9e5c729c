"""DAFIF's tables, and how it spells a value."""

import re

from scenery_build.formats.air_rows import place
from scenery_build.formats.air_tables import Cells
from scenery_build.geometry.courses import Place

AIRPORTS, RUNWAYS, PADS, RADIOS, ILS, NAVAIDS = "ARPT.TXT", "RWY.TXT", "pads", "ACOM.TXT", "ILS.TXT", "NAV.TXT"
# The columns that tell each table from all the others of the set.
TABLES = {
    AIRPORTS: {"ARPT_IDENT", "NAME", "ICAO", "ELEV"},
    RUNWAYS: {"ARPT_IDENT", "HIGH_IDENT", "LOW_IDENT", "LENGTH", "RWY_WIDTH"},
    RADIOS: {"ARPT_IDENT", "COMM_TYPE", "FREQ_1"},
    ILS: {"ARPT_IDENT", "RWY_IDENT", "COMP_TYPE", "FREQ"},
    NAVAIDS: {"NAV_IDENT", "TYPE", "CTRY", "NAV_KEY_CD", "FREQ"},
}
# Only the fixed-width form has this: A to add, M to modify, D to delete.
TRANSACTION = "TRANSACTION"
HELIPORT = "HELIPORT"

_ANGLE = re.compile(r"([NSEW])(\d{2,3})([0-5]\d|60)([0-5]\d{3}|6000)")


def known(cells: Cells, column: str) -> str:
    """Empty where the value is unknown."""
    text = cells[column].upper()
    return "" if text == "U" else text


def is_deleted(cells: Cells) -> bool:
    """Return whether the row is a change that deletes its record."""
    return cells[TRANSACTION] == "D"


def position(cells: Cells, prefix: str = "") -> Place:
    """Return the place in the columns with this prefix, from degrees, minutes and seconds if it has them."""
    lat, lon = known(cells, f"{prefix}WGS_LAT"), known(cells, f"{prefix}WGS_LONG")
    if lat and lon:
        return place(_degrees(lat, "NS"), _degrees(lon, "EW"))
    return place(known(cells, f"{prefix}WGS_DLAT"), known(cells, f"{prefix}WGS_DLONG"))


def variation_deg(cells: Cells, slaved_column: str) -> float | None:
    """East is positive. It is what the station is set to, or else what was measured there."""
    if match := re.match(r"([EW])(\d{3})([\d ]?)", known(cells, slaved_column)):
        degrees = int(match[2]) + int(match[3].strip() or 0) / 10
    elif match := re.match(r"([EW])(\d{3})(\d{3})", known(cells, "MAG_VAR")):
        degrees = round(int(match[2]) + int(match[3]) / 600, 2)
    else:
        return None
    return degrees if match[1] == "E" else -degrees


def _degrees(text: str, hemispheres: str) -> str:
    match = _ANGLE.fullmatch(text)
    if not match or match[1] not in hemispheres:
        raise ValueError(f"{text[:30]!r} is not a coordinate such as N37371014 or W122222601")
    sign = "" if match[1] == hemispheres[0] else "-"
    return f"{sign}{int(match[2]) + int(match[3]) / 60 + int(match[4]) / 360_000:.8f}"
