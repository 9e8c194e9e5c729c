"""Which files of a scenery folder are to be published: those of each quad, and the maker's own."""

import logging
import os
import re
from collections.abc import Container, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from scenery_build.errors import InputError
from scenery_build.formats.quad.layout import FOLDER, quad_path
from scenery_build.geometry.grid import Area, Quad
from scenery_build.outputs.journal import Journal
from scenery_build.outputs.record import BUILD_FOLDER, Manifest, read_manifest, record_path
from scenery_build.runtime.files import reading
from scenery_build.verify.listing import listed_quads

log = logging.getLogger(__name__)

GROUND_FOLDERS = ("Terrain", "vpb")
_UNPUBLISHED_FOLDERS = (BUILD_FOLDER, FOLDER, "Checksums")
# A project file may hold a password, and a store is no use to a pilot. It matches their backups too.
_PRIVATE_NAME = re.compile(r"\.(toml|gpkg)\b[^/]*$", re.IGNORECASE)


class Inventory(NamedTuple):
    root: Path
    records: dict[Quad, Manifest]  # of the quads to publish, in order of name
    loose_files: list[str]  # the maker's own that lie in no built quad's folder

    def files_of(self, quad: Quad) -> set[str]:
        """Return what its record names, its quad file, and all under a folder of its name, such as Objects/w160n20."""
        folders = [f"{path.parent.name}/{quad.name}" for path in self.root.glob(f"[!.]*/{quad.name}/")]
        files = {*self.records[quad].files, *(name for folder in folders for name in _files_under(self.root, folder))}
        quad_file = quad_path(Path(), quad).as_posix()
        return files | ({quad_file} if (self.root / quad_file).is_file() else set())


def take_inventory(root: Path, area: Area | None, out: Path) -> Inventory:
    """List the quads that an area touches, or all. Raises InputError unless each was built whole.

    `out` is the folder for the archives, which may lie in the scenery's.
    """
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the scenery folder, as `tile --out` wrote it.")
    built = set(listed_quads(root / FOLDER, ".quad")).union(*(listed_quads(root / top, "") for top in GROUND_FOLDERS))
    built |= {quad for quad in listed_quads(root / BUILD_FOLDER, ".json") if _record(root, quad).files}
    chosen = built & {cell.quad for cell in area.cells()} if area else built
    if area and (absent := [quad.name for quad in area.quads if quad not in built]):
        raise InputError(f"{root} holds nothing of {', '.join(absent)}. Build it with `tile --quad`.")
    if not chosen:
        raise InputError(f"{root} holds no quad to pack{' in that area' if area else ''}. Build one with `tile`.")
    records = {quad: _whole_record(root, quad) for quad in sorted(chosen, key=lambda quad: quad.name)}
    others = [_record(root, quad) for quad in built - chosen if record_path(root, quad).exists()]
    recorded = {name for record in (*records.values(), *others) for name in record.files}
    loose = _loose_files(root, {quad.name for quad in built}, out.resolve())
    return Inventory(root, records, [name for name in loose if not (name in recorded or _is_pack(root / name, out))])


def _is_pack(file: Path, out: Path) -> bool:
    return file.name.endswith((".zip", ".zip.sha256")) and file.parent.resolve() == out.resolve()


def _loose_files(root: Path, quad_names: Container[str], out: Path) -> Iterator[str]:
    for name in _names(root):
        if not (root / name).is_dir():
            yield from _files_under(root, name)
        elif name not in _UNPUBLISHED_FOLDERS and (root / name).resolve() != out:
            inner = (f"{name}/{inner}" for inner in _names(root / name) if inner not in quad_names)
            yield from (file for relative in inner for file in _files_under(root, relative))


def _files_under(root: Path, relative: str) -> Iterator[str]:
    """Yield a file, or those in a folder at any depth, by path from the root. Links are followed."""
    if not _is_plain_path(relative):
        raise InputError(f"{root} holds {relative!r}, whose name cannot go into an archive. Rename it.")
    if (root / relative).is_dir():
        if (root / relative).is_symlink() and (root / relative).parent.resolve().is_relative_to(
            (root / relative).resolve()
        ):
            raise InputError(f"{root / relative} is a link to a folder that holds it. Take it away.")
        for name in _names(root / relative):
            yield from _files_under(root, f"{relative}/{name}")
    elif _PRIVATE_NAME.search(relative):
        log.warning("%s is left out, as a project file or a store is not for publishing.", root / relative)
    elif (root / relative).is_file():
        yield relative
    else:
        raise InputError(f"{root / relative} is a broken link, or no ordinary file. Mend it, or take it away.")


def _names(folder: Path) -> list[str]:
    """Hidden files, such as those still being written, are left out."""
    with reading(folder):
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208


def _is_plain_path(name: str) -> bool:
    return not (name.startswith("/") or ".." in PurePosixPath(name).parts or "\\" in name) and name.isprintable()


def _record(root: Path, quad: Quad) -> Manifest:
    path, remedy = record_path(root, quad), _remedy(quad)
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
        if not _is_plain_path(name):
            raise InputError(f"the record of {quad.name} names {name!r}, which is not a path inside {root}. {remedy}")
        if not (root / name).is_file():
            raise InputError(f"{root / name} is missing, though it belongs to {quad.name}. {remedy}")
    return record
