"""The table of DAFIF's and OurAirports' surface and light codes."""

import re
from functools import cache

import msgspec

from scenery_build.model.airport import IndicatorKind, Intensity, SurfaceKind
from scenery_build.runtime.files import shipped
from scenery_build.settings.toml import read_table


class DafifLights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    touchdown: frozenset[int]
    centre: frozenset[int]
    reil: frozenset[int]
    edge: dict[Intensity, frozenset[int]]
    indicator: dict[IndicatorKind, frozenset[int]]
    approach: dict[str, frozenset[int]]
    with_code: dict[int, dict[str, str]]


class AirportCodes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    surfaces: dict[SurfaceKind, tuple[str, ...]]
    dafif_lights: DafifLights

    def surface(self, description: str) -> SurfaceKind:
        """By the first word of the description that the table knows; UNKNOWN if it knows none."""
        for word in re.findall(r"\w+", description.upper()):
            for kind, beginnings in self.surfaces.items():
                if word.startswith(beginnings):
                    return kind
        return SurfaceKind.UNKNOWN


@cache
def airport_codes() -> AirportCodes:
    """The shipped table."""
    return read_table(shipped("configs/airport-codes.toml"), AirportCodes)
