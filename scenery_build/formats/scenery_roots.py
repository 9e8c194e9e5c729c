"""The layout of a scenery folder, whoever wrote it."""

import os
from collections.abc import Sequence
from pathlib import Path

from scenery_build.errors import InputError
from scenery_build.geometry.grid import Cell

TERRAIN, OBJECTS = "Terrain", "Objects"


def cell_folder(kind: str, cell: Cell) -> str:
    """From a scenery's root."""
    return f"{kind}/{cell.quad.name}/{cell.name}"


def scenery_roots(folders: Sequence[Path]) -> tuple[Path, ...]:
    """The same folders, absolute and each once. Raises InputError for one that holds no scenery."""
    roots = tuple(dict.fromkeys(Path(os.path.abspath(folder)) for folder in folders))  # noqa: PTH100
    for root in roots:
        if not ((root / TERRAIN).is_dir() or (root / OBJECTS).is_dir()):
            inner = root / "Scenery"
            remedy = f"Give {inner}." if inner.is_dir() else "Give the folder that holds Terrain/ or Objects/."
            problem = "holds no scenery" if root.is_dir() else "is not a folder"
            raise InputError(f"{root}, the scenery to match, {problem}. {remedy}")
    return roots
