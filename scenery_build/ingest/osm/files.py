"""Any OSM file, with its changes, as one PBF on disk: only that format can be read in parts."""

import ctypes
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import osmium

from scenery_build.errors import InputError
from scenery_build.ingest.osm.changes import apply_changes, check_sequence
from scenery_build.ingest.osm.datasets import is_change
from scenery_build.ingest.osm.pbf import has_usual_packing
from scenery_build.ingest.paths import InputFile

_COPY_FORMAT = "pbf,locations_on_ways=true,add_metadata=version,pbf_compression_level=1"
_DELETED_IN_JOSM = re.compile(rb"<(node|way|relation) id='(-?\d+)'[^>]{0,200}? action='delete'")


class OsmFile(NamedTuple):
    label: str
    pbf: Path
    deleted: dict[str, list[int]]  # by type, the ids of what an editor saved although its user had deleted it


@contextmanager
def open_osm(file: InputFile, changes: Sequence[InputFile]) -> Iterator[OsmFile]:
    """osmium's own errors, such as RuntimeError, are left to the caller."""
    if is_change(file):
        raise InputError(f"{file} holds changes. Name the extract that they belong to just before them.")
    with ExitStack() as stack:
        is_pbf = _is_pbf(file)
        # osmium unpacks XML as it reads.
        as_it_lies = file.is_plain or not (file.members or is_pbf)
        path = file.path.absolute() if as_it_lies else stack.enter_context(file.on_disk())
        packing = path.suffix.lower() if path.name != file.name else ""
        source = osmium.io.File(str(path), "pbf" if is_pbf else ("o5m" if file.suffix == ".o5m" else "osm") + packing)
        header = osmium.FileProcessor(source).header
        is_placed = "LocationsOnWays" in (header.get(f"pbf_optional_feature_{number}") for number in range(4))
        if header.has_multiple_object_versions:
            raise InputError(f"{file} holds history or changes. Give an ordinary extract; name changes *.osc.")
        if changes and is_placed:
            raise InputError(
                f"{file} has its positions on its ways, so changes cannot move them. Give a plain extract."
            )
        check_sequence(file, header, changes)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scenery-build-")))
        if not (is_pbf and has_usual_packing(path)):
            _copy(source, path := folder / "copy")
        if changes:
            apply_changes(path, changes, path := folder / "changed", osmium.io.Header())
        deleted = _deleted_in_josm(file) if header.get("generator").startswith("JOSM") else {}
        yield OsmFile(str(file), path, deleted)


def _is_pbf(file: InputFile) -> bool:
    with file.open() as stream:
        start = stream.read(4096)
    if b"OSMHeader" not in start[:32] and b"<osm" not in start and file.suffix != ".o5m":
        raise InputError(f"{file} is not an OSM file. Give a .osm.pbf, a .osm or one of Geofabrik's shapefiles.")
    return b"OSMHeader" in start[:32]


def _copy(source: osmium.io.File, target: Path) -> None:
    writer = osmium.SimpleWriter(osmium.io.File(str(target), _COPY_FORMAT))
    try:
        with osmium.io.Reader(source, osmium.osm.OBJECT) as reader:
            osmium.apply(reader, writer)
        writer.close()
    except BaseException:
        with suppress(RuntimeError, osmium.InvalidLocationError):
            writer.close()
        # A writer that has failed, as on a full disk, aborts the process when it is freed. So it never is.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
        raise


def _deleted_in_josm(file: InputFile) -> dict[str, list[int]]:
    """osmium does not read JOSM's mark."""
    deleted = defaultdict(list)
    with file.open() as lines:
        for match in filter(None, map(_DELETED_IN_JOSM.search, lines)):
            deleted[match[1].decode()].append(int(match[2]))
    return dict(deleted)
