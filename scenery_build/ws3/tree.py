"""Cuts grids into the tiles of each level. A coarser tile takes every other sample, so all levels share their edges."""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from scenery_build.formats.ws3.layout import (
    BUCKET_LEVEL,
    CLASS_PIXELS,
    FINEST_LEVEL,
    HEIGHT_STEPS,
    RIVER_CLASS,
    SEA_CLASS,
    GridTile,
    TileId,
)
from scenery_build.formats.ws3.overlays import encode_water
from scenery_build.formats.ws3.write import encode_children, encode_root
from scenery_build.geometry.arrays import Array
from scenery_build.ws3.sample import SquareGrids

_WATER_PIXELS = 2 * CLASS_PIXELS


def square_files(square: SquareGrids) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file below a square's own tile. Open sea is not divided."""
    children = []
    for child_id, heights_m, classes in zip(
        square.id.children(), _quarters(square.heights_m), _quarters(square.classes), strict=True
    ):
        lowest, highest = classes.min(), classes.max()
        divides = child_id.level < FINEST_LEVEL and lowest != SEA_CLASS
        every = len(classes) // CLASS_PIXELS
        children.append(GridTile(child_id, heights_m[::every, ::every], _thinned(classes, CLASS_PIXELS), divides))
        if lowest < RIVER_CLASS <= highest:
            yield child_id.water_path, encode_water(_thinned(classes, _WATER_PIXELS) >= RIVER_CLASS)
        if divides:
            yield from square_files(SquareGrids(child_id, heights_m, classes))
    yield square.id.children_path, encode_children(children)


def degree_files(squares: Collection[TileId], children_of: Callable[[TileId], list[GridTile]]) -> dict[str, bytes]:
    """The files above some squares of one degree, made from those squares' children. The rest of it is sea."""
    files = {}

    def tile(own: TileId) -> GridTile:
        shift = BUCKET_LEVEL - own.level
        if not any((square.column >> shift, square.row >> shift) == own[1:] for square in squares):
            sea = np.full((CLASS_PIXELS, CLASS_PIXELS), SEA_CLASS, np.uint8)
            return GridTile(own, np.zeros((HEIGHT_STEPS + 1, HEIGHT_STEPS + 1), np.float32), sea, False)
        if not shift:
            return _parent(own, children_of(own))
        children = list(map(tile, own.children()))
        files[own.children_path] = encode_children(children)
        return _parent(own, children)

    root = next(iter(squares)).root
    files[root.root_path] = encode_root(tile(root))
    return files


def _quarters(grid: Array) -> list[Array]:
    """In the order of a tile's children. A grid of an odd size has samples on its middle lines, which both share."""
    halves = slice(None, (len(grid) + 1) // 2), slice(len(grid) // 2, None)
    return [grid[rows, columns] for rows in halves for columns in halves]


def _thinned(classes: Array, pixels: int) -> Array:
    every = max(1, len(classes) // pixels)
    return np.ascontiguousarray(classes[every // 2 :: every, every // 2 :: every])


def _parent(own: TileId, children: list[GridTile]) -> GridTile:
    heights_m = np.full((HEIGHT_STEPS + 1, HEIGHT_STEPS + 1), np.nan, np.float32)
    classes = np.empty((CLASS_PIXELS, CLASS_PIXELS), np.uint8)
    for child, own_heights_m, own_classes in zip(children, _quarters(heights_m), _quarters(classes), strict=True):
        own_heights_m[:], own_classes[:] = child.heights_m[::2, ::2], child.classes[::2, ::2]
    return GridTile(own, heights_m, classes, True)
