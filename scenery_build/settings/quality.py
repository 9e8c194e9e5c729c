"""How much detail to keep: the presets, and what a project file or the command line changes in them."""

from typing import Annotated, Literal

import msgspec

from scenery_build.runtime.files import shipped
from scenery_build.settings.toml import read_table

Preset = Literal["draft", "normal", "fine"]
_Error = Annotated[float, msgspec.Meta(ge=0.25, le=10_000)]
_Triangles = Annotated[int, msgspec.Meta(ge=1_000)]
_Tolerance = Annotated[float, msgspec.Meta(ge=0, le=200)]
_Turn = Annotated[float, msgspec.Meta(ge=10, le=180)]
_Area = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class Quality(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    max_error_m: _Error
    max_triangles: _Triangles  # in one bucket
    path_tolerance_m: _Tolerance
    shore_tolerance_m: _Tolerance
    landcover_tolerance_m: _Tolerance
    landcover_max_turn_deg: _Turn
    landcover_min_area_m2: _Area
    pond_min_area_m2: _Area


class QualityOverrides(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preset: Preset = "normal"
    max_error_m: _Error | None = None
    max_triangles: _Triangles | None = None
    path_tolerance_m: _Tolerance | None = None
    shore_tolerance_m: _Tolerance | None = None
    landcover_tolerance_m: _Tolerance | None = None
    landcover_max_turn_deg: _Turn | None = None
    landcover_min_area_m2: _Area | None = None
    pond_min_area_m2: _Area | None = None

    def resolved(self) -> Quality:
        """The preset, with each value that is given here in place of its own."""
        preset = read_table(shipped("configs/quality.toml"), dict[str, Quality])[self.preset]
        given = {name: value for name in Quality.__struct_fields__ if (value := getattr(self, name)) is not None}
        return msgspec.structs.replace(preset, **given)
