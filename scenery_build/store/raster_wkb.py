"""Blocks as one-band rasters in PostGIS's well-known binary (its RFC 2)."""

import struct

import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.model.rasters import Block
from scenery_build.store.samples import BLOCK_SHAPE, NO_DATA, collapse_uniform, widen_samples
from scenery_build.store.schema import WGS84_SRID

# Byte order, version, bands, scale x and y, north-west corner, skew x and y, SRID, width, height, the band's flags.
_HEADER = struct.Struct("<BHH6diHHB")
_LITTLE_ENDIAN = 1
_HAS_NO_DATA = 0x40
_PIXEL_TYPE_BITS = 0x0F
_PIXEL_TYPES = {"<u2": 6, "<f4": 10}  # as in librtcore.h; the RFC's 9 for float32 is wrong
_DTYPES = {code: np.dtype(name) for name, code in _PIXEL_TYPES.items()}


def encode_wkb(block: Block, samples: Array) -> bytes:
    """Full size, north up and widened: GDAL reads a table as one raster, and blocks of another type as zeros."""
    values = widen_samples(samples)
    box, lattice, dtype = block.box, block.lattice, values.dtype
    placing = (1 / lattice.per_lon_degree, -1 / lattice.per_lat_degree, box.west, box.north, 0, 0, WGS84_SRID)
    header = _HEADER.pack(_LITTLE_ENDIAN, 0, 1, *placing, *BLOCK_SHAPE, _HAS_NO_DATA | _PIXEL_TYPES[dtype.str])
    return b"".join([header, np.array(NO_DATA[dtype.str], dtype).tobytes(), np.ascontiguousarray(values[::-1]).data])


def decode_wkb(wkb: bytes) -> Array:
    """The samples, south row first; of shape (1, 1) if they are all alike."""
    dtype = _DTYPES[wkb[_HEADER.size - 1] & _PIXEL_TYPE_BITS]
    sent_as = dtype if wkb[0] == _LITTLE_ENDIAN else dtype.newbyteorder(">")
    pixels = np.frombuffer(wkb, sent_as, offset=_HEADER.size + dtype.itemsize)
    return collapse_uniform(pixels.astype(dtype, copy=False).reshape(BLOCK_SHAPE)[::-1])
