"""The project file's [object_rules] table."""

from pathlib import Path
from typing import Annotated

import msgspec

from scenery_build.geometry.grid import Box

_OsmId = Annotated[str, msgspec.Meta(pattern=r"^(node|way|relation)/-?[0-9]+\Z")]
_Lon = Annotated[float, msgspec.Meta(ge=-180, le=180)]
_Lat = Annotated[float, msgspec.Meta(ge=-90, le=90)]


class LeftOutArea(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    bounds: tuple[float, float, float, float] | None = None  # west, south, east, north
    outline: Annotated[tuple[tuple[_Lon, _Lat], ...], msgspec.Meta(min_length=3)] | None = None

    def __post_init__(self) -> None:
        if (self.bounds is None) == (self.outline is None):
            raise ValueError("give either `bounds` or an `outline`")
        if self.bounds:
            Box.checked(*self.bounds)


class ObjectSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # Read after the shipped table, in order; an entry replaces an earlier one of its name.
    building_tables: tuple[Path, ...] = ()
    # In one bucket. Past these the least conspicuous buildings are left out, or drawn as boxes.
    max_buildings: Annotated[int, msgspec.Meta(ge=0)] = 200_000
    max_mesh_triangles: Annotated[int, msgspec.Meta(ge=0)] = 500_000
    leave_out: tuple[_OsmId, ...] = ()
    leave_out_areas: tuple[LeftOutArea, ...] = ()
