"""Runways in an airport's frame, with a choice made for whatever their source leaves unsaid."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import shapely

from scenery_build.airports.frame import AirportFrame, Axis
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.airport import Airport, Markings, Navaid, NavaidKind, Runway, RunwayEnd, SurfaceKind

PAVED = frozenset({SurfaceKind.ASPHALT, SurfaceKind.CONCRETE})
SHORTEST_M = 5.0
# From this length up, a runway is taken to be paved and marked for instruments unless its source says otherwise.
INSTRUMENT_LENGTH_M = 1_200.0
_WIDTH_FROM_LENGTH_M = ((1_800, 45.0), (1_200, 30.0), (800, 23.0), (0, 18.0))
_GLIDE_SLOPE_AT_M = 400.0  # past the end, give or take as much
_HOLD_WIDTHS = 1.65  # a holding point's distance from a runway's centre line, in runway widths
_FARTHEST_HOLD_M = 76.0
_PRECISION_LIGHTS = frozenset({"alsf-1", "alsf-2", "calvert", "calvert-2", "malsr", "ssalr"})


class Landing(NamedTuple):
    """A runway as used in one direction."""

    end: RunwayEnd
    axis: Axis  # from the pavement's end
    displaced_m: float
    markings: Markings

    @property
    def threshold(self) -> Axis:
        return self.axis.moved(self.displaced_m)


class Strip(NamedTuple):
    """A runway in metres, with its width, surface and markings settled."""

    runway: Runway
    landings: tuple[Landing, Landing]
    length_m: float
    width_m: float
    surface: SurfaceKind

    @property
    def axis(self) -> Axis:
        return self.landings[0].axis

    @property
    def extent_m(self) -> tuple[float, float]:
        """Along the axis, stopways included."""
        return -self.runway.ends[0].stopway_m, self.length_m + self.runway.ends[1].stopway_m

    @property
    def landing_length_m(self) -> float:
        """Between the thresholds."""
        return self.length_m - self.landings[0].displaced_m - self.landings[1].displaced_m

    @property
    def name(self) -> str:
        """Such as "09L/27R"."""
        return "/".join(end.designator for end in self.runway.ends)

    def protected_zone(self) -> shapely.Polygon:
        """Return the rectangle at whose edge taxiing aircraft hold."""
        return self.outline(min(_HOLD_WIDTHS * self.width_m, _FARTHEST_HOLD_M) - self.width_m / 2)

    def outline(self, margin_m: float = 0.0) -> shapely.Polygon:
        """Return its rectangle, stopways included, grown by a margin on all sides."""
        return rectangle(
            self.axis, self.extent_m[0] - margin_m, self.extent_m[1] + margin_m, self.width_m / 2 + margin_m
        )


def rectangle(axis: Axis, start_m: float, stop_m: float, half_width_m: float) -> shapely.Polygon:
    """Return the rectangle between two distances along an axis."""
    sides = [-half_width_m, half_width_m, half_width_m, -half_width_m]
    return shapely.Polygon(axis.at([start_m, start_m, stop_m, stop_m], sides))


def navaids_of(airport: Airport, navaids: Sequence[Navaid]) -> list[Navaid]:
    """Return the navaids that name the airport by any of its identifiers."""
    return [navaid for navaid in navaids if navaid.airport and navaid.airport in airport.idents]


def built_width_m(runway: Runway) -> float:
    """Return a runway's published width, or else the one that is usual for its length."""
    length_m = math.dist(*AirportFrame(runway.ends[0].lon, runway.ends[0].lat).places(runway.ends))
    return runway.width_m or next(width for least, width in _WIDTH_FROM_LENGTH_M if length_m >= least)


def strips_of(
    airport: Airport, frame: AirportFrame, navaids: Sequence[Navaid] = (), *, closed: bool = False
) -> list[Strip]:
    """Return the open land runways, or the closed ones. A glide slope among the navaids implies precision markings."""
    slopes = [navaid for navaid in navaids_of(airport, navaids) if navaid.kind is NavaidKind.GLIDE_SLOPE]
    strips = []
    for runway in airport.runways:
        near, far = frame.places(runway.ends)
        length_m = math.dist(near, far)
        if length_m < SHORTEST_M or (runway.closed or airport.is_closed) != closed:
            continue
        forward = (far - near) / length_m
        # Thresholds that pass each other are drawn back in proportion.
        share = min(1.0, 0.9 * length_m / max(sum(end.displaced_m for end in runway.ends), 1.0))
        first, second = (
            Landing(end, axis, end.displaced_m * share, _markings(end, length_m, _is_guided(frame, axis, slopes)))
            for end, axis in zip(runway.ends, (Axis(near, forward), Axis(far, -forward)), strict=True)
        )
        surface = runway.surface
        if surface is SurfaceKind.UNKNOWN:
            surface = SurfaceKind.ASPHALT if length_m >= INSTRUMENT_LENGTH_M else SurfaceKind.DIRT
        strips.append(Strip(runway, (first, second), length_m, built_width_m(runway), surface))
    return strips


def _is_guided(frame: AirportFrame, axis: Axis, glide_slopes: Sequence[Navaid]) -> bool:
    """By position, since runways are renumbered and sources differ in age."""
    return any(
        math.dist(point, axis.at(_GLIDE_SLOPE_AT_M)) < _GLIDE_SLOPE_AT_M
        and (slope.course_deg is None or abs(turn_deg(axis.heading_deg, slope.course_deg)) < 10)
        for slope, point in zip(glide_slopes, frame.places(glide_slopes), strict=True)
    )


def _markings(end: RunwayEnd, length_m: float, has_glide_slope: bool) -> Markings:
    if end.markings is not None:
        return end.markings
    if has_glide_slope or end.approach_lights in _PRECISION_LIGHTS:
        return Markings.PRECISION
    return Markings.NON_PRECISION if length_m >= INSTRUMENT_LENGTH_M else Markings.VISUAL
