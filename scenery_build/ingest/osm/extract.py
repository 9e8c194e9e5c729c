"""An OSM file in two passes, so that the order of its objects does not matter: nodes and relations, then ways."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import osmium
import shapely
from xxhash import xxh3_64_hexdigest

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Ints
from scenery_build.ingest.osm.files import OsmFile, open_osm
from scenery_build.ingest.osm.nodes import NodeIndex, node_index, to_degrees
from scenery_build.ingest.osm.objects import NOWHERE, OsmBlocks, OsmNodes, OsmRelations
from scenery_build.ingest.osm.pbf import PbfChunk, split_pbf
from scenery_build.ingest.osm.relations import MemberWay, MultipolygonMembers, Multipolygons
from scenery_build.ingest.osm.tags import OsmShape, TagClassifier
from scenery_build.ingest.osm.ways import WayNodes, WayShapes
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.ingest.spool import spool
from scenery_build.model.features import OsmEditions
from scenery_build.runtime.forks import results_of_forks
from scenery_build.store.rows import SpatialRows, feature_rows

OsmContent = SpatialRows | OsmEditions  # rows, since shapes are slow to send between processes


class _NodeChunk(NamedTuple):
    """What the nodes and relations of one chunk give."""

    content: list[OsmContent]
    nodes: list[tuple[Ints, Ints]]  # ids and positions
    relations: OsmRelations | None
    has_ways: bool


class _WayChunk(NamedTuple):
    """What the ways of one chunk give."""

    content: list[OsmContent]
    members: list[MemberWay]
    notes: Notes


def read_extract(
    files: Sequence[InputFile], classifier: TagClassifier, notes: Notes, jobs: int
) -> Iterator[OsmContent]:
    """Of a PBF, XML or o5m file and then its change files, a batch at a time."""
    try:
        with open_osm(files[0], files[1:]) as file, spool(file.label) as database, node_index(file) as nodes:
            yield from _Passes(file, nodes, classifier, jobs).content(Multipolygons(database, classifier), notes)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        if "Write failed" in str(error):
            raise InputError(f"cannot work on {files[0]} ({error}). Set TMPDIR to a folder with room.") from error
        raise InputError(f"{files[0]} is damaged or cut short ({error}). Download it again.") from error


class _Passes:
    def __init__(self, file: OsmFile, nodes: NodeIndex, classifier: TagClassifier, jobs: int) -> None:
        self._file, self._classifier, self._jobs, self._nodes = file, classifier, jobs, nodes
        self._chunks = split_pbf(file.pbf)

    def content(self, multipolygons: Multipolygons, notes: Notes) -> Iterator[OsmContent]:
        way_chunks, first_pass = [], results_of_forks(self._nodes_and_relations, self._chunks, self._jobs)
        for chunk, first in zip(self._chunks, first_pass, strict=True):
            for ids, positions in first.nodes:
                self._nodes.add(ids, positions)
            yield from first.content
            if first.relations:
                yield multipolygons.add(first.relations)
            if first.has_ways:
                way_chunks.append(chunk)
        self._nodes.finish()
        read_ways = functools.partial(self._ways, multipolygons.members())
        for found in results_of_forks(read_ways, way_chunks, self._jobs):
            multipolygons.add_ways(found.members)
            notes.add_repairs(found.notes)
            yield from found.content
        yield from multipolygons.content(
            lambda number: self._keys("relation", np.array([number]))[0], notes, self._jobs
        )
        if not (self._nodes.count or notes.counts):
            raise InputError(f"{self._file.label} has no nodes, so nothing in it can be placed. Download it again.")

    def _blocks(self, chunk: PbfChunk) -> OsmBlocks:
        return OsmBlocks(chunk.blocks(), self._classifier.keys, self._file.deleted)

    def _nodes_and_relations(self, chunk: PbfChunk) -> _NodeChunk:
        blocks = self._blocks(chunk)
        nodes = blocks.nodes()
        content = [rows for some in nodes for rows in self._points(some)]
        return _NodeChunk(content, [(some.ids, some.positions) for some in nodes], blocks.relations(), blocks.have_ways)

    def _points(self, nodes: OsmNodes) -> Iterator[OsmContent]:
        is_placed = nodes.positions[:, 1] != NOWHERE
        listed = np.flatnonzero(nodes.tags.having_any(self._classifier.point_keys))
        yield OsmEditions("node", nodes.ids[listed], nodes.versions[listed], is_placed[listed])
        for selection in self._classifier.select(OsmShape.POINT, nodes.tags):
            selection = selection.take(is_placed[selection.objects])
            ids, versions = nodes.ids[selection.objects], nodes.versions[selection.objects]
            points = shapely.points(to_degrees(ids, nodes.positions[selection.objects], self._file.label))
            yield from feature_rows(selection.features(points, self._keys("node", ids), versions))

    def _ways(self, members: MultipolygonMembers, chunk: PbfChunk) -> _WayChunk:
        listing, notes = self._blocks(chunk).ways(), Notes()
        if not len(ids := listing.ids):
            return _WayChunk([], [], notes)
        tags, is_member = listing.tags, members.include(ids)
        areas = {selection.layer: selection for selection in self._classifier.select(OsmShape.AREA, tags)}
        line_layers, is_wanted = list(self._classifier.select(OsmShape.LINE, tags)), is_member.copy()
        for selection in (*line_layers, *areas.values()):
            is_wanted[selection.objects] = True
        offsets, node_ids, own_positions = listing.nodes(is_wanted)
        nodes = WayNodes(offsets, node_ids, self._nodes.degrees(node_ids, own_positions))
        ways = WayShapes(nodes, listing.versions, lambda rows: self._keys("way", ids[rows]), notes)
        is_filled, is_line = ways.is_closed & tags.having("area", "yes"), np.zeros(len(ids), bool)
        content: list[OsmContent] = [OsmEditions("way", ids, listing.versions, ways.is_whole)]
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

    def _keys(self, kind: str, ids: Ints) -> list[str]:
        keys = list(map(f"{kind}/%d".__mod__, ids.tolist()))
        for row in np.flatnonzero(ids <= 0).tolist():
            keys[row] += f"/{self._new_nodes_digest}"
        return keys

    @functools.cached_property
    def _new_nodes_digest(self) -> str:
        """It tells apart the files that an editor saves, each of which counts its new objects from -1."""
        every = (nodes for chunk in self._chunks for nodes in self._blocks(chunk).nodes())
        new = (np.column_stack([nodes.ids, nodes.positions])[nodes.ids < 0].tolist() for nodes in every)
        return xxh3_64_hexdigest(repr(sorted(row for rows in new for row in rows)).encode())[:8]
