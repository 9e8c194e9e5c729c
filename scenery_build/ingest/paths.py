"""A source file, wherever it lies: on disk, compressed, or in an archive."""

import functools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from scenery_build.errors import InputError
from scenery_build.ingest import archives


@dataclass(frozen=True)
class InputFile:
    path: Path  # on disk: the file itself, or the outermost archive around it
    members: tuple[str, ...] = ()  # its name in that archive, and in each archive within
    named: bool = True  # by the user, rather than found in a folder or an archive
    sidecars: tuple["InputFile", ...] = ()

    def __str__(self) -> str:
        return "/".join((str(self.path), *self.members))

    @property
    def name(self) -> str:
        """With no folder, and without .gz or .bz2."""
        name = _base_name(self.members[-1]) if self.members else self.path.name
        return name.rpartition(".")[0] if name.lower().endswith(archives.COMPRESSED_SUFFIXES) else name

    @property
    def suffix(self) -> str:
        """Of `name`, in lower case."""
        return PurePosixPath(self.name).suffix.lower()

    @property
    def folder(self) -> str:
        """Equal for files that lie side by side."""
        return str(PurePosixPath(str(self).replace("\\", "/")).parent)

    @property
    def place(self) -> str:
        """Equal for the same file, by a relative path or an absolute one."""
        return "/".join((str(self.path.absolute()), *self.members))

    @property
    def is_plain(self) -> bool:
        """Whether it lies on disk as it is, neither packed nor in an archive."""
        return not self.members and self.name == self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its unpacked bytes. A missing or damaged file raises InputError, on opening or while it is read."""
        with (
            self._damage_reported(),
            _stream(self.path, self.members) as stream,
            archives.open_decompressed(stream, str(self), archives.unpacked_limit_bytes(self.path)) as plain,
        ):
            yield plain

    def read(self, most_bytes: int) -> bytes | bytearray:
        """Its unpacked bytes, or the first so many. Raises InputError if it is missing or damaged."""
        if self.members and self.name == _base_name(self.members[-1]):
            with self._damage_reported():
                if content := _archive(self.path, self.members[:-1]).inflated(self.members[-1], most_bytes):
                    return content
        with self.open() as stream:
            return stream.read(most_bytes)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A plain file with its sidecars beside it, for libraries that take a path. It is unpacked if need be."""
        if self.is_plain:
            yield self.path.absolute()
            return
        with tempfile.TemporaryDirectory(prefix="scenery-build-") as folder:
            for file in (self, *self.sidecars):
                with file.open() as stream:
                    _copy(stream, Path(folder, file.name), file)
            yield Path(folder, self.name)

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except archives.DAMAGE as error:
            if isinstance(error, OSError) and error.strerror:
                raise InputError(f"cannot read {self}: {error.strerror}.") from error
            raise InputError(f"{self} is damaged or cut short ({error}). Download it again.") from error

    def contents(self) -> list["InputFile"]:
        """The files in it, if it is an archive."""
        if len(self.members) >= archives.MAX_NESTING:
            raise InputError(f"{self} lies in {archives.MAX_NESTING} archives, one in another. Unpack the outer one.")
        with self._damage_reported():
            names = _archive(self.path, self.members).names()
        return [InputFile(self.path, (*self.members, name), named=False) for name in names]


def close_archives() -> None:
    """Those that were kept open for their next members."""
    _archive_as_of.cache_clear()


def _stream(path: Path, members: tuple[str, ...]) -> IO[bytes]:
    return _archive(path, members[:-1]).open(members[-1]) if members else path.open("rb")


def _archive(path: Path, members: tuple[str, ...]) -> archives.SourceArchive:
    status = path.stat()
    return _archive_as_of(path, members, (status.st_ino, status.st_size, status.st_mtime_ns))


@functools.lru_cache(2 * archives.MAX_NESTING)
def _archive_as_of(path: Path, members: tuple[str, ...], _edition: object) -> archives.SourceArchive:
    """Kept open: listing an archive again for each member would take time by the square of their number."""
    return archives.SourceArchive(
        _stream(path, members), str(InputFile(path, members)), archives.unpacked_limit_bytes(path)
    )


def _copy(stream: IO[bytes], target: Path, file: InputFile) -> None:
    try:
        with target.open("wb") as copy:
            shutil.copyfileobj(stream, copy, 2**20)
    except OSError as error:
        if not error.strerror:
            raise
        raise InputError(
            f"cannot unpack {file} in {target.parent.parent}: {error.strerror}. Set TMPDIR to a folder with room."
        ) from error


def _base_name(member: str) -> str:
    return member.replace("\\", "/").rpartition("/")[2]
