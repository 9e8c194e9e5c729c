"""Row 10 of version 810, which later files still hold: a runway, helipad or taxiway as a rectangle, in feet."""

import math
import re

from scenery_build.formats.air_rows import designator, feet_m, heading, number, place
from scenery_build.formats.apt_dat import codes
from scenery_build.formats.apt_dat.runways import roughness, surface, water_between
from scenery_build.formats.runway_checks import MAX_LAND_WIDTH_M, MAX_REACH_M, check_runway
from scenery_build.geometry.courses import Place, moved
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.airport import (
    Helipad,
    IndicatorKind,
    Intensity,
    Node,
    PavedArea,
    Reil,
    Runway,
    RunwayEnd,
    WaterRunway,
)

# Each end has three digits: its slope indicator, its runway lights and its approach lights.
_INDICATORS = {2: IndicatorKind.VASI, 3: IndicatorKind.PAPI_LEFT, 4: IndicatorKind.SHUTTLE_PAPI}
_EDGE, _REIL, _CENTRE, _TOUCHDOWN, _BLUE = 2, 3, 4, 5, 6  # up to _TOUCHDOWN, each includes those before it
_APPROACH_LIGHTS = {2: "sals", 3: "ssalf", 4: "alsf-1", 5: "alsf-2", 6: "odals", 7: "calvert", 8: "calvert-2"}
_BLUE_EDGE_LIGHTS = 102


def is_taxiway(row: list[str]) -> bool:
    """Return whether a row 10 is a taxiway, and not a runway or a helipad."""
    return len(row) > 3 and row[3].lower() == "xxx"


def taxiway(row: list[str]) -> PavedArea:
    """Return a row 10's taxiway as an area of four corners."""
    centre, heading_deg, length_m, width_m = _rectangle(row)
    spread_deg, half_diagonal_m = math.degrees(math.atan2(width_m, length_m)), math.hypot(width_m, length_m) / 2
    light = _BLUE_EDGE_LIGHTS if int(row[9][1]) == _BLUE else 0
    # Anticlockwise from the near right corner. Only the long sides are edges: the short ones join other pavement.
    corners = ((180 - spread_deg, light), (spread_deg, 0), (-spread_deg, light), (180 + spread_deg, 0))
    ring = tuple(Node(*moved(centre, heading_deg + turn, half_diagonal_m), light=lit) for turn, lit in corners)
    return PavedArea((ring,), surface(row[10]), heading_deg, roughness=roughness(row[13]))


def landing_area(row: list[str], *, on_water: bool) -> Runway | WaterRunway | Helipad:
    """Return a row 10's runway or helipad. Raises BadRow if it cannot be one."""
    centre, heading_deg, length_m, width_m = _rectangle(row)
    name = designator(row[3].rstrip("xX"))
    lights = [int(row[9][at]) for at in range(6)]
    runway_lights = [level if level <= _TOUCHDOWN else 0 for level in lights[1::3]]
    if re.fullmatch(r"H\d*", name):
        length_m, width_m = (feet_m(row[at], 1, MAX_LAND_WIDTH_M / FOOT_M) for at in (5, 8))
        lit = runway_lights[0] >= _EDGE
        return Helipad(name, *centre, heading_deg, length_m, width_m, surface(row[10]), edge_lights=lit)
    first, second = (
        RunwayEnd(
            (name, _reciprocal(name))[at],
            *moved(centre, heading_deg + (180, 0)[at], length_m / 2),
            displaced_m=_pair_m(row[6])[at],
            stopway_m=_pair_m(row[7])[at],
            markings=codes.MARKINGS.get(int(row[12])),
            approach_lights=_APPROACH_LIGHTS.get(lights[3 * at + 2], ""),
            touchdown_lights=runway_lights[at] >= _TOUCHDOWN,
            reil=Reil.ONE_WAY if runway_lights[at] >= _REIL else Reil.NONE,
            indicator=_INDICATORS.get(lights[3 * at]),
        )
        for at in (0, 1)
    )
    if on_water or int(row[10]) == codes.WATER:
        return water_between((first, second), width_m)
    check_runway((first, second), width_m)
    return Runway(
        (first, second),
        width_m,
        surface(row[10]),
        shoulder=codes.SURFACES.get(int(row[11])),
        edge_lights=Intensity.MEDIUM if max(runway_lights) >= _EDGE else Intensity.NONE,
        centre_lights=max(runway_lights) >= _CENTRE,
        roughness=roughness(row[13]),
        distance_signs=int(row[14]) > 0,
    )


def _rectangle(row: list[str]) -> tuple[Place, float, float, float]:
    length_m, width_m = (feet_m(row[at], 0, MAX_REACH_M / FOOT_M) for at in (5, 8))
    return place(row[1], row[2]), heading(row[4]), length_m, width_m


def _pair_m(text: str) -> list[float]:
    """ "0490.1000" is 490 feet at the first end and 1,000 at the second."""
    first, _, second = text.replace(",", ".").partition(".")
    return [round(number(feet or "0", 0, MAX_REACH_M / FOOT_M) * FOOT_M, 4) for feet in (first, second)]


def _reciprocal(name: str) -> str:
    if match := re.fullmatch(r"(\d\d)([A-Z]?)", name):
        return f"{(int(match[1]) + 17) % 36 + 1:02d}{match[2].translate(str.maketrans('LR', 'RL'))}"
    return name.translate(str.maketrans("NSEW", "SNWE"))
