"""What the readers of airport data share: lines, values, limits and the rejection of a row."""

import io
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, TypeAlias

from scenery_build.errors import InputError
from scenery_build.geometry.courses import Place
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.sources import Repair

NAUTICAL_MILE_M = 1852.0
MAX_LINE_CHARACTERS = 65_536
LOWEST_FT, HIGHEST_FT = -1_500, 30_000
END_ROW = "99"  # of apt.dat and nav.dat
UNREADABLE = "unreadable-row"

_GROUPED_DIGITS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_NUMBERED = re.compile(r"0?(\d{1,2})([A-Z]?)")


# Takes an airport's identifier and a position on it, and tells whether to read it.
AirportFilter: TypeAlias = Callable[[str, Place], bool]


class BadRow(ValueError):
    """Leaves one row out, under a stable code. Any other ValueError counts as UNREADABLE."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


@dataclass
class Rejections:
    """The rows that were left out of one data set."""

    rows: list[Repair] = field(default_factory=list)

    def add(self, what: str, place: str, error: ValueError | IndexError) -> None:
        """`what` names the airport, runway or navaid, and `place` its file and line."""
        code = error.code if isinstance(error, BadRow) else UNREADABLE
        detail = "it has too few fields" if isinstance(error, IndexError) else str(error)
        self.rows.append(Repair(code, what[:80], f"{detail[:200]} ({place})"))


def text_lines(stream: IO[bytes], file: str) -> Iterator[str]:
    """Return the lines of a UTF-8 stream, one by one. Raises InputError for one that is too long to be airport data."""
    return chain.from_iterable(_line_batches(io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace"), file))


def _line_batches(text: IO[str], file: str) -> Iterator[list[str]]:
    """The world's apt.dat has millions of lines, which are too many to read singly."""
    lines_read = 0
    # Only the line that a batch ends in can be over the limit.
    while batch := text.read(MAX_LINE_CHARACTERS):
        lines = io.StringIO(batch + text.readline(MAX_LINE_CHARACTERS + 1)).readlines()
        lines_read += len(lines)
        if len(lines[-1]) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{file}, line {lines_read}: it is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Check that the file is airport data, and that its line ends are intact."
            )
        yield lines


def cut_short(file: str, last_line: int) -> InputError:
    """Return the error for an apt.dat or nav.dat that lacks its closing row."""
    return InputError(
        f"{file} is cut short: it ends at line {last_line} without the closing row {END_ROW}. "
        f"Fetch it again or, if it is whole, add a last line that reads {END_ROW}."
    )


def number(text: str, low: float = -1e6, high: float = 1e6) -> float:
    """Takes a decimal comma and a typographic minus too."""
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text[:30]!r} is not a plain number")
    if not low <= value <= high:
        raise BadRow("out-of-range", f"{text[:30]} is not between {low:g} and {high:g}")
    return value


def feet_m(text: str, low_ft: float = 0, high_ft: float = 1e6) -> float:
    """Feet are published whole or to a tenth, so three digits after a mark may be thousands."""
    if _GROUPED_DIGITS.fullmatch(text):
        raise ValueError(f"{text!r} may be thousands or decimals: save numbers with no thousands separator")
    return round(number(text, low_ft, high_ft) * FOOT_M, 4)


def height_m(feet: str) -> float | None:
    """Return feet as metres, or None for an empty field. Raises BadRow for a height that no ground has."""
    return feet_m(feet, LOWEST_FT, HIGHEST_FT) if feet else None


def heading(text: str) -> float:
    """Return degrees from 0 to 360. Raises BadRow for what is no heading."""
    return number(text, -720, 720) % 360


def place(lat: str, lon: str) -> Place:
    """Return the place that two fields of degrees give. Raises BadRow if one is empty or off the globe."""
    if not (lat and lon):
        raise BadRow("no-position", "it has no coordinates")
    return Place(number(lon, -180, 180), number(lat, -90, 90))


def designator(text: str) -> str:
    """A runway end's name as it is painted and as FlightGear looks it up: "9l" is "09L"."""
    name = "".join(text.upper().split())
    match = _NUMBERED.fullmatch(name)
    return f"{int(match[1]):02d}{match[2]}" if match else name


def one_line(text: str) -> str:
    """Text that cannot start a row of its own in a file that we write."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def one_word(text: str) -> str:
    """Return the text as one field of a row: with underscores for its spaces, and never empty."""
    return one_line(text).replace(" ", "_") or "_"
