"""The join with the sea that FlightGear draws in buckets that have no file.

That sea's edges are straight chords between quarter points. Ours can match them only if it has no other vertex there,
so where land comes right up to such an edge, a strip of sea a metre or so wide is laid over it.
"""

import math
from dataclasses import replace

import numpy as np
import shapely

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.seas import seas_of
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, Bucket, turns_toward
from scenery_build.geometry.segments import outlines
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.scene.waters import WIDEST_SHORE_M, WaterArea, shore_blend_m
from scenery_build.simplify.outlines import PATH_MARGIN_M

_NARROWEST_STRIP_M = 0.6


def open_sea_around(inputs: Inputs, box: Box, elevation: DemMosaic) -> tuple[list[Bucket], list[WaterArea]]:
    """The buckets in and around a box that have no land, and the strips that can shape the ground there."""
    around = box.grown_m(PATH_MARGIN_M + WIDEST_SHORE_M)
    cells = [cell for cell, _ in around.cells_touched()]
    if not any(len(seas_of(inputs, cell).polygons) for cell in cells):
        return [], []
    land = {bucket for cell in cells for bucket in seas_of(inputs, cell).buckets}
    buckets = list(around.buckets())
    landless = [bucket for bucket in buckets if bucket not in land]
    shore = land.intersection(buckets)
    strips = []
    facing = sorted((bucket, sea) for sea in landless for bucket in sea.neighbours() if bucket in shore)
    for bucket, sea in facing:
        strip = _strip(bucket, sea)
        if not shapely.covers(seas_of(inputs, bucket.cell).polygons, shapely.box(*strip)).any():
            polygon = shapely.box(*strip.shifted(turns_toward(strip.west, box.west)))
            zone = Zone.of(Precedence.SEA, outlines(np.array([polygon]))[0], shore_blend_m(elevation, bucket.cell))
            strips.append(WaterArea(SEA_MATERIAL, polygon, replace(zone, level_m=0.0)))
    return landless, strips


def _strip(bucket: Bucket, sea: Bucket) -> Box:
    box = bucket.box
    if sea.south == bucket.south:
        width_deg = box.grown_m(_NARROWEST_STRIP_M).east - box.east
        is_east = (sea.west - box.east) % 360 == 0
        return box._replace(west=box.east - width_deg) if is_east else box._replace(east=box.west + width_deg)
    # A chord along a parallel bows toward the pole.
    bow_deg = math.degrees(math.radians(sea.width_deg / 4) ** 2 / 16)
    height_deg = bow_deg + _NARROWEST_STRIP_M / METRES_PER_DEGREE
    box = box._replace(west=max(box.west, sea.west), east=min(box.east, sea.box.east))
    return (
        box._replace(south=box.north - height_deg)
        if sea.south > bucket.south
        else box._replace(north=box.south + height_deg)
    )
