"""Cuts the file into airports."""

from collections.abc import Iterable, Iterator

from scenery_build.errors import InputError
from scenery_build.formats.air_rows import END_ROW, AirportFilter, BadRow, Rejections, cut_short
from scenery_build.formats.apt_dat import codes
from scenery_build.formats.apt_dat.draft import AptRow, draft_airport, landing_place
from scenery_build.formats.apt_dat.outlines import NODE_ROWS
from scenery_build.model.airport import Airport

MAX_ROWS_PER_AIRPORT = 500_000
_HEADER_ROWS = frozenset(map(str, codes.AIRPORT_KINDS))
_BULK_ROWS = ("11", "12", "10", "2", "5")  # most of the file, and no header
# The version line of FlightGear's own file says this, and so does that of a region cut from it.
STOCK_NOTICE = "modified by the flightgear team"


def read_apt_dat(
    lines: Iterable[str], file: str, rejections: Rejections, wanted: AirportFilter | None = None, *, stock: bool = False
) -> Iterator[Airport]:
    """Yield the airports, or those that `wanted` accepts. Raises InputError if the file is cut short.

    As in FlightGear, the first airport of an identifier wins. `stock` says that the file is FlightGear's own, whatever
    its version line says.
    """
    seen = set()
    for header, rows, has_notice in _blocks(iter(lines), file, wanted):
        try:
            airport = draft_airport(header, rows, file, rejections, stock=stock or has_notice)
            if airport.ident in seen:
                raise BadRow("repeated-identifier", "an earlier airport has this identifier")
        except (ValueError, IndexError) as error:
            rejections.add("".join(header.fields[4:5]), f"{file}, line {header.line_number}", error)
        else:
            seen.add(airport.ident)
            yield airport


def _blocks(
    lines: Iterator[str], file: str, wanted: AirportFilter | None
) -> Iterator[tuple[AptRow, list[AptRow], bool]]:
    """Each airport's header and rows, and whether FlightGear's notice stands above it. Joined files read as one."""
    header: AptRow | None = None
    rows: list[AptRow] = []
    nodes: list[list[str]] = []
    stock, is_wanted, line_number, count = False, None, 0, 0
    for line_number, line in enumerate(lines, 1):
        if is_wanted is False and line.startswith(_BULK_ROWS):
            continue
        fields = line.split()
        if not fields:
            continue
        code = fields[0]
        if code in _HEADER_ROWS or code == END_ROW:
            if header and is_wanted is not False:
                yield header, rows, stock
            is_wanted = None if wanted else True
            header, rows, nodes, count = None if code == END_ROW else AptRow(line_number, fields, []), [], [], 0
        elif is_wanted is False:
            continue
        elif header is None:
            if code.isdigit():
                stock = STOCK_NOTICE in line.lower()
        elif (count := count + 1) > MAX_ROWS_PER_AIRPORT:
            raise InputError(
                f"{file}, line {header.line_number}: this airport is over the limit of {MAX_ROWS_PER_AIRPORT:,} rows. "
                "Simplify it, or take it out."
            )
        elif code in NODE_ROWS:
            nodes.append(fields)
        elif not code.startswith("#"):
            nodes = []
            rows.append(AptRow(line_number, fields, nodes, rows[-1].fields[0] if rows else ""))
            if wanted and is_wanted is None and (place := landing_place(fields)):
                is_wanted = wanted("".join(header.fields[4:5]).upper(), place)
    if header:
        raise cut_short(file, line_number)
