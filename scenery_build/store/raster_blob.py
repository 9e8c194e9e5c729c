"""Blocks as blobs of our own, for the GeoPackage."""

import struct
from enum import IntEnum

import deflate
import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.store.packing import PackingError, pack_bytes, pack_steps, unpack_bytes, unpack_steps

_HEADER = struct.Struct("<3sBH")  # NumPy's name of the type, the packing, samples on a side


class _Packing(IntEnum):
    PLAIN = 0
    DEFLATED = 1  # only version 1 wrote this
    BYTES = 2
    STEPS = 3


def encode_blob(samples: Array) -> bytes:
    """Of a square of narrowed samples."""
    if samples.size == 1:
        packing, body = _Packing.PLAIN, samples.tobytes()
    elif samples.dtype.kind == "u":
        packing, body = _Packing.BYTES, pack_bytes(samples.data)
    else:
        packing, body = _Packing.STEPS, pack_steps(samples)
    return _HEADER.pack(samples.dtype.str.encode(), packing, len(samples)) + body


def decode_blob(blob: bytes) -> Array:
    """The samples, which may be read-only. Raises ValueError if it is damaged."""
    try:
        type_name, packing, side = _HEADER.unpack_from(blob)
        dtype, body = np.dtype(type_name), memoryview(blob)[_HEADER.size :]
        match _Packing(packing):
            case _Packing.STEPS:
                return unpack_steps(body, dtype, (side, side))
            case _Packing.BYTES:
                body = memoryview(unpack_bytes(body))
            case _Packing.DEFLATED:
                body = memoryview(deflate.deflate_decompress(body, side * side * dtype.itemsize))
        return np.frombuffer(body, dtype).reshape(side, side)
    except (struct.error, TypeError, PackingError, deflate.DeflateError) as error:
        raise ValueError(error) from None
