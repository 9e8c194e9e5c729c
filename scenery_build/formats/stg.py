"""STG files: the list of what FlightGear loads for one bucket."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats.limited import read_limited
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.model.mesh import Placement

SIGNATURE = "# scenery-build"
MAX_STG_BYTES = 32 << 20
MAX_STG_LINES = 250_000
BASE, OBJECT, SHARED, STATIC, SIGN = "OBJECT_BASE", "OBJECT", "OBJECT_SHARED", "OBJECT_STATIC", "OBJECT_SIGN"
PLACING_VERBS = frozenset(
    [verb + height for verb in (SHARED, STATIC, SIGN) for height in ("", "_AGL")]
    + [f"OBJECT_{what}_{detail}" for what in ("BUILDING_MESH", "ROAD", "RAILWAY") for detail in ("ROUGH", "DETAILED")]
)
BUILDING_LIST = "BUILDING_LIST"

# A line has no quoting: white space ends a field and "#" starts a comment.
_BREAKS_A_FIELD = re.compile(r"[\s#\x00-\x1f\x7f]")
_LEAVES_THE_ROOT = re.compile(r"^[/\\]|^\w:|(^|[/\\])\.\.([/\\]|$)")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


class StgEntry(NamedTuple):
    line: int
    verb: str
    name: str  # of a file, or a sign's text
    position: tuple[float, float] | None  # longitude and latitude; a BTG has none


class Stg(NamedTuple):
    ours: bool
    entries: list[StgEntry]
    bad_lines: list[tuple[int, str]]  # the line's number, and what is wrong with it


def encode_stg(base: str, objects: Iterable[str], placements: Iterable[Placement]) -> bytes:
    """`base` and `objects` name BTG files in the same folder."""
    lines = [SIGNATURE, f"{BASE} {base}", *(f"{OBJECT} {name}" for name in objects)]
    lines += [_placing_line(placement) for placement in placements if placement.what]
    return "\n".join([*lines, ""]).encode()


def _placing_line(placement: Placement) -> str:
    what, lon, lat, height_m, heading_deg, sign_size = placement
    # SimGear's headings turn counter-clockwise.
    where = f"{wrapped_lon(lon):.7f} {lat:.7f} {height_m:z.2f} {round(-heading_deg, 2) % 360:.2f}"
    if sign_size:
        return f"{SIGN} {_BREAKS_A_FIELD.sub('_', what)} {where} {sign_size}"  # "_" is a sign's space
    if _BREAKS_A_FIELD.search(what) or _LEAVES_THE_ROOT.search(what):
        raise InputError(
            f"FlightGear cannot load the model {what!r}: its path must lie inside the scenery folder and hold "
            "no space or '#'. Rename it."
        )
    return f"{SHARED} {what} {where}"


def read_stg(path: Path) -> Stg:
    return decode_stg(read_limited(path, MAX_STG_BYTES), str(path))


def decode_stg(content: bytes, name: str) -> Stg:
    """Reads as SimGear does: a line that it cannot use is reported, and the rest still count."""
    if b"\0" in content:
        raise InputError(f"{name} is not an STG file: it is not plain text. Save it as UTF-8, or build it again.")
    if b"\r" in content and b"\n" not in content:
        raise InputError(f"{name} ends its lines with carriage returns alone. FlightGear needs line feeds.")
    if content.count(b"\n") > MAX_STG_LINES:
        raise InputError(f"{name} is over the limit of {MAX_STG_LINES:,} lines for an STG file.")
    stg = Stg(content.startswith(SIGNATURE.encode()), [], [])
    for number, line in enumerate(content.split(b"\n"), start=1):
        if fields := line.partition(b"#")[0].split(maxsplit=6):
            try:
                stg.entries.append(_entry(number, fields))
            except ValueError as error:
                stg.bad_lines.append((number, str(error)))
    return stg


def _entry(line: int, fields: list[bytes]) -> StgEntry:
    verb = fields[0].decode(errors="replace")
    if verb.startswith("\ufeff"):
        raise ValueError("FlightGear skips a line that starts with a byte order mark; save the file without one")
    if verb not in (BASE, OBJECT, BUILDING_LIST) and verb not in PLACING_VERBS:
        raise ValueError(f"FlightGear does not know the verb {verb[:40]!r}")
    if len(fields) < 2:
        raise ValueError(f"{verb} names no file")
    name = fields[1].decode(errors="replace")
    if verb in (BASE, OBJECT):
        return StgEntry(line, verb, name, None)
    numbers = fields[3:6] if verb == BUILDING_LIST else fields[2:5]
    if len(numbers) < 3 or not all(map(_NUMBER.fullmatch, numbers)):
        raise ValueError(f"{verb} needs a longitude, a latitude and a height, as numbers with a decimal point")
    lon, lat = float(numbers[0]), float(numbers[1])
    if not (abs(lon) <= 360 and abs(lat) <= 90):
        raise ValueError(f"{verb} at {lon:g} {lat:g} is not on the globe; longitude comes first")
    return StgEntry(line, verb, name, (lon, lat))
