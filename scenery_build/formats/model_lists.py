"""Lists of models to place: FlightGear's STG files, and tables."""

import re
from collections.abc import Iterator
from itertools import product
from typing import IO, NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.air_rows import number, place, text_lines
from scenery_build.formats.air_tables import Cells, find_header, table_rows

_MODEL, _LON, _LAT = ("MODEL", "PATH", "FILE"), ("LON", "LONGITUDE"), ("LAT", "LATITUDE")
_HEADING, _ABOVE_GROUND, _ABOVE_SEA = ("HEADING_DEG", "HEADING"), ("ABOVE_GROUND_M",), ("ELEVATION_M",)
_TABLES = {" ".join(columns): set(columns) for columns in product(_MODEL, _LON, _LAT)}
_KNOWN_COLUMNS = {*_MODEL, *_LON, *_LAT, *_HEADING, *_ABOVE_GROUND, *_ABOVE_SEA}
# Another column that begins so is meant to place the model, and must not be passed over like a note.
_PLACING_WORDS = ("ELEV", "ALT", "HEIGHT", "ABOVE", "AGL", "HEAD", "HDG", "OFFSET")
_THOUSANDS = re.compile(r"[1-9]([.,])\d{3}")  # unless the position has the same decimal mark


class ListedModel(NamedTuple):
    where: str  # the file and line
    verb: str  # stg.STATIC, stg.SHARED or stg.SIGN; "" if the list does not say
    name: str
    lon: float
    lat: float
    height_m: float
    above_sea: bool  # else the height is above the ground
    angles: str  # as in an STG line: the heading anticlockwise, and perhaps more


def stg_models(content: bytes, file: str) -> Iterator[ListedModel]:
    """Yield the models and signs. Raises InputError for a wrong line, or one that places anything else but terrain."""
    listing = stg.decode_stg(content.removeprefix(b"\xef\xbb\xbf"), file)
    for line, fault in listing.bad_lines:
        raise InputError(f"{file}, line {line}: {fault}. Mend the line, or take it out.")
    for entry in listing.entries:
        where, verb = f"{file}, line {entry.line}", entry.verb.removesuffix(stg.ABOVE_GROUND)
        if verb in (stg.STATIC, stg.SHARED, stg.SIGN) and entry.position:
            yield ListedModel(
                where, verb, entry.name, *entry.position, entry.height_m, verb == entry.verb, entry.angles
            )
        elif verb not in (stg.BASE, stg.OBJECT):
            raise InputError(f"{where}: {verb} places no model. Put such lines in the scenery's Objects/ yourself.")


def table_models(stream: IO[bytes], file: str) -> Iterator[ListedModel]:
    """Yield a model for each row. Raises InputError for a wrong row or header."""
    lines = list(text_lines(stream, file))
    if not (header := find_header(lines, _TABLES)):
        remedy = "Save it as UTF-8" if lines and "\0" in lines[0] else "Its first row must name model, lon and lat"
        raise InputError(f"{file} is no table of models. {remedy}.")
    for column in header.columns:
        if column.startswith(_PLACING_WORDS) and column not in _KNOWN_COLUMNS:
            raise InputError(
                f"{file} has a column {column.lower()}. Call it heading_deg, above_ground_m or elevation_m."
            )
    lines[-1] += "\n"  # a typed row may leave out its last cells, and does not show that the file is cut short
    for _, cells, where in table_rows(iter(lines), file, _TABLES):
        try:
            yield _row_model(cells, where)
        except ValueError as error:
            raise InputError(f"{where}: {error}. Mend the row, or take it out.") from None


def _row_model(cells: Cells, where: str) -> ListedModel:
    name, lon, lat, heading, above_ground, above_sea = (
        next(filter(None, map(cells.__getitem__, names)), "")
        for names in (_MODEL, _LON, _LAT, _HEADING, _ABOVE_GROUND, _ABOVE_SEA)
    )
    if not name:
        raise ValueError("it names no model")
    if above_ground and above_sea:
        raise ValueError("it gives both above_ground_m and elevation_m")
    height = above_sea or above_ground or "0"
    if (mark := _THOUSANDS.fullmatch(height)) and mark[1] != ("," if "," in lon + lat else "."):
        raise ValueError(f"{height!r} may be thousands or decimals: save numbers with no thousands separator")
    height_m = number(height, -1_000, 10_000)
    angles = f"{-number(heading or '0', -360, 360) % 360:g}"
    return ListedModel(where, "", name.replace("\\", "/"), *place(lat, lon), height_m, bool(above_sea), angles)
