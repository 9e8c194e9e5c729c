"""Sets of written files, with enough to tell later whether they are still whole."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
import xxhash

_CHUNK_BYTES = 1 << 20


class FileSet(msgspec.Struct, frozen=True, array_like=True, gc=False):
    fingerprint: str = ""  # of what they were made from; empty if they may be out of date, half written or lost
    paths: tuple[str, ...] = ()  # from the folder's root
    size_bytes: int = 0  # of all together
    digest: int = 0

    @classmethod
    def of_contents(cls, fingerprint: str, files: Mapping[str, bytes]) -> "FileSet":
        """For files that have just been written, given by path."""
        return cls._of_chunks(fingerprint, tuple(files), files.values())

    @classmethod
    def on_disk(cls, fingerprint: str, out: Path, paths: Iterable[str]) -> "FileSet":
        """Raises OSError if one cannot be read."""
        paths = tuple(paths)
        return cls._of_chunks(fingerprint, paths, (chunk for path in paths for chunk in _chunks(out / path)))

    @classmethod
    def _of_chunks(cls, fingerprint: str, paths: tuple[str, ...], chunks: Iterable[bytes]) -> "FileSet":
        digest, size_bytes = xxhash.xxh3_64(), 0
        for chunk in chunks:
            digest.update(chunk)
            size_bytes += len(chunk)
        return cls(fingerprint, paths, size_bytes, digest.intdigest() if paths else 0)

    def in_doubt(self, more_paths: Iterable[str] = ()) -> "FileSet":
        """The same files, and any others that may have been written, with nothing vouched for."""
        return FileSet(paths=tuple(dict.fromkeys([*self.paths, *more_paths])))


class FileChecker:
    """Reading every file of a world takes minutes, so one that is untouched since a given time is only sized."""

    def __init__(self, out: Path, trusted_until_ns: int) -> None:
        self._out, self._root, self._trusted_until_ns = out, f"{out}{os.sep}", trusted_until_ns
        self.has_read_files = False

    def is_whole(self, files: FileSet) -> bool:
        """Whether they are all there, as they were written."""
        try:
            size_bytes, touched = 0, False
            for path in files.paths:
                status = os.stat(self._root + path)  # noqa: PTH116 - pathlib takes four times as long
                size_bytes += status.st_size
                touched |= status.st_ctime_ns > self._trusted_until_ns
            if size_bytes != files.size_bytes or not touched:
                return size_bytes == files.size_bytes
            self.has_read_files = True
            return FileSet.on_disk(files.fingerprint, self._out, files.paths) == files
        except OSError:
            return False


def _chunks(path: Path) -> Iterable[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk
