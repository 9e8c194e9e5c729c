"""Airports and navaids from apt.dat, nav.dat, DAFIF and OurAirports, which are told apart by content."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats.air_rows import UNREADABLE, Rejections, text_lines
from scenery_build.formats.air_tables import TableRow, find_header, nearest_table, table_rows
from scenery_build.formats.apt_dat import read_apt_dat
from scenery_build.formats.dafif import values as dafif
from scenery_build.formats.dafif.entries import dafif_entries
from scenery_build.formats.dafif.fixed import fixed_rows, layouts_of
from scenery_build.formats.nav_dat import read_nav_dat
from scenery_build.formats.ourairports import entries as ourairports
from scenery_build.ingest.airports_files import (
    AirportSelection,
    credit_of,
    is_in_data_folder,
    is_stock,
    without_rest_of_data_folders,
)
from scenery_build.ingest.airports_records import AnyEntry, count_parts, index_record, record_of
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.air_entries import STOCK_AIRPORTS, STOCK_ILS, AirportEntry, NavaidEntry
from scenery_build.model.airport import Origin
from scenery_build.model.records import PlaceRecord
from scenery_build.settings.sources import IngestOptions

HEAD_BYTES = 2**17
MAX_RUNWAYS_PER_AIRPORT = 200
_NAMED_REJECTIONS = 5
# Rows that say too little, as thousands do, rather than something wrong.
_ROUTINE_REJECTIONS = frozenset({"closed", "no-position", "no-size", "no-frequency", "too-few-nodes"})
_TABLES = dafif.TABLES | ourairports.TABLES
# The tables that describe the airports of another.
_PARENTS = {
    **dict.fromkeys((dafif.RUNWAYS, dafif.RADIOS, dafif.ILS), dafif.AIRPORTS),
    **dict.fromkeys((ourairports.RUNWAYS, ourairports.FREQUENCIES), ourairports.AIRPORTS),
}
_APT_ROW = re.compile(r"[ \t]*(1|16|17)\s+-?\d+([.,]\d+)?\s+\d\s+\d\s+\S")
_NAV_ROW = re.compile(r"[ \t]*([2-9]|1[23])(\s+[-+]?\d+[.,]\d+){2}(\s+-?[\d.,]+){4}\s+\S")


class _Form(NamedTuple):
    origin: Origin
    table: str = ""


def airport_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """Each table of airports with the tables that describe them; every other file alone."""
    alone, families = [], defaultdict[str, list[tuple[str, InputFile]]](list)
    for file in without_rest_of_data_folders(files):
        try:
            form = _form(head := _head(file))
        except InputError:
            alone.append((file,))
            continue
        if form and (form.table in _PARENTS or form.table in _PARENTS.values()):
            families[_PARENTS.get(form.table, form.table)].append((form.table, file))
        elif form or file.named or _is_utf16_data(head):
            alone.append((file,))
    return [group for parent, members in families.items() for group in _joined(parent, members)] + [*alone]


def read_airports(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[PlaceRecord]:
    """Yield the records of one data set, or those that the buckets within `options.bounds` need."""
    head = _head(files[0])
    form = _known_form(files[0], head)
    selection = AirportSelection(options.served, in_data_folder=is_in_data_folder(files[0], form.origin))
    notes.credit, notes.extent = credit_of(files[0], form.origin, head), options.served
    if parent := _PARENTS.get(form.table):
        raise InputError(f"{files[0]} needs its table of airports, {parent}. Name both, or their folder.")
    rejections, stored, garbled = Rejections(), 0, []
    for entry in selection.select(_entries(files, form, rejections, selection)):
        record, counts = record_of(entry), count_parts(entry)
        if counts["runways"] > MAX_RUNWAYS_PER_AIRPORT:
            raise InputError(
                f"{files[0]}: {record.ident} is over the limit of {MAX_RUNWAYS_PER_AIRPORT} runways. Take some out."
            )
        if "\N{REPLACEMENT CHARACTER}" in record.name:
            garbled.append(record.name)
        notes.counts.update(counts)
        stored += 1
        yield record
    offered = len(selection.idents) + selection.navaids
    if selection.is_whole and is_stock(files[0], form.origin, head):
        is_apt = form.origin is Origin.APT_DAT
        yield (
            index_record(STOCK_AIRPORTS, selection.idents)
            if is_apt
            else index_record(STOCK_ILS, selection.idents_with_ils)
        )
    _report_rejections(files[0], rejections, max(stored, offered) if options.bounds else stored, notes)
    if is_in_data_folder(files[0], form.origin):
        notes.warnings.clear()  # FlightGear's own wrong rows are not the maker's to mend; they are still counted
    elif garbled:
        notes.warnings.append(
            f"{files[0]} is not UTF-8, so names such as {garbled[0]!r} lost letters. Save it as UTF-8."
        )
    if stored and form.table in _PARENTS.values() and not (notes.counts["runways"] or notes.counts["helipads"]):
        notes.warnings.append(f"{files[0]} came with no usable runway. Name its table of runways too, or their folder.")


def _report_rejections(file: InputFile, rejections: Rejections, readable: int, notes: Notes) -> None:
    unreadable = [row for row in rejections.rows if row.code == UNREADABLE]
    if rejections.rows and len(unreadable) >= readable:
        first = (unreadable or rejections.rows)[0]
        raise InputError(f"{file}: too little of it can be read. For one, {first.where}: {first.detail}.")
    for row in rejections.rows:
        notes.repaired(row)
    wrong = [row for row in rejections.rows if row.code not in _ROUTINE_REJECTIONS]
    notes.warnings += [f"{row.where} is left out: {row.detail}." for row in wrong[:_NAMED_REJECTIONS]]
    if len(wrong) > _NAMED_REJECTIONS:
        notes.warnings.append(f"{len(wrong) - _NAMED_REJECTIONS:,} more wrong rows are left out; -v names them.")


def _joined(parent: str, members: list[tuple[str, InputFile]]) -> list[tuple[InputFile, ...]]:
    """By folder, unless there is only one table of airports for all to belong to."""
    by_folder = sum(table == parent for table, _ in members) > 1
    groups = defaultdict(list)
    for _, file in sorted(members, key=lambda member: (member[0] != parent, member[0], str(member[1]))):
        groups[file.folder if by_folder else ""].append(file)
    return [tuple(group) for group in groups.values()]


def _head(file: InputFile) -> bytes:
    with file.open() as stream:
        return stream.read(HEAD_BYTES)


def _form(head: bytes) -> _Form | None:
    if layouts_of(head):
        return _Form(Origin.DAFIF)
    lines = head.decode("utf-8-sig", errors="replace").splitlines()
    if header := find_header(lines, _TABLES):
        return _Form(Origin.DAFIF if header.table in dafif.TABLES else Origin.OURAIRPORTS, header.table)
    for line in lines:
        if _APT_ROW.match(line):
            return _Form(Origin.APT_DAT)
        if _NAV_ROW.match(line):
            return _Form(Origin.NAV_DAT)
    return None


def _is_utf16_data(head: bytes) -> bool:
    marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return marked and _form(head.decode("utf-16", errors="replace").encode()) is not None


def _known_form(file: InputFile, head: bytes) -> _Form:
    if form := _form(head):
        return form
    if not head.strip():
        raise InputError(f"{file} is empty. Fetch it again.")
    if _is_utf16_data(head):
        raise InputError(f"{file} is UTF-16 text. Save it as UTF-8.")
    if nearest := nearest_table(head.decode("utf-8-sig", errors="replace").partition("\n")[0], _TABLES):
        raise InputError(f"{file} looks like {nearest[0]}, but lacks the column {nearest[1]}. Put it back.")
    raise InputError(
        f"{file} is not apt.dat, nav.dat, DAFIF or an OurAirports table. A table needs its header row with the "
        "published column names, and fixed-width DAFIF must begin with its first record."
    )


def _entries(
    files: tuple[InputFile, ...], form: _Form, rejections: Rejections, selection: AirportSelection
) -> Iterator[AnyEntry]:
    if form.origin is Origin.OURAIRPORTS:
        yield from ourairports.ourairports_entries(_table_rows(files), rejections, selection.wants)
        return
    if form.table:
        yield from dafif_entries(_table_rows(files), rejections)
        return
    (file,), name = files, str(files[0])
    layouts = layouts_of(_head(file))
    with file.open() as stream:
        if layouts:
            yield from dafif_entries(fixed_rows(stream, name, layouts), rejections)
        elif form.origin is Origin.APT_DAT:
            lines, stock = text_lines(stream, name), is_in_data_folder(file, form.origin)
            yield from map(AirportEntry, read_apt_dat(lines, name, rejections, selection.wants, stock=stock))
        else:
            for navaid in read_nav_dat(text_lines(stream, name), name, rejections):
                yield NavaidEntry(navaid.lon, navaid.lat, (navaid,))


def _table_rows(files: Iterable[InputFile]) -> Iterator[TableRow]:
    for file in files:
        with file.open() as stream:
            yield from table_rows(text_lines(stream, str(file)), str(file), _TABLES)
