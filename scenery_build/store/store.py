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
from scenery_build.store.queries import Queries
from scenery_build.store.samples import BLOCK_SHAPE, widened
from scenery_build.store.schema import TOPICS
from scenery_build.store.writer import Writer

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
        self._queries = Queries(database)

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
        self._database.close()

    @contextmanager
    def replacing(self, source: Source) -> Iterator[Writer]:
        """What is written takes the place of the source of the same kind and name, if the block ends with no error."""
        with self._database.transaction() as connection:
            writer = Writer(self._database, connection, source)
            yield writer
            writer.finish(keep_source=True)

    def remove(self, kind: SourceKind, name: str) -> bool:
        """False if there was no such source."""
        with self._database.transaction() as connection:
            writer = Writer(self._database, connection, Source(kind, name, ""))
            writer.finish(keep_source=False)
        return writer.replaces

    def revision(self) -> int:
        """A counter that rises in the same transaction as every change to any source."""
        return int(self._rows(self._queries.revision)[0][0])

    def sources(self) -> list[Source]:
        """By kind, then name."""
        return [source_of(*row) for row in sorted(self._rows(self._queries.sources), key=itemgetter(0, 1))]

    def features(self, layers: Iterable[str], box: Box) -> Features:
        """Those whose bounding boxes meet a box within -180..180, by layer and key, and each of those once."""
        parts = []
        for layer in sorted(set(map(str, layers))):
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
        """Those whose first samples lie in the ranges; by priority descending, then source name, row and column."""
        found = []
        for column, row, filled, raster, *source in self._rows(
            self._queries.blocks(str(kind)), _ranges(lattice, columns, rows)
        ):
            values = widened(self._database.decode_raster(raster))
            mask = filled and np.unpackbits(np.frombuffer(filled, np.uint8)).view(np.bool_).reshape(BLOCK_SHAPE)
            found.append((source_of(*source), Block(lattice, column, row, values, mask)))
        return sorted(found, key=lambda pair: (-pair[0].priority, pair[0].name, pair[1].row, pair[1].column))

    def block_places(self, kind: SourceKind, lattice: Lattice, columns: range, rows: range) -> set[tuple[int, int]]:
        """The first column and row of each of `blocks`, without reading any."""
        found = self._rows(self._queries.block_places(str(kind)), _ranges(lattice, columns, rows))
        return {(column, row) for column, row in found}

    def records(self, topic: str, box: Box) -> list[tuple[Source, PlaceRecord]]:
        """Those whose boxes meet this one, on either side of the antimeridian; ordered by content."""
        parts = [part for part, _ in box.parts()]
        rows = [row for part in parts for row in self._rows(self._queries.records_near(topic), _sides(part))]
        return [
            (source, record)
            for source, record in _records(topic, rows)
            if any(own.intersects(part) for own, _ in record.box.parts() for part in parts)
        ]

    def records_named(self, topic: str, idents: Iterable[str]) -> list[tuple[Source, PlaceRecord]]:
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
        return self._totals("digest")

    def amounts(self) -> dict[str, Ints]:
        """For each topic, about how many vertices, samples or records lie in each whole degree."""
        return self._totals("work")

    def holdings(self) -> list[Holding]:
        rows = self._rows(self._queries.holdings)
        return sorted(Holding(SourceKind(kind), name, topic, int(count)) for kind, name, topic, count in rows)

    def piece(self, stage: str, cell: Cell) -> tuple[bytes, bytes] | None:
        """Its stamp and payload."""
        rows = self._rows(self._queries.piece, _piece_key(stage, cell))
        return tuple(rows[0]) if rows else None

    def stamps(self, stage: str) -> dict[Cell, bytes]:
        rows = self._rows(self._queries.stamps, {"stage": stage})
        return dict(sorted((Cell(west, south), stamp) for west, south, stamp in rows))

    def put_piece(self, stage: str, cell: Cell, stamp: bytes, payload: bytes) -> None:
        """Atomic, but a power cut may undo it."""
        self._database.upsert_piece({**_piece_key(stage, cell), "stamp": stamp, "payload": payload})

    def _totals(self, column: str) -> dict[str, Array]:
        packed = defaultdict[str, list[bytes]](list, {topic: [] for topic in TOPICS})
        for topic, degrees in self._rows(self._queries.footprints):
            packed[topic].append(degrees)
        return {topic: footprints.total(parts, column) for topic, parts in packed.items()}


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


def _piece_key(stage: str, cell: Cell) -> dict[str, Any]:
    return {"stage": str(stage), "west": int(cell.west), "south": int(cell.south)}


def _records(topic: str, rows: list[Any]) -> list[tuple[Source, PlaceRecord]]:
    found = []
    for row in {row[0]: row for row in rows}.values():
        _, ident, name, lon, lat, *sides, document = row[: -len(SOURCE_COLUMNS)]
        record = PlaceRecord(topic, ident, name, lon, lat, Box(*sides), document)
        found.append((source_of(*row[-len(SOURCE_COLUMNS) :]), record))
    return sorted(found, key=lambda pair: (pair[1], -pair[0].priority, pair[0].name))
