"""The airports around a sector: planned, given their surfaces, and furnished."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.pavements import GRASS
from scenery_build.airports.plan import plan_airport
from scenery_build.airports.surface import fit_surface
from scenery_build.airports.taxiways import REACH_M as TAXIWAY_REACH_M
from scenery_build.airports.taxiways import may_be_mapped
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.geodesy import lon_nearest
from scenery_build.geometry.grid import Box, turns_toward
from scenery_build.geometry.segments import outlines
from scenery_build.geometry.shapes import moved_east, pairs_within
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.layout import AirportSurface
from scenery_build.model.scene import Appearance, Label
from scenery_build.model.sources import Repair
from scenery_build.scene.canvas import Canvas

_NAVAID_REACH_M = 20_000.0
# A field blends into the land over its own width, within these bounds.
_NARROWEST_BLEND_M, _WIDEST_BLEND_M = 30.0, 120.0
_SHORE_DEG = 5e-5


@dataclass(frozen=True)
class PlannedAirport:
    airport: Airport
    navaids: list[Navaid]
    plan: Airfield
    surface: AirportSurface
    repairs: list[Repair]
    shift_deg: float  # from the plan's longitudes to the cell's

    @property
    def field(self) -> shapely.Geometry:
        return moved_east(self.plan.field, self.shift_deg)

    @property
    def reach(self) -> Box:
        """Of the field, and of what stands outside it."""
        points = np.concatenate([self.plan.anchors, np.reshape(self.plan.field.bounds, (2, 2))])
        return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()).shifted(self.shift_deg).grown_m(100)

    @property
    def field_label(self) -> Label:
        return Label(Appearance(GRASS, self.airport.ident))

    def pavement_outlines(self) -> Geometries:
        return np.asarray(moved_east(np.array([pavement.outline for pavement in self.plan.pavements]), self.shift_deg))

    def pavement_labels(self) -> list[Label]:
        origin = self.plan.origin[0] + self.shift_deg, self.plan.origin[1]
        return [
            Label(
                Appearance(
                    material, self.airport.ident, () if texture is None else (*origin, *texture.ravel().tolist())
                )
            )
            for material, _, texture in self.plan.pavements
        ]

    def zones(self, sea: Geometries) -> Iterator[Zone]:
        surface = self.surface._replace(west=self.surface.west + self.shift_deg)
        field = self.field
        blend_m = min(max(2 * field.area / field.length * 1e5, _NARROWEST_BLEND_M), _WIDEST_BLEND_M)
        yield replace(Zone.of(Precedence.FIELD, outlines(np.array([field]))[0], blend_m), surface=surface)
        shapely.prepare(sea)
        if len(sea := sea[shapely.intersects(sea, field)]):
            pavements = self.pavement_outlines()
            if len(afloat := np.unique(pairs_within(pavements, shapely.STRtree(sea), _SHORE_DEG)[0])):
                fill = outlines(np.array([shapely.union_all(pavements[afloat])]))[0]
                yield replace(Zone.of(Precedence.FILL, fill, 1.0), surface=surface)


def planned_airports(inputs: Inputs, box: Box, elevation: DemMosaic) -> tuple[list[PlannedAirport], list[Airport]]:
    """Those that can shape the ground within the box, smallest first; and those with nothing to lay on land."""
    planned, unplanned = [], []
    for airport in inputs.airports(box):
        here = _extent(airport)
        shift_deg = turns_toward(airport.lon, box.west)
        if not here.grown_m(TAXIWAY_REACH_M).shifted(shift_deg).intersects(box):
            continue
        navaids = inputs.navaids(here.grown_m(_NAVAID_REACH_M))
        layers = [Layer.TAXIWAY, Layer.APRON] if may_be_mapped(airport, inputs.airport_settings) else []
        mapped = inputs.features(layers, here.grown_m(TAXIWAY_REACH_M))
        if plan := plan_airport(airport, navaids, mapped, inputs.airport_settings):
            shift_deg = turns_toward(plan.origin[0], box.west)
            planned.append(
                PlannedAirport(airport, navaids, plan, *fit_surface(airport, plan, elevation.heights_m), shift_deg)
            )
        else:
            unplanned.append(airport)
    return sorted(planned, key=lambda own: (own.plan.field.area, own.airport.ident)), unplanned


def draw_fields(canvas: Canvas, airports: list[PlannedAirport]) -> None:
    """The grass, which the sea may cover."""
    canvas.add_polygons([own.field_label for own in airports], np.array([own.field for own in airports]), draped=True)


def draw_pavements(canvas: Canvas, airports: list[PlannedAirport]) -> None:
    for own in airports:
        canvas.add_polygons(own.pavement_labels(), own.pavement_outlines(), draped=True)


def _extent(airport: Airport) -> Box:
    nodes = (node for area in airport.pavements for node in area.rings[0])
    places = [airport, *(end for runway in airport.runways for end in runway.ends), *airport.helipads, *nodes]
    lonlat = np.array([(place.lon, place.lat) for place in places])  # type: ignore[attr-defined]
    lonlat[:, 0] = lon_nearest(lonlat[:, 0], airport.lon)
    return Box(*lonlat.min(axis=0).tolist(), *lonlat.max(axis=0).tolist())
