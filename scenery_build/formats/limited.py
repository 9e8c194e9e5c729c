"""Reads a compiled file whole, unless it is too large to be one."""

from pathlib import Path

from scenery_build.errors import InputError
from scenery_build.runtime.files import reading


def read_limited(path: Path, limit_bytes: int) -> bytes:
    """Return a file's bytes. Raises InputError if it cannot be read, or without reading it if it is too large."""
    with reading(path):
        if path.stat().st_size > limit_bytes:
            raise InputError(f"{path} is over the limit of {limit_bytes >> 20} MiB for such a file.")
        return path.read_bytes()
