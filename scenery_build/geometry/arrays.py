"""Array type names, and helpers for rows of uneven length held as one array and its offsets."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Geometries: TypeAlias = NDArray[Any]  # of shapely geometries


def offsets_of(counts: Ints) -> Ints:
    """Where each row starts, and then the total."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def row_of_each(offsets: Ints) -> Ints:
    """The row that each element belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def row_and_place(counts: Ints) -> tuple[Ints, Ints]:
    """For each element of rows of these lengths: its row, and its place in that row from 0."""
    return rows_between(np.zeros(len(counts), np.int64), counts)


def rows_between(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Each whole number from each start up to its stop: the row that it came from, and the number."""
    offsets = offsets_of(stops - starts)
    row = row_of_each(offsets)
    return row, np.arange(len(row)) + (starts - offsets[:-1])[row]


def stable_order(keys: Ints) -> Ints:
    """The rows of int64 keys that fit in 32 bits, sorted by key, and equal ones in their own order."""
    # Sorting keys that carry their own index is several times quicker than a stable argsort.
    return np.sort(keys << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def used_vertices(elements: Ints, vertex_count: int) -> tuple[Ints, Ints]:
    """The vertices that the triangles or lines use, in order, and the same elements as rows of those."""
    is_used = np.zeros(vertex_count, np.bool_)
    is_used[elements] = True
    used = np.flatnonzero(is_used)
    new_row = np.empty(vertex_count, np.int32)
    new_row[used] = np.arange(len(used))
    return used, new_row[elements]


def next_in_ring(row: Ints) -> Ints:
    """The element that follows each one round its row. `row` gives each element's, and keeps those of one together."""
    following = np.arange(1, len(row) + 1)
    following[np.flatnonzero(np.diff(row, append=-1))] = np.flatnonzero(np.diff(row, prepend=-1))
    return following
