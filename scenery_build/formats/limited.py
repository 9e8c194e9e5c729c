"""Reads a compiled file whole, unless it is too large to be one."""

from pathlib import Path

from scenery_build.errors import InputError


def read_limited(path: Path, limit_bytes: int) -> bytes:
    """Return a file's bytes. Raises InputError if it cannot be read, or without reading it if it is too large."""
    try:
        if path.stat().st_size > limit_bytes:
            raise InputError(f"{path} is over the limit of {limit_bytes >> 20} MiB for such a file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
