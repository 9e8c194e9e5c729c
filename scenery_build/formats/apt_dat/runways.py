"""The rows of runways, water runways and helipads, from version 850 on."""

from scenery_build.formats.air_rows import designator, heading, number, place
from scenery_build.formats.apt_dat import codes
from scenery_build.formats.runway_checks import MAX_LAND_WIDTH_M, MAX_REACH_M, check_runway
from scenery_build.model.airport import Helipad, Intensity, Reil, Runway, RunwayEnd, SurfaceKind, WaterRunway

# From version 1200, a shoulder's code has its width in metres in the hundreds.
_SHOULDER_WIDTH_STEP = 100


def surface(code: str) -> SurfaceKind:
    """Return the surface of a code; UNKNOWN for one that the format lacks."""
    return codes.SURFACES.get(int(code), SurfaceKind.UNKNOWN)


def roughness(text: str) -> float:
    """Return the field's number, held within 0 for smooth and 1 for rough."""
    return min(1.0, max(0.0, number(text)))


def runway(row: list[str]) -> Runway | WaterRunway:
    """Return the runway of a row 100, which is a water runway if its surface says so."""
    ends = _end(row[8:17]), _end(row[17:26])
    width_m = number(row[1], 0, MAX_REACH_M)
    if int(row[2]) == codes.WATER:
        return water_between(ends, width_m)
    check_runway(ends, width_m)
    shoulder_width_m, shoulder = divmod(int(number(row[3], 0, 9_999)), _SHOULDER_WIDTH_STEP)
    return Runway(
        ends,
        width_m,
        surface(row[2]),
        shoulder=codes.SURFACES.get(shoulder),
        shoulder_width_m=float(shoulder_width_m) or None,
        roughness=roughness(row[4]),
        centre_lights=int(row[5]) > 0,
        edge_lights=codes.EDGE_LIGHTS.get(int(row[6]), Intensity.MEDIUM),
        distance_signs=int(row[7]) > 0,
    )


def water_runway(row: list[str]) -> WaterRunway:
    """Return the water runway of a row 101."""
    first, second = (RunwayEnd(designator(row[at]), *place(row[at + 1], row[at + 2])) for at in (3, 6))
    return water_between((first, second), number(row[1], 0, MAX_REACH_M), buoys=int(row[2]) > 0)


def water_between(ends: tuple[RunwayEnd, RunwayEnd], width_m: float, *, buoys: bool = False) -> WaterRunway:
    """Return a water runway that keeps only the names and places of these ends."""
    check_runway(ends, 0.0)
    first, second = (RunwayEnd(end.designator, end.lon, end.lat) for end in ends)
    return WaterRunway((first, second), width_m, buoys)


def helipad(row: list[str]) -> Helipad:
    """Return the helipad of a row 102."""
    return Helipad(
        row[1].upper(),
        *place(row[2], row[3]),
        heading_deg=heading(row[4]),
        length_m=number(row[5], 1, MAX_LAND_WIDTH_M),
        width_m=number(row[6], 1, MAX_LAND_WIDTH_M),
        surface=surface(row[7]),
        shoulder=codes.SURFACES.get(int(row[9]) % _SHOULDER_WIDTH_STEP),
        edge_lights=int(row[11]) > 0,
    )


def _end(fields: list[str]) -> RunwayEnd:
    return RunwayEnd(
        designator(fields[0]),
        *place(fields[1], fields[2]),
        displaced_m=number(fields[3], 0, MAX_REACH_M),
        stopway_m=number(fields[4], 0, MAX_REACH_M),
        markings=codes.MARKINGS.get(int(fields[5])),
        approach_lights=codes.APPROACH_LIGHTS.get(int(fields[6]), ""),
        touchdown_lights=int(fields[7]) > 0,
        reil=codes.REILS.get(int(fields[8]), Reil.NONE),
    )
