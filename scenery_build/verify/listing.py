"""Which tiles a scenery folder holds, going by the names of its folders and files."""

import os
import re
from pathlib import Path

from scenery_build.errors import InputError
from scenery_build.formats.quad import layout
from scenery_build.formats.scenery_roots import TERRAIN, cell_folder
from scenery_build.geometry.grid import Bucket, Cell, Quad
from scenery_build.verify.report import FaultKind, VerifyReport

_TILE_FILE = re.compile(r"(\d+)\.(stg|btg|btg\.gz)", re.ASCII)
_DEGREE = re.compile(r"([ew])(\d{3})([ns])(\d{2})", re.ASCII)


def stg_name(bucket: Bucket) -> str:
    """Return the path of a bucket's STG file from the scenery's root."""
    return f"{bucket.folder}/{bucket.number}.stg"


def require_scenery(root: Path) -> None:
    """Raises InputError unless the folder holds tiles or quad files."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the scenery folder, which holds Terrain/.")
    if not ((root / TERRAIN).is_dir() or (root / layout.FOLDER).is_dir()):
        raise InputError(f"{root} holds no scenery. Give the folder that holds Terrain/, as `tile --out` wrote it.")


def listed_cells(root: Path, report: VerifyReport, top: str = TERRAIN) -> set[Cell]:
    """Those with a folder. One that holds tiles where FlightGear does not look for them is reported."""
    cells = set()
    for outer in _names(root / top):
        for inner in _names(root / top / outer):
            relative = f"{top}/{outer}/{inner}"
            cell = _cell_named(inner)
            if cell and cell_folder(top, cell) == relative:
                cells.add(cell)
            elif any(name.endswith(".stg") for name in _names(root / relative)):
                remedy = f"; it belongs at {cell_folder(top, cell)}" if cell else ""
                report.add(
                    FaultKind.MISPLACED, *(cell or (0, 0)), relative, f"FlightGear never reads this folder{remedy}"
                )
    return cells


def listed_buckets(root: Path, cell: Cell, report: VerifyReport, top: str = TERRAIN) -> list[Bucket]:
    """Those with an STG file, in order of number. Tile files that FlightGear does not find are reported."""
    folder = cell_folder(top, cell)
    names = _names(root / folder)
    present = set(names)
    buckets = []
    for match in filter(None, map(_TILE_FILE.fullmatch, names)):
        bucket = Bucket.from_index(int(match[1]))
        if match[2] != "stg":
            if top == TERRAIN and bucket.cell == cell and f"{match[1]}.stg" not in present:
                message = f"FlightGear draws sea here, since there is no {match[1]}.stg to name this file"
                report.add(FaultKind.MISSING_FILE, *bucket.centre, f"{folder}/{match[0]}", message)
        elif bucket.cell == cell and str(Bucket.at(*bucket).number) == match[1]:
            buckets.append(bucket)
        else:
            message = "FlightGear never reads it: no bucket of this folder has its number"
            report.add(FaultKind.MISPLACED, *cell, f"{folder}/{match[0]}", message)
    return sorted(buckets, key=lambda bucket: (bucket.south, bucket.west))


def listed_quads(folder: Path, suffix: str) -> dict[Quad, Path]:
    """What a folder holds under the name of a quad and this suffix."""
    cells = {name: _cell_named(name.removesuffix(suffix)) for name in _names(folder)}
    return {cell.quad: folder / name for name, cell in cells.items() if cell and name == cell.quad.name + suffix}


def files_under(root: Path, folder: str) -> list[str]:
    """By path from the root, at any depth. Hidden files, such as those still being written, are left out."""
    files = []
    for name in _names(root / folder):
        if not name.startswith("."):
            relative = f"{folder}/{name}"
            files += [relative] if (root / relative).is_file() else files_under(root, relative)
    return files


def _cell_named(name: str) -> Cell | None:
    match = _DEGREE.fullmatch(name)
    if not match:
        return None
    cell = Cell(int(match[2]) * (-1 if match[1] == "w" else 1), int(match[4]) * (-1 if match[3] == "s" else 1))
    return cell if -180 <= cell.west < 180 and -90 <= cell.south < 90 else None


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 - a world has over a million names
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"cannot list {folder}: {error.strerror}.") from error
