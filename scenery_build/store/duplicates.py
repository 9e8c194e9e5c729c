"""Flags all but one copy of a feature that overlapping extracts hold. The choice is global, whatever is queried."""

import numpy as np
import shapely
from sqlalchemy import Connection, Table, delete, insert, select, update

from scenery_build.store.footprints import Footprint

_BATCH_ROWS = 10_000
_NO_SOURCE = 0


# Plain SQL, which both databases take: compiling it for each layer would cost more than running it.
def _object_of(row: str) -> str:
    """way/7, for the key way/7+3 too."""
    suffix = f"ltrim({row}.key, 'abcdefghijklmnopqrstuvwxyz/0123456789')"
    return f"substr({row}.key, 1, length({row}.key) - length({suffix}))"


def _is_current(row: str, leaving_id: int) -> str:
    return f"""{row}.source_id <> {leaving_id:d} AND NOT EXISTS (SELECT 1 FROM superseded
        WHERE object = {_object_of(row)} AND superseded.source_id = {row}.source_id AND by_id <> {leaving_id:d})"""


def _wrongly_flagged(layer: str, source_id: int, older_ids: list[int], leaving_id: int, is_alone: bool) -> str:
    """Among the rows that this source can affect. Of current copies, that with most vertices wins."""
    keys = f"""SELECT ours.key FROM {layer} AS ours JOIN {layer} AS twin ON twin.key = ours.key AND twin.fid <> ours.fid
        WHERE ours.source_id = {source_id:d}"""
    if is_alone:  # one pass over the index is then several times as quick
        keys = f"SELECT key FROM {layer} GROUP BY key HAVING count(*) > 1"
    if older_ids:
        keys += f""" UNION SELECT key FROM {layer} AS older WHERE source_id IN ({", ".join(map(str, older_ids))})
            AND {_object_of("older")} IN (SELECT object FROM superseded WHERE {source_id:d} IN (source_id, by_id))"""
    rivals = f"""SELECT 1 FROM {layer} AS rival WHERE rival.key = this.key AND {_is_current("rival", leaving_id)}
        AND (rival.vertices, rival.digest, rival.fid) > (this.vertices, this.digest, this.fid)"""
    is_beaten = f"source_id <> {leaving_id:d} AND (NOT ({_is_current('this', leaving_id)}) OR EXISTS ({rivals}))"
    return f"SELECT fid, duplicate FROM {layer} AS this WHERE key IN ({keys}) AND duplicate <> ({is_beaten})"


class Duplicates:
    """Keeps a layer's flags, and the footprint with no source that cancels the flagged rows."""

    def __init__(self, connection: Connection, layer: Table, footprints: Table) -> None:
        self._connection, self._layer, self._footprints = connection, layer, footprints

    def settle(self, source_id: int, older_ids: list[int], *, is_leaving: bool, is_alone: bool) -> None:
        """Call it after a source's rows are added, or before they are deleted.

        `older_ids` are from EditionLists. `is_alone` says that the layer has no other source's rows.
        """
        leaving_id = source_id if is_leaving else _NO_SOURCE
        query = _wrongly_flagged(self._layer.name, source_id, older_ids, leaving_id, is_alone)
        found = self._connection.exec_driver_sql(query).all()
        for was_flagged in (False, True):
            if fids := [fid for fid, flag in found if flag == was_flagged]:
                self._flag(fids, duplicate=not was_flagged)

    def _flag(self, fids: list[int], *, duplicate: bool) -> None:
        layer, footprints, run = self._layer, self._footprints, self._connection.execute
        cancelling_row = footprints.c.source_id.is_(None) & (footprints.c.topic == layer.name)
        cancelling = Footprint(run(select(footprints.c.degrees).where(cancelling_row)).scalar() or b"")
        sign = -1 if duplicate else 1
        for start in range(0, len(fids), _BATCH_ROWS):
            batch = layer.c.fid.in_(fids[start : start + _BATCH_ROWS])
            vertices, digests, wkb = zip(*run(select(*layer.c["vertices", "digest", "geom"]).where(batch)), strict=True)
            boxes = shapely.bounds(shapely.from_wkb(np.array(wkb, object)))
            cancelling.add_digests(boxes, sign * np.array(digests, np.int64))
            cancelling.add_work(boxes, sign * np.array(vertices))
            run(update(layer).where(batch).values(duplicate=duplicate))
        run(delete(footprints).where(cancelling_row))
        run(insert(footprints), {"topic": layer.name, "lattice": "", "row_count": 0, "degrees": cancelling.packed()})
