"""The paths, land cover and land use of one sector and its margin, made simple."""

from dataclasses import dataclass

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, bucket_width_deg
from scenery_build.geometry.segments import areas_within
from scenery_build.geometry.segments import outlines as polygon_outlines
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.scene import SNAP_REACH_DEG
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind, StageSummary
from scenery_build.simplify.bridges import with_whole_bridges
from scenery_build.simplify.landcover import Cover, points_within, raster_cover
from scenery_build.simplify.lines import Lines, simplified_lines, whole_pin_squares
from scenery_build.simplify.polygons import simplified_polygons

# Road profiles feel the ground this far along the network, so this much beyond the sector must be exact too.
PATH_MARGIN_M = 3_000.0
# Land use is drawn coarsely, and shows at the scale of land cover.
_LANDUSE_SHARE_OF_COVER_TOLERANCE = 0.25


@dataclass(frozen=True)
class Outlines:
    lines: Lines
    covers: list[Cover]  # the winner first
    landuse: Floats  # segments, with the inside on their left
    landuse_class: Ints
    landuse_classes: list[tuple[int, str]]  # rank and material, ascending
    summary: StageSummary


def outlines(inputs: Inputs, sector: Sector) -> Outlines:
    box, quality = sector.box, inputs.quality
    wide = whole_pin_squares(box.grown_m(PATH_MARGIN_M))
    paths = with_whole_bridges(inputs, inputs.features([Layer.ROAD, Layer.RAILWAY, Layer.WATERWAY], wide), wide)
    lines, as_drawn = simplified_lines(paths, quality.path_tolerance_m)
    covers = [raster_cover(inputs, level, box) for level in inputs.levels(SourceKind.LANDCOVER, box)]

    uses = inputs.features([Layer.LANDUSE], box.grown(SNAP_REACH_DEG, SNAP_REACH_DEG))
    uses = uses[~_surely_hidden(uses.geometry, covers, bucket_width_deg(box.south))]
    polygons, owner = simplified_polygons(
        uses.geometry, quality.landcover_tolerance_m * _LANDUSE_SHARE_OF_COVER_TOLERANCE
    )
    segments, polygon = polygon_outlines(polygons)
    class_of_use = list(zip(uses.rank.tolist(), uses.material, strict=True))
    classes = sorted(set(class_of_use))
    number = np.array([classes.index(known) for known in class_of_use], np.int64)
    points = {
        "paths": (points_within(as_drawn, box), points_within(lines.lonlat, box)),
        "land cover": (sum(c.points_before for c in covers), sum(points_within(c.segments, box) for c in covers)),
    }
    return Outlines(lines, covers, segments, number[owner[polygon]], classes, StageSummary(points=points))


def _surely_hidden(polygons: Geometries, covers: list[Cover], width_deg: float) -> Bools:
    """Which lie wholly under a raster. Those that reach a bucket's border stay, as a neighbour may not know."""
    bounds = shapely.bounds(polygons).reshape(-1, 4)
    hidden = np.zeros(len(polygons), bool)
    for cover in covers if len(polygons) else []:
        rim = (cover.sides[:, 0] < 0) | (cover.sides[:, 1] < 0)
        covered = shapely.union_all(areas_within(cover.segments[rim], cover.sides[rim, 0] >= 0))
        shapely.prepare(covered)
        hidden |= shapely.covers(covered, shapely.box(*bounds.T))
    first, last = (bounds[:, :2] - SNAP_REACH_DEG, bounds[:, 2:] + SNAP_REACH_DEG)
    size = width_deg, BUCKET_HEIGHT_DEG
    return np.asarray(hidden & (first // size == last // size).all(axis=1))
