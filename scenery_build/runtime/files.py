"""Atomic writes, locks, and the data folders that ship with the package."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from scenery_build.errors import InputError, OutputError

PARTIAL_SUFFIX = ".partial"


def shipped(relative: str) -> Path:
    """The path of a file under `configs/` or `sql/`, which lie inside an installed package and beside a checkout's."""
    return _shipped_root() / relative


@cache
def _shipped_root() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package if (package / "configs").is_dir() else package.parent


def user_cache_folder() -> Path:
    """Ours within the system's place for a user's caches, such as ~/.cache. It may not exist yet."""
    import platformdirs

    return platformdirs.user_cache_path("scenery-build", appauthor=False)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the system's refusals into an InputError that names the file or folder."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusals into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}. Check the free space and permissions.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path that takes the place of `path` once the block ends without an error."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    with writing(path):
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise


def write_atomically(path: Path, content: bytes) -> None:
    """The file appears whole or not at all, and its folder is made if need be. Raises OutputError."""
    with replacing(path) as partial:
        partial.write_bytes(content)


@contextmanager
def locked(path: Path, waiting_message: str) -> Iterator[None]:
    """Holds a lock file, after waiting for any other run that does."""
    import filelock  # it is slow to import, and most commands lock nothing

    lock = filelock.FileLock(path)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = lock.acquire(blocking=False)
        except filelock.Timeout:
            logging.getLogger(__name__).warning("%s", waiting_message)
            held = lock.acquire()
    with held:
        yield
