"""Where aircraft park: apt.dat's stands, and OSM's parking positions and gates."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely
from msgspec.structs import replace

from scenery_build.airports.frame import AirportFrame, Axis, direction
from scenery_build.geometry.arrays import Floats
from scenery_build.model.airport import Stand
from scenery_build.model.features import Features

SAME_STAND_M = 15.0
SAME_GATE_M = 70.0  # a gate this near a stand is that stand's door
NOSE_WHEEL_M = 12.0  # ahead of the point by which the simulator places an aircraft
GATE_SETBACK_M = 40.0  # from a gate, which is mapped on the terminal's wall, to the middle of an airliner
RADII_M = (7.5, 14.0, 18.0, 26.0, 33.0, 40.0)  # FlightGear's usual sizes
SMALLEST_GATE_M = 14.0
_RUNWAY_RADII = 90.0  # an aircraft needs a runway of about this many times its radius


def add_mapped_stands(
    stands: Sequence[Stand], osm: Features, frame: AirportFrame, routes_m: Floats, paved: shapely.Geometry
) -> list[Stand]:
    """Return the stands, and those in OSM that lie on pavement and are none of them.

    `routes_m` holds points along the taxiways. An aircraft parks facing away from the nearest, or facing its gate.
    """
    if not (len(osm) and len(routes_m)):
        return list(stands)
    found, places_m, is_gate = list(stands), list(frame.places(stands)), osm.kind == "gate"
    for features, use, apart_m in ((osm[~is_gate], "", SAME_STAND_M), (osm[is_gate], "gate", SAME_GATE_M)):
        earlier = len(found)
        for shape, ref, name in zip(
            frame.shapes_in_metres(features.geometry), features.ref, features.name, strict=True
        ):
            points_m = shapely.get_coordinates(shape)
            axis = _before_gate(points_m[0], routes_m, paved) if use else _on_position(points_m, routes_m)
            distances_m = np.hypot(*(np.reshape(places_m, (-1, 2)) - axis.start).T)
            if earlier and distances_m[nearest := distances_m[:earlier].argmin()] < apart_m:
                found[nearest] = replace(found[nearest], name=found[nearest].name or ref or name)
            elif shapely.contains_xy(paved, *axis.start) and distances_m.min(initial=np.inf) >= SAME_STAND_M:
                lon, lat = frame.degrees(axis.start).tolist()
                found.append(Stand(lon, lat, axis.heading_deg, ref or name, use))
                places_m.append(axis.start)
    return found


def complete_stands(stands: Sequence[Stand], frame: AirportFrame, runway_m: float) -> list[Stand]:
    """Return the stands, each with a name of its own, a use, and a size: as published, or what there is room for.

    No stand is made larger than the aircraft that can use the longest runway, which is `runway_m` long.
    """
    points_m = frame.places(stands)
    gaps_m = np.linalg.norm(points_m[:, None] - points_m, axis=-1) + np.diag(np.full(len(stands), np.inf))
    sizes = np.searchsorted(RADII_M, np.minimum(gaps_m.min(axis=1) / 2, runway_m / _RUNWAY_RADII), "right") - 1
    completed, seen = [], Counter[str]()
    for stand, size in zip(stands, sizes.clip(0).tolist(), strict=True):
        name, radius_m = stand.name or "Stand", stand.radius_m or RADII_M[size]
        seen[name] += 1
        name += f" {seen[name]}" if seen[name] > 1 or not stand.name else ""
        use = stand.use or ("gate" if radius_m >= SMALLEST_GATE_M else "ga")
        completed.append(replace(stand, name=name, use=use, radius_m=radius_m))
    return completed


def _on_position(points_m: Floats, routes_m: Floats) -> Axis:
    """Return the middle and heading of an aircraft on a parking position, which is a point or a lead-in line."""
    offsets_m = points_m[[0, -1], None] - routes_m
    distances_m = np.linalg.norm(offsets_m, axis=-1)
    # A line should end at the nose wheel, but many are drawn the other way.
    if distances_m[0].min() > distances_m[1].min():
        points_m = points_m[::-1]
    forward = points_m[-1] - points_m[-2] if len(points_m) > 1 else offsets_m[0, distances_m[0].argmin()]
    axis = Axis(points_m[-1], direction(math.degrees(math.atan2(*forward))))
    return axis.moved(-NOSE_WHEEL_M) if len(points_m) > 1 else axis


def _before_gate(gate_m: Floats, routes_m: Floats, paved: shapely.Geometry) -> Axis:
    """Return the middle and heading of an aircraft that faces a gate from the side with most pavement around it."""
    forward = np.array([direction(heading_deg) for heading_deg in range(0, 360, 15)])
    places_m = gate_m - GATE_SETBACK_M * forward
    edge = shapely.clip_by_rect(paved, *(gate_m - 2 * GATE_SETBACK_M), *(gate_m + 2 * GATE_SETBACK_M)).boundary
    room_m = np.nan_to_num(shapely.distance(edge, shapely.points(places_m))) * shapely.contains_xy(paved, *places_m.T)
    to_route_m = np.hypot(*(places_m - routes_m[np.hypot(*(routes_m - gate_m).T).argmin()]).T)
    best = np.lexsort((to_route_m, -np.minimum(room_m, GATE_SETBACK_M).round()))[0]
    return Axis(places_m[best], forward[best])
