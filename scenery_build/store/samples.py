"""A block's values in the smallest type that holds them exactly, and back."""

import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.model.rasters import BLOCK_SIDE, NO_CLASS

BLOCK_SHAPE = (BLOCK_SIDE, BLOCK_SIDE)
NO_DATA: dict[str, float] = {"|u1": 255, "<u2": NO_CLASS, "<i2": -32768, "<f4": np.nan}


def is_broadcast(values: Array) -> bool:
    """Whether one value in memory stands for them all, as it does for the open sea."""
    return not any(values.strides)


def collapse_uniform(values: Array) -> Array:
    """One sample, of shape (1, 1), stands for a block in which all are the same."""
    if is_broadcast(values):
        return values[:1, :1]
    bits = values.view(f"u{values.itemsize}")
    return values[:1, :1] if bits[0, 0] == bits[-1, -1] and bits.min() == bits.max() else values


def narrow_samples(values: Array) -> Array:
    """In the smallest type that holds them exactly, with NO_DATA for what is absent."""
    values = collapse_uniform(values)
    if values.dtype.kind == "u":
        # Adding 1 wraps NO_CLASS to 0, and casting cuts it to 255.
        return values.astype("|u1" if (values + 1).max() <= NO_DATA["|u1"] else "<u2", order="C")
    with np.errstate(invalid="ignore"):
        whole = values.astype("<i2", order="C")
    if (fits := (whole == values) & (whole != NO_DATA["<i2"])).all():
        return whole
    absent = np.isnan(values)
    is_whole = (fits | absent).all()
    samples = whole if is_whole else np.array(values, "<f4", order="C")
    samples[absent] = NO_DATA[samples.dtype.str]
    return samples


def widen_samples(samples: Array) -> Array:
    """As `Block.values` describes it. A uniform block takes no memory, and so is read-only."""
    dtype, absent = (np.uint16, NO_CLASS) if samples.dtype.kind == "u" else (np.float32, np.nan)
    values = samples.astype(dtype, order="C")
    if samples.dtype != dtype:
        values[samples == NO_DATA[samples.dtype.str]] = absent
    return np.broadcast_to(values, BLOCK_SHAPE) if values.size == 1 else values
