"""One zip archive for each quad, whose bytes depend on the quad's files alone."""

import functools
import hashlib
import io
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import msgspec

from scenery_build.errors import InputError
from scenery_build.formats.quad.layout import FOLDER, quad_path
from scenery_build.geometry.grid import Area, Quad
from scenery_build.outputs.journal import Journal
from scenery_build.outputs.record import BUILD_FOLDER, Manifest, read_manifest, record_path
from scenery_build.runtime.files import PARTIAL_SUFFIX, locked, replacing, write_atomically
from scenery_build.runtime.progress import Advance
from scenery_build.runtime.workers import results_in_order
from scenery_build.verify.listing import files_under, listed_quads, require_scenery

_CHUNK_BYTES = 1 << 20
_UNIX = 3


class WrittenArchive(NamedTuple):
    path: Path
    files: int
    size_bytes: int


def package_quads(
    root: Path, out: Path, *, area: Area | None = None, jobs: int | None = None, progress: Advance | None = None
) -> list[WrittenArchive]:
    """Of the quads that an area touches, or of all. Every record is checked before any archive is written."""
    require_scenery(root)
    built = listed_quads(root / "Terrain", "").keys() | listed_quads(root / FOLDER, ".quad").keys()
    built |= {quad for quad in listed_quads(root / BUILD_FOLDER, ".json") if _record(root, quad).files}
    if area:
        if absent := [quad.name for quad in area.quads if quad not in built]:
            raise InputError(f"{root} holds nothing of {', '.join(absent)}. Build it with `tile --quad`.")
        built &= {cell.quad for cell in area.cells()}
    if not built:
        raise InputError(f"{root} holds no quad to pack{' in that area' if area else ''}. Build one with `tile`.")
    tasks = [(quad, _whole_record(root, quad)) for quad in sorted(built, key=lambda quad: quad.name)]
    with locked(out / ".lock", f"Another run is writing to {out}; waiting for it to end."):
        for leftover in out.glob(f".*.zip*{PARTIAL_SUFFIX}"):
            leftover.unlink()
        return list(results_in_order(functools.partial(_package, root, out), tasks, jobs, progress))


def _record(root: Path, quad: Quad) -> Manifest:
    path = record_path(root, quad)
    remedy = _remedy(quad)
    try:
        return read_manifest(root, quad)
    except OSError as error:
        raise InputError(f"cannot read {path}, which lists files and credits: {error.strerror}. {remedy}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged: {error}. {remedy}") from error


def _remedy(quad: Quad) -> str:
    return f"Run `tile` again for {quad.name}."


def _whole_record(root: Path, quad: Quad) -> Manifest:
    """A quad that is partly built must not be published as if it were whole."""
    record, remedy = _record(root, quad), _remedy(quad)
    if Journal(root, quad).path.exists():
        raise InputError(f"the build of {quad.name} in {root} is still running or was cut short. {remedy}")
    if record.failed:
        raise InputError(f"{len(record.failed):,} buckets of {quad.name} in {root} failed to build. {remedy}")
    for name in record.files:
        if name.startswith("/") or ".." in PurePosixPath(name).parts or not name.isprintable() or "\\" in name:
            raise InputError(f"the record of {quad.name} names {name!r}, which is not a path inside {root}. {remedy}")
        if not (root / name).is_file():
            raise InputError(f"{root / name} is missing, though it belongs to {quad.name}. {remedy}")
    return record


def _package(root: Path, out: Path, task: tuple[Quad, Manifest]) -> WrittenArchive:
    quad, record = task
    names = {*files_under(root, f"Terrain/{quad.name}"), *record.files}
    if (root / (quad_file := quad_path(Path(), quad).as_posix())).is_file():
        names.add(quad_file)
    path = out / f"{quad.name}.zip"
    # The two extra files are named for the quad, so that many archives unpack into one folder.
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        sums = []
        for name in sorted(names):
            with _opened(root / name) as file:
                sums.append(_add(archive, name, file))
        sums.append(_add(archive, f"Credits/{quad.name}.txt", io.BytesIO(_credits(quad, record).encode())))
        _add(archive, f"Checksums/{quad.name}.sha256", io.BytesIO("".join(sums).encode()))
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    write_atomically(out / f"{path.name}.sha256", _sum_line(sha256, path.name).encode())
    return WrittenArchive(path, len(names), path.stat().st_size)


def _opened(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def _credits(quad: Quad, record: Manifest) -> str:
    return f"The scenery of {quad.name} was made from:\n\n" + "".join(f"{credit}\n" for credit in record.credits)


def _add(archive: zipfile.ZipFile, name: str, content: IO[bytes]) -> str:
    """Returns the member's line for sha256sum. Its date is zip's earliest, and its mode is fixed."""
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = _UNIX, 0o100644 << 16
    member.compress_type = zipfile.ZIP_STORED if name.endswith(".gz") else zipfile.ZIP_DEFLATED
    member.file_size = content.seek(0, io.SEEK_END)  # from which zipfile knows whether it needs 64-bit sizes
    content.seek(0)
    digest = hashlib.sha256()
    with archive.open(member, "w") as target:
        while chunk := content.read(_CHUNK_BYTES):
            digest.update(chunk)
            target.write(chunk)
    return _sum_line(digest.hexdigest(), name)


def _sum_line(sha256: str, name: str) -> str:
    return f"{sha256}  {name}\n"
