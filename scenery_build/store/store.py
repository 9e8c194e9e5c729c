"""The store as the stages see it. Nothing that it returns depends on the order of ingest or the kind of database."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools, Ints
from scenery_build.geometry.grid import Box, Cell
from scenery_build.model.features import Features, Layer
from scenery_build.model.rasters import BLOCK_SIDE, Block, Lattice
from scenery_build.model.records import PlaceRecord
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store import footprints
from scenery_build.store.columns import SOURCE_COLUMNS, lattice_of, lattice_text, source_of, storable_texts
from scenery_build.store.database import Database
from scenery_build.store.packing import PackingError, pack_bytes, unpack_bytes
from scenery_build.store.queries import StoreQueries
from scenery_build.store.rows import PreparedRows, SourceContent, prepare_rows
from scenery_build.store.samples import BLOCK_SHAPE, widen_samples
from scenery_build.store.schema import RASTER_KINDS, TOPICS
from scenery_build.store.writer import SourceWriter

_IDENTS_AT_ONCE = 10_000


class Holding(NamedTuple):
    """What one source has of one topic."""

    kind: SourceKind
    name: str
    topic: str
    row_count: int


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows
        self._queries = StoreQueries(database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return self._database.label

    @property
    def address(self) -> str:
        """Opens the same store in another process. It may hold a password: show `str(store)` instead."""
        return self._database.address

    def close(self) -> None:
        """Lets go of its connections."""
        self._database.close()

    @contextmanager
    def replacing(self, source: Source) -> Iterator[SourceWriter]:
        """What is written takes the place of the source of the same kind and name, if the block ends with no error."""
        with self._database.transaction() as connection:
            writer = SourceWriter(self._database, connection, source)
            yield writer
            writer.finish(keep_source=True)

    def prepare(self, kind: SourceKind, items: Iterable[SourceContent]) -> Iterator[PreparedRows]:
        """Rows for `SourceWriter.add_prepared`. It writes nothing, so many processes can do it at once."""
        return prepare_rows(kind, items, self._database.encode_raster)

    def remove(self, kind: SourceKind, name: str) -> bool:
        """False if there was no such source."""
        with self._database.transaction() as connection:
            writer = SourceWriter(self._database, connection, Source(kind, name, ""))
            writer.finish(keep_source=False)
        return writer.replaces

    def revision(self) -> int:
        """A counter that rises in the same transaction as every change to any source."""
        return int(self._rows(self._queries.revision)[0][0])

    def sources(self) -> list[Source]:
        """By kind, then name."""
        return sorted(self._sources_by_id().values(), key=lambda source: (source.kind, source.name))

    def claims(self) -> dict[tuple[SourceKind, str], set[str]]:
        """By the kind and name of each source, all who asked for it: a project file, or a user by hand."""
        claimants = defaultdict(set)
        for kind, name, claimant in self._rows(self._queries.claims):
            claimants[SourceKind(kind), name].add(claimant)
        return dict(claimants)

    def set_claims(self, claimant: str, sources: Iterable[tuple[SourceKind, str]]) -> None:
        """These are now all that it asks for."""
        table = self._database.schema.claim
        rows = [{"kind": str(kind), "name": storable_texts([name])[0], "claimant": claimant} for kind, name in sources]
        with self._database.transaction() as connection:
            connection.execute(table.delete().filter_by(claimant=claimant))
            if rows:
                connection.execute(table.insert(), rows)

    def features(self, layers: Iterable[str], box: Box) -> Features:
        """Those whose bounding boxes meet a box within -180..180, by layer and key, and each of those once."""
        parts = []
        for layer in sorted(self._database.with_tables({Layer(layer).value for layer in layers})):
            if rows := self._rows(self._queries.features(layer), _sides(box)):
                keys, wkb, *columns = zip(*sorted(rows, key=itemgetter(0)), strict=True)
                geometry = shapely.from_wkb(np.array(wkb, object))
                west, south, east, north = shapely.bounds(geometry).T
                part = Features.of(geometry, layer, keys, **dict(zip(Layer(layer).attributes, columns, strict=True)))
                parts.append(
                    part[(west <= box.east) & (south <= box.north) & (east >= box.west) & (north >= box.south)]
                )
        return parts[0] if len(parts) == 1 else Features.joined(parts)

    def blocks(self, kind: SourceKind, lattice: Lattice, columns: range, rows: range) -> list[tuple[Source, Block]]:
        """Those whose first samples lie in the ranges; by their sources' precedence, then row and column."""
        found = []
        for column, row, filled, raster, *source in self._rows(
            self._queries.blocks(str(kind)), _ranges(lattice, columns, rows)
        ):
            values = widen_samples(self._database.decode_raster(raster))
            mask = filled and np.unpackbits(np.frombuffer(filled, np.uint8)).view(np.bool_).reshape(BLOCK_SHAPE)
            found.append((source_of(*source), Block(lattice, column, row, values, mask)))
        return sorted(found, key=lambda pair: (pair[0].precedence, pair[1].row, pair[1].column))

    def block_places(self, kind: SourceKind, lattice: Lattice, columns: range, rows: range) -> set[tuple[int, int]]:
        """The first column and row of each of `blocks`, without reading any."""
        found = self._rows(self._queries.block_places(str(kind)), _ranges(lattice, columns, rows))
        return {(column, row) for column, row in found}

    def records(self, topic: str, box: Box) -> list[tuple[Source, PlaceRecord]]:
        """Those whose boxes meet this one, on either side of the antimeridian; ordered by content."""
        if not self._database.with_tables({topic}):
            return []
        parts = [part for part, _ in box.parts()]
        rows = [row for part in parts for row in self._rows(self._queries.records_near(topic), _sides(part))]
        return [
            (source, record)
            for source, record in _records(topic, rows)
            if any(own.intersects(part) for own, _ in record.box.parts() for part in parts)
        ]

    def records_named(self, topic: str, idents: Iterable[str]) -> list[tuple[Source, PlaceRecord]]:
        """Those with any of these identifiers, ordered by content."""
        if not self._database.with_tables({topic}):
            return []
        wanted, query = storable_texts(list(set(idents))), self._queries.records_named(topic)
        batches = (wanted[start : start + _IDENTS_AT_ONCE] for start in range(0, len(wanted), _IDENTS_AT_ONCE))
        return _records(topic, [row for batch in batches for row in self._rows(query, {"idents": batch})])

    def lattices(self, kind: SourceKind) -> dict[Lattice, Bools]:
        """The whole degrees under each lattice's blocks. Like the next three, indexed [lat + 90, lon + 180]."""
        packed = defaultdict(list)
        for lattice, degrees in self._rows(self._queries.footprints_of_topic, {"topic": str(kind)}):
            packed[lattice_of(lattice)].append(degrees)
        return {lattice: footprints.total(packed[lattice], "digest") != 0 for lattice in sorted(packed)}

    def coverage(self) -> dict[str, Array]:
        """For each topic, a uint64 digest of the content of the rows over each whole degree; 0 where there is none."""
        sources, by_topic = self._sources_by_id(), self._footprints()
        digests = {topic: footprints.total((packed for packed, _ in own), "digest") for topic, own in by_topic.items()}
        for topic in map(str, RASTER_KINDS):  # where rasters overlap, which one wins is part of the content
            own = sorted(by_topic[topic], key=lambda row: sources[row[1]].precedence if row[1] in sources else ())
            digests[topic] = footprints.ordered_digests(packed for packed, _ in own)
        return digests

    def amounts(self) -> dict[str, Ints]:
        """For each topic, about how many vertices, samples or records lie in each whole degree."""
        by_topic = self._footprints()
        return {topic: footprints.total((packed for packed, _ in own), "work") for topic, own in by_topic.items()}

    def amount_of(self, topics: Iterable[str]) -> Ints:
        """The sum of these topics' `amounts`."""
        by_topic = self._footprints()
        return footprints.total((packed for topic in topics for packed, _ in by_topic[topic]), "work")

    def holdings(self) -> list[Holding]:
        """By kind, name and topic."""
        rows = self._rows(self._queries.holdings)
        return sorted(Holding(SourceKind(kind), name, topic, int(count)) for kind, name, topic, count in rows)

    def result(self, stage: str, cell: Cell) -> tuple[bytes, bytes] | None:
        """A stage's stored result, as its stamp and payload. One that is damaged counts as absent."""
        rows = self._rows(self._queries.result, _result_key(stage, cell))
        try:
            return (rows[0][0], unpack_bytes(rows[0][1])) if rows else None
        except PackingError:
            return None

    def stamps(self, stage: str) -> dict[Cell, bytes]:
        """Of all a stage's stored results."""
        rows = self._rows(self._queries.stamps, {"stage": stage})
        return dict(sorted((Cell(west, south), stamp) for west, south, stamp in rows))

    def put_result(self, stage: str, cell: Cell, stamp: bytes, payload: bytes) -> None:
        """Atomic, but a power cut may undo it."""
        packed = pack_bytes(payload, quickly=True)
        self._database.upsert_result({**_result_key(stage, cell), "stamp": stamp, "payload": packed})

    def _sources_by_id(self) -> dict[int, Source]:
        return {number: source_of(*row) for number, *row in self._rows(self._queries.sources)}

    def _footprints(self) -> dict[str, list[tuple[bytes, int]]]:
        """By topic, each with its source's id."""
        by_topic = defaultdict[str, list[tuple[bytes, int]]](list, {topic: [] for topic in TOPICS})
        for topic, degrees, source_id in self._rows(self._queries.footprints):
            by_topic[topic].append((degrees, source_id))
        return by_topic


def _sides(box: Box) -> dict[str, float]:
    return dict(zip("wsen", map(float, box), strict=True))


def _ranges(lattice: Lattice, columns: range, rows: range) -> dict[str, Any]:
    pole = 90 * lattice.per_lat_degree + BLOCK_SIDE
    first_rows = range(-(-max(rows.start, -pole) // BLOCK_SIDE) * BLOCK_SIDE, min(rows.stop, pole), BLOCK_SIDE)
    return {
        "lattice": lattice_text(lattice),
        "rows": list(first_rows),
        "start": columns.start,
        "stop": columns.stop,
    }


def _result_key(stage: str, cell: Cell) -> dict[str, Any]:
    return {"stage": str(stage), "west": int(cell.west), "south": int(cell.south)}


def _records(topic: str, rows: list[Any]) -> list[tuple[Source, PlaceRecord]]:
    found = []
    for row in {row[0]: row for row in rows}.values():
        _, ident, name, lon, lat, *sides, document = row[: -len(SOURCE_COLUMNS)]
        record = PlaceRecord(topic, ident, name, lon, lat, Box(*sides), document)
        found.append((source_of(*row[-len(SOURCE_COLUMNS) :]), record))
    return sorted(found, key=lambda pair: (pair[1], -pair[0].priority, pair[0].name))
