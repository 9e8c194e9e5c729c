"""Lamps in an airport's frame: set out from the light table, then stood on the ground."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.airports.curves import Segments
from scenery_build.airports.frame import AirportFrame, Axis, right_of
from scenery_build.geometry.arrays import Floats, offsets_of, row_and_place
from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.model.layout import HeightsAt
from scenery_build.model.mesh import LightGroup
from scenery_build.settings.lights import LightRow, String, System

LAMP_HEIGHT_M = 0.3
BEAM_ELEVATION_DEG = 3.0
ALL_ROUND = np.zeros(2)
# FlightGear animates each group of these on its own. Groups of any other material can be merged.
ANIMATED = frozenset(f"RWY_{name}_LIGHTS" for name in ("VASI", "SEQUENCED", "REIL", "ODALS", "GUARD"))


class Lamps(NamedTuple):
    """Of one material, in an airport's frame."""

    material: str
    points_m: Floats  # (n, 2)
    toward: Floats  # (n, 2) or (2,): the direction of the viewer, or ALL_ROUND
    level_with: Floats | None = None  # a point: no lamp stands lower than the ground there


def system_lamps(system: System, axis: Axis, runway_width_m: float = 0.0) -> list[Lamps]:
    """Return a light system's lamps, by material. The axis points the way that the arriving pilot travels."""
    lamps = []
    for material in dict.fromkeys(row.material for row in system.rows):
        rows = [(row, _row_points(row, axis, runway_width_m)) for row in system.rows if row.material == material]
        toward = [np.broadcast_to(ALL_ROUND if row.all_round else -axis.forward, points.shape) for row, points in rows]
        lamps.append(Lamps(material, np.concatenate([points for _, points in rows]), np.concatenate(toward)))
    return lamps


def _row_points(row: LightRow, axis: Axis, runway_width_m: float) -> Floats:
    right_m = np.array(row.right_m)
    if row.from_edge:
        right_m += np.copysign(runway_width_m / 2, right_m)
    if row.mirrored:
        right_m = np.concatenate([-right_m[::-1], right_m])
    return axis.at(-row.out_m - row.step_m * np.arange(row.bars)[:, None], right_m).reshape(-1, 2)


def string_lamps(string: String, segments: Segments) -> Iterator[Lamps]:
    """Yield lamps evenly spaced along each unbroken stretch, half a space in from its ends."""
    lengths_m = segments.length_m
    stations_m = np.concatenate([[0.0], np.cumsum(lengths_m)])
    ends_m = stations_m[segments.runs()]
    counts = np.maximum(np.round(np.diff(ends_m) / string.spacing_m), 1).astype(np.int64)
    run, place = row_and_place(counts)
    at_m = ends_m[run] + (place + 0.5) * (np.diff(ends_m) / counts)[run]
    row = np.searchsorted(stations_m, at_m, "right") - 1
    forward = segments.forward[row]
    points_m = segments.start[row] + forward * (at_m - stations_m[row])[:, None]
    beams = {
        "all-round": [np.zeros_like(forward)],
        "along": [forward, -forward],
        "forward": [-forward],
        "across": [right_of(forward), -right_of(forward)],
    }[string.seen]
    for turn, material in enumerate(string.materials):
        chosen = place % len(string.materials) == turn
        yield from (Lamps(material, points_m[chosen], toward[chosen]) for toward in beams)


def light_groups(frame: AirportFrame, lamps: Sequence[Lamps], ground: HeightsAt) -> tuple[LightGroup, ...]:
    """Return the lamps stood on the ground, Earth-centred, in as few groups as their animations allow."""
    lamps = [some for some in lamps if len(some.points_m)]
    if not lamps:
        return ()
    lon, lat = frame.degrees(np.concatenate([some.points_m for some in lamps])).T
    offsets = offsets_of(np.array([len(some.points_m) for some in lamps]))
    levels_m = np.array([some.points_m[0] if some.level_with is None else some.level_with for some in lamps])
    heights_m, floors_m = np.split(ground(*np.hstack([[lon, lat], frame.degrees(levels_m).T])), [len(lon)])
    members: dict[tuple[str, int], list[int]] = {}
    for number, some in enumerate(lamps):
        rows = slice(offsets[number], offsets[number + 1])
        if some.level_with is not None:
            heights_m[rows] = np.fmax(heights_m[rows], floors_m[number])
        key = some.material, number if some.material in ANIMATED else 0
        members.setdefault(key, []).extend(range(rows.start, rows.stop))

    toward = np.concatenate([np.broadcast_to(some.toward, some.points_m.shape) for some in lamps])
    elevation = np.radians(np.where(toward.any(axis=1), BEAM_ELEVATION_DEG, 90.0))[:, None]
    beams = np.hstack([toward * np.cos(elevation), np.sin(elevation)])
    normals = np.einsum("nk,nkj->nj", beams, east_north_up(lon, lat))
    positions_m = to_ecef(lon, lat, np.nan_to_num(heights_m) + LAMP_HEIGHT_M)
    return tuple(LightGroup(key[0], positions_m[rows], normals[rows]) for key, rows in sorted(members.items()))
