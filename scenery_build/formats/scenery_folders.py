"""Scenery folders laid one over another, read bucket by bucket as FlightGear reads them."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.btg.read import read_btg
from scenery_build.formats.ground_faces import GroundFaces
from scenery_build.formats.scenery_roots import OBJECTS, TERRAIN, cell_folder, scenery_roots
from scenery_build.geometry.grid import Bucket, Cell

_KEPT_FILES = 24


class ListedEntry(NamedTuple):
    root: Path
    stg_path: Path
    entry: stg.StgEntry

    @property
    def is_ground(self) -> bool:
        """A base tile or an airport. A BTG under Objects/ is a bridge or the like."""
        return self.entry.verb == stg.BASE or (self.entry.verb == stg.OBJECT and self.is_in_terrain)

    @property
    def is_in_terrain(self) -> bool:
        """Whether it is listed under Terrain/, and not under Objects/."""
        return self.stg_path.is_relative_to(self.root / TERRAIN)

    @property
    def btg_path(self) -> Path:
        """The file that it names if that exists, and else its gzipped form."""
        path = self.stg_path.parent / self.entry.name
        return path if os.path.isfile(path) else Path(f"{path}.gz")  # noqa: PTH113 - a name may be too long for pathlib


class SceneryFolders:
    """The first folder that has a base tile for a bucket hides that bucket in the later ones."""

    def __init__(self, roots: Sequence[Path]) -> None:
        """Raises InputError for a folder that holds no scenery."""
        self.roots = scenery_roots(roots)
        self.entries = lru_cache(_KEPT_FILES)(self._entries)
        self.faces_of = lru_cache(_KEPT_FILES)(_read_faces)

    def has_cell(self, cell: Cell) -> bool:
        """Whether any has terrain there. TerraSync fetches a cell whole, or not at all."""
        return any((root / cell_folder(TERRAIN, cell)).is_dir() for root in self.roots)

    def has_tile(self, bucket: Bucket) -> bool:
        """Whether any has a base tile for the bucket."""
        return any(listed.entry.verb == stg.BASE for listed in self.entries(bucket))

    def airports(self, bucket: Bucket) -> list[ListedEntry]:
        """Those that the bucket lists, which may reach beyond it. FlightGear draws none without a base tile."""
        listed = self.entries(bucket) if self.has_tile(bucket) else []
        return [each for each in listed if each.is_ground and each.entry.verb == stg.OBJECT and each.btg_path.is_file()]

    def ground(self, bucket: Bucket) -> GroundFaces | None:
        """Its base tile and airports; None where FlightGear draws sea. Raises InputError for a damaged file."""
        bases = [listed for listed in self.entries(bucket) if listed.entry.verb == stg.BASE]
        files = [listed.btg_path for listed in (*bases[:1], *self.airports(bucket))]
        return GroundFaces.join([self.faces_of(path) for path in files]) if files else None

    def _entries(self, bucket: Bucket) -> list[ListedEntry]:
        """All that FlightGear loads there by default, in its order."""
        found: list[ListedEntry] = []
        for root in self.roots:
            for kind in (OBJECTS, TERRAIN):
                if (path := root / cell_folder(kind, bucket.cell) / f"{bucket.number}.stg").is_file():
                    found += (ListedEntry(root, path, entry) for entry in stg.read_stg(path).entries)
            if any(listed.entry.verb == stg.BASE for listed in found):
                break
        return found


def _read_faces(path: Path) -> GroundFaces:
    try:
        return GroundFaces.of(read_btg(path))
    except InputError as error:
        reason = str(error).removesuffix(" Build it again.")
        raise InputError(f"{reason} Get that scenery again, or leave it out of --match.") from None
