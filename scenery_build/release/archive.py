"""Writes a zip archive whose bytes depend on its members' names and contents alone."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple

from scenery_build.runtime.files import reading, replacing, write_atomically

_CHUNK_BYTES = 1 << 20
_UNIX = 3
_PACKED_ALREADY = (".gz", ".png", ".jpg", ".zip")


class WrittenArchive(NamedTuple):
    path: Path
    files: int  # those taken from the scenery folder
    size_bytes: int


def write_archive(path: Path, files: Mapping[str, Path], notes: Mapping[str, str], folder: str = "") -> WrittenArchive:
    """Write files and then texts, each by its name in the archive, with checksums inside it and beside it.

    `folder`, which ends in a slash, goes before every name. The checksums count from within it.
    """
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        sums = []
        for name in sorted(files):
            with _open(files[name]) as file:
                sums.append(_sum_line(_add(archive, folder + name, file), name))
        sums += [_sum_line(_add(archive, folder + name, io.BytesIO(notes[name].encode())), name) for name in notes]
        _add(archive, f"{folder}Checksums/{path.stem}.sha256", io.BytesIO("".join(sums).encode()))
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    write_atomically(path.with_name(f"{path.name}.sha256"), _sum_line(sha256, path.name).encode())
    return WrittenArchive(path, len(files), path.stat().st_size)


def _open(path: Path) -> IO[bytes]:
    with reading(path):
        return path.open("rb")


def _add(archive: zipfile.ZipFile, name: str, content: IO[bytes]) -> str:
    """Return the member's SHA-256. Its date is zip's earliest, and its mode is fixed."""
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = _UNIX, 0o100644 << 16
    member.compress_type = zipfile.ZIP_STORED if name.endswith(_PACKED_ALREADY) else zipfile.ZIP_DEFLATED
    member.file_size = content.seek(0, io.SEEK_END)  # from which zipfile knows whether it needs 64-bit sizes
    content.seek(0)
    digest = hashlib.sha256()
    with archive.open(member, "w") as target:
        while chunk := content.read(_CHUNK_BYTES):
            digest.update(chunk)
            target.write(chunk)
    return digest.hexdigest()


def _sum_line(sha256: str, name: str) -> str:
    return f"{sha256}  {name}\n"
