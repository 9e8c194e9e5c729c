"""Rejects a runway whose published facts contradict each other."""

from scenery_build.formats.air_rows import BadRow
from scenery_build.geometry.courses import Located, leg
from scenery_build.geometry.grid import turn_deg
from scenery_build.model.airport import RunwayEnd

# No part of an airport lies further than this from its middle, and no runway is longer.
MAX_REACH_M = 20_000.0
MIN_LENGTH_M = 5.0
MAX_LAND_WIDTH_M = 3_000.0  # some salt pans are published as one runway
LENGTH_TOLERANCE = 0.15
# Small fields are surveyed to a second of arc at each end.
POSITION_TOLERANCE_M = 60.0
HEADING_TOLERANCE_DEG = 45.0


def check_runway(
    ends: tuple[RunwayEnd, RunwayEnd],
    paved_width_m: float,
    *,
    length_m: float | None = None,
    heading_deg: float | None = None,
) -> None:
    """Raises BadRow. The length and the first end's true heading are those that the same row publishes."""
    course_deg, apart_m = leg(*ends)
    if length_m and abs(apart_m - length_m) > max(LENGTH_TOLERANCE * length_m, POSITION_TOLERANCE_M):
        raise BadRow("ends-contradict-length", f"its ends are {apart_m:,.0f} m apart, but it is {length_m:,.0f} m long")
    if not MIN_LENGTH_M <= apart_m <= MAX_REACH_M:
        raise BadRow("impossible-length", f"its ends are {apart_m:,.0f} m apart")
    if heading_deg is not None and abs(turn_deg(heading_deg, course_deg)) > HEADING_TOLERANCE_DEG:
        raise BadRow(
            "ends-contradict-heading", f"its ends lie on {course_deg:.0f} degrees, but it heads {heading_deg:.0f}"
        )
    if paved_width_m > MAX_LAND_WIDTH_M:
        raise BadRow("impossible-width", f"it is {paved_width_m:,.0f} m wide")
    if max(end.displaced_m for end in ends) > apart_m + POSITION_TOLERANCE_M:
        raise BadRow("threshold-past-end", f"a threshold is displaced by more than its {apart_m:,.0f} m")


def check_near(airport: Located, part: Located) -> None:
    """Raise BadRow if a part lies too far from its airport to belong to it."""
    away_m = leg(airport, part).length_m
    if away_m > MAX_REACH_M:
        raise BadRow("far-from-airport", f"it lies {away_m / 1000:,.0f} km from its airport")
