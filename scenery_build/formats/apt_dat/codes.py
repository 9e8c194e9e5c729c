"""apt.dat's numbers for the model's names. Where several share a name, the first is the one written."""

from collections.abc import Mapping
from typing import TypeVar

from scenery_build.model.airport import AirportKind, IndicatorKind, Intensity, Markings, Reil, SurfaceKind

Name = TypeVar("Name")

AIRPORT_KINDS = {1: AirportKind.LAND, 16: AirportKind.SEAPLANE_BASE, 17: AirportKind.HELIPORT}
WATER = 13
SURFACES = {
    **dict.fromkeys((1, 6, 10, *range(20, 39)), SurfaceKind.ASPHALT),
    **dict.fromkeys((2, 7, 11, *range(50, 58)), SurfaceKind.CONCRETE),
    **dict.fromkeys((3, 8), SurfaceKind.GRASS),
    **dict.fromkeys((4, 9), SurfaceKind.DIRT),
    5: SurfaceKind.GRAVEL,
    12: SurfaceKind.LAKEBED,
    14: SurfaceKind.SNOW,
    # Pavement of water must not be paved.
    **dict.fromkeys((15, WATER), SurfaceKind.TRANSPARENT),
}
MARKINGS = {
    0: Markings.NONE,
    1: Markings.VISUAL,
    **dict.fromkeys((2, 6), Markings.NON_PRECISION),  # 6 and 7 are the European styles
    **dict.fromkeys((3, 7), Markings.PRECISION),
    4: Markings.UK_NON_PRECISION,
    5: Markings.UK_PRECISION,
}
EDGE_LIGHTS = dict(enumerate((Intensity.NONE, Intensity.LOW, Intensity.MEDIUM, Intensity.HIGH)))
REILS = dict(enumerate((Reil.NONE, Reil.ALL_ROUND, Reil.ONE_WAY)))
APPROACH_LIGHTS = {
    0: "",
    1: "alsf-1",
    2: "alsf-2",
    3: "calvert",
    4: "calvert-2",
    5: "ssalr",
    6: "ssalf",
    7: "sals",
    8: "malsr",
    9: "malsf",
    10: "mals",
    11: "odals",
    12: "rail",
}
INDICATORS = {
    1: IndicatorKind.VASI,
    2: IndicatorKind.PAPI_LEFT,
    3: IndicatorKind.PAPI_RIGHT,
    4: IndicatorKind.SHUTTLE_PAPI,
    5: IndicatorKind.TRICOLOUR,
    6: IndicatorKind.GUARD,
    7: IndicatorKind.APAPI_LEFT,
    8: IndicatorKind.APAPI_RIGHT,
}
# Rows 50 to 56 give tens of kHz; rows 1050 to 1056 give kHz.
SERVICES = dict(enumerate(("atis", "unicom", "clearance", "ground", "tower", "approach", "departure"), 50))
KHZ_ROW_OFFSET = 1000


def code_of(table: Mapping[int, Name], name: Name | None, otherwise: int = 0) -> int:
    """Return the first code that a table has for a name, or `otherwise`."""
    return next((code for code, known in table.items() if known == name), otherwise)
