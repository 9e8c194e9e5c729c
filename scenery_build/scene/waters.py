"""The sea, lakes and river areas around a sector, each as a polygon and the zone that it levels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.drainage import Drainage
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import ZONE_RIM_M, Precedence
from scenery_build.flatten.inland_water import Reach, inland_water
from scenery_build.flatten.lakes import Lakes
from scenery_build.flatten.ribbons import NO_RIBBONS, Ribbons
from scenery_build.flatten.seas import seas_of
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.arrays import Floats, Geometries, Ints
from scenery_build.geometry.grid import Box, Cell
from scenery_build.geometry.segments import near, outlines
from scenery_build.geometry.shapes import moved_east
from scenery_build.geometry.thinning import kept_in_plan, line_ends
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.model.scene import Appearance, Label
from scenery_build.model.sectors import Sector
from scenery_build.scene.canvas import Canvas
from scenery_build.simplify.water_outlines import LAKE_MATERIAL

# A shore blends into the land over most of a DEM post's spacing, within these bounds.
NARROWEST_SHORE_M, WIDEST_SHORE_M = 20.0, 3_000.0
_SPINE_TOLERANCE_M = 3.0


class WaterArea(NamedTuple):
    material: str
    polygon: shapely.Polygon
    zone: Zone


def water_areas(inputs: Inputs, box: Box, elevation: DemMosaic, lakes: Lakes, drainage: Drainage) -> list[WaterArea]:
    """All that can shape the ground within the box: rivers, then lakes, then the sea."""
    found: list[WaterArea] = []
    for cell, shift in sorted(box.grown_m(WIDEST_SHORE_M).cells_touched()):
        blend_m = shore_blend_m(elevation, cell)
        reach = box.grown_m(blend_m + 1).shifted(-shift)
        if not reach.intersects(cell.box):
            continue
        seas = seas_of(inputs, cell)
        if len(rows := _rows_near(seas.polygons, reach)):
            polygons, level_m = moved_east(seas.polygons[rows], shift), seas.level_m[rows]
            found += _areas(polygons, list(map(_sea_material, level_m)), Precedence.SEA, blend_m, level_m)
        for square in Sector.all_of(cell, inputs.water_squares_across(cell)) if seas.buckets else ():
            if not reach.intersects(square.box):
                continue
            water = inputs.result(inland_water, square)
            for river in water.reaches:
                found += _river_areas(river, reach, shift, blend_m, drainage)
            if not len(rows := _rows_near(water.pools.polygon, reach)):
                continue
            level_m, is_sea = lakes.pool_levels(square, rows)
            materials = [
                _sea_material(own_m) if lagoon else water.pools.material[row]
                for row, own_m, lagoon in zip(rows, level_m, is_sea, strict=True)
            ]
            found += _areas(moved_east(water.pools.polygon[rows], shift), materials, Precedence.LAKE, blend_m, level_m)
    return sorted(found, key=lambda area: area.zone.precedence)


def _sea_material(level_m: float) -> str:
    """FlightGear's sea lies at 0 m, and one at any other level is drawn as a lake."""
    return LAKE_MATERIAL if level_m else SEA_MATERIAL


def _rows_near(polygons: Geometries, box: Box) -> Ints:
    return np.flatnonzero(near(shapely.bounds(polygons).reshape(-1, 4), *box))


def _areas(
    polygons: Geometries, materials: list[str], precedence: Precedence, blend_m: float, level_m: Floats
) -> list[WaterArea]:
    edges, owner = outlines(polygons)
    starts = np.searchsorted(owner, np.arange(len(polygons) + 1)).tolist()
    rows = zip(polygons, materials, shapely.bounds(polygons).tolist(), level_m.tolist(), pairwise(starts), strict=True)
    return [
        WaterArea(
            material, polygon, Zone(precedence, edges[a:b], Box(*bounds).grown_m(blend_m + ZONE_RIM_M), blend_m, own_m)
        )
        for polygon, material, bounds, own_m, (a, b) in rows
    ]


def _river_areas(river: Reach, box: Box, shift_deg: float, blend_m: float, drainage: Drainage) -> list[WaterArea]:
    polygons = moved_east(river.polygon[_rows_near(river.polygon, box)], shift_deg)
    if not len(polygons):
        return []
    spine = (river.spine or NO_RIBBONS).shifted(shift_deg)
    if len(river.banks):
        spine = _mapped_spine(moved_east(river.banks[0], shift_deg), drainage)
    count = len(polygons)
    areas = _areas(polygons, [river.material] * count, Precedence.RIVER, blend_m, np.full(count, river.level_m))
    return [area._replace(zone=replace(area.zone, spine=spine)) for area in areas]


def shore_blend_m(elevation: DemMosaic, cell: Cell) -> float:
    """How far from the water, in a cell, the land is drawn toward its level."""
    return min(max(0.75 * elevation.post_spacing_m(cell), NARROWEST_SHORE_M), WIDEST_SHORE_M)


def _mapped_spine(polygon: shapely.Geometry, drainage: Drainage) -> Ribbons:
    """The stretches of waterways that run through a river's area."""
    shapely.prepare(polygon)
    ways = [way for way in drainage.crossing(Box(*polygon.bounds)) if len(way.along_m) > 1]
    ways = [way for way in ways if polygon.intersects(shapely.linestrings(way.lonlat))]
    profiles = drainage.profiles(ways)

    def stretches() -> Iterator[Ribbons]:
        for way in ways:
            line = np.zeros(len(way.along_m), np.int64)
            bends = kept_in_plan(way.lonlat, line_ends(line), _SPINE_TOLERANCE_M)
            along_m = np.union1d(way.along_m[bends], profiles[way.key].along_m)
            lon, lat = (np.interp(along_m, way.along_m, axis) for axis in way.lonlat.T)
            points = np.column_stack([lon, lat, np.interp(along_m, *profiles[way.key])])
            whole = Ribbons.between(points[:-1], points[1:], way.width_m / 2, Precedence.RIVER)
            yield whole.take(shapely.intersects(polygon, shapely.linestrings(whole.ends.reshape(-1, 2, 2))))

    return Ribbons.concatenate(list(stretches()))


def draw_water(canvas: Canvas, areas: list[WaterArea]) -> None:
    """Still water over flowing water."""
    for flows in (True, False):
        if chosen := [area for area in areas if (area.zone.precedence == Precedence.RIVER) == flows]:
            materials = sorted({area.material for area in chosen})
            number = np.repeat([materials.index(a.material) for a in chosen], [len(a.zone.edges) for a in chosen])
            edges = np.concatenate([area.zone.edges for area in chosen])
            canvas.add([Label(Appearance(material)) for material in materials], edges, number, draped=flows)
