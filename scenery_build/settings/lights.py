"""Light systems: the shipped table, and users' own."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from scenery_build.errors import SettingsError
from scenery_build.runtime.files import shipped
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.materials import known_materials
from scenery_build.settings.toml import read_table

_Offset = Annotated[float, msgspec.Meta(ge=-5_000, le=5_000)]
_Spacing = Annotated[float, msgspec.Meta(ge=1, le=5_000)]
# FlightGear draws nothing, or fails, on other counts.
_LAMP_COUNTS = {
    "RWY_VASI_LIGHTS": ({4, 6, 12}, "4, 6 or 12"),
    **dict.fromkeys(
        ("RWY_ODALS_LIGHTS", "RWY_GUARD_LIGHTS", "RWY_YELLOW_PULSE_LIGHTS"), (range(2, 2**31), "2 or more")
    ),
}


def _check_material(material: str) -> None:
    if not material.startswith("RWY_") or material not in known_materials():
        raise ValueError(f"{material!r} is not one of FlightGear's lights, such as RWY_WHITE_LIGHTS")


class LightRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Bars of lamps across a system's axis, as the arriving pilot sees them."""

    material: str
    out_m: _Offset = 0.0  # of the first bar, toward the pilot
    bars: Annotated[int, msgspec.Meta(ge=1, le=200)] = 1
    step_m: _Offset = 30.0  # from one bar to the next
    right_m: Annotated[tuple[_Offset, ...], msgspec.Meta(min_length=1, max_length=100)] = (0.0,)  # of each lamp
    from_edge: bool = False  # right_m counts from the runway's edge on that side
    mirrored: bool = False
    all_round: bool = False

    def __post_init__(self) -> None:
        _check_material(self.material)


class System(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rows: Annotated[tuple[LightRow, ...], msgspec.Meta(max_length=100)]

    def __post_init__(self) -> None:
        for material, (counts, in_words) in _LAMP_COUNTS.items():
            rows = [row for row in self.rows if row.material == material]
            if rows and sum(row.bars * len(row.right_m) * (1 + row.mirrored) for row in rows) not in counts:
                raise ValueError(f"a system needs {in_words} lamps of {material}")


class String(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Lamps along a taxiway's line."""

    materials: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]  # taken in turn
    spacing_m: _Spacing
    seen: Literal["all-round", "along", "forward", "across"] = "all-round"

    def __post_init__(self) -> None:
        for material in self.materials:
            _check_material(material)


class LightTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    systems: dict[str, System] = {}
    strings: dict[int, String] = {}  # by apt.dat's code


def light_table(settings: AirportSettings) -> LightTable:
    """The shipped table with the user's laid over it. Raises SettingsError for a system that none defines."""
    table = LightTable()
    for part in [_shipped(), *map(_read, settings.light_tables)]:
        table.systems.update(part.systems)
        table.strings.update(part.strings)
    for end, name in settings.approach_lights.items():
        if name and name not in table.systems:
            raise SettingsError(
                f"`airports.approach_lights` gives {end} the system {name!r}, which no light table defines. "
                f"The choices are {', '.join(table.systems)}."
            )
    return table


def _read(path: Path) -> LightTable:
    return read_table(path, LightTable)


@cache
def _shipped() -> LightTable:
    return _read(shipped("configs/lights.toml"))
