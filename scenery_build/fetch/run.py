"""Fetches each provider's files, and writes the project file that names them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scenery_build.errors import InputError, OutputError
from scenery_build.fetch.cache import CachedDownload, DownloadState
from scenery_build.fetch.download import Downloader, UnreachableError
from scenery_build.fetch.providers import Provider
from scenery_build.geometry.grid import Area
from scenery_build.model.sources import SourceKind
from scenery_build.runtime.files import locked, write_atomically
from scenery_build.settings.project import Project
from scenery_build.settings.sources import bounds_around
from scenery_build.settings.template import project_text

log = logging.getLogger(__name__)

# Their files cover far more than an area needs.
_WORLD_WIDE_KINDS = (SourceKind.COASTLINE, SourceKind.LANDCOVER, SourceKind.AIRPORTS)


@dataclass
class Fetched:
    name: str
    provider: Provider
    paths: list[Path] = field(default_factory=list)
    absent_tiles: int = 0
    failures: list[str] = field(default_factory=list)


def fetch_all(
    providers: Mapping[str, Provider], area: Area, extracts: Sequence[str], cache: Path, downloader: Downloader
) -> list[Fetched]:
    """A file that fails does not stop the others."""
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with locked(cache / ".lock", f"Waiting for another run that is downloading into {cache}"):
            return [
                _fetch(Fetched(name, provider), provider.wanted(area, extracts), cache, downloader)
                for name, provider in providers.items()
            ]
    except OSError as error:
        raise OutputError(
            f"cannot write in {cache}: {error.strerror}. Make room, or name another folder with --cache."
        ) from error


def names_all(project: Project, area: Area, fetched: Sequence[Fetched]) -> bool:
    """Whether a project already builds this area from these files, whatever else its owner has put in it."""
    named = {(source.kind, path.resolve()) for source in project.sources for path in source.paths}
    files = {(item.provider.kind, path.resolve()) for item in fetched for path in item.paths}
    return project.area == area and files <= named


def write_project(path: Path, area: Area, fetched: Sequence[Fetched]) -> Path:
    """Returns the path written: one beside `path`, if that holds something else."""
    folder = path.resolve().parent
    bounds = bounds_around(area)
    sources = [
        {"kind": item.provider.kind, "paths": [_relative(file.resolve(), folder) for file in item.paths]}
        | ({"legend": item.provider.legend} if item.provider.legend else {})
        | ({"bounds": bounds} if bounds and item.provider.kind in _WORLD_WIDE_KINDS else {})
        for item in fetched
        if item.paths
    ]
    content = project_text(area, sources).encode()
    stem, copies = path.stem, 1
    while path.exists() and path.read_bytes() != content:
        copies += 1
        path = path.with_stem(f"{stem}-{copies}")
    write_atomically(path, content)
    return path


def _fetch(fetched: Fetched, wanted: list[tuple[str, ...]], cache: Path, downloader: Downloader) -> Fetched:
    for urls in wanted:
        entries = [CachedDownload(cache, url) for url in urls]
        try:
            if fetched.provider.kind == SourceKind.OSM and _caught_up(entries[0], downloader):
                fetched.paths.append(entries[0].path)
            elif found := _first_present(entries, downloader, is_tile=bool(fetched.provider.tile_deg)):
                fetched.paths.append(found)
            else:
                fetched.absent_tiles += 1
        except InputError as error:
            fetched.failures.append(str(error))
            if isinstance(error, UnreachableError):
                break
    if fetched.absent_tiles and not fetched.paths and not fetched.failures:
        log.warning("%s has no tile for this area. Unless it is all sea, check the area and the address.", fetched.name)
    return fetched


def _caught_up(extract: CachedDownload, downloader: Downloader) -> bool:
    if not (downloader.refresh and extract.path.exists()):
        return False
    from scenery_build.fetch.replication import catch_up  # it loads osmium and NumPy

    return catch_up(extract, downloader)


def _first_present(entries: list[CachedDownload], downloader: Downloader, *, is_tile: bool) -> Path | None:
    for entry in entries:
        if downloader.obtain(entry):
            return entry.path
        if is_tile and not entry.note.absent:
            entry.remember(DownloadState(absent=True))
    if not is_tile:
        raise InputError(f"{entries[0].shown} is not on the server. Check its name.")
    return None


def _relative(file: Path, folder: Path) -> str:
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
