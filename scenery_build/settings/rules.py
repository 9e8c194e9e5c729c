"""The rules that turn OpenStreetMap's tags into layers and materials."""

import difflib
import functools
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from scenery_build.errors import SettingsError
from scenery_build.runtime.files import shipped
from scenery_build.settings.materials import known_materials
from scenery_build.settings.toml import read_table

_Width = Annotated[float, msgspec.Meta(ge=0.5, le=500)]
_Values = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class Rule(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    tags: Annotated[dict[str, _Values], msgspec.Meta(min_length=1)]  # any one of them is enough
    material: str
    rank: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 0

    def __post_init__(self) -> None:
        self.material = material_named(self.material)


class LineRule(Rule, kw_only=True):
    layer: Literal["road", "railway", "waterway", "taxiway"]
    width_m: _Width = 0.0  # a taxiway with none is made to suit its runways
    width_range_m: tuple[_Width, _Width] | None = None  # within which a `width` tag is believed

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.width_m and self.layer != "taxiway":
            raise ValueError(f"a {self.layer} needs `width_m`")


class AreaRule(Rule, kw_only=True):
    layer: Literal["lake", "river", "landuse", "apron"]


class Rules(msgspec.Struct, forbid_unknown_fields=True):
    """In each list, the first rule that matches is used."""

    lines: tuple[LineRule, ...] = msgspec.field(default=(), name="line")
    areas: tuple[AreaRule, ...] = msgspec.field(default=(), name="area")


def load_rules(path: Path | None = None) -> Rules:
    rules = read_table(path or shipped("configs/osm.toml"), Rules)
    if not (rules.lines or rules.areas):
        raise SettingsError(f"{path} has no [[line]] or [[area]] rule.")
    return rules


def material_named(name: str) -> str:
    """FlightGear's spelling of a name in any letter case. Raises ValueError for one that it would draw blank."""
    spellings = _spellings()
    if material := spellings.get(name.strip().lower()):
        return material
    nearest = difflib.get_close_matches(name[:60].lower(), spellings, 1)
    remedy = f"did you mean {spellings[nearest[0]]}" if nearest else "use one such as Grassland, Town or Lake"
    raise ValueError(f"FlightGear has no material {name[:60]!r}; {remedy}")


@functools.cache
def _spellings() -> dict[str, str]:
    return {material.lower(): material for material in sorted(known_materials())}
