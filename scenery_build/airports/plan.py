"""An airport seen from above: its pavements in order, and the field around them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import shapely

from scenery_build.airports import pavements
from scenery_build.airports.airfield import Airfield
from scenery_build.airports.disused import disused_pavements
from scenery_build.airports.fixtures import airport_fixtures
from scenery_build.airports.frame import HIGHEST_LATITUDE_DEG, REACH_M, AirportFrame, within_reach
from scenery_build.airports.runway_lights import approach_lamps, indicator_lamps
from scenery_build.airports.runways import PAVED, Strip, strips_of
from scenery_build.airports.taxiways import choose_taxiways
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.geometry.shapes import mended, polygons_in
from scenery_build.model.airport import Airport, Helipad, Markings, Navaid, Node, RunwayEnd, SurfaceKind
from scenery_build.model.features import Features
from scenery_build.model.layout import Pavement
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.fixtures import fixture_table
from scenery_build.settings.lights import light_table

log = logging.getLogger(__name__)

VERGE_M = 8.0  # of firm grass beside any pavement, which carries the bank at a shore
WIDEST_VERGE_M = 25.0  # beside a runway
CLEARED_M = 50.0  # beside a wide runway: land cover maps the pavement itself as town, which sprouts buildings
GAP_M = 160.0  # narrower gaps between pavements are grass
LARGEST_INFIELD_M2 = 1e6
_ANCHOR_SPACING_M = 30.0
_RIM_M = 5.0  # keeps the field's outline clear of the verge's
_OUTLINE_TOLERANCE_M = 2.0


def plan_airport(
    airport: Airport, navaids: Sequence[Navaid], osm: Features, settings: AirportSettings
) -> Airfield | None:
    """Return the plan of what is in use; None if there is nothing to lay on land.

    `osm` should hold all taxiways, aprons and stands within 3 km of the runways.
    """
    frame = None if airport.is_closed else _frame(airport)
    if frame is None:
        return None
    strips = strips_of(airport, frame, navaids)
    areas, taxiways, given = choose_taxiways(airport, frame, strips, osm, settings)
    runways = [pavements.runway_pavements(strip) for strip in sorted(strips, key=_precedence)]
    pads = [
        pavements.helipad_pavements(frame, pad)
        for pad in airport.helipads
        if pad.surface is not SurfaceKind.TRANSPARENT
    ]
    beside = [shoulder for shoulders, _ in (*runways, *pads) for shoulder in shoulders] + areas
    on_top = [pad for _, pad in pads]
    laid = [*beside, *(section for _, sections in runways for section in sections), *on_top]
    if not laid:
        return None
    if np.abs(shapely.total_bounds([pavement.outline for pavement in laid])).max() > REACH_M:
        log.warning("%s is left out: its parts lie over %.0f km apart.", airport.ident, REACH_M / 1000)
        return None

    verge = _verge(strips, beside + on_top)
    field_m = _field(strips, verge)
    # The field's grass would hide a closed runway that crosses it.
    crossing = [old._replace(outline=_part_within(old.outline, field_m)) for old in disused_pavements(airport, frame)]
    in_degrees = pavements.pavements_in_degrees(frame, [Pavement(pavements.GRASS, verge, None), *crossing, *laid])
    (field,) = mended(frame.shapes_in_degrees(np.array([field_m])))
    origin = frame.lon, frame.lat
    plan = Airfield(origin, field, in_degrees, np.empty((0, 2)), tuple(strips), tuple(areas), taxiways, given)
    return replace(plan, anchors=frame.degrees(_anchors(airport, navaids, plan, settings)))


def _anchors(airport: Airport, navaids: Sequence[Navaid], plan: Airfield, settings: AirportSettings) -> Floats:
    """Under each model, and under the lights that stand away from the pavement."""
    table = light_table(settings)
    lamps = [
        *approach_lamps(airport, plan.strips, table, settings),
        *indicator_lamps(airport, plan, table),
    ]
    models_m = plan.frame.places(airport_fixtures(airport, navaids, plan, fixture_table(settings)))
    points_m = np.concatenate([models_m, *(some.points_m for some in lamps)])
    _, firsts = np.unique(np.floor(points_m / _ANCHOR_SPACING_M), axis=0, return_index=True)
    points_m = points_m[firsts]
    return points_m.compress(within_reach(points_m) & ~plan.is_paved(points_m, 1.0), axis=0)


def _frame(airport: Airport) -> AirportFrame | None:
    """At the middle of the longest runway, or else on the first helipad or apron."""
    corners = (ring[0] for area in airport.pavements for ring in area.rings[:1] if ring)
    places: list[RunwayEnd | Helipad | Node] = [
        *(runway.ends[0] for runway in airport.runways if not runway.closed),
        *(pad for pad in airport.helipads if pad.surface is not SurfaceKind.TRANSPARENT),
        *corners,
    ]
    if not places:
        return None
    frame = AirportFrame(wrapped_lon(places[0].lon), places[0].lat)
    if abs(frame.lat) > HIGHEST_LATITUDE_DEG:
        log.warning("%s is left out: it lies within a degree of the pole.", airport.ident)
        return None
    if longest := max(strips_of(airport, frame), key=lambda strip: strip.length_m, default=None):
        lon, lat = frame.degrees(longest.axis.at(longest.length_m / 2)).tolist()
        return AirportFrame(wrapped_lon(lon), lat)
    return frame


def _part_within(outline: shapely.Geometry, field: shapely.Geometry) -> shapely.Geometry:
    return shapely.multipolygons(polygons_in(shapely.intersection(outline, field)))


def _precedence(strip: Strip) -> tuple[bool, bool, bool, float]:
    """At a crossing, the greater runway's markings show."""
    markings = {landing.markings for landing in strip.landings}
    precision = bool(markings & {Markings.PRECISION, Markings.UK_PRECISION})
    return strip.surface in PAVED, markings != {Markings.NONE}, precision, strip.length_m


def _verge(strips: Sequence[Strip], others: Sequence[Pavement]) -> shapely.Geometry:
    rough = shapely.simplify(np.array([pavement.outline for pavement in others], object), _OUTLINE_TOLERANCE_M)
    grown = shapely.buffer(shapely.GeometryCollection(list(rough)), VERGE_M, join_style="mitre", mitre_limit=1.5)
    graded = [strip.outline(min(max(strip.width_m / 2, VERGE_M), WIDEST_VERGE_M)) for strip in strips]
    return shapely.simplify(shapely.union_all([grown, *graded]), _OUTLINE_TOLERANCE_M)


def _field(strips: Sequence[Strip], verge: shapely.Geometry) -> shapely.Geometry:
    # The hundreds of islands between taxiways would vanish anyway, and are slow to buffer.
    solid = _with_infields(verge)
    cleared = shapely.union_all([solid, *(strip.outline(min(strip.width_m, CLEARED_M)) for strip in strips)])
    swollen = shapely.buffer(_with_infields(cleared), GAP_M / 2 + _RIM_M, join_style="mitre", mitre_limit=2.0)
    closed = shapely.buffer(swollen, -GAP_M / 2, quad_segs=3)
    return _with_infields(shapely.union(shapely.simplify(closed, _OUTLINE_TOLERANCE_M), solid))


def _with_infields(shape: shapely.Geometry) -> shapely.Geometry:
    """Return it with all but its largest holes filled."""
    filled = []
    for part in shapely.get_parts(shape):
        shell, *holes = rings = shapely.get_rings(part)
        is_large = shapely.area(shapely.polygons(rings))[1:] > LARGEST_INFIELD_M2
        filled.append(shapely.Polygon(shell, list(compress(holes, is_large))))
    return filled[0] if len(filled) == 1 else shapely.union_all(filled)
