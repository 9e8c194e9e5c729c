"""Rock faces, where a DEM is too steep for anything to grow."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.model.cover import Cover
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Level, Window
from scenery_build.model.sources import SourceKind
from scenery_build.settings.landcover import CoverSource
from scenery_build.simplify.squares import SquareGrid, step_for

# Unlike `Cliffs`, which is pale grey everywhere, this is drawn as the region's own rock.
CLIFF_MATERIAL = "Rock"
_PIXEL_M, _COARSEST_POSTS_M = 30.0, 100.0
_MARGIN = 8
_SMALLEST_CLIFF_M2 = 10_000.0


def steep_ground(inputs: Inputs, box: Box, slope_deg: float) -> list[Cover]:
    """One for each level of DEMs that is fine enough to show a cliff."""
    levels = inputs.levels(SourceKind.DEM, box)
    levels = [level for level in levels if METRES_PER_DEGREE / level.lattice.per_lat_degree <= _COARSEST_POSTS_M]
    return [_steep_ground(inputs, level, box, math.tan(math.radians(slope_deg))) for level in levels]


def _steep_ground(inputs: Inputs, level: Level, box: Box, gradient: float) -> Cover:
    grid = SquareGrid(level.lattice, box, _MARGIN, step_for(level.lattice, _PIXEL_M))

    def masks() -> Iterator[tuple[Window, Bools]]:
        for window in _ashore(inputs, grid):
            height_m = None
            for sheet in inputs.sheets(SourceKind.DEM, level.priority, window):
                own_m = grid.sampled(sheet.values)
                height_m = own_m if height_m is None else np.where(np.isnan(height_m), own_m, height_m)
            if height_m is None:
                continue
            squared = _squared_gradients(height_m, grid.pixel_width_m(window), grid.pixel_m)
            if (squared > gradient**2).any():
                steep = grid.blur(window, np.sqrt(np.nan_to_num(squared)), _PIXEL_M) > gradient
                if steep.any():
                    yield window, grid.without_specks(window, steep, _SMALLEST_CLIFF_M2)

    segments, sides, _ = grid.borders(masks(), inputs.quality)
    return Cover(CoverSource.CLIFFS.value, segments, sides - 1, [CLIFF_MATERIAL])


def _ashore(inputs: Inputs, grid: SquareGrid) -> list[Window]:
    windows = grid.windows_with(inputs, SourceKind.DEM)
    if inputs.inland or not windows:
        return windows
    squares = shapely.STRtree(shapely.box(*np.array([window.box for window in windows]).T))
    _, ashore = squares.query(inputs.features([Layer.LAND], grid.reach).geometry, "intersects")
    return [windows[number] for number in np.unique(ashore)]


def _squared_gradients(height_m: Array, width_m: float, depth_m: float) -> Array:
    """Rise over run, squared, between each post's neighbours; 0 on the rim."""
    squared = np.zeros_like(height_m)
    squared[1:-1, 1:-1] = ((height_m[1:-1, 2:] - height_m[1:-1, :-2]) / (2 * max(width_m, depth_m / 8))) ** 2
    squared[1:-1, 1:-1] += ((height_m[2:, 1:-1] - height_m[:-2, 1:-1]) / (2 * depth_m)) ** 2
    return squared
