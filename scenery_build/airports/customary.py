"""The customary lines, lights and signs of paved taxiways, for an airport whose source draws none."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.curves import Segments, line_segments
from scenery_build.airports.directions import direction_signs, sign_name
from scenery_build.airports.frame import Axis
from scenery_build.airports.runways import PAVED, Strip
from scenery_build.airports.signs import TAXIWAY_SIGN_SIZE, PlacedSign
from scenery_build.geometry.arrays import Floats, Geometries
from scenery_build.geometry.tables import concatenated
from scenery_build.model.airport import Intensity

# apt.dat's codes.
CENTRE_LINE = 51
EDGE_LINE = 53
RUNWAY_HOLD = 54
EDGE_LIGHTS = 102
HOLD_LIGHTS = 103

EDGE_INSET_M = 0.6
EDGE_TOLERANCE_M = 0.3
SHORTEST_LINE_M = 5.0
LONGEST_HOLD_M = 90.0  # a longer one would lie across an apron
SIGN_OFFSET_M = 6.0


class CustomaryMarkings(NamedTuple):
    segments: Segments
    signs: list[PlacedSign]


def customary_markings(plan: Airfield, with_lights: bool) -> CustomaryMarkings:
    """Return edge lines, centre lines, holding points and signs, in metres. Unpaved taxiways get none."""
    paved = shapely.union_all([area.outline for area in plan.areas if area.material.endswith("_tiedown")])
    if paved.is_empty:
        return CustomaryMarkings(line_segments(np.array([], object), 0), [])
    runways = shapely.union_all([strip.outline() for strip in plan.strips if strip.surface in PAVED])
    # Growing first closes the hairline gaps between neighbouring rectangles.
    whole = shapely.buffer(shapely.union(paved, runways), 1.0, join_style="mitre")
    inner = shapely.simplify(shapely.buffer(whole, -1.0 - EDGE_INSET_M, join_style="mitre"), EDGE_TOLERANCE_M)
    taxiable = shapely.difference(inner, runways)
    edges = _lines(shapely.difference(inner.boundary, shapely.buffer(runways, 2.0, join_style="mitre")))
    lit = with_lights and any(strip.runway.edge_lights in (Intensity.MEDIUM, Intensity.HIGH) for strip in plan.strips)
    routes = shapely.multilinestrings(shapely.get_parts(np.array([way.centre_line for way in plan.taxiways], object)))
    holds = list(_holds(plan, taxiable))
    segments = [
        line_segments(edges, EDGE_LINE, EDGE_LIGHTS if lit else 0),
        line_segments(_lines(shapely.intersection(routes, taxiable)), CENTRE_LINE),
        line_segments(np.array([line for line, _ in holds], object), RUNWAY_HOLD, HOLD_LIGHTS if lit else 0),
    ]
    shapely.prepare(whole)
    signs = [sign for _, sign in holds if not shapely.contains_xy(whole, *sign.axis.start)]
    return CustomaryMarkings(concatenated(segments), signs + direction_signs(plan, whole))


def _lines(pieces: shapely.Geometry) -> Geometries:
    lines: Geometries = shapely.get_parts(shapely.line_merge(pieces))
    return np.compress(shapely.length(lines) > SHORTEST_LINE_M, lines)


def _holds(plan: Airfield, taxiable: shapely.Geometry) -> Iterator[tuple[shapely.Geometry, PlacedSign]]:
    """Where a taxiway enters the protected ground around a runway: the line from left to right, and its sign."""
    routes = shapely.STRtree([taxiway.centre_line for taxiway in plan.taxiways])
    for strip in plan.strips:
        zone = strip.protected_zone()
        inside = shapely.get_parts(shapely.intersection(zone, taxiable))
        entries = shapely.union_all(inside[shapely.dwithin(inside, strip.outline(), 1.0)])
        for stretch in _lines(shapely.intersection(zone.exterior, taxiable)):
            if stretch.length < LONGEST_HOLD_M and shapely.dwithin(stretch, entries, 0.01):
                corners = shapely.get_coordinates(stretch)
                # Anticlockwise about the runway is from left to right for a pilot who faces it.
                if not shapely.is_ccw(shapely.linearrings([*corners[[0, -1]], zone.centroid.coords[0]])):
                    corners = corners[::-1]
                names = {plan.taxiways[number].name for number in routes.query(stretch, "intersects")}
                yield shapely.linestrings(corners), _hold_sign(strip, corners[0], corners[1] - corners[0], names)


def _hold_sign(strip: Strip, left_m: Floats, rightward: Floats, names: set[str]) -> PlacedSign:
    forward = np.array([-rightward[1], rightward[0]]) / np.hypot(*rightward)
    # The threshold that lies to the pilot's left is named first.
    ends = sorted(strip.landings, key=lambda landing: float((landing.axis.start * rightward).sum()))
    runway = "-".join(re.sub("[^0-9A-Z]", "", landing.end.designator) for landing in ends)
    name = sign_name(names.pop()) if len(names) == 1 else ""
    location = f"{{@L}}{name}" if name else ""
    return PlacedSign(f"{location}{{@R}}{runway}", Axis(left_m, forward).moved(0.0, -SIGN_OFFSET_M), TAXIWAY_SIGN_SIZE)
