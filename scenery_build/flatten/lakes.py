"""One level for each body of still water, over however many squares it lies."""

from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.inland_water import HAIRLINE_DEG, Pools, inland_water, water_squares
from scenery_build.flatten.levels import estimate_levels
from scenery_build.flatten.mosaic import groups_by_square
from scenery_build.flatten.seas import seas_of
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import Box, Bucket, wrapped_lon
from scenery_build.geometry.segments import near
from scenery_build.geometry.shapes import moved_east
from scenery_build.geometry.tables import concatenated, rows_of
from scenery_build.model.inputs import Inputs
from scenery_build.model.sectors import Sector

_BodyPart = tuple[Sector, int]  # a body of a square's Pools


class PoolLevels(NamedTuple):
    level_m: Floats
    is_sea: Bools  # open to the sea, and at its level


class Lakes:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._whole: dict[_BodyPart, tuple[float, bool]] = {}
        self._on_border = cache(self._rows_on_border)

    def pool_levels(self, square: Sector, rows: Ints) -> PoolLevels:
        """Of some of a square's pool polygons. A body that leaves the square is followed to its ends."""
        pools = self._pools(square)
        is_sea = ~np.isnan(pools.sea_level_m)
        level_m = np.where(is_sea, pools.sea_level_m, pools.level_m)
        for body in np.intersect1d(pools.body[rows], pools.body[self._on_border(square)]).tolist():
            if (square, body) not in self._whole:
                parts = self._parts_of((square, body))
                self._whole |= dict.fromkeys(parts, self._level_of(parts))
            level_m[body], is_sea[body] = self._whole[square, body]
        return PoolLevels(level_m[pools.body[rows]], is_sea[pools.body[rows]])

    def levels_m(self, lon: Floats, lat: Floats) -> Floats:
        """Metres, of the sea or the lake at each point; NaN on land and on flowing water."""
        level_m = np.full(len(lon), np.nan)
        for rows in groups_by_square(lon, lat, 1):
            cell = Bucket.at(lon[rows[0]], lat[rows[0]]).cell
            x, y = lon[rows] + round(wrapped_lon(lon[rows[0]]) - lon[rows[0]]), lat[rows]
            for square in Sector.all_of(cell, self._inputs.water_squares_across(cell)):
                west, south, east, north = square.box
                if ((x >= west) & (x <= east) & (y >= south) & (y <= north)).any():
                    polygon, point = _points_in(self._pools(square).polygon, x, y)
                    level_m[rows[point]] = self.pool_levels(square, polygon).level_m
            seas = seas_of(self._inputs, cell)
            polygon, point = _points_in(seas.polygons, x, y)
            level_m[rows[point]] = seas.level_m[polygon]
        return level_m

    def _pools(self, square: Sector) -> Pools:
        return self._inputs.piece(inland_water, square).pools

    def _rows_on_border(self, square: Sector) -> Ints:
        bounds, box = shapely.bounds(self._pools(square).polygon).reshape(-1, 4), square.box
        return np.flatnonzero(((bounds[:, :2] <= box[:2]) | (bounds[:, 2:] >= box[2:])).any(axis=1))

    def _parts_of(self, start: _BodyPart) -> list[_BodyPart]:
        found, waiting = {start}, [start]
        while waiting:
            square, body = waiting.pop()
            pools, rows = self._pools(square), self._on_border(square)
            for polygon in pools.polygon[rows[pools.body[rows] == body]]:
                for other, shift in water_squares(self._inputs, Box(*polygon.bounds)):
                    if other != square:
                        fresh = {(other, met) for met in self._bodies_touching(moved_east(polygon, -shift), other)}
                        waiting += fresh - found
                        found |= fresh
        return sorted(found)

    def _bodies_touching(self, polygon: shapely.Polygon, square: Sector) -> list[int]:
        """Each square has dammed what differs in level, so whatever still meets at a border is one body."""
        if not polygon.intersects(shapely.box(*square.box.grown(HAIRLINE_DEG, HAIRLINE_DEG))):
            return []
        pools, rows = self._pools(square), self._on_border(square)
        reach = Box(*polygon.bounds).grown(HAIRLINE_DEG, HAIRLINE_DEG)
        rows = rows[near(shapely.bounds(pools.polygon[rows]).reshape(-1, 4), *reach)]
        shapely.prepare(polygon)
        touching = shapely.intersects(polygon, pools.polygon[rows])
        touching[~touching] = shapely.distance(polygon, pools.polygon[rows[~touching]]) < HAIRLINE_DEG
        return list(pools.body[rows[touching]].tolist())

    def _level_of(self, parts: list[_BodyPart]) -> tuple[float, bool]:
        pools = [(self._pools(square), body) for square, body in parts]
        if not np.isnan(sea_m := np.fmin.reduce([own.sea_level_m[body] for own, body in pools])):
            return float(sea_m), True
        samples = concatenated([rows_of(own.samples, own.samples.body == body) for own, body in pools])
        return float(estimate_levels(samples._replace(body=samples.body * 0), 1).level_m[0]), False


def _points_in(polygons: Geometries, lon: Floats, lat: Floats) -> tuple[Ints, Ints]:
    """Pairs of a polygon and a point in it."""
    order = np.argsort(lat)
    x, y, bounds = lon[order], lat[order], shapely.bounds(polygons).reshape(-1, 4)
    pairs = [np.empty((2, 0), np.int64)]
    for number, (start, stop) in enumerate(np.searchsorted(y, bounds[:, [1, 3]]).tolist()):
        rows = start + np.flatnonzero((x[start:stop] >= bounds[number, 0]) & (x[start:stop] <= bounds[number, 2]))
        if len(rows):
            shapely.prepare(polygons[number])
            rows = rows[shapely.intersects_xy(polygons[number], x[rows], y[rows])]
            pairs.append(np.array([np.full(len(rows), number), order[rows]]))
    polygon, point = np.concatenate(pairs, axis=1)
    return polygon, point
