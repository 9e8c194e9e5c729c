"""The lights and shoulders that are usual on a long paved runway, for users who ask for them."""

from msgspec.structs import replace

from scenery_build.airports.runways import INSTRUMENT_LENGTH_M, PAVED
from scenery_build.geometry.courses import leg
from scenery_build.model.airport import Airport, IndicatorKind, Intensity, Origin, Runway, SurfaceKind

JET_LENGTH_M = 1_800.0
APPROACH_LIGHTS = "malsr"


def add_customary_equipment(airport: Airport) -> Airport:
    """Return the airport with the usual shoulders and lights on its long paved runways.

    Every format but OurAirports can list a runway's lights, and is believed when it lists none.
    """
    knows_lights = airport.origin is not Origin.OURAIRPORTS
    return replace(airport, runways=tuple(_equip_runway(runway, knows_lights) for runway in airport.runways))


def _equip_runway(runway: Runway, knows_lights: bool) -> Runway:
    length_m = leg(*runway.ends).length_m
    if runway.closed or runway.surface not in PAVED or length_m < INSTRUMENT_LENGTH_M:
        return runway
    for_jets = length_m >= JET_LENGTH_M
    if for_jets and not runway.shoulder:
        runway = replace(runway, shoulder=SurfaceKind.ASPHALT)
    if knows_lights:
        return runway
    first, second = (
        replace(end, indicator=IndicatorKind.PAPI_LEFT, approach_lights=APPROACH_LIGHTS if for_jets else "")
        for end in runway.ends
    )
    return replace(runway, ends=(first, second), edge_lights=Intensity.HIGH if for_jets else Intensity.MEDIUM)
