"""The paths, land cover and land use of one sector and its margin, made simple."""

from dataclasses import dataclass

import numpy as np
import shapely

from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import near
from scenery_build.model.cover import Cover
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind, StageSummary
from scenery_build.settings.landcover import CoverSource
from scenery_build.simplify.bridges import with_whole_bridges
from scenery_build.simplify.cliffs import steep_ground
from scenery_build.simplify.lines import Lines, simplified_lines, whole_pin_squares
from scenery_build.simplify.mapped_cover import land_uses, mapped_covers
from scenery_build.simplify.raster_cover import RasterCover, is_fine
from scenery_build.simplify.squares import points_within
from scenery_build.simplify.streets import StreetSamples, town_grid, towns

# Road profiles feel the ground this far along the network, so this much beyond the sector must be exact too.
PATH_MARGIN_M = 3_000.0


@dataclass(frozen=True)
class Outlines:
    lines: Lines
    covers: list[Cover]  # among those of one source, the later shows
    beaches: Geometries  # whole, as they were mapped
    summary: StageSummary


def outlines(inputs: Inputs, sector: Sector) -> Outlines:
    """Each source of land cover by itself; the scene lays them over one another."""
    box, settings = sector.box, inputs.settings.landcover
    levels, order = inputs.levels(SourceKind.LANDCOVER, box), settings.order
    rasters, grid = [RasterCover(inputs, level, box) for level in reversed(levels)], town_grid(box)

    # Land cover needs the roads from farther off than the mesh does, and they are read once for both.
    path_box = whole_pin_squares(box.grown_m(PATH_MARGIN_M))
    boxes = np.array([path_box, grid.reach, *(raster.road_reach for raster in rasters)])
    reach = Box.around(boxes.reshape(-1, 2))
    paths = inputs.features([Layer.ROAD, Layer.RAILWAY, Layer.WATERWAY], reach)
    roads = paths[paths.layer == Layer.ROAD]
    paths = paths[near(shapely.bounds(paths.geometry).reshape(-1, 4), *path_box)]
    paths = with_whole_bridges(inputs, paths, path_box)
    lines, as_drawn = simplified_lines(paths, inputs.settings.quality.path_tolerance_m)

    samples = StreetSamples(roads)
    covers = [raster.cover(samples) for raster in rasters]
    points = {
        "paths": (points_within(as_drawn, box), points_within(lines.lonlat, box)),
        "land cover": (sum(c.points_before for c in covers), sum(points_within(c.segments, box) for c in covers)),
    }
    uses = land_uses(inputs, box)
    covers += mapped_covers(inputs, box, uses, covers)
    if CoverSource.STREETS in order and len(roads):
        hides = order.index(CoverSource.FINE_RASTERS) < order.index(CoverSource.STREETS)
        hiding = [level for level in inputs.levels(SourceKind.LANDCOVER, grid.reach) if hides and is_fine(level)]
        covers.append(towns(inputs, grid, samples, hiding))
    if CoverSource.CLIFFS in order:
        covers += steep_ground(inputs, box, settings.cliff_slope_deg)
    covers = [cover for cover in covers if len(cover.segments)]
    return Outlines(lines, covers, uses.geometry[uses.kind == "beach"], StageSummary(points=points))
