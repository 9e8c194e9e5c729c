"""One level for each body of still water, over however many squares it lies."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.inland_water import HAIRLINE_DEG, Pools, inland_water, water_squares
from scenery_build.flatten.levels import estimate_levels
from scenery_build.flatten.mosaic import groups_by_square
from scenery_build.flatten.seas import seas_of
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.geometry.shapes import moved_east, pairs_within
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

    def pool_levels(self, square: Sector, rows: Ints) -> PoolLevels:
        """Of some of a square's pool polygons. A body that leaves the square is followed to its ends."""
        pools = self._pools(square)
        is_sea = ~np.isnan(pools.sea_level_m)
        level_m = np.where(is_sea, pools.sea_level_m, pools.level_m)
        for body in set(pools.body[rows].tolist()) & set(pools.body[pools.on_border].tolist()):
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

    def _parts_of(self, start: _BodyPart) -> list[_BodyPart]:
        found, waiting = {start}, [start]
        while waiting:
            square, body = waiting.pop()
            fresh = set(self._inputs.piece(lake_links, square).get(body, ())) - found
            waiting += fresh
            found |= fresh
        return sorted(found)

    def _level_of(self, parts: list[_BodyPart]) -> tuple[float, bool]:
        pools = [(self._pools(square), body) for square, body in parts]
        if not np.isnan(sea_m := np.fmin.reduce([own.sea_level_m[body] for own, body in pools])):
            return float(sea_m), True
        samples = concatenated([rows_of(own.samples, own.samples.body == body) for own, body in pools])
        return float(estimate_levels(samples._replace(body=samples.body * 0), 1).level_m[0]), False


def lake_links(inputs: Inputs, square: Sector) -> dict[int, list[_BodyPart]]:
    """For each of a square's bodies, those of other squares that it touches.

    Each square has dammed what differs in level, so whatever still meets at a border is one body.
    """
    pools = inputs.piece(inland_water, square).pools
    own = np.flatnonzero(pools.on_border)
    links: dict[int, list[_BodyPart]] = {}
    for other, shift in water_squares(inputs, square.box):
        if other == square:
            continue
        beside = shapely.box(*other.box.shifted(shift).grown(HAIRLINE_DEG, HAIRLINE_DEG))
        if len(rows := own[shapely.intersects(beside, pools.polygon[own])]):
            met = inputs.piece(inland_water, other).pools
            tree = shapely.STRtree(moved_east(met.polygon[met.on_border], shift))
            first, second = pairs_within(pools.polygon[rows], tree, HAIRLINE_DEG)
            pairs = zip(pools.body[rows[first]].tolist(), met.body[met.on_border][second].tolist(), strict=True)
            for body, touched in sorted(set(pairs)):
                links.setdefault(body, []).append((other, touched))
    return links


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
