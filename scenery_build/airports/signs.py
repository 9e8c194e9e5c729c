"""Taxiway signs, and the signs that count down a runway's remaining length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.frame import AirportFrame, Axis, direction
from scenery_build.airports.lamps import Lamps
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.airport import Airport

DISTANCE_STEP_M = 1_000 * FOOT_M
DISTANCE_OFFSET_M = 18.0  # from the runway's edge
DISTANCE_SIGN_SIZE = 4
TAXIWAY_SIGN_SIZE = 3
CLEARANCE_M = 3.0  # from any pavement
INDICATOR_CLEARANCE_M = 40.0  # a nearer sign could hide a lamp


class PlacedSign(NamedTuple):
    """In an airport's frame. The text and the size are as apt.dat has them."""

    text: str
    axis: Axis  # it points the way that the reader travels
    size: int


def given_signs(airport: Airport, frame: AirportFrame) -> Iterator[PlacedSign]:
    """Yield the signs that the airport's source lists."""
    for sign, point in zip(airport.signs, frame.places(airport.signs), strict=True):
        yield PlacedSign(sign.text, Axis(point, direction(sign.heading_deg)), sign.size)


def distance_signs(plan: Airfield, indicators: Sequence[Lamps]) -> Iterator[PlacedSign]:
    """Two-faced, in thousands of feet. Length left over is shared between the ends, so no sign promises too much."""
    for strip in plan.strips:
        if strip.runway.distance_signs:
            thousands = int(strip.length_m // DISTANCE_STEP_M)
            passed = np.arange(1, thousands)
            along_m = strip.length_m % DISTANCE_STEP_M / 2 + passed * DISTANCE_STEP_M
            points_m = strip.axis.at(along_m, -strip.width_m / 2 - DISTANCE_OFFSET_M)
            blocked = plan.is_paved(points_m, CLEARANCE_M)
            for lamps in indicators:
                blocked |= (
                    np.linalg.norm(points_m[:, None] - lamps.points_m, axis=-1).min(axis=1) < INDICATOR_CLEARANCE_M
                )
            for count, point in zip(passed[~blocked], points_m[~blocked], strict=True):
                text = f"{{@B}}{thousands - count}{{@@,@B}}{count}"
                yield PlacedSign(text, Axis(point, strip.axis.forward), DISTANCE_SIGN_SIZE)
