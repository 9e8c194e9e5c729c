"""Tells pads on the ground from those on a roof or a platform, which must leave what is under them alone."""

import numpy as np
from msgspec.structs import replace

from scenery_build.airports.frame import AirportFrame
from scenery_build.model.airport import Airport, Helipad
from scenery_build.model.layout import HeightsAt
from scenery_build.model.sources import Repair

ROOF_M = 10.0  # a pad that is published this far above the ground around it stands on something
# The ground is read this far around a pad, so that a slope or a coarse DEM does not pass for a building.
_AROUND_M = 30.0 * np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])


def drop_raised_pads(airport: Airport, dem: HeightsAt) -> tuple[Airport, list[Repair]]:
    """Return the airport with only its pads on the ground, and a repair for each other.

    A heliport that is left with none loses its windsocks and aprons too, since they are up there with the pad.
    """
    supports = [_support(airport, pad, dem) for pad in airport.helipads]
    repairs = [
        Repair("pad-off-ground", f"{airport.ident} {pad.designator}", f"{support}, so the ground is left as it is")
        for pad, support in zip(airport.helipads, supports, strict=True)
        if support
    ]
    if not repairs:
        return airport, []
    pads = tuple(pad for pad, support in zip(airport.helipads, supports, strict=True) if not support)
    if pads or airport.runways or airport.water_runways:
        return replace(airport, helipads=pads), repairs
    return Airport(airport.ident, airport.name, airport.lon, airport.lat), repairs


def _support(airport: Airport, pad: Helipad, dem: HeightsAt) -> str:
    """Return what tells that a pad is off the ground, or "" if nothing does."""
    # Beside runways, the airport's elevation is theirs, and a pad may share their fill.
    height_m = airport.elevation_m if pad.height_m is None and not airport.runways else pad.height_m
    if height_m is None and airport.runways:
        return ""
    ground_m = np.nan_to_num(dem(*AirportFrame(pad.lon, pad.lat).degrees(_AROUND_M).T))
    if height_m is not None and (above_m := height_m - max(ground_m.max(), min(height_m, 0.0))) > ROOF_M:
        return f"it is published {above_m:.0f} m above the ground, as on a roof or a platform"
    if not (airport.runways or height_m or ground_m.any()):
        return "it lies at sea with no published height, as on a platform"
    return ""
