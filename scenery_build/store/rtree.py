"""Fills SQLite's R-tree a node at a time, many times faster than inserting its entries one by one.

The layout is that of sqlite/ext/rtree/rtree.c. A leaf holds rows of one source only, so a source's leaves can be
dropped whole, and only the few nodes above the leaves are ever rebuilt.
"""

import math
import struct

import msgspec
import numpy as np
from sqlalchemy import Connection

from scenery_build.geometry.arrays import Array, Floats

_ENTRY = np.dtype([("id", ">i8"), ("west", ">f4"), ("east", ">f4"), ("south", ">f4"), ("north", ">f4")])
_HEADER = struct.Struct(">HH")  # the tree's depth, in the root only; the number of entries
_ROOT = 1
# More entries at once make tighter leaves, but what is pending at the end is written while no other process has work.
_MAX_PENDING = 2**17


class RTree:
    def __init__(self, connection: Connection, table: str) -> None:
        self._run = connection.exec_driver_sql
        self._table = table
        self._nodes, self._parents, self._rowids = (f"rtree_{table}_geom_{end}" for end in ("node", "parent", "rowid"))
        self._node_bytes = self._run(f"SELECT length(data) FROM {self._nodes} WHERE nodeno = {_ROOT}").scalar_one()
        self._capacity = (self._node_bytes - _HEADER.size) // _ENTRY.itemsize
        self._pending: list[Array] = []
        self._leaves = self._take_down_branches()

    def delete(self, source_id: int) -> None:
        """Call it while the source's rows are still in the table."""
        its_rows = f"FROM {self._rowids} WHERE rowid IN (SELECT fid FROM {self._table} WHERE source_id = {source_id:d})"
        gone = self._run(f"SELECT DISTINCT nodeno {its_rows}").scalars().all()
        self._run(f"DELETE FROM {self._nodes} WHERE nodeno IN (SELECT nodeno {its_rows})")
        self._run(f"DELETE {its_rows}")
        self._leaves = self._leaves[~np.isin(self._leaves["id"], gone)]

    def add(self, fids: range, boxes: Floats) -> None:
        """`boxes` are (n, 4) degrees, and are rounded outward to float32."""
        entries = np.empty(len(fids), _ENTRY)
        entries["id"] = np.arange(fids.start, fids.stop)
        for side, exact, outward in zip(("west", "south", "east", "north"), boxes.T, (-1, -1, 1, 1), strict=True):
            near = exact.astype(np.float32)
            entries[side] = np.where((near - exact) * outward < 0, np.nextafter(near, outward * np.inf), near)
        self._pending.append(entries)
        if sum(map(len, self._pending)) >= _MAX_PENDING:
            self._write_leaves()

    def finish(self) -> None:
        """Writes the leaves that are pending, and all the nodes above them."""
        self._write_leaves()
        entries, depth = self._leaves, min(len(self._leaves), 1)
        while len(entries) > self._capacity:
            entries, depth = self._write_level(entries, self._parents), depth + 1
        self._run(f"UPDATE {self._nodes} SET data = ? WHERE nodeno = {_ROOT}", (self._node(entries, depth),))
        if len(entries):
            self._run(f"INSERT INTO {self._parents} VALUES (?, {_ROOT})", [(node,) for node in entries["id"].tolist()])

    def _take_down_branches(self) -> Array:
        """Removes all between the root and the leaves, and returns the leaves' entries."""
        branches = f"FROM {self._nodes} WHERE nodeno IN (SELECT parentnode FROM {self._parents})"
        nodes = {row.nodeno: row.data for row in self._run(f"SELECT nodeno, data {branches}")}
        self._run(f"DELETE {branches} AND nodeno <> {_ROOT}")
        self._run(f"DELETE FROM {self._parents}")
        used = (data[_HEADER.size :][: _HEADER.unpack_from(data)[1] * _ENTRY.itemsize] for data in nodes.values())
        entries = np.frombuffer(b"".join(used), _ENTRY)
        return entries[~np.isin(entries["id"], list(nodes))]

    def _write_leaves(self) -> None:
        if self._pending:
            leaves = self._write_level(np.concatenate(self._pending, dtype=_ENTRY), self._rowids)
            self._leaves, self._pending = np.concatenate([self._leaves, leaves], dtype=_ENTRY), []

    def _write_level(self, entries: Array, links: str) -> Array:
        """Packs entries into new nodes by sort-tile-recursive, and returns the entries of those nodes."""
        strip_size = self._capacity * math.ceil(math.sqrt(len(entries) / self._capacity))
        entries = entries[np.argsort(entries["west"] + entries["east"])]
        entries = entries[np.lexsort((entries["south"] + entries["north"], np.arange(len(entries)) // strip_size))]
        starts = np.arange(0, len(entries), self._capacity)
        nodes = np.empty(len(starts), _ENTRY)
        first = self._run(f"SELECT max(nodeno) + 1 FROM {self._nodes}").scalar_one()
        nodes["id"] = first + np.arange(len(starts))
        for side, extreme in (("west", np.minimum), ("south", np.minimum), ("east", np.maximum), ("north", np.maximum)):
            nodes[side] = extreme.reduceat(entries[side], starts)
        contents = (self._node(entries[start : start + self._capacity], 0) for start in starts.tolist())
        self._run(f"INSERT INTO {self._nodes} VALUES (?, ?)", list(enumerate(contents, first)))
        by_id = np.argsort(entries["id"])
        # A whole JSON array, with an entry and its node in each number, goes in faster than rows of parameters.
        unpack = f"INSERT INTO {links} SELECT value / {len(nodes)}, value % {len(nodes)} + {first} FROM json_each(?)"
        for part in np.array_split(by_id, len(by_id) // 2**16 + 1):
            pairs = entries["id"][part] * len(nodes) + part // self._capacity
            self._run(unpack, (msgspec.json.encode(pairs.tolist()).decode(),))
        return nodes

    def _node(self, entries: Array, depth: int) -> bytes:
        return (_HEADER.pack(depth, len(entries)) + entries.tobytes()).ljust(self._node_bytes, b"\0")
