"""One level for each body of still water, over however many cells it lies."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.elevation import DemMosaic, groups_by_square
from scenery_build.flatten.ribbons import NO_RIBBONS, Ribbons
from scenery_build.flatten.spines import spine_of
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, Bucket, Cell, turns_toward, wrapped_lon
from scenery_build.geometry.shapes import moved_east, pairs_within
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.simplify.shores import Water, shores

_GRID = (np.mgrid[:8, :8].reshape(2, -1).T + 0.5) / 8
_SHORE_SAMPLES = 24
_WIDEST_RIVER_M = 3_000.0
_TOUCHING_DEG = 1.0 / METRES_PER_DEGREE
# Water this far below its lowest shore is a lake's bed, in a DEM that has depths.
_BED_BELOW_SHORE_M = 10.0
# Raster water is a lake without more ado if it is this flat or this compact (perimeter squared over area).
_FLAT_M, _COMPACT = 2.0, 36.0


@dataclass(frozen=True)
class WaterSamples:
    """DEM samples for each of a cell's water polygons, a row each; NaN where there is none."""

    inner_m: Floats
    shore_m: Floats
    has_centre_line: Bools


def soundings(inputs: Inputs, cell: Cell) -> WaterSamples:
    own = inputs.piece(shores, cell)
    water, elevation = own.water, DemMosaic(inputs, keep_depths=True)
    bounds = shapely.bounds(water)
    inner = bounds[:, None, :2] + _GRID * (bounds[:, None, 2:] - bounds[:, None, :2])
    inner[:, 0] = shapely.get_coordinates(shapely.point_on_surface(water))
    shapely.prepare(water)
    inside = shapely.intersects_xy(water[:, None], inner[..., 0], inner[..., 1])
    shares = (np.arange(_SHORE_SAMPLES) + 0.5) / _SHORE_SAMPLES
    on_shore = shapely.line_interpolate_point(shapely.boundary(water)[:, None], shares, normalized=True)
    shore = shapely.get_coordinates(on_shore).reshape(len(water), _SHORE_SAMPLES, 2)
    points = np.concatenate([inner, shore], axis=1)
    on_border = (abs(shore[..., [0, 1, 0, 1]] - cell.box) < 1e-9).any(axis=2)
    wanted = np.concatenate([inside, ~on_border], axis=1)
    heights_m = np.full(wanted.shape, np.nan)
    heights_m[wanted] = elevation.heights_m(*points[wanted].T)

    has_centre_line = np.zeros(len(water), bool)
    for number in np.flatnonzero(own.water_kind == Water.RIVER):
        river = both_banks(inputs, cell, water[number])
        waterways = inputs.features([Layer.WATERWAY], Box(*river.bounds)).geometry
        # A brook that only joins a river does not tell how the river falls.
        has_centre_line[number] = shapely.length(shapely.intersection(river, waterways)).sum() > river.length / 8
    return WaterSamples(heights_m[:, : len(_GRID)], heights_m[:, len(_GRID) :], has_centre_line)


def both_banks(inputs: Inputs, cell: Cell, piece: shapely.Polygon) -> shapely.Geometry:
    """A piece of a river's area, with what the cell's border cut off it nearby: the centre line may lie there."""
    box = Box(*piece.bounds)
    if not set(box) & set(cell.box):
        return piece
    drawn = inputs.features([Layer.RIVER], box).geometry
    drawn = drawn[shapely.intersects(drawn, piece.point_on_surface())]
    return shapely.union_all([piece, *shapely.intersection(drawn, shapely.box(*box.grown_m(_WIDEST_RIVER_M)))])


class WaterBody(NamedTuple):
    """Water whose polygons touch. It flows if it has a spine, and else has a level."""

    level_m: float
    spine: Ribbons


_Place = tuple[Cell, int]  # a polygon of a cell's Shores


class Lakes:
    def __init__(self, inputs: Inputs, elevation: DemMosaic) -> None:
        self._inputs, self._elevation = inputs, elevation
        self._bodies: dict[_Place, WaterBody] = {}
        self._tree = cache(lambda cell: shapely.STRtree(inputs.piece(shores, cell).water))

    def body(self, cell: Cell, number: int) -> WaterBody | None:
        """None for a river that has a mapped centre line, which gives its heights."""
        if self._family((cell, number)) is None:
            return None
        if (cell, number) not in self._bodies:
            places = self._joined_to((cell, number))
            self._bodies.update(dict.fromkeys(places, self._settled(places)))
        return self._bodies[cell, number]

    def levels_m(self, lon: Floats, lat: Floats) -> Floats:
        """Of the sea or the lake at each point; NaN on land and on flowing water."""
        level_m = np.full(len(lon), np.nan)
        for rows in groups_by_square(lon, lat, 1):
            cell = Bucket.at(lon[rows[0]], lat[rows[0]]).cell
            x, y = lon[rows] + round(wrapped_lon(lon[rows[0]]) - lon[rows[0]]), lat[rows]
            own = self._inputs.piece(shores, cell)
            for number, wet in _points_in(own.water, x, y):
                level_m[rows[wet]] = body.level_m if (body := self.body(cell, number)) else np.nan
            for _, wet in _points_in(own.sea, x, y):
                level_m[rows[wet]] = 0.0
        return level_m

    def _family(self, place: _Place) -> Water | None:
        cell, number = place
        if self._inputs.piece(shores, cell).water_kind[number] != Water.RIVER:
            return Water.LAKE
        return None if self._inputs.piece(soundings, cell).has_centre_line[number] else Water.RIVER

    def _polygon(self, place: _Place) -> shapely.Polygon:
        return self._inputs.piece(shores, place[0]).water[place[1]]

    def _joined_to(self, start: _Place) -> list[_Place]:
        found, waiting, family = {start}, [start], self._family(start)
        while waiting:
            polygon = self._polygon(waiting.pop())
            for cell, shift in Box(*polygon.bounds).grown(_TOUCHING_DEG, _TOUCHING_DEG).cells_touched():
                for number in pairs_within(np.array([moved_east(polygon, -shift)]), self._tree(cell), _TOUCHING_DEG)[
                    1
                ].tolist():
                    if (cell, number) not in found and self._family((cell, number)) == family:
                        found.add((cell, number))
                        waiting.append((cell, number))
        return sorted(found)

    def _settled(self, places: list[_Place]) -> WaterBody:
        polygons = np.array([self._polygon(place) for place in places])
        sounded = [(self._inputs.piece(soundings, cell), number) for cell, number in places]
        inner_m = np.array([own.inner_m[number] for own, number in sounded])
        low_m, level_m, high_m = _quantiles(inner_m, shapely.area(polygons), [0.05, 0.5, 0.95])
        kinds = {self._inputs.piece(shores, cell).water_kind[number] for cell, number in places}
        is_river = kinds == {Water.RIVER}
        if is_river or (kinds == {Water.UNKNOWN} and high_m - low_m > _FLAT_M):
            beside_first = [moved_east(p, turns_toward(p.bounds[0], polygons[0].bounds[0])) for p in polygons]
            whole = shapely.union_all(beside_first)
            if is_river or whole.length**2 > _COMPACT * whole.area:
                spine = spine_of(whole, self._elevation.heights_m)
                if spine.ribbons.size and (is_river or spine.flows):
                    return WaterBody(np.nan, spine.ribbons)
        shore_m = np.array([own.shore_m[number] for own, number in sounded])
        (lowest_shore_m,) = _quantiles(shore_m, shapely.length(polygons), [0.1])
        return WaterBody(
            round(lowest_shore_m if lowest_shore_m > level_m + _BED_BELOW_SHORE_M else level_m, 2), NO_RIBBONS
        )


def _points_in(polygons: Geometries, lon: Floats, lat: Floats) -> list[tuple[int, Ints]]:
    order = np.argsort(lat)
    x, y, bounds = lon[order], lat[order], shapely.bounds(polygons).reshape(-1, 4)
    shapely.prepare(polygons)
    found = []
    for number, (start, stop) in enumerate(np.searchsorted(y, bounds[:, [1, 3]]).tolist()):
        rows = start + np.flatnonzero((x[start:stop] >= bounds[number, 0]) & (x[start:stop] <= bounds[number, 2]))
        if len(rows) and len(rows := rows[shapely.intersects_xy(polygons[number], x[rows], y[rows])]):
            found.append((number, order[rows]))
    return found


def _quantiles(heights_m: Floats, weight_of_row: Floats, shares: list[float]) -> list[float]:
    known = ~np.isnan(heights_m)
    if not known.any():
        return [np.nan] * len(shares)
    counts = known.sum(axis=1)
    order = np.argsort(heights_m[known], kind="stable")
    below = np.cumsum(np.repeat(weight_of_row / np.maximum(counts, 1), counts)[order])
    return list(heights_m[known][order][np.searchsorted(below, np.array(shares) * below[-1])].tolist())
