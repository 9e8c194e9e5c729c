"""An airport's taxiways and aprons, from its own source or from OSM, and where the centre lines run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
import shapely

from scenery_build.airports.airfield import Taxiway
from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.pavements import paved_areas, plain_pavement
from scenery_build.airports.runways import PAVED, Strip
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.courses import Located
from scenery_build.geometry.grid import Box, wrapped_lon
from scenery_build.geometry.shapes import mended, pairs_within
from scenery_build.model.airport import Airport, PavedArea, SurfaceKind
from scenery_build.model.features import Features, Layer
from scenery_build.model.layout import Pavement
from scenery_build.settings.airports import AirportSettings

REACH_M = 3_000.0
RUNWAY_GAP_M = 60.0  # OurAirports gives many runway ends only to 50 m
JOINING_GAP_M = 40.0
WIDEST_USUAL_M = 25.0
TAXILANE_M = 15.0
FILLET_WIDTHS = 0.6
TOLERANCE_M = 0.3
WIDEST_TAXIWAY_M = 40.0
LEAST_ELONGATION = 5.0  # stubbier ones are fillets
LEAST_MAPPED_SHARE = 0.8  # of the length of a sketch's taxiways, for OSM's to take their place
STAND_GAP_M = 10.0
_MAPPED_LAYERS = (Layer.TAXIWAY, Layer.TAXILANE, Layer.APRON, Layer.TAXIWAY_AREA)

FeatureReader: TypeAlias = Callable[[Sequence[Layer], Box], Features]


class Taxiways(NamedTuple):
    """The pavement and centre lines in metres, and the source's own areas if they are what is built."""

    areas: list[Pavement]
    routes: tuple[Taxiway, ...]
    given: tuple[PavedArea, ...]

    @property
    def is_mapped(self) -> bool:
        """Whether they are OSM's."""
        return bool(self.areas) and not self.given


def extent_of(airport: Airport) -> Box:
    """Return the box around an airport's runways, pads and pavement. It may reach past 180 degrees."""
    places: list[Located] = [airport, *(end for runway in airport.runways for end in runway.ends), *airport.helipads]
    places += [node for area in airport.pavements for node in area.rings[0]]
    lon, lat = wrapped_lon(np.array([place.lon for place in places]), airport.lon), [place.lat for place in places]
    return Box(float(lon.min()), min(lat), float(lon.max()), max(lat))


def reach_of(airport: Airport) -> Box:
    """Return the box within which OSM's taxiways may be the airport's."""
    return extent_of(airport).grown_m(REACH_M)


def read_mapped(features: FeatureReader, airport: Airport, settings: AirportSettings) -> Features:
    """Return OSM's taxiways and aprons around an airport; none if they could not be used."""
    if not (airport.runways and _may_be_mapped(airport, settings)):
        return Features.of([])
    return features(_MAPPED_LAYERS, reach_of(airport))


def mapped_surface(strips: Sequence[Strip]) -> SurfaceKind:
    """Return what OSM's taxiways are made of: asphalt beside a paved runway, and else the runway's own surface."""
    return SurfaceKind.ASPHALT if any(strip.surface in PAVED for strip in strips) else strips[0].surface


def _may_be_mapped(airport: Airport, settings: AirportSettings) -> bool:
    """Whether the source has no pavement, or a sketch in the bare rectangles of apt.dat 810."""
    if wish := settings.sources.choice(*airport.idents).taxiways:
        return wish == "osm"
    rings = [ring for area in airport.pavements for ring in area.rings]
    is_bare = all(len(ring) == 4 and not any(node.control or node.line for node in ring) for ring in rings)
    return not rings or (is_bare and not (airport.lines or airport.signs))


def choose_taxiways(
    airport: Airport, frame: AirportFrame, strips: Sequence[Strip], osm: Features, settings: AirportSettings
) -> Taxiways:
    """Return the taxiways and aprons in metres: OSM's where they lose nothing of the source's own, else those."""
    areas = paved_areas(frame, airport.pavements) if airport.pavements else []
    own = Taxiways(areas, _rectangle_centre_lines(areas), airport.pavements)
    if not (_may_be_mapped(airport, settings) and len(features := _connected(frame, strips, osm))):
        return own
    lines = features[shapely.get_dimensions(features.geometry) == 1]
    is_chosen = not areas or settings.sources.choice(*airport.idents).taxiways
    if not (is_chosen or _is_as_complete(features, lines, own)):
        return own
    mapped = Taxiways(_mapped_pavements(strips, features), tuple(map(Taxiway, lines.name, lines.geometry)), ())
    return mapped if is_chosen or not _strands_aircraft(mapped, own, frame.places(airport.stands)) else own


def _is_as_complete(mapped: Features, lines: Features, sketch: Taxiways) -> bool:
    """OSM's taxiways are as long as the sketch's, and it has aprons if the sketch has."""
    if shapely.length(lines.geometry).sum() < LEAST_MAPPED_SHARE * sum(way.centre_line.length for way in sketch.routes):
        return False
    return bool((mapped.layer == Layer.APRON).any()) or bool(
        shapely.buffer(shapely.union_all([area.outline for area in sketch.areas]), -WIDEST_TAXIWAY_M).is_empty
    )


def _strands_aircraft(mapped: Taxiways, sketch: Taxiways, stands_m: Floats) -> bool:
    """Whether a stand on the sketch's pavement would be on grass."""
    stands = shapely.points(stands_m)
    paved = stands[shapely.STRtree([area.outline for area in sketch.areas]).query(stands, "intersects")[0]]
    kept, _ = pairs_within(paved, shapely.STRtree([area.outline for area in mapped.areas]), STAND_GAP_M)
    return len(np.unique(kept)) < len(paved)


def _connected(frame: AirportFrame, strips: Sequence[Strip], osm: Features) -> Features:
    """Those that can be reached from a runway, with their geometry in metres."""
    if not (strips and len(osm)):
        return osm[:0]
    shapes = frame.shapes_in_metres(osm.geometry)
    from_runway_m = shapely.distance(shapely.union_all([strip.outline() for strip in strips]), shapes)
    near = replace(osm, geometry=shapes)[from_runway_m <= REACH_M]
    reached = from_runway_m[from_runway_m <= REACH_M] <= RUNWAY_GAP_M
    apart = np.flatnonzero(~reached)
    row, other = pairs_within(near.geometry[apart], shapely.STRtree(near.geometry), JOINING_GAP_M)
    while (joins := reached[other] & ~reached[apart[row]]).any():
        reached[apart[row[joins]]] = True
    return replace(near[reached], geometry=shapely.simplify(near.geometry[reached], TOLERANCE_M))


def _rectangle_centre_lines(areas: Sequence[Pavement]) -> tuple[Taxiway, ...]:
    """Old editions of apt.dat draw each stretch of taxiway as a long rectangle."""
    outlines = np.array([area.outline for area in areas], object)
    corners = shapely.get_coordinates(outlines[shapely.get_num_coordinates(outlines) == 5]).reshape(-1, 5, 2)
    middles = (corners[:, :4] + corners[:, 1:]) / 2
    spans = np.stack([middles[:, ::2], middles[:, 1::2]], axis=1)
    lengths_m = np.linalg.norm(spans[:, :, 1] - spans[:, :, 0], axis=-1)
    width_m, length_m = lengths_m.min(axis=1), lengths_m.max(axis=1)
    rows = np.flatnonzero((width_m < WIDEST_TAXIWAY_M) & (length_m > LEAST_ELONGATION * width_m))
    return tuple(Taxiway("", shapely.linestrings(spans[row, lengths_m[row].argmax()])) for row in rows)


def _mapped_pavements(strips: Sequence[Strip], mapped: Features) -> list[Pavement]:
    outlines, lines = mapped.geometry.copy(), shapely.get_dimensions(mapped.geometry) == 1
    runway_m, tagged_m = max(strip.width_m for strip in strips), mapped.width_m[lines]
    usual_m = min(runway_m / 2, WIDEST_USUAL_M)
    # No taxiway is wider than the runways that it serves.
    untagged_m = np.where(mapped.layer[lines] == Layer.TAXILANE, min(usual_m, TAXILANE_M), usual_m)
    widths_m = np.where(tagged_m > 0, np.minimum(tagged_m, runway_m), untagged_m)
    # Growing and shrinking again rounds the inside of each turn, and closes the gap between a taxiway and its apron.
    grown_m = np.full(len(mapped), fillet_m := FILLET_WIDTHS * usual_m)
    grown_m[lines] += widths_m / 2
    outlines[~lines] = mended(outlines[~lines])
    grown = shapely.union_all(shapely.buffer(outlines, grown_m, quad_segs=3))
    whole = shapely.simplify(shapely.buffer(grown, -fillet_m, quad_segs=3), TOLERANCE_M)
    return [plain_pavement(mapped_surface(strips), part) for part in shapely.get_parts(whole) if not part.is_empty]
