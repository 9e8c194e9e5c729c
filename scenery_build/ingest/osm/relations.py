"""Multipolygons, kept on disk from the pass that finds them until their ways have been read."""

import functools
import itertools
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

import msgspec
import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Ints
from scenery_build.ingest.osm.objects import OsmRelations
from scenery_build.ingest.osm.rings import Member, assemble_area
from scenery_build.ingest.osm.tags import LayerSelection, OsmShape, TagClassifier, Tags, TagTable
from scenery_build.ingest.report import Notes
from scenery_build.model.features import OsmEditions
from scenery_build.runtime.forks import results_of_forks
from scenery_build.store.rows import SpatialRows, feature_rows

_POINTS_IN_A_BATCH = 50_000
_BATCHES_AT_ONCE = 64
_EDITIONS_AT_ONCE = 100_000
# A lake's shore can be redrawn with no new version of the lake, so an edition counts its members' versions too.
_MEMBER_VERSIONS = 2**32
_TAGS_AND_NAME = msgspec.msgpack.Decoder(tuple[Tags, str])


class MemberWay(NamedTuple):
    id: int
    version: int
    points: bytes


class _Multipolygon(NamedTuple):
    id: int
    version: int
    tags: Tags
    name: str
    ways: list[Member]


class MultipolygonMembers:
    """The ways that multipolygons are made of."""

    def __init__(self, by_surface: dict[str, list[Ints]], every: list[Ints]) -> None:
        self._by_surface = {surface: np.unique(np.concatenate(ids)) for surface, ids in by_surface.items()}
        self._every = np.unique(np.concatenate([np.empty(0, np.int64), *every]))

    def include(self, way_ids: Ints) -> Bools:
        """For each way, whether it is one."""
        return _among(way_ids, self._every)

    def stand_for(self, selection: LayerSelection, way_ids: Ints) -> Bools:
        """Whether a multipolygon already gives each way's area. Taken by itself, a lake's shore floods its islands."""
        surfaces, found = _surfaces(selection), np.zeros(len(way_ids), bool)
        for surface in self._by_surface.keys() & set(surfaces.tolist()):
            found |= (surfaces == surface) & _among(way_ids, self._by_surface[surface])
        return found


class Multipolygons:
    def __init__(self, database: sqlite3.Connection, classifier: TagClassifier) -> None:
        self._database, self._classifier = database, classifier
        self._ways: list[Ints] = []
        self._ways_by_surface: dict[str, list[Ints]] = defaultdict(list)
        database.executescript(
            """
            CREATE TABLE relation (id INTEGER PRIMARY KEY, version, tags);
            CREATE TABLE member (relation, way, is_inner, PRIMARY KEY (relation, way)) WITHOUT ROWID;
            CREATE TABLE way (id INTEGER PRIMARY KEY, version, points);
            """
        )

    def add(self, relations: OsmRelations) -> OsmEditions:
        """Keeps those that a rule asks for, and returns the editions of the others."""
        members_of = functools.cache(relations.member_ways)
        by_surface, wanted = defaultdict[str, list[int]](list), set()
        tags = relations.tags
        is_area = tags.having("type", "multipolygon") | tags.having("type", "boundary")
        for selection in self._classifier.select(OsmShape.AREA, tags):
            selection = selection.take(is_area[selection.objects])
            # What fills a courtyard is a building of its own, whereas a hole tagged as water is still a hole.
            with_holes = "material" in selection.layer.attributes
            for row, surface in zip(selection.objects.tolist(), _surfaces(selection), strict=True):
                by_surface[surface] += [way for way, is_inner in members_of(row) if with_holes or not is_inner]
                wanted.add(row)
        rows = [(int(relations.ids[row]), int(relations.versions[row]), _packed(tags, row)) for row in wanted]
        members = [(int(relations.ids[row]), *member) for row in wanted for member in members_of(row)]
        self._database.executemany("INSERT OR REPLACE INTO relation VALUES (?, ?, ?)", rows)
        self._database.executemany("INSERT OR IGNORE INTO member VALUES (?, ?, ?)", members)
        self._ways.append(np.array([way for _, way, _ in members], np.int64))
        for surface, ways in by_surface.items():
            self._ways_by_surface[surface].append(np.array(ways, np.int64))
        others = np.setdiff1d(np.arange(len(relations.ids)), list(wanted))
        versions = relations.versions[others] * _MEMBER_VERSIONS
        return OsmEditions("relation", relations.ids[others], versions, np.ones(len(others), bool))

    def members(self) -> MultipolygonMembers:
        """Of all that have been added."""
        return MultipolygonMembers(self._ways_by_surface, self._ways)

    def add_ways(self, ways: Iterable[MemberWay]) -> None:
        """Takes the whole ways that are members."""
        self._database.executemany("INSERT OR REPLACE INTO way VALUES (?, ?, ?)", ways)

    def content(self, key_of: Callable[[int], str], notes: Notes, jobs: int) -> Iterator[SpatialRows | OsmEditions]:
        """The areas of them all, a batch at a time, and then their editions."""
        batches, assemble = self._batches(), functools.partial(self._assemble, key_of)
        while held := list(itertools.islice(batches, _BATCHES_AT_ONCE)):
            for areas, own_notes in results_of_forks(assemble, held, jobs):
                notes.add_repairs(own_notes)
                yield from areas
        editions = self._database.execute(
            f"""SELECT relation, relation.version * {_MEMBER_VERSIONS} + coalesce(sum(way.version), 0),
            count(way.id) = count(*) FROM member JOIN relation ON relation.id = relation
            LEFT JOIN way ON way.id = way GROUP BY relation"""
        )
        while rows := editions.fetchmany(_EDITIONS_AT_ONCE):
            ids, versions, is_whole = np.array(rows, np.int64).T
            yield OsmEditions("relation", ids, versions, is_whole > 0)

    def _batches(self) -> Iterator[list[_Multipolygon]]:
        members = self._database.execute(
            """SELECT relation, relation.version, tags, points, is_inner FROM member
            JOIN relation ON relation.id = relation LEFT JOIN way ON way.id = way ORDER BY relation, way"""
        )
        batch, point_count = [], 0
        for (number, version, tags), group in itertools.groupby(members, itemgetter(0, 1, 2)):
            ways = [(points and np.frombuffer(points).reshape(-1, 2), bool(inner)) for *_, points, inner in group]
            batch.append(_Multipolygon(number, version, *_TAGS_AND_NAME.decode(tags), ways))
            point_count += sum(1 if way is None else len(way) for way, _ in ways)
            if point_count > _POINTS_IN_A_BATCH:
                yield batch
                batch, point_count = [], 0
        if batch:
            yield batch

    def _assemble(self, key_of: Callable[[int], str], batch: list[_Multipolygon]) -> tuple[list[SpatialRows], Notes]:
        notes, keys = Notes(), np.array([key_of(each.id) for each in batch], object)
        areas = np.array([assemble_area(each.ways, key, notes) for each, key in zip(batch, keys, strict=True)], object)
        versions, found = np.array([each.version for each in batch]), list[SpatialRows]()
        tags = TagTable.of([each.tags for each in batch], [each.name for each in batch], tuple)
        for selection in self._classifier.select(OsmShape.AREA, tags):
            rows = selection.objects
            found += feature_rows(selection.features(areas[rows], keys[rows].tolist(), versions[rows]))
        return found, notes


def _packed(tags: TagTable, row: int) -> bytes:
    return msgspec.msgpack.encode((tags.distinct[tags.row[row]], tags.name[row]))


def _surfaces(selection: LayerSelection) -> Array:
    """What each area is made of: its material, or for want of one its layer."""
    return selection.attributes.get("material", np.full(len(selection.objects), selection.layer.value, object))


def _among(ids: Ints, rising: Ints) -> Bools:
    return np.asarray(np.searchsorted(rising, ids, "right") > np.searchsorted(rising, ids))
