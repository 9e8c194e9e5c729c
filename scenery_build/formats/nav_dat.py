"""X-Plane's and FlightGear's navaid file: read in versions 810 to 1200, and written in 810."""

from collections.abc import Iterable, Iterator
from typing import Any

from scenery_build.formats.air_rows import (
    END_ROW,
    NAUTICAL_MILE_M,
    Rejections,
    cut_short,
    designator,
    height_m,
    number,
    one_line,
    one_word,
    place,
)
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.airport import Navaid, NavaidKind

_KINDS = {
    "2": NavaidKind.NDB,
    "3": NavaidKind.VOR,
    "4": NavaidKind.LOCALISER,
    "5": NavaidKind.LOCALISER,
    "6": NavaidKind.GLIDE_SLOPE,
    "7": NavaidKind.OUTER_MARKER,
    "8": NavaidKind.MIDDLE_MARKER,
    "9": NavaidKind.INNER_MARKER,
    "12": NavaidKind.DME,
    "13": NavaidKind.DME,
}
_ILS_ROWS = frozenset("456789")
_MARKER_ROWS = frozenset("789")
# From this version, the terminal area and the region follow the ident.
_REGIONS_VERSION = 1100
# A glide slope's field is its angle in hundredths of a degree times this, plus its course.
_SLOPE_STEP = 1000


def read_nav_dat(lines: Iterable[str], file: str, rejections: Rejections) -> Iterator[Navaid]:
    """Raises InputError if the file is cut short. Rows of satellite approaches are passed over."""
    version, ended, line_number = 810, False, 0
    for line_number, line in enumerate(lines, 1):
        code, *fields = line.split() or [""]
        if code in _KINDS:
            ended = False
            try:
                yield _navaid(code, fields, version)
            except (ValueError, IndexError) as error:
                rejections.add("".join(fields[6:7]) or f"row {code}", f"{file}, line {line_number}", error)
        elif code == END_ROW:
            ended = True
        elif code.isdecimal() and len(code) in (3, 4):
            version = int(code)
    if not ended:
        raise cut_short(file, line_number)


def _navaid(code: str, fields: list[str], version: int) -> Navaid:
    kind, ident, words = _KINDS[code], fields[6].upper(), fields[7:]
    extra = number(fields[5], -1_000, 10_000_000)
    of_ils = code in _ILS_ROWS or (kind is NavaidKind.DME and "DME-ILS" in map(str.upper, words))
    more: dict[str, Any] = {}
    if version >= _REGIONS_VERSION:
        airport, words = words[0], words[2:]
        if code in _ILS_ROWS:
            more["airport"], more["runway"], words = airport.upper(), designator(words[0]), words[1:]
        elif of_ils:
            more["airport"], words = airport.upper(), ["DME-ILS"]
    elif code in _ILS_ROWS or (of_ils and len(words) > 2):
        more["airport"], more["runway"], words = words[0].upper(), designator(words[1]), words[2:]

    if kind is NavaidKind.GLIDE_SLOPE:
        hundredths, extra = divmod(extra, _SLOPE_STEP)
        more["slope_deg"] = hundredths / 100
    if code in _ILS_ROWS:
        # Later versions add the magnetic course times 360.
        more["course_deg"] = round(extra % 360, 3)
    elif kind is NavaidKind.VOR:
        more["variation_deg"] = extra
    elif kind is NavaidKind.DME:
        more["bias_m"] = round(extra * NAUTICAL_MILE_M, 3)
        if {"TACAN", "VORTAC"} & set(map(str.upper, words)):
            kind = NavaidKind.TACAN
    if code in _MARKER_ROWS:
        ident = ""
    else:
        more["khz"] = number(fields[3], 1, 130_000) * (1 if kind is NavaidKind.NDB else 10)
        more["range_m"] = number(fields[4], 0, 10_000) * NAUTICAL_MILE_M or None
    return Navaid(kind, ident, " ".join(words), *place(fields[0], fields[1]), height_m(fields[2]), **more)


def nav_dat_text(navaids: Iterable[Navaid], notice: str) -> str:
    """A part of an ILS must have its airport, runway and course. FlightGear pairs a DME only with an earlier row."""
    rows = sorted((_row_code(navaid), _row(navaid)) for navaid in navaids)
    return "\n".join(["I", f"810 Version - {one_line(notice)}", "", *(f"{code} {row}" for code, row in rows), "99\n"])


def _row_code(navaid: Navaid) -> int:
    name = navaid.name.upper()
    if navaid.kind is NavaidKind.LOCALISER:
        return 4 if name.startswith("ILS") or name.endswith("GS") else 5
    if navaid.kind in (NavaidKind.DME, NavaidKind.TACAN):
        return 12 if any(partner in name for partner in ("DME-ILS", "VOR-DME", "VORTAC")) else 13
    return next(int(code) for code, kind in _KINDS.items() if kind is navaid.kind)


def _row(navaid: Navaid) -> str:
    frequency = round(navaid.khz if navaid.kind is NavaidKind.NDB else navaid.khz / 10)
    extra = navaid.course_deg or navaid.variation_deg or navaid.bias_m / NAUTICAL_MILE_M
    extra += round((navaid.slope_deg or 0) * 100) * _SLOPE_STEP
    served = f"{one_word(navaid.airport)} {one_word(navaid.runway)} " if navaid.airport and navaid.runway else ""
    return (
        f"{navaid.lat:.8f} {navaid.lon:.8f} {round((navaid.elevation_m or 0) / FOOT_M)} {frequency} "
        f"{round((navaid.range_m or 0) / NAUTICAL_MILE_M)} {extra:.3f} {one_word(navaid.ident or '----')} "
        f"{served}{one_line(navaid.name) or navaid.kind.upper()}"
    )
