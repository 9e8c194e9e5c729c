"""The rows of runways.csv, whose coordinates are often cut to six digits."""

import math
import re
from collections.abc import Sequence

from msgspec.structs import replace

from scenery_build.formats.air_rows import BadRow, designator, feet_m, heading, height_m, place
from scenery_build.formats.air_tables import Cells
from scenery_build.formats.runway_checks import MAX_LAND_WIDTH_M, check_near, check_runway
from scenery_build.geometry.courses import leg, midpoint, moved
from scenery_build.geometry.grid import METRES_PER_DEGREE, lon_scale, turn_deg
from scenery_build.model.airport import Airport, AirportKind, Helipad, Intensity, Runway, RunwayEnd, WaterRunway
from scenery_build.settings.airport_codes import airport_codes

COARSE_STEP_DEG = 0.001
# The table has passed through 32-bit floats, which at 180 degrees lie twice this apart.
_FLOAT_NOISE_DEG = 7.7e-6
# Standard errors of what is published beside the longitudes.
_LENGTH_ERROR_M = 5.0
_WHOLE_HEADING_ERROR_DEG, _TENTHS_HEADING_ERROR_DEG = 0.4, 0.1


def landing_area(cells: Cells, airport: Airport, earlier_pads: Sequence[Helipad]) -> Runway | WaterRunway | Helipad:
    """Return a row's runway, water runway or helipad. Raises BadRow if it cannot be placed."""
    length_m, width_m = feet_m(cells["LENGTH_FT"] or "0", -1), feet_m(cells["WIDTH_FT"] or "0", -1)
    length_m, width_m = max(length_m, 0.0), max(width_m, 0.0)  # -1 stands for unknown
    surface, lit, closed = airport_codes().surface(cells["SURFACE"]), _flag(cells["LIGHTED"]), _flag(cells["CLOSED"])
    true_heading = heading(cells["LE_HEADING_DEGT"]) if cells["LE_HEADING_DEGT"] else None
    names = designator(cells["LE_IDENT"]), designator(cells["HE_IDENT"])
    on_water = bool(re.match(r"\W*WAT", cells["SURFACE"].upper())) or all(re.fullmatch(r"\d\dW", n) for n in names)

    if re.fullmatch(r"H\d*[A-Z]?", names[0]) and not on_water:
        if closed:
            raise BadRow("closed", "it is closed")
        # A heliport's own position is that of its pad.
        alone = airport.kind is AirportKind.HELIPORT and not (earlier_pads or cells["LE_LATITUDE_DEG"])
        lon, lat = (airport.lon, airport.lat) if alone else place(cells["LE_LATITUDE_DEG"], cells["LE_LONGITUDE_DEG"])
        if not (0 < length_m <= MAX_LAND_WIDTH_M and 0 < width_m <= MAX_LAND_WIDTH_M):
            raise BadRow("no-size", "its length or width is unknown")
        pad = Helipad(names[0], lon, lat, true_heading or 0.0, length_m, width_m, surface, edge_lights=lit)
        check_near(airport, pad)
        return pad

    ends = _end(cells, "LE_"), _end(cells, "HE_")
    if length_m and all(_is_coarse(end.lon) for end in ends):
        ends = _sharpened(ends, length_m, true_heading)
    on_water = on_water or (airport.kind is AirportKind.SEAPLANE_BASE and not cells["SURFACE"])
    check_runway(ends, 0.0 if on_water else width_m, length_m=length_m, heading_deg=true_heading)
    check_near(airport, midpoint(*ends))
    if on_water:
        return WaterRunway(ends, width_m)
    return Runway(ends, width_m, surface, edge_lights=Intensity.MEDIUM if lit else Intensity.NONE, closed=closed)


def _flag(text: str) -> bool:
    if text.upper() not in ("", "0", "FALSE", "NO", "N", "1", "TRUE", "YES", "Y"):
        raise ValueError(f"{text[:30]!r} is neither 1 nor 0")
    return text.upper()[:1] in ("1", "T", "Y")


def _end(cells: Cells, prefix: str) -> RunwayEnd:
    return RunwayEnd(
        designator(cells[f"{prefix}IDENT"]),
        *place(cells[f"{prefix}LATITUDE_DEG"], cells[f"{prefix}LONGITUDE_DEG"]),
        height_m=height_m(cells[f"{prefix}ELEVATION_FT"]),
        displaced_m=feet_m(cells[f"{prefix}DISPLACED_THRESHOLD_FT"] or "0"),
    )


def _is_coarse(lon: float) -> bool:
    return abs(lon - round(lon, 3)) <= _FLOAT_NOISE_DEG


def _sharpened(
    ends: tuple[RunwayEnd, RunwayEnd], length_m: float, heading_deg: float | None
) -> tuple[RunwayEnd, RunwayEnd]:
    """Moves both ends east or west, within their rounding, to agree with the published length and heading."""
    course_deg, apart_m = leg(*ends)
    east_m, north_m = apart_m * math.sin(math.radians(course_deg)), apart_m * math.cos(math.radians(course_deg))
    step_m = COARSE_STEP_DEG * METRES_PER_DEGREE * lon_scale(ends[0].lat)
    # Estimates of how far east the second end lies of the first, each with its standard error.
    estimates = [(east_m, step_m / math.sqrt(6) + 0.01)]
    if east_m and length_m > abs(north_m):
        by_length_m = math.copysign(math.sqrt(length_m**2 - north_m**2), east_m)
        estimates.append((by_length_m, _LENGTH_ERROR_M * length_m / max(abs(by_length_m), 1.0)))
    if heading_deg is not None and abs(turn_deg(course_deg, heading_deg)) < 90:
        error_deg = _WHOLE_HEADING_ERROR_DEG if heading_deg.is_integer() else _TENTHS_HEADING_ERROR_DEG
        error_m = math.hypot(north_m * math.radians(error_deg), _LENGTH_ERROR_M)
        estimates.append((length_m * math.sin(math.radians(heading_deg)), error_m))
    weighted = [(value, error**-2) for value, error in estimates if abs(value - east_m) <= step_m]
    shift_m = (sum(value * weight for value, weight in weighted) / sum(weight for _, weight in weighted) - east_m) / 2
    first, second = ends
    return replace(first, lon=moved(first, 270, shift_m).lon), replace(second, lon=moved(second, 90, shift_m).lon)
