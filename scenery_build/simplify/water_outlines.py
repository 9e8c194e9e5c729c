"""The outlines of the open inland water in a box, from the map and from land cover rasters."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Geometries, Ints
from scenery_build.geometry.graphs import components
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import polygons_in, single_parts
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sources import SourceKind
from scenery_build.simplify.polygons import clip_polygons, simplified_polygons
from scenery_build.simplify.raster_water import RasterWater

LAKE_MATERIAL, RIVER_MATERIAL = "Lake", "Watercourse"


class MappedAs(IntEnum):
    """What a source calls some water. The ground has the last word on all but rivers and canals."""

    WATER = 0
    RIVER = 1
    CANAL = 2


class WaterOutlines(NamedTuple):
    """A row for each single polygon. They may overlap."""

    polygon: Geometries
    mapped_as: Ints
    material: Array  # of str


def water_outlines(inputs: Inputs, box: Box) -> WaterOutlines:
    """Simplified whole, and then cut to the box."""
    mapped = inputs.features([Layer.LAKE, Layer.RIVER], box)
    mapped = mapped[~mapped.covered]
    polygons, owner = simplified_polygons(mapped.geometry, inputs.settings.quality.shore_tolerance_m)
    seen = _raster_water(inputs, box)
    polygons, owner = clip_polygons(np.append(polygons, seen), np.append(owner, np.full(len(seen), len(mapped))), box)
    flowing = np.where(mapped.water_kind == "canal", MappedAs.CANAL, MappedAs.RIVER)
    mapped_as = np.append(np.where(mapped.layer == Layer.LAKE, MappedAs.WATER, flowing), MappedAs.WATER)
    return WaterOutlines(polygons, mapped_as[owner], np.append(mapped.material, LAKE_MATERIAL)[owner])


def union_pairs(polygons: Geometries, first: Ints, second: Ints) -> tuple[Geometries, Ints]:
    """Single polygons, with those that the pairs link made one; and the first row that each came from."""
    group = components(first, second, len(polygons))
    merged = polygons.copy()
    merged[group != np.arange(len(group))] = None
    for number in np.flatnonzero(np.bincount(group) > 1):
        merged[number] = shapely.union_all(polygons[group == number])
    return single_parts(merged)


def _raster_water(inputs: Inputs, box: Box) -> Geometries:
    """Each level's water, but for where a better level has its own say."""
    found = [np.empty(0, object)]
    better: list[RasterWater] = []
    for level in inputs.levels(SourceKind.LANDCOVER, box):
        cover = RasterWater(inputs, level, box)
        water = cover.water()
        # Where two squares of pixels meet, one water may have been traced as two.
        water = union_pairs(water, *shapely.STRtree(water).query(water, "intersects"))[0]
        for other in better if len(water) else []:
            water = polygons_in(shapely.difference(water, other.footprint()))
        found.append(water)
        better.append(cover)
    return np.concatenate(found)
