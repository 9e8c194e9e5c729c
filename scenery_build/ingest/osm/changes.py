"""OSM change files, and the extract that they make of an older one."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import osmium

from scenery_build.errors import InputError
from scenery_build.ingest.paths import InputFile

SEQUENCE_KEY = "osmosis_replication_sequence_number"
# Up to this size, an extract that does not say that it is sorted is sorted in memory.
_MAX_BYTES_TO_SORT = 16 * 2**20
# Replication servers name a change by the last three digits of its number.
_NUMBERED = re.compile(r"\d{3}\.osc", re.IGNORECASE)
_NUMBERS = 1_000
_IF_UNRELATED = "If the names are not the numbers of its replication server, rename the files."


def check_sequence(extract: InputFile, header: osmium.io.Header, changes: Sequence[InputFile]) -> None:
    """Raises InputError, naming the missing file, unless numbered changes run on from the extract with no gap."""
    numbered = [(int(change.name[:3]), change) for change in changes if _NUMBERED.fullmatch(change.name)]
    for (earlier, before), (later, after) in itertools.pairwise(numbered):
        if later != (wanted := (earlier + 1) % _NUMBERS):
            raise InputError(
                f"{before} is followed by {after}, not by {wanted:03}.osc.gz. Give every change, in order. "
                + _IF_UNRELATED
            )
    if numbered and (own := header.get(SEQUENCE_KEY)).isdecimal():
        # Changes that the extract has already are harmless, so long as the series reaches its own number.
        wanted = (int(own) + 1) % _NUMBERS
        if not {wanted, int(own) % _NUMBERS} & dict(numbered).keys():
            raise InputError(
                f"{extract} is edition {own}, so its next change is {wanted:03}.osc.gz, which is not given. "
                f"Add the changes from that one on, or download the extract again. {_IF_UNRELATED}"
            )


def apply_changes(extract: Path, changes: Iterable[InputFile], target: Path, header: osmium.io.Header) -> None:
    """From one PBF to another. Of each object, the highest version counts. Raises RuntimeError for a bad extract."""
    merger, source = osmium.MergeInputReader(), osmium.io.File(str(extract), "pbf")
    for change in changes:
        with change.open() as stream:
            content = stream.read()
        if b"<osmChange" not in content[:4096]:
            raise InputError(f"{change} is not an OSM change file. Download it again.")
        try:
            merger.add_buffer(content, "osc")
        except (RuntimeError, ValueError) as error:
            raise InputError(f"{change} is damaged or cut short ({error}). Download it again.") from error
    is_sorted = osmium.FileProcessor(source).header.get("sorting") == "Type_then_ID"
    if not is_sorted and extract.stat().st_size <= _MAX_BYTES_TO_SORT:
        sorter = osmium.MergeInputReader()
        sorter.add_buffer(extract.read_bytes(), "pbf")
        _merge(sorter, osmium.io.FileBuffer(b"", "opl"), target, header)
        _merge(merger, osmium.io.FileBuffer(target.read_bytes(), "pbf"), target, header)
    else:
        _merge(merger, source, target, header)


def _merge(
    merger: osmium.MergeInputReader, source: osmium.io.File | osmium.io.FileBuffer, to: Path, header: osmium.io.Header
) -> None:
    header.set("sorting", "Type_then_ID")
    writer = osmium.io.Writer(osmium.io.File(str(to), "pbf,pbf_compression_level=1"), header, overwrite=True)
    with osmium.io.Reader(source) as reader:
        merger.apply_to_reader(reader, writer)
    writer.close()
