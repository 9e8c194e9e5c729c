"""What lies or stands on an airport's finished ground: paint, lights, signs and models."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.curves import Segments, curve_segments
from scenery_build.airports.customary import customary_markings
from scenery_build.airports.fixtures import airport_fixtures
from scenery_build.airports.frame import within_reach
from scenery_build.airports.lamps import light_groups, string_lamps
from scenery_build.airports.paint import paint_ribbons
from scenery_build.airports.runway_lights import approach_lamps, helipad_lamps, indicator_lamps, runway_lamps
from scenery_build.airports.signs import PlacedSign, distance_signs, given_signs
from scenery_build.geometry.tables import concatenated
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.layout import Furniture, HeightsAt
from scenery_build.model.mesh import Placement
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.fixtures import fixture_table
from scenery_build.settings.lights import light_table


def furnish(
    airport: Airport, navaids: Sequence[Navaid], plan: Airfield, ground: HeightsAt, settings: AirportSettings
) -> Furniture:
    """Return an airport's paint, lights, signs and models, at heights above sea level.

    Only the navaids that name this airport are placed. Where `ground` is NaN, things stand at sea level.
    """
    segments = _drawn_lines(airport, plan)
    table = light_table(settings)
    indicators = list(indicator_lamps(airport, plan, table))
    signs = [*given_signs(airport, plan.frame), *distance_signs(plan, indicators)]
    if settings.customary_taxiways and not segments.line.any():
        usual = customary_markings(plan, with_lights=not segments.light.any())
        segments = concatenated([segments, usual.segments])
        signs += [] if airport.signs else usual.signs
    standing = [*_sign_placements(plan, signs), *airport_fixtures(airport, navaids, plan, fixture_table(settings))]
    lamps = [
        *approach_lamps(airport, plan.strips, table, settings),
        *runway_lamps(plan.strips, table),
        *indicators,
        *(helipad_lamps(plan.frame, pad) for pad in airport.helipads if pad.edge_lights),
    ]
    for code in sorted(table.strings.keys() & segments.light.tolist()):
        lamps += string_lamps(table.strings[code], segments.where(segments.light == code))
    return Furniture(
        tuple(paint for paint in paint_ribbons(plan.frame, segments, ground) if len(paint.triangles)),
        light_groups(plan.frame, lamps, ground),
        _seat_on_ground(plan, standing, ground),
    )


def _drawn_lines(airport: Airport, plan: Airfield) -> Segments:
    outlines = chain(*(area.rings for area in plan.given), *(fence.rings for fence in airport.boundaries))
    chains = [(ring, True) for ring in outlines if any(node.line or node.light for node in ring)]
    segments = curve_segments(plan.frame, chains + [(line.nodes, line.closed) for line in airport.lines])
    return segments.where(within_reach(segments.start) & within_reach(segments.stop))


def _sign_placements(plan: Airfield, signs: Sequence[PlacedSign]) -> Iterator[Placement]:
    places = plan.frame.degrees(np.array([sign.axis.start for sign in signs]).reshape(-1, 2)).tolist()
    for sign, (lon, lat) in zip(signs, places, strict=True):
        yield Placement(sign.text, lon, lat, 0.0, sign.axis.heading_deg, sign.size)


def _seat_on_ground(plan: Airfield, standing: Sequence[Placement], ground: HeightsAt) -> tuple[Placement, ...]:
    points_m = plan.frame.places(standing)
    near = np.flatnonzero(within_reach(points_m))
    lon, lat = plan.frame.degrees(points_m[near]).T
    heights_m = np.nan_to_num(ground(lon, lat)) if len(near) else lon
    return tuple(
        standing[row]._replace(lon=x, lat=y, height_m=standing[row].height_m + z)
        for row, x, y, z in zip(near.tolist(), lon.tolist(), lat.tolist(), heights_m.tolist(), strict=True)
    )
