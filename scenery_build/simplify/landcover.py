"""Land cover rasters into smooth outlines, square by square on a fixed world grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Level, Window
from scenery_build.simplify.class_raster import FIRST_LAND_CLASS, WATER_CLASS, ClassRaster, shore_pixels
from scenery_build.simplify.pixels import fill_from_nearest
from scenery_build.simplify.squares import SquareGrid


@dataclass(frozen=True)
class Cover:
    """The outlines of one raster level."""

    segments: Floats
    sides: Ints  # (n, 2): the materials on the left and right, by number; -1 for none
    materials: list[str]
    points_before: int


def raster_cover(inputs: Inputs, level: Level, box: Box) -> Cover:
    """The land classes of one level of rasters, which run on under lakes and out to sea."""
    grid = SquareGrid(level.lattice, box, 2 * shore_pixels(METRES_PER_DEGREE / level.lattice.per_lat_degree) + 4)
    raster = ClassRaster(inputs, level, grid)

    def squares() -> Iterator[tuple[Window, Array]]:
        for window in grid.windows():
            if (classes := raster.read(window)) is None or not (classes > WATER_CLASS).any():
                continue
            empty = classes == WATER_CLASS
            if not classes.all():
                empty |= (classes == 0) & raster.near_drawn_water(window)
            if empty.any():
                fill_from_nearest(classes, empty)
            grid.merge_specks(window, classes, inputs.quality.landcover_min_area_m2)
            yield window, classes

    segments, sides, lonlat = grid.borders(squares(), inputs.quality.landcover_tolerance_m)
    return Cover(segments, np.maximum(sides - FIRST_LAND_CLASS, -1), raster.materials, points_within(lonlat, box))


def points_within(lonlat: Floats, box: Box) -> int:
    lon, lat = lonlat[:, 0], lonlat[:, 1]
    return int(np.count_nonzero((lon >= box.west) & (lon < box.east) & (lat >= box.south) & (lat < box.north)))
