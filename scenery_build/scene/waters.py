"""The sea, lakes and river areas around a sector, each as a polygon and the zone that it levels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.drainage import Drainage
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.lakes import Lakes, both_banks
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.grid import Box, Cell, turns_toward
from scenery_build.geometry.segments import near, outlines
from scenery_build.geometry.shapes import moved_east
from scenery_build.geometry.thinning import kept_in_plan, line_ends
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.model.scene import Appearance, Label
from scenery_build.scene.canvas import Canvas
from scenery_build.simplify.shores import Water, shores

# A shore blends into the land over most of a DEM post's spacing, within these bounds.
NARROWEST_SHORE_M, WIDEST_SHORE_M = 20.0, 3_000.0
_SPINE_TOLERANCE_M = 3.0
RIVER_MATERIAL = "Watercourse"


class WaterArea(NamedTuple):
    material: str
    polygon: shapely.Polygon
    zone: Zone


def water_areas(inputs: Inputs, box: Box, elevation: DemMosaic, lakes: Lakes, drainage: Drainage) -> list[WaterArea]:
    """All that can shape the ground within the box: rivers, then lakes, then the sea."""
    found = []
    for cell, shift in sorted(box.grown_m(WIDEST_SHORE_M).cells_touched()):
        own = inputs.piece(shores, cell)
        if not (len(own.sea) or len(own.water)):
            continue
        blend_m = shore_blend_m(elevation, cell)
        polygons = np.concatenate([own.water, own.sea])
        for number in np.flatnonzero(
            near(shapely.bounds(polygons), *box.grown_m(blend_m + 1).shifted(-shift))
        ).tolist():
            polygon = moved_east(polygons[number], shift)
            zone = Zone.of(Precedence.SEA, outlines(np.array([polygon]))[0], blend_m)
            if number >= len(own.water):
                found.append(WaterArea(SEA_MATERIAL, polygon, replace(zone, level_m=0.0)))
                continue
            body, material = lakes.body(cell, number), own.water_material[number]
            if body is None:
                river = moved_east(both_banks(inputs, cell, polygons[number]), shift)
                zone = replace(zone, precedence=Precedence.RIVER, spine=_mapped_spine(river, drainage))
            elif body.spine.size:
                turns = turns_toward(body.spine.ends[0, 0], polygon.bounds[0])
                zone = replace(zone, precedence=Precedence.RIVER, spine=body.spine.shifted(turns))
                material = RIVER_MATERIAL if own.water_kind[number] == Water.UNKNOWN else material
            else:
                precedence = Precedence.RIVER if own.water_kind[number] == Water.RIVER else Precedence.LAKE
                zone = replace(zone, precedence=precedence, level_m=body.level_m)
            found.append(WaterArea(material, polygon, zone))
    return sorted(found, key=lambda area: area.zone.precedence)


def shore_blend_m(elevation: DemMosaic, cell: Cell) -> float:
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
