"""An OSM file in two passes, so that the order of its objects does not matter: nodes and relations, then ways."""

import functools
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter, TagFilter
from osmium.osm import NODE, RELATION, WAY
from xxhash import xxh3_64_hexdigest

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Ints
from scenery_build.ingest.osm.listing import Listing, WayNodes, list_objects, tag_table
from scenery_build.ingest.osm.pbf import Chunk, split_pbf
from scenery_build.ingest.osm.relations import Members, MemberWay, Multipolygons
from scenery_build.ingest.osm.tags import Classifier, Shape
from scenery_build.ingest.osm.ways import Ways
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.ingest.spool import spool
from scenery_build.model.features import Features
from scenery_build.settings.rules import ANY_VALUE

FORMATS = (".pbf", ".osm", ".o5m")
MAX_BYTES_FOR_MEMORY = 64 * 2**20
# A file of this size has most of the node ids that exist, so a slot for each is smaller, and needs no search.
MIN_BYTES_FOR_DENSE_INDEX = 50 * 2**30
# At 16 bytes a node, against the 7 or so that each takes in a PBF.
_INDEX_BYTES_PER_BYTE = 2.5
_DELETED_IN_JOSM = re.compile(rb"<(node|way|relation) id='(-?\d+)'[^>]{0,200}? action='delete'")


def read_extract(file: InputFile, classifier: Classifier, notes: Notes) -> Iterator[Features]:
    """The features of a PBF, XML or o5m file, a batch at a time."""
    try:
        with ExitStack() as stack:
            path, header = stack.enter_context(_as_pbf(file))
            locations = stack.enter_context(_node_index(path.stat().st_size, file))
            multipolygons = Multipolygons(stack.enter_context(spool(str(file))), classifier)
            yield from _Passes(file, path, header, locations, classifier).features(multipolygons, notes)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise InputError(f"{file} is damaged or cut short ({error}). Download it again.") from error


class _Passes:
    def __init__(
        self, file: InputFile, path: Path, header: osmium.io.Header, locations: Any, classifier: Classifier
    ) -> None:
        self._file, self._path, self._locations, self._classifier = file, path, locations, classifier
        self._placer = osmium.NodeLocationsForWays(locations)
        self._placer.ignore_errors()
        self._is_placed = "LocationsOnWays" in (header.get(f"pbf_optional_feature_{number}") for number in range(4))
        self._deleted = _deleted_in_josm(file) if header.get("generator").startswith("JOSM") else {}

    def features(self, multipolygons: Multipolygons, notes: Notes) -> Iterator[Features]:
        chunks, filters = split_pbf(self._path), self._filters()
        for chunk in chunks:
            lines = list_objects(chunk.buffer(), NODE | RELATION, self._placer, *filters).splitlines(keepends=True)
            yield from self._points(self._listing("node", b"".join(line for line in lines if line[:1] == b"n")))
            multipolygons.add(self._listing("relation", b"".join(line for line in lines if line[:1] == b"r")))
        members = multipolygons.members()
        for chunk in chunks:
            features, member_ways = self._ways(chunk, members, notes)
            multipolygons.add_ways(member_ways)
            yield from features
        yield from multipolygons.features(lambda number: self._keys("relation", np.array([number]))[0], notes)
        if not (self._locations.used_memory() or notes.counts):
            raise InputError(f"{self._file} has no nodes, so nothing in it can be placed. Download it again.")

    def _filters(self) -> list[Any]:
        """They pass multipolygons, and the nodes that a rule may ask for."""
        rules = self._classifier.rules[Shape.POINT]
        tags = [(key, value) for rule in rules for key, values in rule.tags.items() for value in values]
        if any(value == ANY_VALUE for _, value in tags):
            points: Any = KeyFilter(*dict(tags))
        else:
            points = TagFilter(*tags) if tags else IdFilter([])
        areas = TagFilter(("type", "multipolygon"), ("type", "boundary"))
        points.enable_for(NODE)
        areas.enable_for(RELATION)
        return [points, areas]

    def _points(self, nodes: Listing) -> Iterator[Features]:
        positions = nodes.positions()
        for selection in self._classifier.select(Shape.POINT, tag_table(nodes.tags, self._classifier.keys)):
            selection = selection.taken(~np.isnan(positions[selection.objects, 0]))
            rows = selection.objects
            keys = self._keys("node", nodes.ids[rows])
            yield selection.features(shapely.points(positions[rows]), keys, nodes.versions[rows])

    def _ways(self, chunk: Chunk, members: Members, notes: Notes) -> tuple[list[Features], list[MemberWay]]:
        # Ways that carry their own positions need no nodes, and the placer would wipe those out.
        placers = [self._placer] if self._locations.used_memory() and not self._is_placed else []
        listing = self._listing("way", list_objects(chunk.buffer(), WAY, *placers))
        if not len(ids := listing.ids):
            return [], []
        nodes = self._with_new_nodes(listing.way_nodes())
        ways = Ways(nodes, listing.versions, lambda rows: self._keys("way", ids[rows]), notes)
        tags = tag_table(listing.tags, self._classifier.keys)
        areas = {selection.layer: selection for selection in self._classifier.select(Shape.AREA, tags)}
        is_filled, is_line = ways.is_closed & tags.having("area", "yes"), np.zeros(len(ids), bool)
        features = []
        for lines in self._classifier.select(Shape.LINE, tags):
            is_area = is_filled[lines.objects]
            if lines.layer in areas:
                is_area |= ways.is_ring[lines.objects] & np.isin(lines.objects, areas[lines.layer].objects)
            features.append(ways.lines(lines.taken(~is_area)))
            is_line[lines.objects] = True
        features += [
            ways.areas(own.taken(~members.stand_for(own, ids[own.objects])), is_line) for own in areas.values()
        ]
        return features, [
            MemberWay(int(ids[row]), int(listing.versions[row]), points.tobytes())
            for row, points in ways.whole_lines(members.include(ids))
        ]

    def _listing(self, kind: str, text: bytes) -> Listing:
        if deleted := self._deleted.get(kind):
            text = b"".join(line for line in text.splitlines(keepends=True) if line.split()[0][1:] not in deleted)
        return Listing.parse(text)

    def _keys(self, kind: str, ids: Ints) -> list[str]:
        keys = list(map(f"{kind}/%d".__mod__, ids.tolist()))
        # Each file that an editor saves counts its new objects from -1.
        for row in np.flatnonzero(ids <= 0).tolist():
            keys[row] += f"/{self._new_nodes_digest}"
        return keys

    def _with_new_nodes(self, nodes: WayNodes) -> WayNodes:
        """osmium does not index the negative ids that an editor gives."""
        for row in np.flatnonzero((nodes.ids < 0) & np.isnan(nodes.points[:, 0])).tolist():
            nodes.points[row] = self._new_nodes.get(nodes.ids[row], np.nan)
        return nodes

    @functools.cached_property
    def _new_nodes_digest(self) -> str:
        return xxh3_64_hexdigest(repr(sorted(self._new_nodes.items())).encode())[:8]

    @functools.cached_property
    def _new_nodes(self) -> dict[int, tuple[float, float]]:
        nodes: Any = osmium.FileProcessor(osmium.io.File(str(self._path), "pbf"), NODE)
        return {node.id: (node.lon, node.lat) for node in nodes if node.id < 0 and node.location.valid()}


def _deleted_in_josm(file: InputFile) -> dict[str, set[bytes]]:
    """JOSM saves what the user deleted, with a mark that osmium does not read."""
    deleted: dict[str, set[bytes]] = {}
    with file.open() as lines:
        for match in filter(None, map(_DELETED_IN_JOSM.search, lines)):
            deleted.setdefault(match[1].decode(), set()).add(match[2])
    return deleted


@contextmanager
def _as_pbf(file: InputFile) -> Iterator[tuple[Path, osmium.io.Header]]:
    """The file itself or a copy, since only a PBF can be read in parts; and the file's own header."""
    with ExitStack() as stack:
        is_pbf = _is_pbf(file)
        # osmium unpacks XML as it reads.
        as_it_lies = file.is_plain or not (file.members or is_pbf)
        path = file.path.absolute() if as_it_lies else stack.enter_context(file.on_disk())
        packing = path.suffix.lower() if path.name != file.name else ""
        source = osmium.io.File(str(path), "pbf" if is_pbf else ("o5m" if file.suffix == ".o5m" else "osm") + packing)
        header = osmium.FileProcessor(source).header
        if header.has_multiple_object_versions:
            raise InputError(f"{file} holds history or changes. Give an ordinary extract.")
        if not is_pbf:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scenery-build-")), "copy")
            copy = osmium.io.File(str(path), "pbf,locations_on_ways=true,add_metadata=version")
            with osmium.SimpleWriter(copy) as writer, osmium.io.Reader(source) as reader:
                osmium.apply(reader, writer)
        yield path, header


def _is_pbf(file: InputFile) -> bool:
    with file.open() as stream:
        start = stream.read(4096)
    if b"OSMHeader" not in start[:32] and b"<osm" not in start and file.suffix != ".o5m":
        raise InputError(f"{file} is not an OSM file. Give a .osm.pbf, a .osm or one of Geofabrik's shapefiles.")
    return b"OSMHeader" in start[:32]


@contextmanager
def _node_index(file_bytes: int, file: InputFile) -> Iterator[Any]:
    if file_bytes <= MAX_BYTES_FOR_MEMORY:
        yield osmium.index.create_map("sparse_mem_array")
        return
    with tempfile.TemporaryDirectory(prefix="scenery-build-") as folder:
        # A mapped file that outgrows its disk kills the process, with no message.
        if shutil.disk_usage(folder).free < (needed_bytes := int(file_bytes * _INDEX_BYTES_PER_BYTE)):
            raise InputError(
                f"the nodes of {file} need {needed_bytes >> 20:,} MiB in {Path(folder).parent}. "
                "Set TMPDIR to a folder with room."
            )
        layout = "dense" if file_bytes > MIN_BYTES_FOR_DENSE_INDEX else "sparse"
        index = osmium.index.create_map(f"{layout}_file_array,{Path(folder, 'nodes')}")
        # The open file lives on without its name, so a killed run leaves nothing behind.
        shutil.rmtree(folder, ignore_errors=True)
        yield index
