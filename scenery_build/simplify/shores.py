"""The sea of one cell, cut exactly to it. Neighbours read these, so they agree by construction."""

from dataclasses import dataclass

import numpy as np
import shapely

from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.grid import Bucket, Cell
from scenery_build.geometry.shapes import polygons_in
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sources import StageSummary
from scenery_build.simplify.embankments import breakwaters_in
from scenery_build.simplify.polygons import simplified_polygons, union_split_coast


@dataclass(frozen=True)
class Shores:
    sea: Geometries  # single polygons
    land_buckets: list[Bucket]
    summary: StageSummary


def shores(inputs: Inputs, cell: Cell) -> Shores:
    """What the simplified coastline and the breakwaters leave of the cell."""
    box, buckets = cell.box, list(cell.box.buckets())
    sea, before, after = np.empty(0, object), 0, 0
    if not inputs.settings.inland:
        # Pieces are cut at whole degrees, so the inner box finds this cell's and not those that only touch it.
        pieces = polygons_in(inputs.features([Layer.LAND], box.grown(-1e-8, -1e-8)).geometry)
        land, _ = simplified_polygons(
            shapely.normalize(union_split_coast(pieces, box)), inputs.settings.quality.shore_tolerance_m, held=box
        )
        before, after = (int(shapely.get_num_coordinates(polygons).sum()) for polygons in (pieces, land))
        land = np.concatenate([land, breakwaters_in(inputs, box).geometry])
        sea = polygons_in(shapely.box(*box).difference(shapely.union_all(land)))
        if len(sea):
            insides = shapely.box(*np.array([bucket.box.grown(-1e-7, -1e-7) for bucket in buckets]).T)
            buckets = [buckets[i] for i in np.unique(shapely.STRtree(insides).query(land, "intersects")[1])]
    return Shores(sea, buckets, StageSummary(points={"coast": (before, after)}))
