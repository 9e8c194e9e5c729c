"""How buildings look where OpenStreetMap does not say. The shipped table, and users' own."""

from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec.structs import asdict

from scenery_build.errors import SettingsError
from scenery_build.runtime.files import shipped
from scenery_build.settings.objects import ObjectSettings
from scenery_build.settings.toml import read_table

ATLAS_ROWS = 16_384

RoofShape = Literal["flat", "gabled", "hipped", "pyramid"]
_Row = Annotated[int, msgspec.Meta(ge=0, le=ATLAS_ROWS)]
_Metres = Annotated[float, msgspec.Meta(ge=1, le=1_000)]
_Area = Annotated[float, msgspec.Meta(ge=0, le=1e7)]
_SOME = msgspec.Meta(min_length=1, max_length=256)
_Names = Annotated[tuple[str, ...], _SOME]


class AtlasStrip(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A band of FlightGear's atlas of facades, which repeats sideways."""

    rows: tuple[_Row, _Row]  # of pixels: the top, then the bottom
    width_m: _Metres
    storeys: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0  # with none, it is stretched over the whole wall
    tags: tuple[str, ...] = ()  # the values of building:material, or of roof:material and roof:colour, that choose it
    plain_row: _Row | None = None  # one without windows, for gables; by default the top
    listed: Annotated[int, msgspec.Meta(ge=0, le=5)] = 0  # the texture that stands for it in a building list


class BuildingKind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    wall_heights: Annotated[tuple[tuple[_Area, _Metres], ...], _SOME]  # from each area of footprint
    walls: _Names
    tags: tuple[str, ...] = ()
    tall_walls: _Names = ("balconies", "dark-bands", "pink-grid", "tan-grid")
    roofs: Annotated[tuple[RoofShape, ...], _SOME] = ("flat",)
    pitch_deg: Annotated[float, msgspec.Meta(ge=1, le=80)] = 27.0
    widest_pitched_m: _Metres = 22.0  # a wider building's roof is flat, unless it is tagged
    roofings: _Names = ("slate", "zinc")
    flat_roofings: _Names = ("felt", "gravel", "zinc")
    open_sided: bool = False


class BuildingTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A user's table gives only what it changes. The defaults here stand for "not given"."""

    storey_m: _Metres = 0.0
    red_light_from_m: Annotated[float, msgspec.Meta(ge=1)] = 0.0
    kind_by_area: Annotated[tuple[tuple[_Area, str], ...], _SOME] = ()
    roof_shapes: dict[RoofShape, tuple[str, ...]] = {}
    kinds: dict[str, BuildingKind] = {}
    walls: dict[str, AtlasStrip] = {}
    roofings: dict[str, AtlasStrip] = {}


def building_table(settings: ObjectSettings) -> BuildingTable:
    """Return the shipped table with the user's laid over it. Raises SettingsError for a name that none defines."""
    merged = asdict(_shipped())
    for path in settings.building_tables:
        for name, given in asdict(read_table(path, BuildingTable)).items():
            merged[name] = merged[name] | given if isinstance(given, dict) else given or merged[name]
    table = BuildingTable(**merged)
    _require_defined([name for _, name in table.kind_by_area], "kind_by_area", table, "kinds")
    for name, kind in table.kinds.items():
        _require_defined([*kind.walls, *kind.tall_walls], f"kinds.{name}", table, "walls")
        _require_defined([*kind.roofings, *kind.flat_roofings], f"kinds.{name}", table, "roofings")
    return table


def _require_defined(names: list[str], place: str, table: BuildingTable, section: str) -> None:
    defined = getattr(table, section)
    for name in names:
        if name not in defined:
            raise SettingsError(
                f"`{place}` names {name!r}, which no building table has under [{section}]. Add it to a file in "
                f"`object_rules.building_tables`, or choose from {', '.join(defined)}."
            )


@cache
def _shipped() -> BuildingTable:
    return read_table(shipped("configs/buildings.toml"), BuildingTable)
