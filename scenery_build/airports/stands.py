"""Where aircraft park: apt.dat's stands, and OSM's parking positions and gates."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from msgspec.structs import replace

from scenery_build.airports.frame import AirportFrame, Axis
from scenery_build.geometry.arrays import Floats
from scenery_build.model.airport import Stand
from scenery_build.model.features import Features

SAME_STAND_M = 15.0
SAME_GATE_M = 70.0  # a gate this near a stand is that stand's door
NOSE_WHEEL_M = 12.0  # ahead of the point by which the simulator places an aircraft
GATE_SETBACK_M = 40.0  # from a gate, which is mapped on the terminal's wall, to the middle of an airliner
RADII_M = (7.5, 14.0, 18.0, 26.0, 33.0, 40.0)  # FlightGear's usual sizes
SMALLEST_GATE_M = 14.0


def add_mapped_stands(
    stands: Sequence[Stand], osm: Features, frame: AirportFrame, routes_m: Floats, paved: shapely.Geometry
) -> list[Stand]:
    """Return the stands, and those in OSM that lie on pavement and are none of them.

    `routes_m` holds points along the taxiways. An aircraft parks facing away from the nearest.
    """
    if not (len(osm) and len(routes_m)):
        return list(stands)
    found, places_m, is_gate = list(stands), list(frame.places(stands)), osm.kind == "gate"
    for features, apart_m in ((osm[~is_gate], SAME_STAND_M), (osm[is_gate], SAME_GATE_M)):
        earlier = len(found)
        for name, axis in _mapped_places(features, frame, routes_m):
            distances_m = np.hypot(*(np.reshape(places_m, (-1, 2)) - axis.start).T)
            if earlier and distances_m[nearest := distances_m[:earlier].argmin()] < apart_m:
                found[nearest] = replace(found[nearest], name=found[nearest].name or name)
            elif shapely.contains_xy(paved, *axis.start) and distances_m.min(initial=np.inf) >= SAME_STAND_M:
                lon, lat = frame.degrees(axis.start).tolist()
                found.append(Stand(lon, lat, axis.heading_deg, name))
                places_m.append(axis.start)
    return found


def complete_stands(stands: Sequence[Stand], frame: AirportFrame) -> list[Stand]:
    """Return the stands, each with a name of its own, a use, and a size: as published, or what there is room for."""
    points_m = frame.places(stands)
    gaps_m = np.linalg.norm(points_m[:, None] - points_m, axis=-1) + np.diag(np.full(len(stands), np.inf))
    sizes = np.searchsorted(RADII_M, gaps_m.min(axis=1) / 2, "right") - 1
    completed, seen = [], Counter[str]()
    for stand, size in zip(stands, sizes.clip(0).tolist(), strict=True):
        name, radius_m = stand.name or "Stand", stand.radius_m or RADII_M[size]
        seen[name] += 1
        name += f" {seen[name]}" if seen[name] > 1 or not stand.name else ""
        use = stand.use or ("gate" if radius_m >= SMALLEST_GATE_M else "ga")
        completed.append(replace(stand, name=name, use=use, radius_m=radius_m))
    return completed


def _mapped_places(osm: Features, frame: AirportFrame, routes_m: Floats) -> Iterator[tuple[str, Axis]]:
    """Yield each one's name, and the middle and heading of an aircraft parked there."""
    for shape, kind, ref, name in zip(frame.shapes_in_metres(osm.geometry), osm.kind, osm.ref, osm.name, strict=True):
        points_m = shapely.get_coordinates(shape)
        offsets_m = points_m[[0, -1], None] - routes_m
        distances_m = np.linalg.norm(offsets_m, axis=-1)
        # A line should end at the nose wheel, but many are drawn the other way.
        if distances_m[0].min() > distances_m[1].min():
            points_m = points_m[::-1]
        forward = points_m[-1] - points_m[-2] if len(points_m) > 1 else offsets_m[0, distances_m[0].argmin()]
        if length_m := np.hypot(*forward):
            setback_m = GATE_SETBACK_M if kind == "gate" else NOSE_WHEEL_M if len(points_m) > 1 else 0.0
            yield (
                ref or name,
                Axis(points_m[-1], forward / length_m).moved(-min(setback_m, distances_m.min(axis=1).max())),
            )
