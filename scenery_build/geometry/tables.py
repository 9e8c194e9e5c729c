"""Tables held as named tuples of equally long arrays."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Ints

Table = TypeVar("Table", bound=tuple[Array, ...])


def concatenated(tables: Sequence[Table]) -> Table:
    """The rows of one or more tables of one type, in order."""
    return type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


def rows_of(table: Table, rows: Ints | Bools | slice) -> Table:
    """The chosen rows, as a table of the same type."""
    if isinstance(rows, slice):
        return type(table)(*(column[rows] for column in table))
    # Taking rows by number is several times as quick as indexing, where a column has more than one axis.
    numbers = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
    return type(table)(*(column.take(numbers, axis=0) for column in table))
