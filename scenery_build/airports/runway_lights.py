"""Where the lamps of runways, approaches, indicators and helipads go."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.frame import AirportFrame, Axis, direction
from scenery_build.airports.lamps import ALL_ROUND, Lamps, system_lamps
from scenery_build.airports.runways import Landing, Strip
from scenery_build.errors import SettingsError
from scenery_build.geometry.arrays import Floats
from scenery_build.model.airport import Airport, Helipad, IndicatorKind, Intensity, Markings, Reil
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.lights import LightTable

EDGE_SPACING_M = 60.0
EDGE_OFFSET_M = 1.5
CAUTION_ZONE_M = 600.0  # of yellow edge lights
BAR_SPACING_M = 3.0
CENTRE_SPACING_M = 15.0
CENTRE_RED_M = 300.0
CENTRE_ALTERNATING_M = 900.0
PAD_SPACING_M = 5.0
# An indicator with no published position stands where a 3 degree path, 50 ft over the threshold, meets the ground.
AIMING_POINT_M = 300.0
INDICATOR_OFFSET_M = 28.5
INDICATOR_SHIFTS_M = (0, 25, -25, 50, -50, 75, -75)  # tried in turn, to stand clear of crossing pavement
_SUFFIX = {Intensity.LOW: "_LOW_LIGHTS", Intensity.MEDIUM: "_MEDIUM_LIGHTS", Intensity.HIGH: "_LIGHTS"}


def approach_lamps(
    airport: Airport, strips: Sequence[Strip], table: LightTable, settings: AirportSettings
) -> Iterator[Lamps]:
    """Yield the approach lights of open runways. Raises SettingsError if the project names an unknown end."""
    ends = [end.designator for runway in airport.runways for end in runway.ends]
    for ident, _, designator in (key.partition(" ") for key in settings.approach_lights):
        if ident == airport.ident and designator not in ends:
            raise SettingsError(
                f"`airports.approach_lights` names {ident} {designator}, but its runways are {', '.join(ends)}."
            )
    for strip, landing in _landings(strips):
        name = settings.approach_lights.get(f"{airport.ident} {landing.end.designator}", landing.end.approach_lights)
        if name:
            for lamps in system_lamps(table.systems[name], landing.threshold, strip.width_m):
                yield lamps._replace(level_with=landing.threshold.start)


def runway_lamps(strips: Sequence[Strip], table: LightTable) -> Iterator[Lamps]:
    """Yield the edge, end, centre line and touchdown lights that a pilot sees when using each direction."""
    for strip, landing in _landings(strips):
        if strip.runway.edge_lights is not Intensity.NONE:
            yield from _edges_and_ends(strip, landing)
        if strip.runway.centre_lights:
            yield from _centre_line(strip, landing)
        if landing.end.reil is not Reil.NONE:
            yield from system_lamps(table.systems[f"reil-{landing.end.reil}"], landing.threshold, strip.width_m)
        if landing.end.touchdown_lights:
            for lamps in system_lamps(table.systems["touchdown"], landing.threshold, strip.width_m):
                near = np.hypot(*(lamps.points_m - landing.threshold.start).T) <= strip.landing_length_m / 2
                yield Lamps(lamps.material, lamps.points_m[near], lamps.toward[near])


def indicator_lamps(airport: Airport, plan: Airfield, table: LightTable) -> Iterator[Lamps]:
    """Yield PAPIs, VASIs and guard lights. One with no published position stands beside the aiming point."""
    for indicator, point in zip(airport.indicators, plan.frame.places(airport.indicators), strict=True):
        yield from system_lamps(table.systems[indicator.kind], Axis(point, direction(indicator.heading_deg)))
    for strip, landing in _landings(plan.strips):
        kind = landing.end.indicator
        if kind and not any(indicator.runway == landing.end.designator for indicator in airport.indicators):
            side = 1 if kind in (IndicatorKind.PAPI_RIGHT, IndicatorKind.APAPI_RIGHT) else -1
            along_m = min(AIMING_POINT_M, strip.landing_length_m / 4)
            usual = landing.threshold.moved(along_m, side * (strip.width_m / 2 + INDICATOR_OFFSET_M))
            choices = [system_lamps(table.systems[kind], usual.moved(shift_m)) for shift_m in INDICATOR_SHIFTS_M]
            clear = (lamps for lamps in choices if not any(plan.is_paved(some.points_m, 3.0).any() for some in lamps))
            yield from next(clear, choices[0])


def helipad_lamps(frame: AirportFrame, pad: Helipad) -> Lamps:
    """Return the lamps around a pad's edge."""
    axis = Axis(frame.places([pad])[0], direction(pad.heading_deg))
    ends = axis.at(np.array([[-0.5], [0.5]]) * pad.length_m, _spaced(pad.width_m, PAD_SPACING_M) - pad.width_m / 2)
    along_m = _spaced(pad.length_m, PAD_SPACING_M)[1:-1] - pad.length_m / 2
    sides = axis.at(along_m, np.array([[-0.5], [0.5]]) * pad.width_m)
    return Lamps("RWY_YELLOW_LIGHTS", np.concatenate([ends, sides], axis=1).reshape(-1, 2), ALL_ROUND)


def _landings(strips: Sequence[Strip]) -> Iterator[tuple[Strip, Landing]]:
    return ((strip, landing) for strip in strips for landing in strip.landings)


def _spaced(length_m: float, widest_m: float) -> Floats:
    return np.linspace(0.0, length_m, math.ceil(length_m / widest_m) + 1)


def _edges_and_ends(strip: Strip, landing: Landing) -> Iterator[Lamps]:
    suffix, toward = _SUFFIX[strip.runway.edge_lights], -landing.axis.forward
    edge_m = strip.width_m / 2 + EDGE_OFFSET_M
    along_m = _spaced(strip.length_m, EDGE_SPACING_M)[1:-1]
    closed = along_m < landing.displaced_m
    instrument = any(each.markings not in (Markings.NONE, Markings.VISUAL) for each in strip.landings)
    caution = ~closed & instrument & (strip.length_m - along_m < min(CAUTION_ZONE_M, strip.length_m / 2))
    for colour, chosen in (("RED", closed), ("YELLOW", caution), ("WHITE", ~closed & ~caution)):
        points_m = landing.axis.at(along_m[chosen, None], [-edge_m, edge_m]).reshape(-1, 2)
        yield Lamps(f"RWY_{colour}{suffix}", points_m, toward)
    bar_m = _spaced(2 * edge_m, BAR_SPACING_M) - edge_m
    yield Lamps(f"RWY_GREEN{suffix}", landing.threshold.at(0.0, bar_m), toward)
    yield Lamps(f"RWY_RED{suffix}", landing.axis.at(strip.length_m, bar_m), toward)


def _centre_line(strip: Strip, landing: Landing) -> Iterator[Lamps]:
    along_m = _spaced(strip.length_m, CENTRE_SPACING_M)[1:-1]
    along_m = along_m[along_m > landing.displaced_m]
    left_m = strip.length_m - along_m
    red = (left_m < CENTRE_RED_M) | ((left_m < CENTRE_ALTERNATING_M) & (np.arange(len(along_m)) % 2 == 0))
    yield Lamps("RWY_RED_MEDIUM_LIGHTS", landing.axis.at(along_m[red]), -landing.axis.forward)
    yield Lamps("RWY_WHITE_MEDIUM_LIGHTS", landing.axis.at(along_m[~red]), -landing.axis.forward)
