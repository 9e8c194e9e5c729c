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
from scenery_build.simplify.class_raster import unclassed
from scenery_build.simplify.raster_cover import is_fine
from scenery_build.simplify.squares import E7, SquareGrid, step_for

# Unlike `Cliffs`, which is pale grey everywhere, this is drawn as the region's own rock.
CLIFF_MATERIAL = "Rock"
_PIXEL_M, _COARSEST_POSTS_M = 30.0, 100.0
_MARGIN = 8
# Fewer posts than this give an oval, whatever the cliff's shape.
_SMALLEST_CLIFF_M2, _FEWEST_POSTS = 10_000.0, 6
# A fine raster has seen what grows on a slope. Only a whole wall, too sheer to be seen from above, overrules it:
# small patches of rock on a green mountain look stuck on.
_STEEPER_OVER_RASTER_DEG, _SMALLEST_WALL_M2 = 10.0, 40_000.0


def steep_ground(inputs: Inputs, box: Box, slope_deg: float) -> list[Cover]:
    """One for each level of DEMs that is fine enough to show a cliff."""
    levels = inputs.levels(SourceKind.DEM, box)
    levels = [level for level in levels if METRES_PER_DEGREE / level.lattice.per_lat_degree <= _COARSEST_POSTS_M]
    return [_steep_ground(inputs, level, box, slope_deg) for level in levels]


def _steep_ground(inputs: Inputs, level: Level, box: Box, slope_deg: float) -> Cover:
    grid = SquareGrid(level.lattice, box, _MARGIN, step_for(level.lattice, _PIXEL_M))
    steep, sheer = (math.tan(math.radians(min(slope_deg + more, 90))) for more in (0, _STEEPER_OVER_RASTER_DEG))
    smallest_m2 = max(_SMALLEST_CLIFF_M2, _FEWEST_POSTS * grid.pixel_m**2)

    def masks() -> Iterator[tuple[Window, Bools]]:
        for window in _ashore(inputs, grid):
            height_m = None
            for sheet in inputs.sheets(SourceKind.DEM, level.priority, window):
                own_m = grid.sampled(sheet.values)
                height_m = own_m if height_m is None else np.where(np.isnan(height_m), own_m, height_m)
            if height_m is None:
                continue
            squared = _squared_gradients(height_m, grid.pixel_width_m(window), grid.pixel_m)
            if not (squared > steep**2).any():
                continue
            gradient = grid.blur(window, np.sqrt(np.fmax(squared, 0)), _PIXEL_M)
            row, column = np.divmod(np.flatnonzero(gradient > steep), gradient.shape[1])
            if len(row) < max(grid.pixels_in(window, smallest_m2), 1):
                continue
            lon_e7, lat_e7 = (np.rint(axis * E7).astype(np.int64) for axis in grid.centres(window))
            rasters = [*filter(is_fine, inputs.levels(SourceKind.LANDCOVER, window.box))]
            rock = grid.without_specks(window, gradient > sheer, _SMALLEST_WALL_M2)
            rock[row, column] |= unclassed(inputs, rasters, window.box, lon_e7[column], lat_e7[row])
            yield window, grid.without_specks(window, rock, smallest_m2)

    segments, sides, _ = grid.borders(masks(), inputs.settings.quality)
    return Cover(CoverSource.CLIFFS.value, segments, sides - 1, [CLIFF_MATERIAL])


def _ashore(inputs: Inputs, grid: SquareGrid) -> list[Window]:
    windows = grid.windows_with(inputs, SourceKind.DEM)
    if inputs.settings.inland or not windows:
        return windows
    squares = shapely.STRtree(shapely.box(*np.array([window.box for window in windows]).T))
    _, ashore = squares.query(inputs.features([Layer.LAND], grid.reach).geometry, "intersects")
    return [windows[number] for number in np.unique(ashore)]


def _squared_gradients(height_m: Array, width_m: float, depth_m: float) -> Array:
    """Rise over run, squared, between each post's neighbours; 0 on the rim."""
    # The rows are taken as one long line, which is quicker.
    flat_m, columns = height_m.ravel(), height_m.shape[1]
    east = (flat_m[columns + 1 : 1 - columns] - flat_m[columns - 1 : -1 - columns]) * (0.5 / max(width_m, depth_m / 8))
    north = (flat_m[2 * columns :] - flat_m[: -2 * columns]) * (0.5 / depth_m)
    squared = np.zeros(height_m.shape, np.float32)
    np.add(east * east, north * north, out=squared.reshape(-1)[columns:-columns])
    squared[:, [0, -1]] = 0
    return squared
