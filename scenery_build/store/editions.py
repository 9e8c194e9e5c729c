"""Finds the OSM objects that one source has in an older edition than another.

Each source lists all its objects, not only those that gave features: in the newer one, a lake may be a lake no more.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from scenery_build.geometry.arrays import Bools, Ints
from scenery_build.model.features import OsmEditions
from scenery_build.store.packing import pack_bytes, pack_steps, unpack_bytes, unpack_steps
from scenery_build.store.schema import StoreSchema

_INT64 = np.dtype("<i8")


class EditionLists:
    """One source's part of the tables `edition` and `superseded`."""

    def __init__(self, connection: Connection, schema: StoreSchema, source_id: int) -> None:
        self._run, self._id = connection.execute, source_id
        self._editions, self._superseded = schema.edition, schema.superseded
        self._involves_it = (schema.superseded.c.source_id == source_id) | (schema.superseded.c.by_id == source_id)

    def add(self, editions: OsmEditions) -> None:
        """Stores them, and notes which of them supersede another source's or are superseded."""
        ids, rows = np.unique(editions.ids.astype(_INT64), return_index=True)
        ids, rows = ids[ids > 0], rows[ids > 0]  # an editor's new objects have no identity beyond their file
        if not len(ids):
            return
        grades = editions.versions[rows].astype(_INT64) * 2 + editions.is_whole[rows]
        if found := list(self._disputes(editions.kind, ids, grades)):
            self._run(insert(self._superseded), found)
        row = {"source_id": self._id, "kind": editions.kind, "first_id": int(ids[0]), "last_id": int(ids[-1])}
        self._run(insert(self._editions), row | {"ids": pack_steps(ids), "grades": pack_bytes(grades.data)})

    def older_sources(self) -> list[int]:
        """The ids of the sources that this one supersedes in part; and its own, if it is superseded in part."""
        return list(self._run(select(self._superseded.c.source_id).where(self._involves_it).distinct()).scalars())

    def delete(self) -> None:
        """What it superseded counts again."""
        self._run(delete(self._editions).filter_by(source_id=self._id))
        self._run(delete(self._superseded).where(self._involves_it))

    def _disputes(self, kind: str, ids: Ints, grades: Ints) -> Iterator[dict[str, Any]]:
        table = self._editions.c
        overlap = table.kind == kind, table.last_id >= int(ids[0]), table.first_id <= int(ids[-1])
        others = select(table.source_id, table.ids, table.grades).where(table.source_id != self._id, *overlap)
        for other, packed_ids, packed_grades in self._run(others):
            shared, our_rows, their_rows = np.intersect1d(ids, unpack_steps(packed_ids, _INT64), True, True)
            ours, theirs = grades[our_rows], np.frombuffer(unpack_bytes(packed_grades), _INT64)[their_rows]
            for older, newer, lost in (
                (self._id, other, _beats(theirs, ours)),
                (other, self._id, _beats(ours, theirs)),
            ):
                for number in shared[lost].tolist():
                    yield {"object": f"{kind}/{number}", "source_id": older, "by_id": newer}


def _beats(grades: Ints, others: Ints) -> Bools:
    """A grade is twice the version, and one more if it is whole. What is cut beats nothing, as it may hold less."""
    are_comparable = (grades > 1) == (others > 1)  # version 0 is unknown
    return np.asarray((grades > others) & (grades % 2 == 1) & are_comparable)
