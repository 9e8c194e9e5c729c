"""The sections of a paved runway, each of which shows one of FlightGear's marked textures."""

import math
import re
from typing import NamedTuple

from scenery_build.airports.runways import Landing, Strip
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.airport import Markings

PLAIN = "tiedown"
DASH_M = 200 * FOOT_M
ARROW_M = 60.0
ARROWHEADS_M = 24.0
SHORTEST_M = 2.0  # a section under this is left to its neighbour

_TOUCHDOWN_FT = (("tz_two_a", 400), ("rest", 200), ("tz_two_b", 200), ("rest", 200))
_LAST_BARS_FT = (("tz_one_a", 400), ("rest", 200), ("tz_one_b", 200))
_AFTER_DESIGNATOR_FT: dict[Markings, tuple[tuple[str, int], ...]] = {
    Markings.VISUAL: (),
    Markings.NON_PRECISION: (("centerline", 200), ("aim", 400)),
    Markings.UK_NON_PRECISION: (("centerline", 200), ("aim_uk", 400)),
    Markings.PRECISION: (("tz_three", 380), ("rest", 200), ("aim", 400), *_TOUCHDOWN_FT, *_LAST_BARS_FT),
    Markings.UK_PRECISION: (("tz_one_a", 380), ("rest", 200), ("aim_uk", 400), *_LAST_BARS_FT[:2] * 2, *_LAST_BARS_FT),
}


class Section(NamedTuple):
    """A length of runway, across its whole width."""

    pictures: tuple[str, ...]  # side by side, from the landing pilot's left
    length_m: float
    repeats: float = 1.0  # of the picture; a part of one comes first


def runway_sections(strip: Strip, landing: Landing) -> list[Section]:
    """Return the sections from the far end of the stopway to midway between the thresholds."""
    stopway_m, half_m = landing.end.stopway_m, strip.landing_length_m / 2
    chevrons = Section(("stopway",), stopway_m, max(1, round(2 * stopway_m / strip.width_m)))
    laid = [chevrons] if stopway_m else []
    if landing.markings is Markings.NONE:
        return [*laid, Section((PLAIN,), landing.displaced_m + half_m)]

    if landing.displaced_m > ARROWHEADS_M + SHORTEST_M:
        arrows_m = landing.displaced_m - ARROWHEADS_M
        laid += [Section(("dspl_thresh",), arrows_m, arrows_m / ARROW_M), Section(("dspl_arrows",), ARROWHEADS_M)]
    elif landing.displaced_m:
        laid.append(Section(("dspl_arrows",), landing.displaced_m))

    head = [Section(("threshold",), 202 * FOOT_M), *_designator(landing.end.designator)]
    head_m = sum(section.length_m for section in head)
    shrink = min(1.0, 0.7 * half_m / head_m)
    laid += [section._replace(length_m=section.length_m * shrink) for section in head]
    left_m = half_m - head_m * shrink
    for picture, length_ft in _AFTER_DESIGNATOR_FT[landing.markings]:
        if length_ft * FOOT_M > left_m - DASH_M / 4:
            break
        laid.append(Section((picture,), length_ft * FOOT_M))
        left_m -= length_ft * FOOT_M
    return [*laid, Section(("rest",), left_m, math.ceil(left_m / DASH_M))]


def _designator(text: str) -> list[Section]:
    """Nothing for a name such as NE, which FlightGear has no pictures for."""
    match = re.fullmatch(r"(0[1-9]|[12][0-9]|3[0-6])([LCR]?)[A-Z]?", text)
    if not match:
        return []
    number, letter = match.groups()
    digits = Section(("11",) if number == "11" else (f"{number[0]}l", f"{number[1]}r"), 80 * FOOT_M)
    return [Section((letter,), 90 * FOOT_M), digits] if letter else [digits]
