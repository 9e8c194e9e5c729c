"""The rules for bridges, jetties, obstacles, cables and street lamps: the shipped table, and users' own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from scenery_build.runtime.files import shipped
from scenery_build.settings.rules import material_named
from scenery_build.settings.toml import read_table

_Size = Annotated[float, msgspec.Meta(ge=0.01, le=15)]
_Spacing = Annotated[float, msgspec.Meta(ge=15, le=1_000)]
_Height = Annotated[float, msgspec.Meta(ge=0, le=2_000)]
# A gentler approach would reach farther than the margin within which a sector's roads are exact.
_Grade = Annotated[float, msgspec.Meta(ge=0.02, le=0.5)]
_Count = Annotated[int, msgspec.Meta(ge=0)]


class _Drawn(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    material: str

    def __post_init__(self) -> None:
        self.material = material_named(self.material)


class BridgeRules(_Drawn, kw_only=True):
    over_road_m: _Size
    over_railway_m: _Size
    over_water_m: _Size
    road_grade: _Grade
    railway_grade: _Grade
    steepest_grade: _Grade
    depth_m: _Size
    parapet_m: _Size
    pier_spacing_m: _Spacing


class JettyRules(_Drawn, kw_only=True):
    above_water_m: _Size


class ObstacleRules(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    lit_from_m: _Height
    tallest_m: _Height
    most_in_bucket: _Count


class CableRules(_Drawn, kw_only=True):
    sag: Annotated[float, msgspec.Meta(ge=0, le=0.2)]
    thickness_m: _Size


class LampRules(_Drawn, kw_only=True):
    spacing_m: _Spacing
    height_m: _Height
    main_road_rank: _Count
    towns: tuple[str, ...]
    most_in_bucket: _Count

    def __post_init__(self) -> None:
        super().__post_init__()
        self.towns = tuple(map(material_named, self.towns))


class StructureRules(msgspec.Struct, forbid_unknown_fields=True):
    bridges: BridgeRules
    jetties: JettyRules
    obstacles: ObstacleRules
    cables: CableRules
    lamps: LampRules


class _SomeRules(msgspec.Struct, forbid_unknown_fields=True):
    bridges: BridgeRules | None = None
    jetties: JettyRules | None = None
    obstacles: ObstacleRules | None = None
    cables: CableRules | None = None
    lamps: LampRules | None = None


def structure_rules(paths: Sequence[Path] = ()) -> StructureRules:
    """The shipped rules, with each table that these files have in place of the one before."""
    rules = _shipped()
    for path in paths:
        given = msgspec.structs.asdict(read_table(path, _SomeRules))
        rules = msgspec.structs.replace(rules, **{name: table for name, table in given.items() if table})
    return rules


@cache
def _shipped() -> StructureRules:
    return read_table(shipped("configs/structures.toml"), StructureRules)
