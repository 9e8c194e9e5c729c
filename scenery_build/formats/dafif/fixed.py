"""The fixed-width form: FILE0 (airports), FILE1 (heliports) and FILE2 (navaids), whole or as one cycle's changes."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats.air_tables import Cells, TableRow
from scenery_build.formats.dafif.values import AIRPORTS, HELIPORT, ILS, NAVAIDS, PADS, RADIOS, RUNWAYS, TRANSACTION

RECORD_BYTES = 142
_RECORD = re.compile(r"\d\d[AMD].{133}\d{6}", re.DOTALL)
_POSITION = r"[NS]\d{8}[EW]\d{9}"

# First and last position, from 1; then the decimals of a number whose point is left out.
Fields = dict[str, tuple[int, ...]]


class Layout(NamedTuple):
    """Where the fields of one type of record lie."""

    table: str
    first: Fields
    second: Fields | None = None  # in the record of the next type, which a deletion lacks


def _position(prefix: str, at: int) -> Fields:
    return {f"{prefix}WGS_LAT": (at, at + 8), f"{prefix}WGS_LONG": (at + 9, at + 18)}


def _lights(prefix: str, at: int, count: int) -> Fields:
    return {f"{prefix}LGT_SYS_{slot + 1}": (at + 2 * slot, at + 2 * slot + 1) for slot in range(count)}


_COMMON: Fields = {TRANSACTION: (3, 3), "ICAO": (4, 7), "ARPT_IDENT": (8, 14), "CYCLE_DATE": (137, 142)}
_AIRPORT: Fields = {"NAME": (15, 52), "FAA_HOST_ID": (55, 58), **_position("", 84), "ELEV": (103, 107)}
_RADIO = Layout(
    RADIOS,
    {"COMM_TYPE": (15, 18), "COMM_NAME": (19, 38)}
    | {f"FREQ_{slot + 1}": (41 + 9 * slot, 49 + 9 * slot) for slot in range(5)},
)
_AIRPORT_FILE = {
    1: Layout(AIRPORTS, _AIRPORT),
    2: Layout(
        RUNWAYS,
        {"HIGH_IDENT": (15, 17), "LOW_IDENT": (18, 20), "LENGTH": (29, 33), "RWY_WIDTH": (34, 38), "SURFACE": (39, 41)}
        | {**_position("HE_", 68), "HE_ELEV": (87, 92, 1), "HE_DT": (102, 105), **_lights("H", 112, 8)},
        {**_position("LE_", 40), "LE_ELEV": (59, 64, 1), "LE_DT": (74, 77), **_lights("L", 84, 8)}
        | {"LE_TRUE_HDG": (104, 107, 1), "CLD_RWY": (108, 108)},
    ),
    5: Layout(
        ILS,
        {"RWY_IDENT": (15, 17), "COMP_TYPE": (18, 18), "COLCTN": (19, 20), "NAME": (21, 58), "FREQ": (59, 66)}
        | {"CHAN": (67, 70), "GS_ANGLE": (71, 73, 2), "ELEV": (85, 89), **_position("", 90), "ILS_CAT": (115, 115)},
        {**_position("", 19), "NAV_IDENT": (38, 42), "MAG_VAR": (48, 59), "SLAVE_VAR": (60, 68)}
        | {"ILS_BRG": (69, 72, 1), "DME_BIAS": (79, 80, 1)},
    ),
    16: _RADIO,
}
_HELIPORT_FILE = {
    1: Layout(AIRPORTS, {**_AIRPORT, HELIPORT: (1, 2)}),
    # A pad has a position; a strip has two ends instead.
    2: Layout(
        PADS,
        {"PAD_NUMBER": (15, 16), "LENGTH": (17, 21), "RWY_WIDTH": (22, 26), "SURFACE": (27, 29), **_position("", 53)}
        | {**_lights("H", 74, 2), "HIGH_IDENT": (78, 80), **_position("HE_", 104), "HE_ELEV": (123, 128, 1)},
        {"LOW_IDENT": (23, 25), **_position("LE_", 49), "LE_ELEV": (68, 73, 1), **_lights("L", 77, 3)}
        | {"LE_TRUE_HDG": (87, 90, 1), "PAD_NAME": (92, 96)},
    ),
    13: _RADIO,
}
_NAVAID_FILE = {
    1: Layout(
        NAVAIDS,
        {"NAV_IDENT": (8, 11), "TYPE": (12, 12), "CTRY": (13, 14), "NAV_KEY_CD": (15, 16), "NAME": (19, 56)}
        | {"FREQ": (61, 68), "CHAN": (70, 73), "RCC": (74, 78), "NAV_RANGE": (92, 94)}
        | {"WGS_LAT": (117, 125), "WGS_LONG": (104, 113)},
        {"WGS_LONG": (17, 26), "SLAVED_VAR": (30, 38), "MAG_VAR": (39, 50), "ELEV": (51, 55)}
        | {**_position("DME_", 75), "DME_ELEV": (94, 98)},
    )
}
# Records that occur in one file only. A change file may have no airport record near its start.
_FREQUENCY = r"\d[\d. ]{7}[MK]"
_SIGNATURES = (
    (rf"01.{{92}}{_POSITION}...[NS]\d{{8}}", _NAVAID_FILE),
    (
        rf"01.{{81}}{_POSITION}.{{5}}[A-D]|02.{{65}}{_POSITION}|05.{{87}}{_POSITION}|16.{{38}}{_FREQUENCY}",
        _AIRPORT_FILE,
    ),
    (rf"01.{{81}}{_POSITION}|02.{{50}}{_POSITION}|13.{{38}}{_FREQUENCY}", _HELIPORT_FILE),
)


def layouts_of(head: bytes) -> dict[int, Layout] | None:
    """Tells the three files apart. None for anything else, waypoints too."""
    text = _joined(head.removeprefix(codecs.BOM_UTF8))
    for start in range(0, len(text), RECORD_BYTES):
        record = text[start : start + RECORD_BYTES]
        if not _RECORD.fullmatch(record):
            return None
        for signature, layouts in _SIGNATURES:
            if re.match(signature, record):
                return layouts
    return None


def fixed_rows(stream: IO[bytes], file: str, layouts: dict[int, Layout]) -> Iterator[TableRow]:
    """Yield a row for each record whose type has a layout. Raises InputError if half of one is missing."""
    records = enumerate(_records(iter(partial(stream.read, 2**20), b""), file), 1)
    for record_number, record in records:
        if layout := layouts.get(int(record[:2])):
            cells = Cells(_cut(record, _COMMON) | _cut(record, layout.first))
            if layout.second and record[2] != "D":
                _, second = next(records, (0, "00"))
                if int(second[:2]) != int(record[:2]) + 1 or second[7:14] != record[7:14]:
                    raise InputError(f"{file}, record {record_number}: its second half is missing. Fetch it again.")
                cells.update(_cut(second, layout.second))
            yield TableRow(layout.table, cells, f"{file}, record {record_number}")


def _joined(chunk: bytes) -> str:
    """The files have no line ends, but people add them to read the records."""
    return chunk.translate(None, b"\r\n\x1a").upper().decode("latin-1")


def _records(chunks: Iterable[bytes], file: str) -> Iterator[str]:
    rest, count = "", 0
    for chunk_number, chunk in enumerate(chunks):
        text = rest + _joined(chunk if chunk_number else chunk.removeprefix(codecs.BOM_UTF8))
        whole = len(text) - len(text) % RECORD_BYTES
        for start in range(0, whole, RECORD_BYTES):
            record, count = text[start : start + RECORD_BYTES], count + 1
            if _RECORD.fullmatch(record):
                yield record
            elif record.strip("^ "):
                raise InputError(
                    f"{file}, record {count}: this is not a DAFIF record of {RECORD_BYTES} bytes. "
                    "Use the file as it was published."
                )
        rest = text[whole:]
    if rest.strip("^ "):
        raise InputError(f"{file} is cut short in record {count + 1}, or has text added. Fetch it again.")


def _cut(record: str, fields: Fields) -> dict[str, str]:
    cells = {}
    for column, (first, last, *decimals) in fields.items():
        text = record[first - 1 : last].strip()
        if decimals and text[-1:].isdigit():
            text = f"{text[: -decimals[0]]}.{text[-decimals[0] :]}"
        # A slash stands for a tenth that is unknown.
        cells[column] = text.removesuffix("/") if decimals else text
    return cells
