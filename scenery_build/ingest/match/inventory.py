"""Which of the other scenery's files bear on our buckets, by name, size and date. No file is opened."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64

from scenery_build.errors import InputError
from scenery_build.formats.scenery_roots import OBJECTS, TERRAIN, cell_folder
from scenery_build.geometry.grid import Bucket

_AIRPORT_FILE_KINDS = ("groundnet", "twr", "rwyuse", "ils")


class AirportFile(NamedTuple):
    ident: str
    kind: str
    lon: float
    lat: float
    path: Path


def find_airport_files(roots: Sequence[Path], airports: Iterable[tuple[str, float, float]]) -> list[AirportFile]:
    """For airports given as identifier, longitude and latitude. The first folder that has a file gives it."""
    found = {}
    for ident, lon, lat in sorted(airports):
        for kind in _AIRPORT_FILE_KINDS if ident.isalnum() else ():
            paths = (f"{root}/Airports/{'/'.join(ident[:3])}/{ident}.{kind}.xml" for root in roots)
            if path := next(filter(os.path.isfile, paths), None):
                found[ident, kind] = AirportFile(ident, kind, lon, lat, Path(path))
    return list(found.values())


def digest_of_files(roots: Sequence[Path], ours: Set[Bucket], airport_files: list[AirportFile]) -> str:
    """It changes when any file does that could bear on these buckets, and when one comes or goes."""
    cells = {near for cell in {bucket.cell for bucket in ours} for near, _ in cell.box.cells_touched()}
    folders = [cell_folder(kind, cell) for cell in sorted(cells) for kind in (TERRAIN, OBJECTS)]
    digest = xxh3_64()
    try:
        for root in roots:
            digest.update(os.fsencode(root.name))
            for folder in (*folders, "Models"):
                digest.update(repr((folder, sorted(_listing(f"{root}/{folder}")))).encode())
        for file in airport_files:
            status = file.path.stat()
            digest.update(repr((file[:4], status.st_size, status.st_mtime_ns)).encode())
    except OSError as error:
        raise InputError(f"cannot read {error.filename}, in the scenery to match: {error.strerror}.") from error
    return digest.hexdigest()


def _listing(folder: str, depth: int = 8) -> Iterator[tuple[str, int, int]]:
    """The depth is bounded, since links may run in a circle."""
    if not (depth and os.path.isdir(folder)):  # noqa: PTH112 - pathlib takes four times as long
        return
    yield "", 0, 0
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from (
                    (f"{entry.name}/{name}", size, date) for name, size, date in _listing(entry.path, depth - 1)
                )
            elif entry.is_file() and not entry.name.startswith("."):
                status = entry.stat()
                yield entry.name, status.st_size, status.st_mtime_ns
