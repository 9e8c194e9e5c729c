"""A shapefile's records, mapped into memory, for choosing among them without having GDAL read each."""

import struct
from pathlib import Path

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import Box

_SHAPE = struct.Struct("<8xi32xii")  # its type, and its numbers of rings and points
_EXTENT_AT, _EXTENT_BYTES = 12, 32
_POLYGON_TYPES = (5, 15, 25)
_POINT_BYTES = 16
_HEADER_BYTES = 100


class ShapeIndex:
    """Rows count from 0. A record that is in any way odd is left to GDAL."""

    def __init__(self, path: Path) -> None:
        index = next(each for each in map(path.with_suffix, (".shx", ".SHX")) if each.exists())
        words = np.fromfile(index, (">u4", 2), offset=_HEADER_BYTES).astype(np.int64)
        self._content, (self._start, self._length) = np.memmap(path, mode="r").view(np.ndarray), words.T * 2

    def rows_meeting(self, box: Box) -> Ints:
        """Those whose extents may meet a box in the file's own coordinates."""
        windows = np.lib.stride_tricks.sliding_window_view(self._content, _EXTENT_BYTES)
        west, south, east, north = windows[np.minimum(self._start + _EXTENT_AT, len(windows) - 1)].view("<f8").T
        return np.flatnonzero(~((west > box.east) | (east < box.west) | (south > box.north) | (north < box.south)))

    def polygons_over(self, vertices: int) -> dict[int, tuple[Floats, Ints]]:
        """By row: the points, and the offsets of the rings among them."""
        found = {}
        for row in np.flatnonzero(self._length > _POINT_BYTES * vertices).tolist():
            record = self._content[self._start[row] :][: self._length[row] + 8]
            if len(record) < _SHAPE.size:
                continue
            kind, ring_count, point_count = _SHAPE.unpack_from(record.data)
            first = _SHAPE.size + 4 * ring_count
            if kind in _POLYGON_TYPES and 0 < ring_count < point_count <= (len(record) - first) // _POINT_BYTES:
                offsets = np.append(record[_SHAPE.size : first].view("<i4"), point_count)
                if offsets[0] == 0 and (np.diff(offsets) > 0).all():
                    found[row] = record[first:][: _POINT_BYTES * point_count].view("<f8").reshape(-1, 2), offsets
        return found
