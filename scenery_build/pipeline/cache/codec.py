"""Stage results as bytes, and their fingerprints. Not pickle: a shared store must not be able to run code."""

import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import shapely
import xxhash

Value = TypeVar("Value")


def _plain(value: Any) -> tuple[str, tuple[int, ...], Any] | float | int:
    if isinstance(value, np.generic):
        return value.item()  # type: ignore[no-any-return]
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(f"cannot store a {type(value).__name__}")
    if value.dtype == object and value.size and isinstance(value.flat[0], str):
        return "text", value.shape, value.tolist()
    if value.dtype == object:
        return "wkb", value.shape, shapely.to_wkb(value).tolist()
    return value.dtype.str, value.shape, np.ascontiguousarray(value).reshape(-1).view(np.uint8).data


def _array(_kind: type, plain: Any) -> Any:
    dtype, shape, content = plain
    if dtype == "text":
        return np.array(content, object)
    if dtype == "wkb":
        return shapely.from_wkb(np.array(content, object))
    return np.frombuffer(content, dtype).reshape(shape).copy()


def encode(value: object) -> bytes:
    """MessagePack, with arrays as their bytes and geometry as WKB."""
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def decode(content: bytes, kind: type[Value]) -> Value:
    """The inverse of `encode`, for a value of this type."""
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_array)


def fingerprint(*values: object) -> str:
    """A path counts by the content of its file, and an object with `defining_values` by those."""
    return xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode(values, enc_hook=_hashable))


def _hashable(value: Any) -> object:
    if isinstance(value, Path):
        return xxhash.xxh3_64_intdigest(value.read_bytes()) if value.is_file() else os.fsencode(value.name)
    if isinstance(value, shapely.Geometry):
        return value.wkb
    return value.defining_values() if hasattr(value, "defining_values") else _plain(value)
