"""Replaces one source's rows, within one transaction."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select, update

from scenery_build.model.features import OsmEditions
from scenery_build.model.sources import Source
from scenery_build.store.columns import source_row
from scenery_build.store.database import Database, TableLoader
from scenery_build.store.duplicates import Duplicates
from scenery_build.store.editions import EditionLists
from scenery_build.store.footprints import Footprint
from scenery_build.store.rows import BlockRow, PreparedRows, SourceContent, SpatialRows, prepare_rows, row_digests
from scenery_build.store.schema import LAYER_TOPICS, SPATIAL_TOPICS


class SourceWriter:
    """`source` may be replaced until the transaction ends, but must keep its kind and name."""

    def __init__(self, database: Database, connection: Connection, source: Source) -> None:
        self.source = source
        self._database, self._connection, self._schema = database, connection, database.schema
        self._loaders: dict[str, TableLoader] = {}
        self._footprints: dict[tuple[str, str], Footprint] = defaultdict(Footprint)  # by topic and lattice
        self._samples_digest = 0
        sources, row = self._schema.source, source_row(source)
        self._key = {"kind": row["kind"], "name": row["name"]}
        old_id = connection.scalar(select(sources.c.id).filter_by(**self._key))
        self.replaces = old_id is not None
        self._id: int = old_id or (connection.scalar(select(func.max(sources.c.id))) or 0) + 1
        self._editions = EditionLists(connection, self._schema, self._id)
        if self.replaces:
            self._delete_old_rows()

    def add(self, items: Iterable[SourceContent]) -> None:
        """Features with no geometry are left out."""
        self.add_prepared(prepare_rows(self.source.kind, items, self._database.encode_raster))

    def add_prepared(self, batches: Iterable[PreparedRows]) -> None:
        """What `Store.prepare` gave."""
        for batch in batches:
            if isinstance(batch, SpatialRows):
                self._load(batch)
            elif isinstance(batch, OsmEditions):
                self._editions.add(batch)
            else:
                self._load_blocks(batch)

    def finish(self, *, keep_source: bool) -> None:
        """Completes the indexes, the flags and the footprints. The store calls it."""
        for loader in self._loaders.values():
            loader.finish_loading()
        self._settle_duplicates({topic for topic, _ in self._footprints}, is_leaving=False)
        for loader in self._loaders.values():
            loader.close()
        schema, run = self._schema, self._connection.execute
        if keep_source or self.replaces:
            run(update(schema.version).values(revision=schema.version.c.revision + 1))
        if not keep_source:
            run(delete(schema.claim).filter_by(**self._key))
            return
        source = source_row(replace(self.source, samples_digest=self._samples_digest % 2**63))
        run(insert(schema.source), {"id": self._id, **source})
        salt = int(row_digests([(source["priority"], source["legend"])])[0])
        for (topic, lattice), footprint in self._footprints.items():
            degrees = footprint.packed(salt=1 if topic in LAYER_TOPICS else salt)
            row = {"topic": topic, "lattice": lattice, "row_count": footprint.row_count, "degrees": degrees}
            run(insert(schema.footprint), {"source_id": self._id, **row})

    def _topics_of(self, source_ids: list[int]) -> set[str]:
        table = self._schema.footprint.c
        return set(self._connection.scalars(select(table.topic).where(table.source_id.in_(source_ids))))

    def _settle_duplicates(self, own_topics: set[str], *, is_leaving: bool) -> None:
        older_ids = self._editions.older_sources()
        for layer in sorted((own_topics | self._topics_of(older_ids)) & LAYER_TOPICS):
            is_untouched = layer not in self._loaders
            loader = self._loader(layer)  # only while it is open may the flags be changed
            if is_untouched and not is_leaving:
                loader.finish_loading()
            duplicates = Duplicates(self._connection, self._schema.spatial(layer), self._schema.footprint)
            duplicates.settle(self._id, older_ids, is_leaving=is_leaving, is_alone=loader.first_fid == 1)

    def _delete_old_rows(self) -> None:
        schema, run, topics = self._schema, self._connection.execute, self._topics_of([self._id])
        self._settle_duplicates(topics, is_leaving=True)
        self._editions.delete()
        for topic in sorted(topics):
            if topic in schema.rasters:
                run(delete(schema.rasters[topic]).filter_by(source_id=self._id))
            elif topic in SPATIAL_TOPICS:
                self._loader(topic).delete(self._id)
        run(delete(schema.footprint).filter_by(source_id=self._id))
        run(delete(schema.source).filter_by(id=self._id))

    def _loader(self, topic: str) -> TableLoader:
        if topic not in self._loaders:
            self._loaders[topic] = self._database.loader(self._connection, self._schema.spatial(topic))
        return self._loaders[topic]

    def _load(self, rows: SpatialRows) -> None:
        self._loader(rows.topic).append(
            {"source_id": [self._id] * len(rows.wkb), **rows.columns}, rows.wkb, rows.bounds
        )
        footprint = self._footprints[rows.topic, ""]
        footprint.row_count += len(rows.wkb)
        footprint.add_digests(rows.boxes, rows.digests)
        footprint.add_work(rows.boxes, rows.work)

    def _load_blocks(self, rows: list[BlockRow]) -> None:
        topic = str(self.source.kind)
        values = [row.values | {"source_id": self._id} for row in rows]
        self._connection.execute(insert(self._schema.rasters[topic]), values)
        for lattice, run in groupby(rows, lambda row: row.values["lattice"]):
            _, digests, boxes, sampled_boxes, sample_counts = zip(*run, strict=True)
            footprint = self._footprints[topic, lattice]
            footprint.row_count += len(digests)
            footprint.add_digests(np.array(boxes), np.array(digests, np.uint64))
            footprint.add_work(np.array(sampled_boxes), np.array(sample_counts))
            self._samples_digest += sum(digests)
