"""The water that only a land cover raster knows of."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Geometries
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import areas_within, dilated
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Level, Window
from scenery_build.simplify.class_raster import WATER_CLASS, ClassRaster, shore_pixels
from scenery_build.simplify.squares import SquareGrid, step_for

# Samples are thinned to pixels of at most this many shore tolerances, of which the smallest pond is this many across.
_PIXEL_TOLERANCES, _POND_PIXELS = 12.0, 3.0


class RasterWater:
    """Of one level of rasters, around a box."""

    def __init__(self, inputs: Inputs, level: Level, box: Box) -> None:
        self._quality = quality = inputs.settings.quality
        pixel_m = min(_PIXEL_TOLERANCES * quality.shore_tolerance_m, math.sqrt(quality.pond_min_area_m2) / _POND_PIXELS)
        step = step_for(level.lattice, pixel_m)
        margin = 2 * shore_pixels(step * METRES_PER_DEGREE / level.lattice.per_lat_degree) + 4
        self._grid = SquareGrid(level.lattice, box, margin, step)
        self._raster = ClassRaster(inputs, level, self._grid)

    def water(self) -> Geometries:
        """Polygons of the water that no drawn shore accounts for."""

        def masks() -> Iterator[tuple[Window, Bools]]:
            for window, classes in self._raster.squares():
                wet = classes == WATER_CLASS
                if wet.any() and (own := self._own_water(window, wet)) is not None:
                    yield window, own

        return self._polygons(masks())

    def footprint(self) -> shapely.Geometry:
        """Where the level has any class."""
        return shapely.union_all(self._polygons((window, classes > 0) for window, classes in self._raster.squares()))

    def _own_water(self, window: Window, wet: Bools) -> Bools | None:
        """The pixels clear of all drawn water; and, since a lagoon is open to the sea, those that join them to it."""
        if np.count_nonzero(wet) < self._grid.pixels_in(window, self._quality.pond_min_area_m2):
            return None
        sea, inland_water = self._raster.drawn_water(window)
        if sea.all():
            return None
        pixels = shore_pixels(self._grid.pixel_m)
        unmapped = wet & ~dilated(inland_water, pixels)
        clear = unmapped & ~dilated(sea, pixels)
        if not (own := self._grid.without_specks(window, clear, self._quality.pond_min_area_m2)).any():
            return None
        if sea.any():
            mouth = unmapped & dilated(own, pixels + 2)
            own = own | mouth | (dilated(mouth, 1) & sea)
        return own

    def _polygons(self, masks: Iterable[tuple[Window, Bools]]) -> Geometries:
        segments, sides, _ = self._grid.borders(masks, self._quality)
        return areas_within(segments, sides[:, 0] > 0)
