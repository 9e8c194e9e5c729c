"""One level for each body of still water, over however many squares it lies."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.inland_water import HAIRLINE_DEG, Pools, inland_water, water_squares
from scenery_build.flatten.levels import WaterSamples, estimate_levels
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


class BorderBody(NamedTuple):
    """All that a whole lake's level needs of its part in one square."""

    touches: list[_BodyPart]
    sea_level_m: float
    samples: WaterSamples


class Lakes:
    """Finds the levels of still water, and remembers those of the bodies that cross a square's border."""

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
                self._whole |= dict.fromkeys(parts, _level_of(list(parts.values())))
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
        return self._inputs.result(inland_water, square).pools

    def _parts_of(self, start: _BodyPart) -> dict[_BodyPart, BorderBody]:
        found, waiting = {}, [start]
        while waiting:
            if (part := waiting.pop()) not in found:
                found[part] = self._inputs.result(border_bodies, part[0])[part[1]]
                waiting += found[part].touches
        return dict(sorted(found.items()))


def _level_of(parts: list[BorderBody]) -> tuple[float, bool]:
    if not np.isnan(sea_m := np.fmin.reduce([part.sea_level_m for part in parts])):
        return float(sea_m), True
    samples = concatenated([part.samples for part in parts])
    return float(estimate_levels(samples._replace(body=samples.body * 0), 1).level_m[0]), False


def border_bodies(inputs: Inputs, square: Sector) -> dict[int, BorderBody]:
    """Those of a square's bodies that reach its border, by their numbers.

    Each square has dammed what differs in level, so whatever still meets at a border is one body.
    """
    pools = inputs.result(inland_water, square).pools
    own = np.flatnonzero(pools.on_border)
    bodies = {
        body: BorderBody([], float(pools.sea_level_m[body]), rows_of(pools.samples, pools.samples.body == body))
        for body in np.unique(pools.body[own]).tolist()
    }
    for other, shift in water_squares(inputs, square.box):
        if other == square:
            continue
        beside = shapely.box(*other.box.shifted(shift).grown(HAIRLINE_DEG, HAIRLINE_DEG))
        if len(rows := own[shapely.intersects(beside, pools.polygon[own])]):
            met = inputs.result(inland_water, other).pools
            tree = shapely.STRtree(moved_east(met.polygon[met.on_border], shift))
            first, second = pairs_within(pools.polygon[rows], tree, HAIRLINE_DEG)
            pairs = zip(pools.body[rows[first]].tolist(), met.body[met.on_border][second].tolist(), strict=True)
            for body, touched in sorted(set(pairs)):
                bodies[body].touches.append((other, touched))
    return bodies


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
