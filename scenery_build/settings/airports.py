"""The project file's [airports] table."""

from pathlib import Path
from typing import Annotated

import msgspec

from scenery_build.settings.airport_sources import AirportSources


class PlacedFixture(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One of a fixture table's models, standing on the finished ground."""

    model: str
    lon: Annotated[float, msgspec.Meta(ge=-180, le=180)]
    lat: Annotated[float, msgspec.Meta(ge=-90, le=90)]
    heading_deg: Annotated[float, msgspec.Meta(ge=-360, le=360)] = 0.0
    above_ground_m: Annotated[float, msgspec.Meta(ge=-1_000, le=10_000)] = 0.0


class AirportSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # Read after the shipped tables, in order; an entry replaces an earlier one of its name.
    light_tables: tuple[Path, ...] = ()
    fixture_tables: tuple[Path, ...] = ()
    models: tuple[PlacedFixture, ...] = ()
    # A runway's end, such as "KHYA 15", and the system there; "" for none.
    approach_lights: dict[Annotated[str, msgspec.Meta(pattern=r"^[^a-z\s]+ \S+$")], str] = {}
    customary_taxiways: bool = True  # draw the usual lines, lights and signs where the source has none
    customary_equipment: bool = False  # give long paved runways the usual lights and shoulders, true or not
    sources: AirportSources = msgspec.field(default_factory=AirportSources)
