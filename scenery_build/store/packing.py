"""Compression of what the store keeps as bytes."""

import numpy as np
import zstandard

from scenery_build.geometry.arrays import Array

PackingError = zstandard.ZstdError

# Higher levels save a twentieth, and take twice the time.
_LEVEL = 1
# For what is unpacked by several workers and can be made again: a tenth larger, and a quarter quicker.
_QUICK_LEVEL = -1
# It keeps a small step down from borrowing from the next byte.
_STEP_BIAS = 128
_BAND_ROWS = 16


def pack_bytes(content: bytes | memoryview, *, quickly: bool = False) -> bytes:
    """A Zstandard frame."""
    return zstandard.compress(content, _QUICK_LEVEL if quickly else _LEVEL)


def unpack_bytes(packed: bytes | memoryview) -> bytes:
    """Raises PackingError if it is damaged."""
    return zstandard.decompress(packed)


def pack_steps(values: Array) -> bytes:
    """For numbers that change little along the first axis: the steps between their bits, a plane of bytes at a time."""
    bits = values.view(f"<u{values.itemsize}")
    steps = bits + _STEP_BIAS
    steps[1:] -= bits[:-1]
    return pack_bytes(b"".join((steps >> 8 * byte).astype(np.uint8).tobytes() for byte in range(values.itemsize)))


def unpack_steps(packed: bytes | memoryview, dtype: np.dtype, shape: tuple[int, ...] = (-1,)) -> Array:
    """The values of `pack_steps`, bit for bit."""
    planes = np.frombuffer(unpack_bytes(packed), np.uint8).reshape(dtype.itemsize, -1)
    steps = planes[-1].astype(f"<u{dtype.itemsize}").reshape(shape)
    for plane in planes[-2::-1]:
        steps <<= 8
        steps |= plane.reshape(shape)
    steps -= _STEP_BIAS
    _accumulate(steps)
    values: Array = steps.view(dtype)
    return values


def _accumulate(steps: Array) -> None:
    """In place, along the first axis. NumPy goes down one column at a time, so rows are added in bands instead."""
    if steps.ndim == 1 or len(steps) % _BAND_ROWS:
        np.cumsum(steps, axis=0, dtype=steps.dtype, out=steps)
        return
    bands = steps.reshape(-1, _BAND_ROWS, *steps.shape[1:])
    for row in range(1, _BAND_ROWS):
        bands[:, row] += bands[:, row - 1]
    bands[1:] += np.cumsum(bands[:-1, -1:], axis=0, dtype=steps.dtype)
