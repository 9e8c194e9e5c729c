"""How much each degree of World Scenery 3.0 has changed."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenery_build.formats.ws3.layout import FOLDER, GridTile, TileId
from scenery_build.formats.ws3.read import read_tiles


class DegreeChange(NamedTuple):
    folder: str  # from the scenery's root
    files: int  # that were added, removed or changed
    height_change_m: float  # the largest; negative where the ground fell


def degree_changes(before: Path, after: Path, differing: Iterable[str]) -> list[DegreeChange]:
    """Of the degrees that hold any of the differing files. Where a tile is absent there is sea, at 0 m."""
    by_degree = defaultdict(list)
    for name in differing:
        if name.startswith(f"{FOLDER}/"):
            by_degree["/".join(name.split("/")[:3])].append(name)
    return [
        DegreeChange(folder, len(names), max((_height_change_m(before, after, name) for name in names), key=abs))
        for folder, names in sorted(by_degree.items())
    ]


def _height_change_m(before: Path, after: Path, name: str) -> float:
    old, new = _tiles(before / name), _tiles(after / name)
    changes_m = [
        (new[tile].heights_m if tile in new else 0) - (old[tile].heights_m if tile in old else 0) for tile in old | new
    ]
    return round(float(max((np.ravel(own)[np.abs(own).argmax()] for own in changes_m), key=abs, default=0)), 2)


def _tiles(path: Path) -> dict[TileId, GridTile]:
    """Numbered within their degree, which is enough to pair them."""
    is_tiles = path.suffix == ".osgb" and path.is_file()
    return {tile.id: tile for tile in read_tiles(path, TileId(0, 0, 0))} if is_tiles else {}
