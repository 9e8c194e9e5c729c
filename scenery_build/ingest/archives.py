"""Zip and tar archives, and gzip and bzip2 files, read as streams and never past a limit of unpacked size."""

import bz2
import gzip
import io
import struct
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import deflate

from scenery_build.errors import InputError

FREE_UNPACKED_BYTES = 2**30
MAX_PACKING_RATIO = 200
MAX_NESTING = 3
COMPRESSED_SUFFIXES = (".gz", ".bz2")
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2")
_ZIP_ENTRY_START = struct.Struct("<26xHH")  # it ends in the lengths of a name and of extra fields
# zipfile raises NotImplementedError for a method that it lacks.
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


def is_archive(name: str) -> bool:
    """By its suffix."""
    return name.lower().endswith((".zip", *_TAR_SUFFIXES))


class SourceArchive:
    """A zip or tar archive, which owns its stream. `limit_bytes` bounds each member that is opened."""

    def __init__(self, stream: IO[bytes], label: str, limit_bytes: int) -> None:
        self._stream, self._label, self._limit_bytes = stream, label, limit_bytes
        weakref.finalize(self, stream.close)
        self._archive: zipfile.ZipFile | tarfile.TarFile
        if label.lower().endswith(_TAR_SUFFIXES):
            self._archive = tarfile.open(fileobj=stream)  # noqa: SIM115 (closing the stream is enough)
        else:
            self._archive = zipfile.ZipFile(stream)

    def names(self) -> list[str]:
        """In the archive's own order, since a packed tar can only be read forward."""
        if isinstance(self._archive, zipfile.ZipFile):
            return list({member.filename: 0 for member in self._archive.infolist() if not member.is_dir()})
        names = {}
        for member in self._archive:
            _check_size(member.offset_data + member.size, self._limit_bytes, self._label)
            if member.isfile():
                names[member.name] = 0
        return list(names)

    def open(self, name: str) -> IO[bytes]:
        """One member's bytes. Raises InputError if it is locked or too large."""
        if isinstance(self._archive, tarfile.TarFile):
            return cast("IO[bytes]", self._archive.extractfile(name))
        member = self._archive.getinfo(name)
        if member.flag_bits & 1:
            raise InputError(f"{self._label} is locked with a password. Unpack it, and give the unpacked files.")
        _check_size(member.file_size, self._limit_bytes, f"{self._label}/{name}")
        return self._archive.open(member)

    def inflated(self, name: str, most_bytes: int) -> bytearray | None:
        """A zip's member in one step, three times as fast as by `open`. None if it is larger, unusual or damaged."""
        if not isinstance(self._archive, zipfile.ZipFile):
            return None
        member = self._archive.getinfo(name)
        if member.compress_type != zipfile.ZIP_DEFLATED or max(member.file_size, member.compress_size) > most_bytes:
            return None
        try:
            self._stream.seek(member.header_offset)
            self._stream.seek(sum(_ZIP_ENTRY_START.unpack(self._stream.read(_ZIP_ENTRY_START.size))), io.SEEK_CUR)
            content: bytearray = deflate.deflate_decompress(self._stream.read(member.compress_size), member.file_size)
        except (struct.error, ValueError, deflate.DeflateError):
            return None
        return content if deflate.crc32(content) == member.CRC else None


def unpacked_limit_bytes(packed: Path) -> int:
    """The most that a packed file of this size may unpack to."""
    return max(FREE_UNPACKED_BYTES, MAX_PACKING_RATIO * packed.stat().st_size)


def _check_size(unpacked_bytes: int, limit_bytes: int, label: str) -> None:
    if unpacked_bytes > limit_bytes:
        raise InputError(
            f"{label} unpacks to over {limit_bytes >> 20:,} MiB, which is past the limit for a file of its size. "
            "If that is right, unpack it and give the unpacked file."
        )


@contextmanager
def open_decompressed(stream: IO[bytes], label: str, limit_bytes: int) -> Iterator[IO[bytes]]:
    """The stream's content, less the compression that the label's suffix names."""
    if not label.lower().endswith(COMPRESSED_SUFFIXES):
        yield stream
        return
    with gzip.open(stream) if label.lower().endswith(".gz") else bz2.open(stream) as plain:
        yield io.BufferedReader(_Limited(plain, label, limit_bytes), 2**16)


class _Limited(io.RawIOBase):
    """These formats do not declare their unpacked size, so it is counted."""

    def __init__(self, stream: io.BufferedIOBase, label: str, limit_bytes: int) -> None:
        self._stream, self._label, self._limit_bytes = stream, label, limit_bytes
        self._bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._bytes_read += count
        _check_size(self._bytes_read, self._limit_bytes, self._label)
        return count
