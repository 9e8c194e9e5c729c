"""Blocks as blobs of our own, for the GeoPackage."""

import struct
from enum import IntEnum

import deflate
import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.store.packing import PackingError, pack_bytes, pack_steps, unpack_bytes, unpack_steps

_HEADER = struct.Struct("<3sBH")  # NumPy's name of the type, the packing, samples on a side
_LENGTH = struct.Struct("<I")


class _Packing(IntEnum):
    PLAIN = 0
    DEFLATED = 1  # only version 1 wrote this
    BYTES = 2
    STEPS = 3
    MOSTLY_WHOLE = 4  # the steps of whole metres, and then the samples that are something else


def encode_blob(samples: Array) -> bytes:
    """Of a square of narrowed samples."""
    if samples.size == 1:
        packing, body = _Packing.PLAIN, samples.tobytes()
    elif samples.dtype.kind == "u":
        packing, body = _Packing.BYTES, pack_bytes(samples.data)
    elif samples.dtype.kind == "f" and np.count_nonzero(np.floor(samples) < samples) < samples.size / 4:
        packing, body = _Packing.MOSTLY_WHOLE, _pack_mostly_whole(samples)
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
            case _Packing.MOSTLY_WHOLE:
                return _unpack_mostly_whole(body, side)
            case _Packing.BYTES:
                body = memoryview(unpack_bytes(body))
            case _Packing.DEFLATED:
                body = memoryview(deflate.deflate_decompress(body, side * side * dtype.itemsize))
        return np.frombuffer(body, dtype).reshape(side, side)
    except (struct.error, TypeError, PackingError, deflate.DeflateError) as error:
        raise ValueError(error) from None


def _pack_mostly_whole(samples: Array) -> bytes:
    """As SRTM is once its voids are filled. Packed as floats, it would take half as much again."""
    whole = np.fmin(np.fmax(samples, -32_767), 32_767).astype("<i2")
    is_other = whole.astype("<f4").view("<u4") != samples.view("<u4")
    steps = pack_steps(whole)
    return _LENGTH.pack(len(steps)) + steps + pack_bytes(np.packbits(is_other).tobytes() + samples[is_other].tobytes())


def _unpack_mostly_whole(body: memoryview, side: int) -> Array:
    end = _LENGTH.size + _LENGTH.unpack_from(body)[0]
    samples = unpack_steps(body[_LENGTH.size : end], np.dtype("<i2"), (side, side)).astype("<f4")
    others, mask_bytes = unpack_bytes(body[end:]), side * side // 8
    is_other = np.unpackbits(np.frombuffer(others, np.uint8, mask_bytes)).view(np.bool_).reshape(side, side)
    samples[is_other] = np.frombuffer(others, "<f4", offset=mask_bytes)
    return samples
