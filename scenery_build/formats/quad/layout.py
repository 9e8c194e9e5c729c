"""The constants and fixed records of the quad file. Everything is little-endian."""

import struct
from pathlib import Path

import numpy as np

from scenery_build.geometry.grid import Quad

MAGIC = b"\x89QUAD\r\n\x1a"
VERSION = 1
DIRECTORY_TAGS = ("INDX", "NAME", "OVER", "MAPL", "APTS", "NAVS", "CRED")
LEVEL_TAGS = ("LOD0", "LOD1", "LOD2")
OBJECTS_TAG = "OBJS"
LEVELS = len(LEVEL_TAGS)
LAYERS = ("coast", "water", "road", "railway", "waterway")
UNITS_PER_DEGREE = 10_000_000
MAP_TOLERANCE_M = 50.0
SAMPLES_A_SIDE = 4
NORMAL_SCALE = 127
FOLDER = "Quads"
# The rest of an airport is in the mesh.
AIRPORT_FIELDS = (
    *("ident", "name", "lon", "lat", "elevation_m", "kind", "origin", "aliases"),
    *("runways", "water_runways", "helipads", "frequencies"),
)

# Magic, version, and the checksum of FILE_EXTENT, which follows.
FILE_START = struct.Struct("<8sII")
# West, south, where the quad's own chunks start, and the file's length.
FILE_EXTENT = struct.Struct("<iiQQ")
HEADER_BYTES = FILE_START.size + FILE_EXTENT.size

SUMMARY = np.dtype(
    [("number", "<u4"), ("triangles", "<u4", LEVELS), ("errors_m", "<f4", LEVELS), ("dem_error_m", "<f4")]
)
INDEX_ENTRY = np.dtype([("offset", "<u8"), ("summary", SUMMARY)])
SAMPLE = np.dtype([("material", "<u2"), ("height_m", "<i2")])
BUCKET_SAMPLES = np.dtype((SAMPLE, (SAMPLES_A_SIDE, SAMPLES_A_SIDE)))
ORIGIN = np.dtype(("<f8", 3))
POSITION = np.dtype(("<f4", 3))
NORMAL = np.dtype(("i1", 4))
TEXTURE_UV = np.dtype(("<f4", 2))
LIGHT = np.dtype(("<f4", (2, 3)))
LINE_POINT = np.dtype(("<i4", 2))
_KEY_AND_KIND, _BASE_AND_TOP = [("key", "<u4"), ("kind", "<u4")], [("base_m", "<f4"), ("top_m", "<f4")]
FOOTPRINT = np.dtype([*_KEY_AND_KIND, ("rings", "<u4"), *_BASE_AND_TOP])
RING_SIZE = np.dtype("<u4")
OBSTACLE = np.dtype([*_KEY_AND_KIND, ("lon", "<i4"), ("lat", "<i4"), *_BASE_AND_TOP, ("lit", "<u4")])
_SHORT_TRIANGLE, _LONG_TRIANGLE = np.dtype(("<u2", 3)), np.dtype(("<u4", 3))


def triangle_type(vertex_count: int) -> np.dtype[np.void]:
    """Return the row of three indices that suits this many vertices."""
    # Graphics interfaces reserve index 65535.
    return _SHORT_TRIANGLE if vertex_count <= 65535 else _LONG_TRIANGLE


def quad_path(scenery_folder: Path, quad: Quad) -> Path:
    """Return where a quad's file lies in a scenery folder."""
    return scenery_folder / FOLDER / f"{quad.name}.quad"
