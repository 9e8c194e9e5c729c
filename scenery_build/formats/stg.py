"""STG files: the list of what FlightGear loads for one bucket."""

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats.limited import read_limited
from scenery_build.geometry.grid import BUCKET_NUMBER_LIMIT, Bucket, wrapped_lon
from scenery_build.model.mesh import Placement

SIGNATURE = "# scenery-build"
_JOINED_TO = "# joined to"
MAX_STG_BYTES = 32 << 20
MAX_STG_LINES = 250_000
BASE, OBJECT, SHARED, STATIC, SIGN = "OBJECT_BASE", "OBJECT", "OBJECT_SHARED", "OBJECT_STATIC", "OBJECT_SIGN"
BUILDING_MESH, BUILDING_LIST = "OBJECT_BUILDING_MESH_ROUGH", "BUILDING_LIST"
ABOVE_GROUND = "_AGL"  # after a verb, whose height then counts from the ground
PLACING_VERBS = frozenset(
    [verb + height for verb in (SHARED, STATIC, SIGN) for height in ("", ABOVE_GROUND)]
    + [f"OBJECT_{what}_{detail}" for what in ("BUILDING_MESH", "ROAD", "RAILWAY") for detail in ("ROUGH", "DETAILED")]
)
# FlightGear 2024.1 added these. A light's name is no file, and an instanced model is shared and also names a list.
LIGHT, INSTANCED = "OBJECT_LIGHT", "OBJECT_INSTANCED"
# The field in which each verb has its longitude, or None if it has no position.
_LON_FIELD: dict[str, int | None] = {
    **dict.fromkeys([BASE, OBJECT, "LINE_FEATURE_LIST", "COASTLINE_LIST"]),
    **dict.fromkeys([*PLACING_VERBS, LIGHT, "LIGHT_LIST"], 2),
    **dict.fromkeys([BUILDING_LIST, "TREE_LIST"], 3),
    INSTANCED: 4,
}

# A line has no quoting: white space ends a field and "#" starts a comment.
BREAKS_A_FIELD = re.compile(r"[\s#\x00-\x1f\x7f]")
_LEAVES_THE_ROOT = re.compile(r"^[/\\]|^\w:|(^|[/\\])\.\.([/\\]|$)")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


class StgEntry(NamedTuple):
    """One line that FlightGear can use."""

    line: int
    verb: str
    name: str  # of a file, or a sign's text
    position: tuple[float, float] | None  # longitude and latitude; a BTG has none
    height_m: float = 0.0  # above sea level; above the ground if the verb ends in _AGL
    angles: str = ""  # the numbers after a model's height, as written: heading, pitch, roll and radius
    instances: str = ""  # the file that lists where an instanced model stands

    @property
    def heading_deg(self) -> float:
        """Counter-clockwise."""
        return float(self.angles.partition(" ")[0] or 0)


class Stg(NamedTuple):
    """A file's lines. It is `ours` if this program signed it."""

    ours: bool
    entries: list[StgEntry]
    bad_lines: list[tuple[int, str]]  # the line's number, and what is wrong with it
    joined_to: tuple[Bucket, ...] = ()  # other scenery's buckets, whose vertices this tile's border took


def joined_line(bucket: Bucket) -> str:
    """Return the comment that tells `verify` that a tile's border has the vertices of someone else's bucket."""
    return f"{_JOINED_TO} {bucket.number}"


def signed_stg(lines: Iterable[str]) -> bytes:
    """Return a file of these lines, under the comment that marks it as this program's."""
    return "\n".join([SIGNATURE, *lines, ""]).encode()


def placing_line(placement: Placement) -> str:
    """Return the line for a shared model or a sign. Raises InputError for a path that FlightGear cannot load."""
    what, lon, lat, height_m, heading_deg, sign_size = placement
    # SimGear's headings turn counter-clockwise.
    where = f"{wrapped_lon(lon):.7f} {lat:.7f} {height_m:z.2f} {round(-heading_deg, 2) % 360:.2f}"
    if sign_size:
        return f"{SIGN} {BREAKS_A_FIELD.sub('_', what)} {where} {sign_size}"  # "_" is a sign's space
    if BREAKS_A_FIELD.search(what) or _LEAVES_THE_ROOT.search(what):
        raise InputError(
            f"FlightGear cannot load the model {what!r}: its path must lie inside the scenery folder and hold "
            "no space or '#'. Rename it."
        )
    return f"{SHARED} {what} {where}"


def read_stg(path: Path) -> Stg:
    """Return a file's entries. Raises InputError if it cannot be read, or is no STG file."""
    return decode_stg(read_limited(path, MAX_STG_BYTES), str(path))


def decode_stg(content: bytes, name: str) -> Stg:
    """Reads as SimGear does: a line that it cannot use is reported, and the rest still count."""
    if b"\0" in content:
        raise InputError(f"{name} is not an STG file: it is not plain text. Save it as UTF-8, or build it again.")
    if b"\r" in content and b"\n" not in content:
        raise InputError(f"{name} ends its lines with carriage returns alone. FlightGear needs line feeds.")
    if content.count(b"\n") > MAX_STG_LINES:
        raise InputError(f"{name} is over the limit of {MAX_STG_LINES:,} lines for an STG file.")
    joined = map(int, re.findall(rb"\n%b (\d{1,7})\b" % _JOINED_TO.encode(), content))
    joined_to = tuple(Bucket.from_index(number) for number in joined if number < BUCKET_NUMBER_LIMIT)
    stg = Stg(content.startswith(SIGNATURE.encode()), [], [], joined_to)
    for number, line in enumerate(content.split(b"\n"), start=1):
        if fields := line.partition(b"#")[0].split(maxsplit=9):
            try:
                stg.entries.append(_entry(number, fields))
            except ValueError as error:
                stg.bad_lines.append((number, str(error)))
    return stg


def _entry(line: int, fields: list[bytes]) -> StgEntry:
    verb = fields[0].decode(errors="replace")
    if verb.startswith("\ufeff"):
        raise ValueError("FlightGear skips a line that starts with a byte order mark; save the file without one")
    if verb not in _LON_FIELD:
        raise ValueError(f"FlightGear does not know the verb {verb[:40]!r}")
    if len(fields) < 2:
        raise ValueError(f"{verb} names no file")
    name = fields[1].decode(errors="replace")
    if (first := _LON_FIELD[verb]) is None:
        return StgEntry(line, verb, name, None)
    numbers = fields[first : first + 3]
    if len(numbers) < 3 or not all(map(_NUMBER.fullmatch, numbers)):
        raise ValueError(f"{verb} needs a longitude, a latitude and a height, as numbers with a decimal point")
    lon, lat = float(numbers[0]), float(numbers[1])
    if not (abs(lon) <= 360 and abs(lat) <= 90):
        raise ValueError(f"{verb} at {lon:g} {lat:g} is not on the globe; longitude comes first")
    angles = b" ".join(takewhile(_NUMBER.fullmatch, fields[5:9])).decode() if verb in PLACING_VERBS else ""
    instances = fields[2].decode(errors="replace") if verb == INSTANCED else ""
    return StgEntry(line, verb, name, (lon, lat), float(numbers[2]), angles, instances)
