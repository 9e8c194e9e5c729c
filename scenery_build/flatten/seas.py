"""The level of each piece of sea: 0 m if it is open to the ocean, and else its own."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.levels import TOUCHING_M, WaterSamples, estimate_levels, level_tolerance_m, sample_water
from scenery_build.flatten.mosaic import RawMosaic
from scenery_build.geometry.arrays import Floats, Geometries
from scenery_build.geometry.buffers import buffer_m
from scenery_build.geometry.grid import Box, Bucket, Cell
from scenery_build.geometry.shapes import moved_east
from scenery_build.geometry.tables import concatenated
from scenery_build.model.inputs import Inputs
from scenery_build.settings.seas import named_seas
from scenery_build.simplify.shores import shores

# Sea that runs on over more cells than this, either way, is open.
_WIDEST_ENCLOSED_DEG = 3

_SeaPiece = tuple[Cell, int]  # a polygon of a cell's Shores


class CellSeas(NamedTuple):
    polygons: Geometries
    level_m: Floats  # of each
    buckets: list[Bucket]  # those that FlightGear's own sea cannot stand for: with land, or with water not at 0 m


def seas_of(inputs: Inputs, cell: Cell) -> CellSeas:
    """The cell's sea polygons with their levels, and the buckets that need a tile."""
    own = inputs.result(shores, cell)
    if (named_m := _named_level_m(cell)) is not None:
        return CellSeas(own.sea, np.full(len(own.sea), named_m), list(cell.box.buckets()))
    level_m = inputs.result(sea_levels, cell) if len(own.sea) and own.land_buckets else np.zeros(len(own.sea))
    if not level_m.any():
        return CellSeas(own.sea, level_m, own.land_buckets)
    enclosed = shapely.STRtree(own.sea[level_m != 0])
    buckets = [
        bucket
        for bucket in cell.box.buckets()
        if bucket in own.land_buckets or len(enclosed.query(shapely.Point(bucket.centre), "intersects"))
    ]
    return CellSeas(own.sea, level_m, buckets)


def sea_levels(inputs: Inputs, cell: Cell) -> Floats:
    """Metres, for each sea polygon of a cell. One that land encloses is as level as a lake, and at a lake's height."""
    level_m = np.zeros(len(inputs.result(shores, cell).sea))
    open_pieces: set[_SeaPiece] = set()
    for number in range(len(level_m)):
        # Most are plainly open. Only the rest are tried for the slower case, where two seas all but touch.
        if _enclosed_with(inputs, (cell, number), open_pieces, 0.0) and (
            pieces := _enclosed_with(inputs, (cell, number), open_pieces, TOUCHING_M)
        ):
            level_m[number] = _level_m(inputs, pieces)
    return level_m


def _named_level_m(cell: Cell) -> float | None:
    for sea in named_seas():
        west, south, east, north = sea.bounds
        if west <= cell.west < east and south <= cell.south < north:
            return sea.level_m
    return None


def _enclosed_with(inputs: Inputs, start: _SeaPiece, open_pieces: set[_SeaPiece], gap_m: float) -> list[_SeaPiece]:
    """All the pieces of an enclosed sea. If it is open there are none, and those met are added to `open_pieces`."""
    found, waiting, reach = {start}, [(start, 0.0)], start[0].box
    while waiting:
        (cell, number), shift = waiting.pop()
        polygon = inputs.result(shores, cell).sea[number]
        polygon = buffer_m(polygon, gap_m) if gap_m else polygon
        for other, turns in Box(*polygon.bounds).cells_touched():
            box = other.box.shifted(turns)
            if (other == cell and not gap_m) or not polygon.intersects(shapely.box(*box)):
                continue
            box = box.shifted(shift)
            reach = Box(*np.minimum(reach[:2], box[:2]).tolist(), *np.maximum(reach[2:], box[2:]).tolist())
            is_open = max(reach.east - reach.west, reach.north - reach.south) > _WIDEST_ENCLOSED_DEG
            if not (is_open := is_open or not inputs.result(shores, other).land_buckets):
                meets = shapely.intersects(moved_east(polygon, -turns), inputs.result(shores, other).sea)
                fresh = [piece for row in np.flatnonzero(meets).tolist() if (piece := (other, row)) not in found]
                found.update(fresh)
                waiting += [(piece, shift + turns) for piece in fresh]
            if is_open or not open_pieces.isdisjoint(found):
                open_pieces |= found
                return []
    return sorted(found)


def _level_m(inputs: Inputs, pieces: list[_SeaPiece]) -> float:
    dem = RawMosaic(inputs)
    if not (post_m := dem.post_spacing_m(pieces[0][0])):
        return 0.0
    samples: WaterSamples = concatenated(
        [sample_water(inputs.result(shores, cell).sea[[row]], dem, post_m, cell.box) for cell, row in pieces]
    )
    sea = estimate_levels(samples, 1)
    return float(sea.level_m[0]) if abs(sea.level_m[0]) > level_tolerance_m(sea.post_m[0]) else 0.0
