"""The project file's [airports.sources] table: which source says what of an airport."""

from pathlib import Path
from typing import Literal

import msgspec

Format = Literal["apt.dat", "dafif", "ourairports"]


class SourceChoice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Overrides for one airport."""

    layout: tuple[Format, ...] | None = None
    heights: tuple[Format, ...] | None = None
    taxiways: Literal["own", "osm"] | None = None
    skip: bool = False
    # True writes its record for the simulator whatever FlightGear has, and False never does.
    simulator_record: bool | None = None


class AirportSources(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # The layout comes from the first of these that has the airport; failing that, from the most detailed source.
    layout: tuple[Format, ...] = ()
    # Each runway end's height comes from the first of these that publishes one; failing that, from the DEM.
    heights: tuple[Format, ...] = ("dafif", "ourairports")
    # FlightGear's data folder, or its apt.dat.gz: `build` ingests the area's airports and navaids from it.
    flightgear_data: Path | None = None
    use_flightgear_data: bool = True
    of: dict[str, SourceChoice] = {}  # by any identifier of the airport

    def choice(self, *idents: str) -> SourceChoice:
        """The overrides for the first of these upper-case identifiers that has any; else none."""
        chosen = {ident.upper(): choice for ident, choice in self.of.items()}
        return next((chosen[ident] for ident in idents if ident in chosen), SourceChoice())
