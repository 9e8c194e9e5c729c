"""One level of land cover rasters, read as a grid of small class numbers."""

from collections.abc import Container, Iterator, Mapping
from functools import cached_property

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats, Ints
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import dilated, enclosed, outlines
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import WATER
from scenery_build.model.rasters import NO_CLASS, Level, Window
from scenery_build.model.sources import SourceKind
from scenery_build.simplify.squares import SquareGrid

# Raster water this near a drawn shore is that same water, mapped less exactly.
SAME_WATER_M = 120.0
WATER_CLASS, FIRST_LAND_CLASS = 1, 2


class ClassRaster:
    """Class 0 is no data. The land classes are `materials`, counted from FIRST_LAND_CLASS."""

    def __init__(self, inputs: Inputs, level: Level, grid: SquareGrid, changes: Mapping[str, str] = {}) -> None:
        """`changes` gives land classes, by their values as text, other materials than their legend's."""
        self._inputs, self._priority, self._grid = inputs, level.priority, grid
        self._changes = changes
        self.materials: list[str] = []
        self._tables: dict[str, Array] = {}

    def squares(self) -> Iterator[tuple[Window, Array]]:
        """Each of the grid's windows where a file has any class, and its pixels, [row, column]."""
        for window in self._grid.windows_with(self._inputs, SourceKind.LANDCOVER):
            if (classes := self._read(window)) is not None:
                yield window, classes

    def _read(self, window: Window) -> Array | None:
        classes = None
        for sheet in self._inputs.sheets(SourceKind.LANDCOVER, self._priority, window):
            if sheet.source.name not in self._tables:
                self._tables[sheet.source.name] = self._table(sheet.source.legend)
            own = self._tables[sheet.source.name].take(self._grid.sampled(sheet.values))
            classes = own if classes is None else np.where(classes > 0, classes, own)
        return classes

    def class_of(self, material: str) -> int:
        """A material's class number. A land material that is new joins `materials`."""
        if material in WATER:
            return WATER_CLASS
        if material not in self.materials:
            self.materials.append(material)
        return FIRST_LAND_CLASS + self.materials.index(material)

    def made_of(self, classes: Array, materials: Container[str]) -> Bools:
        """Which pixels have one of the materials."""
        found = np.zeros(classes.shape, bool)
        for number, material in enumerate(self.materials, FIRST_LAND_CLASS):
            if material in materials:
                found |= classes == number
        return found

    def near_drawn_water(self, window: Window) -> Bools:
        """The pixels in the sea or in mapped lakes and rivers, or within SAME_WATER_M of them."""
        sea, inland_water = self.drawn_water(window)
        return dilated(sea | inland_water, shore_pixels(self._grid.pixel_m))

    def drawn_water(self, window: Window) -> tuple[Bools, Bools]:
        """The pixels in the sea, and those in mapped lakes and rivers."""
        land, inland_water = self._drawn_outlines
        lons, lats = self._grid.centres(window)
        lats = np.clip(lats, -89.9999, 89.9999)
        wet = enclosed(inland_water, lons, lats)
        return np.zeros_like(wet) if self._inputs.settings.inland else ~enclosed(land, lons, lats), wet

    def _table(self, legend: dict[int, str]) -> Array:
        table = np.zeros(NO_CLASS + 1, np.uint8)
        for value, material in legend.items():
            table[value] = self.class_of(material if material in WATER else self._changes.get(str(value), material))
        return table

    @cached_property
    def _drawn_outlines(self) -> tuple[Floats, Floats]:
        features = self._inputs.features([Layer.LAND, Layer.LAKE, Layer.RIVER], self._grid.reach)
        features = features[~features.covered]
        is_land = features.layer == Layer.LAND
        return outlines(features.geometry[is_land])[0], outlines(features.geometry[~is_land])[0]


def unclassed(inputs: Inputs, levels: list[Level], box: Box, lon_e7: Ints, lat_e7: Ints) -> Bools:
    """Which of these positions in the box have no class in any of the levels."""
    found = np.ones(len(lat_e7), bool)
    for priority, lattice in levels if len(found) else ():
        window = Window.around(lattice, box)
        pixels = SquareGrid(lattice, box, 0).pixels_at(window, lon_e7, lat_e7)
        for sheet in inputs.sheets(SourceKind.LANDCOVER, priority, window):
            found &= sheet.values[pixels] == NO_CLASS
    return found


def shore_pixels(pixel_m: float) -> int:
    """SAME_WATER_M in pixels, and at least two."""
    return max(2, round(SAME_WATER_M / pixel_m))
