"""The airports around a sector: planned, given their surfaces, and furnished."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.disused import disused_pavements
from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.helipads import drop_raised_pads
from scenery_build.airports.pavements import GRASS, pavements_in_degrees
from scenery_build.airports.plan import plan_airport
from scenery_build.airports.runways import navaids_of
from scenery_build.airports.surface import fit_surface
from scenery_build.airports.taxiways import REACH_M as TAXIWAY_REACH_M
from scenery_build.airports.taxiways import extent_of, read_mapped
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.grid import Box, Bucket, turns_toward
from scenery_build.geometry.segments import outlines
from scenery_build.geometry.shapes import moved_east, pairs_within
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.features import Features
from scenery_build.model.inputs import Inputs
from scenery_build.model.layout import AirportSurface, Pavement
from scenery_build.model.scene import Appearance, Label
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import Repair
from scenery_build.scene.canvas import Canvas

_NAVAID_REACH_M = 45_000.0  # takes in the whole of any airport that reaches a box, and the markers of its ILS
# A field blends into the land over its own width, within these bounds.
_NARROWEST_BLEND_M, _WIDEST_BLEND_M = 30.0, 120.0
_ROUGH_METRES_PER_DEGREE = 1e5
_SHORE_DEG = 5e-5


@dataclass(frozen=True)
class PlannedAirport:
    """An airport with its plan and its surface. What it returns is in the cell's longitudes."""

    airport: Airport
    navaids: list[Navaid]
    plan: Airfield
    surface: AirportSurface
    shift_deg: float  # from the plan's longitudes to the cell's

    @property
    def field(self) -> shapely.Geometry:
        return moved_east(self.plan.field, self.shift_deg)

    @property
    def reach(self) -> Box:
        """Of the field, and of what stands outside it."""
        points = np.concatenate([self.plan.anchors, np.reshape(self.plan.field.bounds, (2, 2))])
        return Box.around(points).shifted(self.shift_deg).grown_m(100)

    @property
    def field_label(self) -> Label:
        return Label(Appearance(GRASS, self.airport.ident))

    def pavement_outlines(self) -> Geometries:
        """Polygons in degrees, lowest first."""
        return np.asarray(moved_east(np.array([pavement.outline for pavement in self.plan.pavements]), self.shift_deg))

    def pavement_labels(self) -> list[Label]:
        """One for each of `pavement_outlines`."""
        origin = self.plan.origin[0] + self.shift_deg, self.plan.origin[1]
        return _labels(self.airport.ident, origin, self.plan.pavements)

    def zones(self, sea: Geometries) -> Iterator[Zone]:
        """The field's; and the fill's, if any pavement touches these polygons of sea."""
        surface = self.surface._replace(west=self.surface.west + self.shift_deg)
        field = self.field
        blend_m = min(
            max(2 * field.area / field.length * _ROUGH_METRES_PER_DEGREE, _NARROWEST_BLEND_M), _WIDEST_BLEND_M
        )
        yield replace(Zone.of(Precedence.FIELD, outlines(np.array([field]))[0], blend_m), surface=surface)
        shapely.prepare(sea)
        if len(sea := sea[shapely.intersects(sea, field)]):
            pavements = self.pavement_outlines()
            if len(afloat := np.unique(pairs_within(pavements, shapely.STRtree(sea), _SHORE_DEG)[0])):
                fill = outlines(np.array([shapely.union_all(pavements[afloat])]))[0]
                yield replace(Zone.of(Precedence.FILL, fill, 1.0), surface=surface)


class AirportsAround(NamedTuple):
    planned: list[PlannedAirport]  # smallest first
    unplanned: list[Airport]  # those with nothing in use to lay on land
    repairs: list[tuple[Airport, Repair]]


def plan_airports(inputs: Inputs, box: Box, elevation: DemMosaic) -> AirportsAround:
    """Return the airports that can reach into the box, each with its plan and surface if it has any."""
    planned, unplanned, repairs = [], [], []
    navaids_nearby = cache(lambda: inputs.navaids(box.grown_m(_NAVAID_REACH_M)))
    for listed in inputs.airports(box):
        here = extent_of(listed)
        if not here.grown_m(TAXIWAY_REACH_M).shifted(turns_toward(listed.lon, box.west)).intersects(box):
            continue
        airport, found = drop_raised_pads(listed, elevation.heights_m)
        navaids = navaids_of(airport, navaids_nearby())
        mapped = read_mapped(inputs.features, airport, inputs.settings.airports)
        if plan := plan_airport(airport, navaids, mapped, inputs.settings.airports):
            surface, doubts = fit_surface(airport, plan, elevation.heights_m)
            planned.append(PlannedAirport(airport, navaids, plan, surface, turns_toward(plan.origin[0], box.west)))
            found += doubts
        else:
            unplanned.append(airport)
        repairs += [(airport, repair) for repair in found]
    planned.sort(key=lambda own: (own.plan.field.area, own.airport.ident))
    return AirportsAround(planned, unplanned, repairs)


def draw_disused(canvas: Canvas, airports: AirportsAround, box: Box) -> None:
    """Draw closed runways and airports as land, which roads and water may cross."""
    for airport in (*airports.unplanned, *(own.airport for own in airports.planned)):
        frame = AirportFrame(airport.lon + turns_toward(airport.lon, box.west), airport.lat)
        if in_metres := disused_pavements(airport, frame):
            pavements = pavements_in_degrees(frame, in_metres)
            shapes = np.array([pavement.outline for pavement in pavements], object)
            canvas.add_polygons(_labels(airport.ident, frame, pavements), shapes, draped=True)


def airport_repairs(airports: AirportsAround, patches: Features, sector: Sector) -> list[Repair]:
    """Return what is to be said of the airports whose positions lie in the sector."""
    found = (*airports.repairs, *_patched_airports(airports, patches))
    placed = (repair._replace(place=(airport.lon, airport.lat)) for airport, repair in found)
    return [repair for repair in placed if sector.holds(Bucket.at(*repair.place))]


def _patched_airports(airports: AirportsAround, patches: Features) -> Iterator[tuple[Airport, Repair]]:
    for own in airports.planned if len(patches) else ():
        # The first pavement is the verge, which a patch may touch without harm.
        paved = shapely.STRtree(own.pavement_outlines()[1:])
        if len(covering := paved.query(patches.geometry, "intersects")[0]):
            patch = patches.name[covering.min()] or patches.key[covering.min()]
            detail = f"the patch {patch} lies over its pavement, and wins. If that is not meant, redraw the patch"
            yield own.airport, Repair("patch-over-airport", own.airport.ident, detail)


def _labels(ident: str, origin: tuple[float, float], pavements: Iterable[Pavement]) -> list[Label]:
    return [
        Label(Appearance(material, ident, () if texture is None else (*origin, *texture.ravel().tolist())))
        for material, _, texture in pavements
    ]


def draw_fields(canvas: Canvas, airports: list[PlannedAirport]) -> None:
    """The grass, which the sea may cover."""
    canvas.add_polygons([own.field_label for own in airports], np.array([own.field for own in airports]), draped=True)


def draw_pavements(canvas: Canvas, airports: list[PlannedAirport]) -> None:
    """Each airport's over those before it."""
    for own in airports:
        canvas.add_polygons(own.pavement_labels(), own.pavement_outlines(), draped=True)
