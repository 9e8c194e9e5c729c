"""Reads the grids back from a file of tiles. It finds them by their class names, and passes over all else."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.limited import read_limited
from scenery_build.formats.ws3.layout import CLASS_PIXELS, FILE_START, GridTile, TileId

# Four tiles take about 1 MiB.
MAX_FILE_BYTES = 64 << 20

_CLASS_NAME = re.compile(rb"osg::PagedLOD|osgTerrain::TerrainTile")
# Each begins at the end of a class name.
_TILE = struct.Struct("<26x3i")  # level, column and row
_HEIGHTS = struct.Struct("<14x2I73x")  # columns and rows
_IMAGE = struct.Struct("<20x2i28x")  # width and height


def read_tiles(path: Path, root: TileId) -> list[GridTile]:
    """The tiles in one file of a degree, with classes at their full size. Raises InputError."""
    content = read_limited(path, MAX_FILE_BYTES)
    try:
        if not content.startswith(FILE_START):
            raise ValueError("it does not begin as one")
        stream = zlib.decompressobj()
        plain = stream.decompress(content[len(FILE_START) :], MAX_FILE_BYTES)
        if not stream.eof:
            raise ValueError("it is cut short, or too large")
        return _tiles(plain, root)
    except (ValueError, struct.error, zlib.error) as error:
        raise InputError(f"{path} is not a whole file of World Scenery 3.0 tiles: {error}. Build it again.") from None


def _tiles(plain: bytes, root: TileId) -> list[GridTile]:
    tiles, offset, divides = [], 0, False
    while found := _CLASS_NAME.search(plain, offset):
        offset = found.end()
        if found[0] == b"osg::PagedLOD":
            divides = True
            continue
        level, x, y = _TILE.unpack_from(plain, offset)
        if not 0 <= level <= 30:
            raise ValueError(f"it has a tile of level {level}")
        offset = _after(plain, b"osg::HeightField", offset)
        columns, rows = _HEIGHTS.unpack_from(plain, offset)
        heights_m = np.frombuffer(plain, "<f4", rows * columns, offset + _HEIGHTS.size).reshape(rows, columns)
        offset = _after(plain, b"osg::Image", offset + _HEIGHTS.size + heights_m.nbytes)
        width, height = _IMAGE.unpack_from(plain, offset)
        pixels = np.frombuffer(plain, np.uint8, 4 * width * height, offset + _IMAGE.size).reshape(height, width, 4)
        offset += _IMAGE.size + pixels.nbytes
        classes = pixels[..., 0]
        if classes.min() == classes.max():
            classes = np.broadcast_to(classes[0, 0], (CLASS_PIXELS, CLASS_PIXELS))
        tile_id = TileId(level, (root.column << level) + x, (root.row << level) + y)
        tiles.append(GridTile(tile_id, heights_m, classes, divides))
        divides = False
    return tiles


def _after(plain: bytes, class_name: bytes, offset: int) -> int:
    return plain.index(class_name, offset) + len(class_name)
