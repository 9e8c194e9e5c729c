"""Replaces one source's rows, within one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TypeVar

import numpy as np
import shapely
from sqlalchemy import Connection, delete, func, insert, select, update

from scenery_build.model.features import Features, Layer
from scenery_build.model.rasters import Block
from scenery_build.model.records import PlaceRecord
from scenery_build.model.sources import Source
from scenery_build.store.columns import source_row
from scenery_build.store.database import Database, Loader
from scenery_build.store.duplicates import Duplicates
from scenery_build.store.footprints import Footprint
from scenery_build.store.rows import SpatialRows, block_row, feature_rows, record_rows, row_digests

_BLOCKS_AT_ONCE = 64
_RECORDS_AT_ONCE = 2_000

Item = TypeVar("Item")


class Writer:
    """`source` may be replaced until the transaction ends, but must keep its kind and name."""

    def __init__(self, database: Database, connection: Connection, source: Source) -> None:
        self.source = source
        self._database, self._connection, self._schema = database, connection, database.schema
        self._loaders: dict[str, Loader] = {}
        self._footprints: dict[tuple[str, str], Footprint] = defaultdict(Footprint)  # by topic and lattice
        sources, row = self._schema.source, source_row(source)
        old_id = connection.scalar(select(sources.c.id).filter_by(kind=row["kind"], name=row["name"]))
        self.replaces = old_id is not None
        self._id: int = old_id or (connection.scalar(select(func.max(sources.c.id))) or 0) + 1
        if self.replaces:
            self._delete_old_rows()

    def add_features(self, features: Features) -> None:
        """Those with no geometry are left out."""
        features = features[shapely.get_num_coordinates(features.geometry) > 0]
        for layer in sorted(set(features.layer.tolist())):
            self._load(str(layer), feature_rows(Layer(layer), features[features.layer == layer]))

    def add_blocks(self, blocks: Iterable[Block]) -> None:
        topic = str(self.source.kind)
        rows = (block_row(self.source.kind, block, self._database.encode_raster) for block in blocks)
        for batch in _batches(rows, _BLOCKS_AT_ONCE):
            values = [row.values | {"source_id": self._id} for row in batch]
            self._connection.execute(insert(self._schema.rasters[topic]), values)
            for lattice, run in groupby(batch, lambda row: row.values["lattice"]):
                _, digests, boxes, sampled_boxes, sample_counts = zip(*run, strict=True)
                footprint = self._footprints[topic, lattice]
                footprint.row_count += len(digests)
                footprint.add_digests(np.array(boxes), np.array(digests, np.uint64))
                footprint.add_work(np.array(sampled_boxes), np.array(sample_counts))

    def add_records(self, records: Iterable[PlaceRecord]) -> None:
        for batch in _batches(records, _RECORDS_AT_ONCE):
            for topic in sorted({record.topic for record in batch}):
                self._load(topic, record_rows([record for record in batch if record.topic == topic]))

    def finish(self, *, keep_source: bool) -> None:
        for topic, loader in self._loaders.items():
            loader.finish_loading()
            if topic in self._schema.layers:
                self._duplicates(topic).after_adding(self._id)
            loader.close()
        if keep_source or self.replaces:
            version = self._schema.version
            self._connection.execute(update(version).values(revision=version.c.revision + 1))
        if not keep_source:
            return
        source = source_row(self.source)
        self._connection.execute(insert(self._schema.source), {"id": self._id, **source})
        # Of two rasters of equal priority the first by name wins, so the name counts, though not the folder's digest.
        name = self.source.name.partition("@")[0] if self.source.kind in self._schema.rasters else ""
        salt = int(row_digests([(source["priority"], source["legend"], name)])[0])
        for (topic, lattice), footprint in self._footprints.items():
            degrees = footprint.packed(salt=1 if topic in self._schema.layers else salt)
            row = {"topic": topic, "lattice": lattice, "row_count": footprint.row_count, "degrees": degrees}
            self._connection.execute(insert(self._schema.footprint), {"source_id": self._id, **row})

    def _duplicates(self, layer: str) -> Duplicates:
        return Duplicates(self._connection, self._schema.layers[layer], self._schema.footprint)

    def _delete_old_rows(self) -> None:
        schema, run = self._schema, self._connection.execute
        for topic in sorted(set(run(select(schema.footprint.c.topic).filter_by(source_id=self._id)).scalars())):
            if topic in schema.rasters:
                run(delete(schema.rasters[topic]).filter_by(source_id=self._id))
                continue
            loader = self._loader(topic)
            if topic in schema.layers:
                self._duplicates(topic).before_deleting(self._id)
            loader.delete(self._id)
        run(delete(schema.footprint).filter_by(source_id=self._id))
        run(delete(schema.source).filter_by(id=self._id))

    def _loader(self, topic: str) -> Loader:
        if topic not in self._loaders:
            self._loaders[topic] = self._database.loader(self._connection, self._schema.spatial[topic])
        return self._loaders[topic]

    def _load(self, topic: str, rows: SpatialRows) -> None:
        self._loader(topic).append({"source_id": [self._id] * len(rows.wkb), **rows.columns}, rows.wkb, rows.bounds)
        footprint = self._footprints[topic, ""]
        footprint.row_count += len(rows.wkb)
        footprint.add_digests(rows.boxes, rows.digests)
        footprint.add_work(rows.boxes, rows.work)


def _batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
