"""An OSM file in two passes, so that the order of its objects does not matter: nodes and relations, then ways."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter, TagFilter
from osmium.osm import NODE, RELATION, WAY

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Ints
from scenery_build.ingest.osm.files import OsmFile, open_osm
from scenery_build.ingest.osm.listing import OsmListing, list_objects, tag_table
from scenery_build.ingest.osm.nodes import NodeIndex
from scenery_build.ingest.osm.pbf import PbfChunk, split_at_ways, split_pbf
from scenery_build.ingest.osm.relations import MemberWay, MultipolygonMembers, Multipolygons
from scenery_build.ingest.osm.tags import OsmShape, TagClassifier
from scenery_build.ingest.osm.ways import WayShapes
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.ingest.spool import spool
from scenery_build.model.features import Features, OsmEditions
from scenery_build.runtime.forks import results_of_forks
from scenery_build.settings.rules import ANY_VALUE
from scenery_build.store.rows import SpatialRows, feature_rows

OsmContent = Features | SpatialRows | OsmEditions


class _WayChunk(NamedTuple):
    """What the ways of one chunk give."""

    content: list[SpatialRows | OsmEditions]  # rows, since shapes are slow to send between processes
    members: list[MemberWay]
    notes: Notes


def read_extract(
    files: Sequence[InputFile], classifier: TagClassifier, notes: Notes, jobs: int
) -> Iterator[OsmContent]:
    """Of a PBF, XML or o5m file and then its change files, a batch at a time."""
    try:
        with open_osm(files[0], files[1:]) as file, spool(file.label) as database:
            nodes = NodeIndex(file)
            try:
                yield from _Passes(file, nodes, classifier, jobs).content(Multipolygons(database, classifier), notes)
            except osmium.InvalidLocationError:
                place = f"node {nodes.first_off_the_globe()}"
                raise InputError(f"{file.label}: {place} lies off the globe. Move it, or delete it.") from None
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        if "Write failed" in str(error):
            raise InputError(f"cannot work on {files[0]} ({error}). Set TMPDIR to a folder with room.") from error
        raise InputError(f"{files[0]} is damaged or cut short ({error}). Download it again.") from error


class _Passes:
    def __init__(self, file: OsmFile, nodes: NodeIndex, classifier: TagClassifier, jobs: int) -> None:
        self._file, self._classifier, self._jobs, self._nodes = file, classifier, jobs, nodes

    def content(self, multipolygons: Multipolygons, notes: Notes) -> Iterator[OsmContent]:
        chunks = split_pbf(self._file.pbf)
        other_chunks, way_chunks = split_at_ways(chunks, is_sorted=self._file.is_sorted)
        handlers = self._nodes.placer, *self._filters()
        for chunk in other_chunks:
            lines = list_objects(chunk.buffer(), NODE | RELATION, handlers, self._jobs).splitlines(keepends=True)
            if nodes := b"".join(line for line in lines if line.startswith(b"n")):
                yield from self._points(self._listing("node", nodes))
            if relations := b"".join(line for line in lines if line.startswith(b"r")):
                yield multipolygons.add(self._listing("relation", relations))
        self._nodes.sort()
        read_ways = functools.partial(self._ways, multipolygons.members())
        for found in results_of_forks(read_ways, way_chunks, self._jobs):
            multipolygons.add_ways(found.members)
            notes.add_repairs(found.notes)
            yield from found.content
        yield from multipolygons.content(
            lambda number: self._keys("relation", np.array([number]))[0], notes, self._jobs
        )
        if self._nodes.is_empty and not notes.counts:
            raise InputError(f"{self._file.label} has no nodes, so nothing in it can be placed. Download it again.")

    def _filters(self) -> list[Any]:
        """They pass multipolygons, and the nodes that a rule may ask for."""
        rules = self._classifier.rules[OsmShape.POINT]
        tags = [(key, value) for rule in rules for key, values in rule.tags.items() for value in values]
        if any(value == ANY_VALUE for _, value in tags):
            points: Any = KeyFilter(*dict(tags))
        else:
            points = TagFilter(*tags) if tags else IdFilter([])
        areas = TagFilter(("type", "multipolygon"), ("type", "boundary"))
        points.enable_for(NODE)
        areas.enable_for(RELATION)
        return [points, areas]

    def _points(self, nodes: OsmListing) -> Iterator[OsmContent]:
        positions = nodes.positions()
        is_placed = ~np.isnan(positions[:, 0])
        yield OsmEditions("node", nodes.ids, nodes.versions, is_placed)
        for selection in self._classifier.select(OsmShape.POINT, tag_table(nodes.tags, self._classifier.keys)):
            selection = selection.take(is_placed[selection.objects])
            rows = selection.objects
            keys = self._keys("node", nodes.ids[rows])
            yield selection.features(shapely.points(positions[rows]), keys, nodes.versions[rows])

    def _ways(self, members: MultipolygonMembers, chunk: PbfChunk) -> _WayChunk:
        # Ways that carry their own positions need no nodes, and the placer would wipe those out.
        placers = [] if self._nodes.is_empty or self._file.is_placed else [self._nodes.placer]
        listing, notes = self._listing("way", list_objects(chunk.buffer(), WAY, placers, 1)), Notes()
        if not len(ids := listing.ids):
            return _WayChunk([], [], notes)
        tags, is_member = tag_table(listing.tags, self._classifier.keys), members.include(ids)
        areas = {selection.layer: selection for selection in self._classifier.select(OsmShape.AREA, tags)}
        line_layers, is_wanted = list(self._classifier.select(OsmShape.LINE, tags)), is_member.copy()
        for selection in (*line_layers, *areas.values()):
            is_wanted[selection.objects] = True
        nodes = listing.way_nodes(is_wanted)
        self._nodes.place_new_nodes(nodes)
        ways = WayShapes(nodes, listing.versions, lambda rows: self._keys("way", ids[rows]), notes)
        is_filled, is_line = ways.is_closed & tags.having("area", "yes"), np.zeros(len(ids), bool)
        content: list[SpatialRows | OsmEditions] = [OsmEditions("way", ids, listing.versions, ways.is_whole)]
        for lines in line_layers:
            is_area = is_filled[lines.objects]
            if lines.layer in areas:
                is_area |= ways.is_ring[lines.objects] & np.isin(lines.objects, areas[lines.layer].objects)
            content += feature_rows(ways.lines(lines.take(~is_area)))
            is_line[lines.objects] = True
        for own in areas.values():
            content += feature_rows(ways.areas(own.take(~members.stand_for(own, ids[own.objects])), is_line))
        member_ways = [
            MemberWay(int(ids[row]), int(listing.versions[row]), points.tobytes())
            for row, points in ways.whole_lines(is_member)
        ]
        return _WayChunk(content, member_ways, notes)

    def _listing(self, kind: str, text: bytes) -> OsmListing:
        if deleted := self._file.deleted.get(kind):
            text = b"".join(line for line in text.splitlines(keepends=True) if line.split()[0][1:] not in deleted)
        return OsmListing.parse(text)

    def _keys(self, kind: str, ids: Ints) -> list[str]:
        keys = list(map(f"{kind}/%d".__mod__, ids.tolist()))
        for row in np.flatnonzero(ids <= 0).tolist():
            keys[row] += f"/{self._nodes.new_nodes_digest}"
        return keys
