"""Everything that the buckets of one sector are meshed from."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from scenery_build.errors import MissingElevationError
from scenery_build.flatten.drainage import Drainage
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.ground import shaped_heights_m
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.lakes import Lakes
from scenery_build.flatten.seas import seas_of
from scenery_build.flatten.shaping import Shaping
from scenery_build.geometry.grid import Bucket, Cell
from scenery_build.mesh.cut import edges_of
from scenery_build.mesh.snap_grid import SnapGrid
from scenery_build.model.features import Features
from scenery_build.model.inputs import Inputs
from scenery_build.model.layout import HeightsAt
from scenery_build.model.roadways import DECK_MARGIN_M, Decks, LampSites
from scenery_build.model.scene import BucketScene, Edges, Label
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import StageSummary
from scenery_build.scene.airfields import (
    PlannedAirport,
    airport_repairs,
    draw_disused,
    draw_fields,
    draw_pavements,
    plan_airports,
)
from scenery_build.scene.beaches import beach_zones
from scenery_build.scene.canvas import Canvas
from scenery_build.scene.conflicts import sea_on_high_ground
from scenery_build.scene.embankments import draw_embankments, embankments_in
from scenery_build.scene.furnishings import Furnishings, furnishings
from scenery_build.scene.land import draw_land
from scenery_build.scene.offshore import lost_at_sea, offshore_buckets
from scenery_build.scene.open_sea import open_sea_around
from scenery_build.scene.patches import draw_patches, patch_zones, patches_around
from scenery_build.scene.paths import CentreLines
from scenery_build.scene.roads import draw_paths, path_network
from scenery_build.scene.waters import draw_water, water_areas
from scenery_build.simplify.outlines import PATH_MARGIN_M, outlines


@dataclass(frozen=True)
class SectorScene:
    """The stored result of the `scene` stage."""

    summary: StageSummary
    labels: list[Label]
    edges: Edges
    shaping: Shaping
    furnishings: Furnishings
    landless: list[Bucket]  # in the sector or beside it
    pole_height_m: float
    paths: CentreLines
    decks: Decks
    lamps: LampSites

    def of_bucket(self, bucket: Bucket) -> BucketScene:
        """The edges, labels and furnishings that count in one of its buckets."""
        edges, labels, winding = edges_of(SnapGrid.of(bucket), self.edges, self.labels)
        landless = []
        if self.landless:
            landless = [other for other in bucket.neighbours() if other in self.landless or bucket in self.landless]
        at_pole = bucket.south == -90 or bucket.box.north == 90
        pole_height_m = self.pole_height_m if at_pole else np.nan
        return BucketScene(bucket, labels, edges, winding, landless, pole_height_m, *self.furnishings.of_bucket(bucket))


def sector_scene(inputs: Inputs, sector: Sector) -> SectorScene:
    """The sector's outlines in the order that they show, and the zones and ribbons that shape its ground."""
    box, seas, elevation = sector.box, seas_of(inputs, sector.cell), DemMosaic(inputs)
    wide = box.grown_m(PATH_MARGIN_M)
    around = plan_airports(inputs, wide, elevation)
    airports = around.planned
    patches = patches_around(inputs, wide)
    offshore = offshore_buckets(inputs, sector, seas.buckets)
    buckets = _buckets_to_build(sector, seas.buckets + offshore, airports, patches)
    repairs = sea_on_high_ground(inputs, sector, seas.polygons)
    repairs += airport_repairs(around, patches, sector) + lost_at_sea(inputs, sector, buckets)
    canvas = Canvas(box)
    if not buckets:
        return SectorScene(
            StageSummary(repairs=repairs),
            [],
            canvas.edges(),
            Shaping([]),
            Furnishings(np.empty((0, 2))),
            [],
            np.nan,
            CentreLines([]),
            Decks(),
            LampSites(),
        )

    repairs += elevation.coastal_gaps(box)
    drawn, lakes = inputs.result(outlines, sector), Lakes(inputs)
    drainage = Drainage(inputs, elevation, lakes, wide)
    shaped = wide if len(drawn.lines.key) or airports else box
    waters = water_areas(inputs, shaped, elevation, lakes, drainage)
    embankments = embankments_in(inputs, shaped, elevation, lakes)
    landless, strips = open_sea_around(inputs, box, elevation)
    waters += strips
    sea = np.array([area.polygon for area in waters if area.zone.precedence == Precedence.SEA], object)
    patched = patch_zones(patches, elevation)
    shaping = Shaping(
        [
            *(area.zone for area in waters),
            *embankments.crests,
            *(z for own in airports for z in own.zones(sea)),
            *patched,
        ]
    )

    paths = path_network(inputs, drawn.lines, box, elevation, shaping, drainage)
    shaping = Shaping(shaping.zones + beach_zones(drawn.beaches, elevation), paths.shaping_ribbons(box))

    draw_land(canvas, inputs, box, drawn.covers)
    draw_disused(canvas, around, box)
    draw_embankments(canvas, embankments)
    draw_paths(canvas, drawn.lines, paths.streams)
    draw_water(canvas, [area for area in waters if area.zone.precedence != Precedence.SEA])
    draw_paths(canvas, drawn.lines, paths.roads)
    canvas.add_fold(paths.bridges.folds)
    draw_fields(canvas, airports)
    draw_water(canvas, [area for area in waters if area.zone.precedence == Precedence.SEA])
    draw_pavements(canvas, airports)
    draw_patches(canvas, patches, patched)

    ground = partial(shaped_heights_m, elevation, shaping)
    furnished = furnishings(inputs, sector, airports, around.unplanned, ground)
    return SectorScene(
        StageSummary(
            [bucket.number for bucket in buckets], repairs, grounds=_grounds_of_places(inputs, sector, ground)
        ),
        canvas.labels,
        canvas.edges(),
        shaping.within(box),
        furnished,
        landless,
        _pole_height_m(sector.cell, elevation, lakes),
        CentreLines.of(drawn.lines, box),
        paths.bridges.decks.within(box.grown_m(DECK_MARGIN_M)),
        paths.lamps.within(box),
    )


def _buckets_to_build(
    sector: Sector, land: list[Bucket], airports: list[PlannedAirport], patches: Features
) -> list[Bucket]:
    """Those with land, and those where only a runway or a patch stands out of the sea."""
    if not (airports or len(patches)):
        return list(filter(sector.holds, land))
    made = np.concatenate([patches.geometry, *(own.pavement_outlines() for own in airports)])
    tree = shapely.STRtree(made)
    return [b for b in sector.box.buckets() if b in land or len(tree.query(shapely.box(*b.box), "intersects"))]


def _grounds_of_places(inputs: Inputs, sector: Sector, ground: HeightsAt) -> list[tuple[float, float, float]]:
    places = {(airport.lon, airport.lat) for airport in inputs.airports(sector.box)}
    places |= {(navaid.lon, navaid.lat) for navaid in inputs.navaids(sector.box)}
    lon, lat = np.array(sorted(place for place in places if sector.holds(Bucket.at(*place)))).reshape(-1, 2).T
    return [
        row for row in zip(lon.tolist(), lat.tolist(), ground(lon, lat).tolist(), strict=True) if not math.isnan(row[2])
    ]


def _pole_height_m(cell: Cell, elevation: DemMosaic, lakes: Lakes) -> float:
    """Read at one longitude, so that every bucket round a pole has the same."""
    if cell.south not in (-90, 89):
        return np.nan
    lon, lat = np.array([0.5]), np.array([89.999 if cell.south > 0 else -89.999])
    level_m = lakes.levels_m(lon, lat)
    if np.isnan(height_m := float(np.where(np.isnan(level_m), elevation.heights_m(lon, lat), level_m)[0])):
        raise MissingElevationError(0.5, float(lat[0]))
    return height_m
