"""The sea and inland water of one cell, cut exactly to it. Neighbours read these, so they agree by construction."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Geometries, Ints
from scenery_build.geometry.grid import Box, Bucket, Cell
from scenery_build.geometry.shapes import pairs_within, polygons_in, single_parts
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sources import SourceKind, StageSummary
from scenery_build.simplify.polygons import clip_polygons, simplified_polygons, union_split_coast
from scenery_build.simplify.raster_water import RasterWater

# Still water keeps this far from the sea, so that each can have its own level.
SEA_WALL_M = 4.0


class Water(IntEnum):
    LAKE = 0
    RIVER = 1
    UNKNOWN = 2  # seen in a raster; its shape and fall will tell


@dataclass(frozen=True)
class Shores:
    sea: Geometries
    land_buckets: list[Bucket]
    water: Geometries  # single polygons, which may overlap
    water_kind: Ints
    water_material: list[str]
    summary: StageSummary


def shores(inputs: Inputs, cell: Cell) -> Shores:
    box, buckets = cell.box, list(cell.box.buckets())
    sea, before, after = np.empty(0, object), 0, 0
    if not inputs.inland:
        # Pieces are cut at whole degrees, so the inner box finds this cell's and not those that only touch it.
        pieces = polygons_in(inputs.features([Layer.LAND], box.grown(-1e-8, -1e-8)).geometry)
        land, _ = simplified_polygons(
            shapely.normalize(union_split_coast(pieces, box)), inputs.quality.shore_tolerance_m, held=box
        )
        before, after = (int(shapely.get_num_coordinates(polygons).sum()) for polygons in (pieces, land))
        sea = polygons_in(shapely.box(*box).difference(shapely.union_all(land)))
        if len(sea):
            insides = shapely.box(*np.array([bucket.box.grown(-1e-7, -1e-7) for bucket in buckets]).T)
            buckets = [buckets[i] for i in np.unique(shapely.STRtree(insides).query(land, "intersects")[1])]
    summary = StageSummary(points={"coast": (before, after)})
    if not buckets:
        return Shores(sea, [], np.empty(0, object), np.empty(0, np.int64), [], summary)

    drawn = inputs.features([Layer.LAKE, Layer.RIVER], box)
    water, owner = simplified_polygons(drawn.geometry, inputs.quality.shore_tolerance_m)
    seen = _raster_water(inputs, box)
    water, owner = clip_polygons(np.concatenate([water, seen]), np.append(owner, np.full(len(seen), len(drawn))), box)
    kind = np.append(np.where(drawn.layer == Layer.LAKE, Water.LAKE, Water.RIVER), Water.UNKNOWN)
    water, part = single_parts(_clear_of_sea(inputs, sea, water, kind[owner] != Water.RIVER, box))
    owner = owner[part]
    return Shores(sea, buckets, water, kind[owner], np.append(drawn.material, "Lake")[owner].tolist(), summary)


def _raster_water(inputs: Inputs, box: Box) -> Geometries:
    """Each level's water, but for where a better level has its own say."""
    found = [np.empty(0, object)]
    better: list[RasterWater] = []
    for level in inputs.levels(SourceKind.LANDCOVER, box):
        cover = RasterWater(inputs, level, box)
        water = cover.water()
        for other in better if len(water) else []:
            water = polygons_in(shapely.difference(water, other.footprint()))
        found.append(water)
        better.append(cover)
    return np.concatenate(found)


def _clear_of_sea(inputs: Inputs, sea: Geometries, water: Geometries, still: Bools, box: Box) -> Geometries:
    if inputs.inland or not still.any():
        return water
    gap_deg = box.grown_m(SEA_WALL_M + inputs.quality.shore_tolerance_m).east - box.east
    inner = box.grown(-gap_deg, -gap_deg)
    if not shapely.covers(shapely.box(*inner), shapely.envelope(water[still])).all():
        sea = np.concatenate([sea, _sea_beside(inputs, box, 2 * gap_deg)])
    water = water.copy()
    for i, j in zip(*pairs_within(water, shapely.STRtree(sea), gap_deg), strict=True):
        if still[i] and not water[i].is_empty:
            around = shapely.box(*Box(*water[i].bounds).grown(2 * gap_deg, 2 * gap_deg))
            water[i] = water[i].difference(sea[j].intersection(around).buffer(gap_deg, quad_segs=3))
    return water


def _sea_beside(inputs: Inputs, box: Box, width_deg: float) -> Geometries:
    """In a strip round the cell, from the coast as it was drawn, since the neighbours' shores may wait on these."""
    outer = box.grown(width_deg, width_deg)
    land = polygons_in(inputs.features([Layer.LAND], outer).geometry)
    land = land[~shapely.covers(shapely.box(*box), shapely.envelope(land))]
    land, _ = clip_polygons(land, np.zeros(len(land), np.int64), outer)
    return polygons_in(shapely.box(*outer).difference(shapely.union_all(np.append(land, shapely.box(*box)))))
