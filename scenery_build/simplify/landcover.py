"""Land cover rasters into smooth outlines, square by square on a fixed world grid."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import areas_within, canonical, dilated, enclosed, joining, outlines
from scenery_build.geometry.thinning import kept_in_plan, line_ends
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import WATER
from scenery_build.model.rasters import NO_CLASS, Lattice, Window
from scenery_build.model.sources import SourceKind
from scenery_build.simplify.pixels import fill_from_nearest, merge_specks
from scenery_build.simplify.trace import centred, eased, traced

# Raster water this near a drawn shore is that same water, seen through a coarser lens.
SAME_WATER_M = 120.0
_WATER_CLASS = 1
_MAX_SQUARE = 256
_LARGEST_SPECK = 4096  # pixels, which grow very narrow toward a pole


@dataclass(frozen=True)
class Cover:
    """The outlines of one raster level."""

    segments: Floats
    sides: Ints  # (n, 2): the materials on the left and right, by number; -1 for none
    materials: list[str]
    points_before: int


class LandCover:
    """The generalised classes of one level of rasters."""

    def __init__(self, inputs: Inputs, priority: int, lattice: Lattice, box: Box) -> None:
        self._inputs, self._priority, self._lattice = inputs, priority, lattice
        self._pixel_m = METRES_PER_DEGREE / lattice.per_lat_degree
        self._shore_pixels = max(2, round(SAME_WATER_M / self._pixel_m))
        self._margin = 2 * self._shore_pixels + 4
        self._materials: list[str] = []
        self._tables: dict[str, Array] = {}
        self._squares = list(_squares(lattice, box))
        first, last = self._squares[0].grown(self._margin).box, self._squares[-1].grown(self._margin).box
        self._reach = Box(first.west, first.south, last.east, last.north)

    def land(self, counted: Box) -> Cover:
        """The land classes, which run on under lakes and out to sea."""
        traces, points_before = [], 0
        for square, window, classes in self._read():
            if not (classes > _WATER_CLASS).any():
                continue
            empty = classes == _WATER_CLASS
            if not classes.all():
                empty |= (classes == 0) & self._near_drawn_water(window)
            if empty.any():
                fill_from_nearest(classes, empty)
            segments, sides, points = self._outlined(square, self._without_specks(square, classes))
            traces.append((segments, sides))
            points_before += points_within(points, counted)
        segments, sides = _without_seams(traces)
        return Cover(segments, np.maximum(sides - _WATER_CLASS - 1, -1), self._materials, points_before)

    def water(self) -> Geometries:
        """Polygons of the water that no drawn shore accounts for."""

        def masks() -> Iterator[tuple[Window, Bools]]:
            for square, window, classes in self._read():
                wet = classes == _WATER_CLASS
                if wet.any() and (wet := wet & ~self._near_drawn_water(window)).any():
                    yield square, self._without_specks(square, wet + np.uint8(1)) > 1

        return self._polygons(masks())

    def footprint(self) -> shapely.Geometry:
        """Where the level has any class."""
        return shapely.union_all(self._polygons((square, classes > 0) for square, _, classes in self._read()))

    def _polygons(self, masks: Iterator[tuple[Window, Bools]]) -> Geometries:
        segments, sides = _without_seams([self._outlined(square, mask.view(np.uint8))[:2] for square, mask in masks])
        return areas_within(segments, sides[:, 0] > 0)

    def _read(self) -> Iterator[tuple[Window, Window, Array]]:
        """Each square that has data, the same with its margin, and the classes there."""
        for square in self._squares:
            window = square.grown(self._margin)
            if (classes := self._classes(window)) is not None:
                yield square, window, classes

    def _without_specks(self, square: Window, classes: Array) -> Array:
        shrink = math.cos(math.radians(square.lats[square.rows // 2]))
        pixel_m2 = self._pixel_m * METRES_PER_DEGREE * shrink / self._lattice.per_lon_degree
        min_pixels = round(min(self._inputs.quality.landcover_min_area_m2 / max(pixel_m2, 1.0), _LARGEST_SPECK))
        if min_pixels > 1:
            merge_specks(classes, min_pixels)
        return classes

    def _classes(self, window: Window) -> Array | None:
        classes = None
        for sheet in self._inputs.sheets(SourceKind.LANDCOVER, self._priority, window):
            if sheet.source.name not in self._tables:
                self._tables[sheet.source.name] = self._table(sheet.source.legend)
            own = self._tables[sheet.source.name].take(sheet.values)
            classes = own if classes is None else np.where(classes > 0, classes, own)
        return classes

    def _table(self, legend: dict[int, str]) -> Array:
        table = np.zeros(NO_CLASS + 1, np.uint8)
        for value, material in legend.items():
            if material not in WATER and material not in self._materials:
                self._materials.append(material)
            table[value] = _WATER_CLASS if material in WATER else _WATER_CLASS + 1 + self._materials.index(material)
        return table

    @cached_property
    def _drawn_outlines(self) -> tuple[Floats, Floats]:
        features = self._inputs.features([Layer.LAND, Layer.LAKE, Layer.RIVER], self._reach)
        is_land = features.layer == Layer.LAND
        return outlines(features.geometry[is_land])[0], outlines(features.geometry[~is_land])[0]

    def _near_drawn_water(self, window: Window) -> Bools:
        land, inland_water = self._drawn_outlines
        lons, lats = window.lons, np.clip(window.lats, -89.9999, 89.9999)
        wet = enclosed(inland_water, lons, lats)
        return dilated(wet if self._inputs.inland else wet | ~enclosed(land, lons, lats), self._shore_pixels)

    def _outlined(self, square: Window, classes: Array) -> tuple[Floats, Ints, Floats]:
        inner = slice(self._margin, -self._margin)
        points, arc, sides = traced(np.ascontiguousarray(classes[inner, inner]))
        lattice = self._lattice
        lonlat = (points + np.array([square.column, square.row]) + (lattice.offset - 0.5)) / lattice[:2]
        tolerance_m = max(self._inputs.quality.landcover_tolerance_m, 0.4 * self._pixel_m)
        ends = line_ends(arc)
        lonlat = eased(lonlat, ends)
        keep = kept_in_plan(lonlat, ends, tolerance_m)
        segments, arc = joining(centred(lonlat, keep, ends), arc[keep])
        return segments, sides[arc], lonlat


def points_within(lonlat: Floats, box: Box) -> int:
    lon, lat = lonlat[:, 0], lonlat[:, 1]
    return int(np.count_nonzero((lon >= box.west) & (lon < box.east) & (lat >= box.south) & (lat < box.north)))


@cache
def _square_side(per_degree: int) -> int:
    """A side that divides a degree, so that squares line up across the antimeridian."""
    return max((side for side in range(8, _MAX_SQUARE + 1) if per_degree % side == 0), default=per_degree)


def _squares(lattice: Lattice, box: Box) -> Iterator[Window]:
    columns, rows = _square_side(lattice.per_lon_degree), _square_side(lattice.per_lat_degree)
    window = Window.around(lattice, box)
    for row in range(window.row // rows * rows, window.row + window.rows, rows):
        for column in range(window.column // columns * columns, window.column + window.columns, columns):
            yield Window(lattice, column, row, columns, rows)


def _without_seams(traces: list[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
    """Joins squares' outlines, less the pairs that cancel where one class runs on from one square into the next."""
    if not traces:
        return np.empty((0, 4)), np.empty((0, 2), np.int64)
    segments, sides = map(np.concatenate, zip(*traces, strict=True))
    rim = np.flatnonzero((sides[:, 0] == 0) | (sides[:, 1] == 0))
    ends, turned = canonical(segments[rim])
    signed_class = np.where(turned, -1, 1) * (sides[rim, 0] - sides[rim, 1])
    order = np.lexsort([abs(signed_class), *ends.T])
    ends, signed_class, rim = ends[order], signed_class[order], rim[order]
    keep = np.ones(len(segments), bool)
    twins = np.flatnonzero((ends[1:] == ends[:-1]).all(axis=1) & (signed_class[1:] == -signed_class[:-1]))
    twins = twins[np.diff(twins, prepend=-2) > 1]
    keep[rim[twins]] = keep[rim[twins + 1]] = False
    return segments[keep], sides[keep]
