"""Walks the length-prefixed records of a BTG file, without trusting any length."""

from struct import Struct
from typing import Any

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.btg import layout
from scenery_build.geometry.arrays import Ints

MAX_ELEMENTS = 4_000_000
MAX_PROPERTIES = 16


class Cursor:
    """A place in a BTG's uncompressed content. Reading past the end raises InputError."""

    def __init__(self, content: bytes, name: str) -> None:
        self._content = content
        self._name = name
        self._offset = 0
        self._elements = 0

    def damaged(self, what: str) -> InputError:
        """Return the error for a fault at this place."""
        return InputError(f"{self._name} is damaged near byte {self._offset:,} of its content: {what}. Build it again.")

    def record(self, fields: Struct) -> tuple[Any, ...]:
        """Read one fixed record, and return its fields."""
        return fields.unpack(self._take(fields.size))

    def properties(self, count: int) -> dict[int, bytes]:
        """Read an object's properties, and return their bytes by kind."""
        if count > MAX_PROPERTIES:
            raise self.damaged(f"an object has {count:,} properties, over the limit of {MAX_PROPERTIES}")
        found = {}
        for _ in range(count):
            kind, size = self.record(layout.PROPERTY)
            found[kind] = self._take(size)
        return found

    def elements(self, count: int) -> tuple[bytes, Ints]:
        """Their bytes run together, and the size of each."""
        self._elements += count
        if self._elements > MAX_ELEMENTS:
            raise self.damaged(f"it has more than the limit of {MAX_ELEMENTS:,} elements")
        if count > 8 and (even := self._even_elements(count)):
            return even
        joined, sizes = bytearray(), []
        for _ in range(count):
            (size,) = self.record(layout.SIZE)
            joined += self._take(size)
            sizes.append(size)
        return bytes(joined), np.array(sizes, np.int64)

    def _even_elements(self, count: int) -> tuple[bytes, Ints] | None:
        """All at once if they are of one size, as TerraGear's are: it writes an element for each triangle."""
        size = int.from_bytes(self._content[self._offset : self._offset + layout.SIZE.size], "little")
        stride = layout.SIZE.size + size
        if self._offset + count * stride > len(self._content):
            return None
        sizes = np.ndarray(count, "<u4", self._content, self._offset, (stride,))
        if (sizes != size).any():
            return None
        rows = np.ndarray((count, stride), np.uint8, self._content, self._offset)
        self._offset += count * stride
        return rows[:, layout.SIZE.size :].tobytes(), sizes.astype(np.int64)

    def _take(self, size: int) -> bytes:
        start, stop = self._offset, self._offset + size
        if stop > len(self._content):
            raise self.damaged("the data ends early, on which FlightGear aborts")
        self._offset = stop
        return self._content[start:stop]
