"""Tiles as OpenSceneGraph 3.6 serialises them. The fields have no names in the file, so each is named here."""

import functools
import itertools
import math
import posixpath
import struct
from collections.abc import Sequence

import deflate
import numpy as np

from scenery_build.formats.ws3.layout import FILE_START, GridTile
from scenery_build.geometry.geodesy import FLATTENING, SEMI_MAJOR_M, to_ecef

# Nearly all of a tile is long runs of one class, on which the quickest level does almost as well as any.
_COMPRESSION_LEVEL = 1
# As in FlightGear's own tiles, both in radii: how near the children take over, and how far the skirt hangs down.
_CHILDREN_RANGE, _SKIRT = 3.0, 0.02
_UNIFORM_PIXELS = 16  # along the side of a tile that has one class
_GL_RGBA, _GL_UNSIGNED_BYTE, _GL_NEAREST = 0x1908, 0x1401, 0x2600
_OPAQUE = 0xFF000000

_NO, _YES = b"\0", b"\1"
_NODE = bytes([0, 0, 0, 0, 0, 1]) + b"\xff\xff\xff\xff" + _NO  # no callbacks, culled, every mask bit, no state


def encode_root(tile: GridTile) -> bytes:
    """The file of a degree's own tile."""
    file = _Serialiser(posixpath.dirname(tile.id.root_path))
    sample_ratio_scale_and_blending = struct.pack("<ffi", 1, 1, 0)
    fields = _NODE, _children([file.node(tile)]), file.coordinate_system(), sample_ratio_scale_and_blending
    return _compress(file.object("osgTerrain::Terrain", *fields))


def encode_children(tiles: Sequence[GridTile]) -> bytes:
    """The file of one tile's four children."""
    file = _Serialiser(posixpath.dirname(tiles[0].id.children_path))
    return _compress(file.object("osg::Group", _NODE, _children(list(map(file.node, tiles)))))


def _compress(content: bytes) -> bytes:
    return FILE_START + bytes(deflate.zlib_compress(content, _COMPRESSION_LEVEL))


@functools.lru_cache(64)
def _text(text: str) -> bytes:
    return struct.pack("<i", len(text)) + text.encode()


def _children(nodes: Sequence[bytes]) -> bytes:
    return b"".join([_YES, struct.pack("<I", len(nodes)), *nodes])


_OBJECT = _text("") + struct.pack("<i", 2) + _NO  # no name, unspecified variance, no user data


class _Serialiser:
    def __init__(self, folder: str) -> None:
        self._folder, self._ids = folder, itertools.count(1)

    def object(self, class_name: str, *fields: bytes) -> bytes:
        return b"".join([_text(class_name), self._new_id(), _OBJECT, *fields])

    def node(self, tile: GridTile) -> bytes:
        """The tile alone; or, if it divides, within a node that swaps it for its children's file when near."""
        terrain = self._terrain_tile(tile, _SKIRT * _half_diagonal_m(tile))
        if not tile.divides:
            return terrain
        centre_m, radius_m = _bounding_sphere(tile)
        range_m, children = _CHILDREN_RANGE * radius_m, tile.id.children_path.removeprefix(f"{self._folder}/")
        sphere = struct.pack("<i?4d", 1, True, *centre_m, radius_m)
        ranges = struct.pack("<i?I4f", 0, True, 2, range_m, 1e10, 0, range_m)
        paging = struct.pack("<??I?", True, False, 0, False)  # no database path, and any child may expire
        files = _YES + struct.pack("<I", 2) + _text("") + _text(children) + struct.pack("<I4f", 2, 0, 1, 0, 1)
        return self.object("osg::PagedLOD", _NODE, sphere, ranges, paging, files, _children([terrain]))

    def coordinate_system(self) -> bytes:
        radii_m = struct.pack("<2d", SEMI_MAJOR_M, SEMI_MAJOR_M * (1 - FLATTENING))
        return _text("WKT") + _text("") + _YES + self.object("osg::EllipsoidModel", radii_m)

    def _terrain_tile(self, tile: GridTile, skirt_m: float) -> bytes:
        identity = _NO + struct.pack("<?3i", True, tile.id.level, *tile.id.within_degree) + _NO
        heights = self.object("osgTerrain::HeightFieldLayer", self._layer(tile), _YES, self._heights(tile, skirt_m))
        classes = self.object("osgTerrain::ImageLayer", self._layer(tile), _YES, self._image(tile))
        layers = _YES + heights, struct.pack("<?2I", True, 1, 0), classes
        normals_and_blending = struct.pack("<??i", True, False, 0)
        return self.object(
            "osgTerrain::TerrainTile", _NODE, identity, self._locator(tile), *layers, normals_and_blending
        )

    def _layer(self, tile: GridTile) -> bytes:
        levels_default_and_filters = struct.pack("<2I?4f2i", 0, 30, False, 0, 0, 0, 0, _GL_NEAREST, _GL_NEAREST)
        return _text("") + self._locator(tile) + levels_default_and_filters

    def _locator(self, tile: GridTile) -> bytes:
        west, south, east, north = map(math.radians, tile.id.box)
        matrix = struct.pack("<16d", east - west, 0, 0, 0, 0, north - south, 0, 0, 0, 0, 1, 0, west, south, 0, 1)
        geocentric = struct.pack("<i", 0)
        return _YES + self.object("osgTerrain::Locator", geocentric, self.coordinate_system(), matrix, _NO, _NO)

    def _heights(self, tile: GridTile, skirt_m: float) -> bytes:
        (rows, columns), (west, south, east, north) = tile.heights_m.shape, tile.id.box
        steps_deg = (east - west) / (columns - 1), (north - south) / (rows - 1)
        placing = struct.pack("<?2I6fI4d", True, columns, rows, west, south, 0, *steps_deg, skirt_m, 0, 0, 0, 0, 1)
        float_array = _YES + self._new_id() + struct.pack("<2i", 6, tile.heights_m.size)
        return self.object("osg::HeightField", placing, float_array, tile.heights_m.astype("<f4").tobytes())

    def _image(self, tile: GridTile) -> bytes:
        classes = tile.classes
        if classes.min() == classes.max():
            classes = classes[:_UNIFORM_PIXELS, :_UNIFORM_PIXELS]
        pixels = np.bitwise_or(classes, np.uint32(_OPAQUE), dtype="<u4").tobytes()  # the class is the red
        inline = _text("") + struct.pack("<2i", 1, 0)
        shape = struct.pack(
            "<9iI", 0, *classes.shape[::-1], 1, _GL_RGBA, _GL_RGBA, _GL_UNSIGNED_BYTE, 1, 1, len(pixels)
        )
        no_mipmaps = struct.pack("<I", 0)
        return b"".join([_text("osg::Image"), self._new_id(), inline, shape, pixels, no_mipmaps, _OBJECT])

    def _new_id(self) -> bytes:
        return struct.pack("<I", next(self._ids))


def _half_diagonal_m(tile: GridTile) -> int:
    """As if it lay on the equator, which errs toward a longer skirt."""
    side_m = math.radians(2.0**-tile.id.level) * SEMI_MAJOR_M
    return math.ceil(math.hypot(side_m, side_m, float(tile.heights_m.max() - tile.heights_m.min())) / 2)


def _bounding_sphere(tile: GridTile) -> tuple[list[float], float]:
    """Its Earth-centred middle and its radius, to a whole metre so that maths libraries agree."""
    west, south, east, north = tile.id.box
    low_m, high_m = float(tile.heights_m.min()), float(tile.heights_m.max())
    lon, lat = [(west + east) / 2, west, west, west, west], [(south + north) / 2, south, south, north, north]
    centre_m, *corners_m = to_ecef(lon, lat, np.array([(low_m + high_m) / 2, low_m, high_m, low_m, high_m])).tolist()
    return list(map(round, centre_m)), math.ceil(max(math.dist(centre_m, corner) for corner in corners_m)) + 1
