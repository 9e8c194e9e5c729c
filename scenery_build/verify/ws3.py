"""Checks World Scenery 3.0: that each degree's tree is whole, and that tiles of one level meet with no step."""

import functools
from pathlib import Path

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.ws3.layout import FOLDER, SEA_CLASS, GridTile, TileId
from scenery_build.formats.ws3.read import read_tiles
from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import Area, Bucket
from scenery_build.runtime.workers import results_in_order
from scenery_build.settings.ws3 import ws3_table
from scenery_build.verify.listing import listed_cells
from scenery_build.verify.report import FaultKind, VerifyReport, without_path

_LARGEST_STEP_M = 0.05

# Heights along tiles' sides that wait for the tile across. A side is named by the tile whose west or south side it is.
_OpenSides = dict[tuple[TileId, str], Array]


def check_ws3(root: Path, area: Area | None, jobs: int | None, report: VerifyReport) -> None:
    """Adds the faults of the degrees that the area touches, or of all."""
    degrees = [cell for cell in listed_cells(root, report, FOLDER) if area is None or _touches(area, Bucket(*cell))]
    roots = sorted((TileId(0, *degree) for degree in degrees), key=lambda tile: (tile.row, tile.column))
    waiting: _OpenSides = {}
    for tile, (own, sides) in zip(
        roots, results_in_order(functools.partial(_check_degree, root), roots, jobs), strict=True
    ):
        report.absorb(own)
        if waiting and next(iter(waiting))[0].root.row < tile.row - 1:
            waiting = {side: heights_m for side, heights_m in waiting.items() if side[0].root.row >= tile.row}
        for side, heights_m in sides.items():
            _meet(waiting, side, heights_m, report)


def _touches(area: Area, corner: Bucket) -> bool:
    return any(map(area.holds, TileId.at(0, *corner).box.buckets()))


def _check_degree(root: Path, degree: TileId) -> tuple[VerifyReport, _OpenSides]:
    report, known = VerifyReport(), set(ws3_table().classes)
    waiting: _OpenSides = {}
    files = [(degree.root_path, [degree])]
    while files:
        name, expected = files.pop()
        for tile in _load(root, name, expected, report):
            report.totals["ws3_tiles"] += 1
            if unknown := set(np.flatnonzero(np.bincount(tile.classes[::4, ::4].ravel())).tolist()) - known:
                report.add(FaultKind.MATERIAL, *tile.id.box[:2], name, f"it has the unknown land class {min(unknown)}")
            for side, heights_m in _sides(tile):
                _meet(waiting, side, heights_m, report)
            files += [(tile.id.children_path, tile.id.children())] * tile.divides
    # Within the degree, a side that is left has a coarser tile of sea across it.
    on_rim = {"west": 0, "south": 1}
    return report, {side: own for side, own in waiting.items() if not side[0].within_degree[on_rim[side[1]]]}


def _load(root: Path, name: str, expected: list[TileId], report: VerifyReport) -> list[GridTile]:
    corner = expected[0].box[:2]
    if not (root / name).is_file():
        report.add(FaultKind.MISSING_FILE, *corner, name, "this file of World Scenery 3.0 tiles is missing")
        return []
    try:
        tiles = read_tiles(root / name, expected[0].root)
    except InputError as error:
        report.add(FaultKind.UNREADABLE, *corner, name, without_path(error, root / name))
        return []
    if sorted(tile.id for tile in tiles) != sorted(expected):
        report.add(FaultKind.MISPLACED, *corner, name, "it holds other tiles than its name says")
        return []
    return tiles


def _sides(tile: GridTile) -> list[tuple[tuple[TileId, str], Array]]:
    own, heights_m, classes, half_turn = tile.id, tile.heights_m, tile.classes, 180 << tile.id.level
    east = own._replace(column=(own.column + 1 + half_turn) % (2 * half_turn) - half_turn)
    return [
        ((own, "west"), _but_for_sea(heights_m[:, 0], classes[:, 0])),
        ((own, "south"), _but_for_sea(heights_m[0], classes[0])),
        ((east, "west"), _but_for_sea(heights_m[:, -1], classes[:, -1])),
        ((own._replace(row=own.row + 1), "south"), _but_for_sea(heights_m[-1], classes[-1])),
    ]


def _but_for_sea(heights_m: Array, classes: Array) -> Array:
    """Masks level sea, which also stands for what is not built. As on BTG ground, land that ends there is no crack."""
    pixels = np.minimum(np.arange(len(heights_m)) * len(classes) // max(1, len(heights_m) - 1), len(classes) - 1)
    return np.ma.masked_where((classes[pixels] == SEA_CLASS) & (heights_m == 0), heights_m)


def _meet(waiting: _OpenSides, side: tuple[TileId, str], heights_m: Array, report: VerifyReport) -> None:
    if (other_m := waiting.pop(side, None)) is None:
        waiting[side] = heights_m
        return
    step_m = np.ma.filled(abs(heights_m - other_m), 0).max() if other_m.shape == heights_m.shape else 0
    if not step_m <= _LARGEST_STEP_M:
        tile, name = side
        message = f"there is a step of {step_m:.2f} m along the {name} side of a tile of level {tile.level}"
        report.add(FaultKind.CRACK, *tile.box[:2], tile.root_path, message)
