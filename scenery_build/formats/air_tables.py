"""Tables with a header row, as published or as a spreadsheet saves them."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from scenery_build.errors import InputError

SEPARATORS = ",\t;|"
MAX_TITLE_LINES = 20


class Cells(dict[str, str]):
    """A row by upper-case column name. A column that the table lacks is empty."""

    def __missing__(self, column: str) -> str:
        return ""


class TableRow(NamedTuple):
    """One row of a table of airport data, and where it was read."""

    table: str
    cells: Cells
    place: str  # the file and line


class Header(NamedTuple):
    """What the first row of a table says of the rest."""

    table: str
    columns: list[str]
    separator: str
    line_number: int


def find_header(lines: Iterable[str], tables: Mapping[str, set[str]]) -> Header | None:
    """The first line that has all the columns by which one of the tables is known."""
    for line_number, line in enumerate(islice(lines, MAX_TITLE_LINES + 1), 1):
        for separator in SEPARATORS:
            columns = _column_names(line, separator)
            for table, required in tables.items():
                if required.issubset(columns):
                    return Header(table, columns, separator, line_number)
    return None


def nearest_table(line: str, tables: Mapping[str, set[str]]) -> tuple[str, str] | None:
    """The table whose header this would be but for one column, and that column."""
    for separator in SEPARATORS:
        for table, required in tables.items():
            if len(missing := required.difference(_column_names(line, separator))) == 1:
                return table, missing.pop()
    return None


def table_rows(lines: Iterator[str], file: str, tables: Mapping[str, set[str]]) -> Iterator[TableRow]:
    """Raises InputError where the cells no longer line up with the header."""
    header = find_header(lines, tables)
    if header is None:
        raise InputError(f"{file} has no header row in its first {MAX_TITLE_LINES + 1} lines. Put the header back.")
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:  # noqa: UP028
            yield last_line

    # Between tabs DAFIF has quotes as ordinary text, so an odd one must not swallow the rows after it.
    tabbed = header.separator == "\t"
    reader = (
        csv.reader(remembered(), delimiter="\t", quoting=csv.QUOTE_NONE)
        if tabbed
        else csv.reader(remembered(), delimiter=header.separator, skipinitialspace=True)
    )
    width = len(header.columns)
    try:
        for row in reader:
            place = f"{file}, line {header.line_number + reader.line_num}"
            values = [_unquoted(cell.strip()) for cell in row] if tabbed else list(map(str.strip, row))
            if not any(values) or (values[0].upper() == header.columns[0] != ""):
                continue
            if any(values[width:]):
                raise InputError(
                    f"{place}: it has {len(values)} cells under {width} column names. "
                    f"Put quotes around each value that holds {header.separator!r}."
                )
            if len(values) < width and not last_line.endswith("\n"):
                raise InputError(f"{place}: the file is cut short in this row. Fetch or save it again.")
            yield TableRow(header.table, Cells(zip(header.columns, map(_plain, values), strict=False)), place)
    except csv.Error as error:
        line_number = header.line_number + reader.line_num
        raise InputError(f"{file}, line {line_number}: {error}. Look above it for a quote left open.") from None


def _column_names(line: str, separator: str) -> list[str]:
    return ["_".join(name.replace('"', " ").upper().split()) for name in line.split(separator)]


def _plain(cell: str) -> str:
    """Codes and runway numbers come back from a data frame as 14.0."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
