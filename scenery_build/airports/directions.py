"""The yellow signs that name the taxiways ahead, at junctions and at the exits from a runway."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.frame import Axis
from scenery_build.airports.runways import Strip
from scenery_build.airports.signs import CLEARANCE_M, TAXIWAY_SIGN_SIZE, PlacedSign
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import turn_deg

BEFORE_JUNCTION_M = (50.0, 80.0)  # tried in turn, as there is no room close to a sharp fork
AFTER_JUNCTION_M = 20.0  # at the least
SHARPEST_TURN_DEG = 150.0
SHARPEST_EXIT_DEG = 110.0
_LOOK_AHEAD_M = 40.0  # a way's direction is taken over this length, past any fillet
_ASIDE_M = np.arange(5.0, 40.0, 2.5)  # tried in turn, to stand clear of pavement
_BESIDE_RUNWAY_M = 10.0  # and then as far aside as any other sign
_APART_M = 40.0  # signs that are nearer, and read in one direction, are one
_ARROWS = ("u", "ru", "r", "rd", "d", "ld", "l", "lu")


class _Arm(NamedTuple):
    name: str
    line: shapely.Geometry  # from the junction outward
    heading_deg: float


class _SignRequest(NamedTuple):
    text: str
    axes: list[Axis]  # the reader's places and courses, best first
    side: int  # -1 is left


def sign_name(name: str) -> str:
    """Return a taxiway's name if it is fit for a sign, else ""."""
    return name if re.fullmatch("[A-Z]{1,2}[0-9]{0,2}", name) else ""


def direction_signs(plan: Airfield, paved: shapely.Geometry) -> list[PlacedSign]:
    """Return the signs at junctions and runway exits. One with no room beside the pavement is left out."""
    if not any(sign_name(way.name) for way in plan.taxiways):
        return []
    runways = shapely.union_all([strip.outline() for strip in plan.strips])
    wanted = [
        *(sign for strip in plan.strips for sign in _exit_signs(plan, strip)),
        *(sign for arms in _junctions(plan, runways) for sign in _junction_signs(arms)),
    ]
    signs: list[PlacedSign] = []
    kept = np.empty((len(wanted), 2, 2))
    for text, axes, side in wanted:
        if place := _clear_place(paved, axes, side):
            starts_m, forward = kept[: len(signs)].transpose(1, 0, 2)
            hidden = (np.hypot(*(starts_m - place.start).T) < _APART_M) & ((forward * place.forward).sum(axis=1) > 0.9)
            if not hidden.any():
                kept[len(signs)] = place
                signs.append(PlacedSign(text, place, TAXIWAY_SIGN_SIZE))
    return signs


def _clear_place(paved: shapely.Geometry, axes: list[Axis], side: int) -> Axis | None:
    for axis in axes:
        places_m = axis.at(0.0, side * _ASIDE_M)
        for place_m in places_m[~shapely.contains_xy(paved, *places_m.T)]:
            if not shapely.dwithin(paved, shapely.points(place_m), CLEARANCE_M):
                return Axis(place_m, axis.forward)
    return None


def _junctions(plan: Airfield, runways: shapely.Geometry) -> Iterator[list[_Arm]]:
    lines = np.array([way.centre_line for way in plan.taxiways], object)
    # Rounding joins a way to the one that it ends on, though simplifying may have taken their shared node from that.
    stretches = shapely.get_parts(shapely.line_merge(shapely.union_all(lines, grid_size=1.0)))
    outward = np.stack([stretches, shapely.reverse(stretches)], axis=1).ravel()
    probes = shapely.line_interpolate_point(outward, np.minimum(_LOOK_AHEAD_M, shapely.length(outward) / 2))
    starts_m = shapely.get_coordinates(shapely.get_point(outward, 0))
    steps_m = shapely.get_coordinates(shapely.line_interpolate_point(outward, _LOOK_AHEAD_M)) - starts_m
    headings_deg = (np.degrees(np.arctan2(*steps_m.T)) % 360).tolist()
    ways, arms = shapely.STRtree(lines).nearest(probes), defaultdict(list)
    for start_m, way, line, heading_deg in zip(starts_m.tolist(), ways, outward, headings_deg, strict=True):
        arms[tuple(start_m)].append(_Arm(sign_name(plan.taxiways[way].name), line, heading_deg))
    return (some for point, some in sorted(arms.items()) if len(some) > 2 and not shapely.contains_xy(runways, *point))


def _junction_signs(arms: list[_Arm]) -> Iterator[_SignRequest]:
    for arrival in arms:
        room_m = arrival.line.length - AFTER_JUNCTION_M
        axes = [_toward(arrival.line, back_m, 0.0) for back_m in BEFORE_JUNCTION_M if back_m <= room_m]
        if not axes:
            continue
        ways = ((turn_deg(axes[0].heading_deg, arm.heading_deg), arm.name) for arm in arms if arm.name != arrival.name)
        turns = sorted((turn, name) for turn, name in ways if name and abs(turn) <= SHARPEST_TURN_DEG)
        if turns:
            location = [f"{{@L}}{arrival.name}"] if arrival.name else []
            left, right = ([_panel(*each) for each in turns if _is_left(each[0]) is side] for side in (True, False))
            yield _SignRequest("".join([*left, *location, *right]), axes, -1)


def _exit_signs(plan: Airfield, strip: Strip) -> Iterator[_SignRequest]:
    """Before each exit, on its side."""
    outline = strip.outline()
    crosses = shapely.intersects(outline.exterior, [way.centre_line for way in plan.taxiways])
    for name, line in ((sign_name(way.name), way.centre_line) for way in compress(plan.taxiways, crosses)):
        if not name:
            continue
        for part in shapely.get_parts(line.difference(outline)):
            for leaving in (part, shapely.reverse(part)):
                if shapely.dwithin(outline, shapely.get_point(leaving, 0), 0.01):
                    yield from _at_exit(strip, name, _toward(leaving, 0.0, _LOOK_AHEAD_M))


def _at_exit(strip: Strip, name: str, way_out: Axis) -> Iterator[_SignRequest]:
    for axis in (landing.axis for landing in strip.landings):
        turn = turn_deg(axis.heading_deg, way_out.heading_deg)
        along_m = float((way_out.start - axis.start) @ axis.forward)
        if abs(turn) <= SHARPEST_EXIT_DEG and along_m > strip.length_m / 4 and _arrow(turn) != "u":
            side = -1 if turn < 0 else 1
            beside = axis.moved(along_m, side * (strip.width_m / 2 + _BESIDE_RUNWAY_M))
            yield _SignRequest(_panel(turn, name), [beside.moved(-back_m) for back_m in BEFORE_JUNCTION_M], side)


def _toward(line: shapely.Geometry, from_m: float, to_m: float) -> Axis:
    points: Floats = shapely.get_coordinates(shapely.line_interpolate_point(line, [from_m, to_m]))
    step = points[1] - points[0]
    return Axis(points[0], step / (np.hypot(*step) or 1.0))


def _arrow(turn: float) -> str:
    return _ARROWS[round(turn / 45) % len(_ARROWS)]


def _is_left(turn: float) -> bool:
    return "l" in _arrow(turn)


def _panel(turn: float, name: str) -> str:
    """The arrow stands on the side of the name that it points to."""
    arrow = _arrow(turn)
    return f"{{@Y,^{arrow}}}{name}" if _is_left(turn) else f"{{@Y}}{name}{{^{arrow}}}"
