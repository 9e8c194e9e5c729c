"""Dams and breakwaters: their outlines, and the crests that lift breakwaters out of the water."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import ZONE_RIM_M, Precedence
from scenery_build.flatten.inland_water import inland_water, water_squares
from scenery_build.flatten.lakes import Lakes
from scenery_build.flatten.seas import seas_of
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.buffers import buffer_m
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import outlines
from scenery_build.geometry.shapes import moved_east, polygons_in
from scenery_build.model.inputs import Inputs
from scenery_build.model.scene import Appearance, Label
from scenery_build.scene.canvas import Canvas
from scenery_build.simplify.embankments import breakwaters_in

_DAM_MATERIAL = "Rock"
# A crest stands this far over the water, and this far in from it.
_FREEBOARD_M, _SLOPE_M = 2.5, 2 * ZONE_RIM_M


class Embankments(NamedTuple):
    polygons: Geometries
    materials: list[str]
    crests: list[Zone]


def embankments_in(inputs: Inputs, box: Box, elevation: DemMosaic, lakes: Lakes) -> Embankments:
    """Those that reach the box. A dam takes its shape from the DEM and the water on either side."""
    breakwaters = breakwaters_in(inputs, box)
    squares = [(square, shift) for square, shift in water_squares(inputs, box) if seas_of(inputs, square.cell).buckets]
    dams = [dam for square, shift in squares for dam in moved_east(inputs.result(inland_water, square).dams, shift)]
    crests = _crests(breakwaters.geometry, elevation, lakes) if len(breakwaters) else []
    polygons = np.append(np.array(dams, object), breakwaters.geometry)
    return Embankments(polygons, [_DAM_MATERIAL] * len(dams) + breakwaters.material.tolist(), crests)


def draw_embankments(canvas: Canvas, embankments: Embankments) -> None:
    """Their outlines, and a fold round each crest."""
    materials = sorted(set(embankments.materials))
    edges, owner = outlines(embankments.polygons)
    number = np.array([materials.index(material) for material in embankments.materials], np.int64)
    canvas.add([Label(Appearance(material)) for material in materials], edges, number[owner], draped=True)
    for crest in embankments.crests:
        canvas.add_fold(crest.edges)


def _crests(breakwaters: Geometries, elevation: DemMosaic, lakes: Lakes) -> list[Zone]:
    lonlat, owner = shapely.get_coordinates([buffer_m(own, _SLOPE_M) for own in breakwaters], return_index=True)
    water_m, ground_m = lakes.levels_m(*lonlat.T), elevation.heights_m(*lonlat.T)
    crests = []
    for number in np.unique(owner[~np.isnan(water_m)]):
        if len(top := polygons_in(buffer_m(breakwaters[number], -_SLOPE_M))):
            # Where the DEM shows it standing higher all along, the DEM is right.
            own = owner == number
            level_m = np.fmax(np.nanmin(water_m[own]) + _FREEBOARD_M, np.fmin.reduce(ground_m[own]))
            crests.append(replace(Zone.of(Precedence.CREST, outlines(top)[0], _SLOPE_M), level_m=float(level_m)))
    return crests
