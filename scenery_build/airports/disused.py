"""Closed runways and airports. Their pavement lies on the ground as it is, unmarked and unlit."""

from scenery_build.airports.frame import HIGHEST_LATITUDE_DEG, AirportFrame
from scenery_build.airports.pavements import paved_areas, plain_pavement
from scenery_build.airports.runways import strips_of
from scenery_build.model.airport import Airport, SurfaceKind
from scenery_build.model.layout import Pavement


def disused_pavements(airport: Airport, frame: AirportFrame) -> list[Pavement]:
    """Return the closed runways, and a closed airport's taxiways and aprons, in metres and lowest first."""
    if (
        not (airport.is_closed or any(runway.closed for runway in airport.runways))
        or abs(frame.lat) > HIGHEST_LATITUDE_DEG
    ):
        return []
    areas = paved_areas(frame, airport.pavements) if airport.is_closed and airport.pavements else []
    return areas + [
        plain_pavement(strip.surface, strip.outline(), strip.axis.heading_deg)
        for strip in strips_of(airport, frame, closed=True)
        if strip.surface is not SurfaceKind.TRANSPARENT
    ]
