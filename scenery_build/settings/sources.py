"""The options of `ingest`, which the command line and the project file's [[source]] tables share."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from scenery_build.geometry.grid import Area, Box
from scenery_build.model.sources import SourceKind

# A bucket also depends on the data around it.
_MARGIN_DEG = 0.25


class IngestOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    crs: str | None = None
    water: bool = False
    legend: str | None = None  # a built-in legend's name, or a file's path
    unit: Literal["m", "ft"] | None = None
    priority: Annotated[int, msgspec.Meta(ge=-1_000_000, le=1_000_000)] = 0
    rules: Path | None = None
    credit: str | None = None
    swap_axes: bool = False
    on_ground: bool = False  # a model whose height is given above the sea stands on the ground instead
    name: Annotated[str, msgspec.Meta(min_length=1)] | None = None  # of the source, in place of one made from its path
    bounds: tuple[float, float, float, float] | None = None  # only what the tiles here need is stored

    def __post_init__(self) -> None:
        if self.bounds:
            Box.checked(*self.bounds)

    @property
    def served(self) -> Box | None:
        """The buckets that can be built from what is stored."""
        return Box.checked(*self.bounds).whole_buckets() if self.bounds else None

    @property
    def kept(self) -> Box | None:
        """What is stored: `served` and a margin. None for all of the source."""
        return self.served and self.served.grown(_MARGIN_DEG, _MARGIN_DEG)


def bounds_around(area: Area | None) -> tuple[float, float, float, float] | None:
    """Return the `bounds` that serve a whole area; None if there is none, or if it goes round the globe."""
    if area is None:
        return None
    west, south, east, north = zip(*area.all_boxes(), strict=True)
    around = Box(min(west), min(south), max(east), max(north))
    return around.sides() if around.east - around.west < 360 else None


_OPTIONS_OF_KIND = {
    SourceKind.OSM: ("crs", "swap_axes", "rules", "credit", "name"),
    SourceKind.COASTLINE: ("crs", "swap_axes", "water", "bounds", "credit", "name"),
    SourceKind.LANDCOVER: ("crs", "swap_axes", "legend", "bounds", "priority", "credit", "name"),
    SourceKind.DEM: ("crs", "swap_axes", "unit", "bounds", "priority", "credit", "name"),
    SourceKind.AIRPORTS: ("bounds", "priority", "credit", "name"),
    SourceKind.MODELS: ("on_ground", "credit", "name"),
    SourceKind.PATCHES: ("crs", "swap_axes", "credit", "name"),
}


class SourceTable(IngestOptions, frozen=True, kw_only=True):
    """One run of `ingest`."""

    kind: SourceKind
    paths: Annotated[tuple[Path, ...], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        super().__post_init__()
        if (allowed := _OPTIONS_OF_KIND.get(self.kind)) is None:
            raise ValueError('scenery to match is no [[source]]: name it at the top of the file, as match = ["DIR"]')
        for field in msgspec.structs.fields(IngestOptions):
            if field.name not in allowed and getattr(self, field.name) != field.default:
                raise ValueError(f"`{field.name}` does not apply to {self.kind}, which takes {', '.join(allowed)}")

    @property
    def options(self) -> IngestOptions:
        """Without its kind and paths."""
        return IngestOptions(**{name: getattr(self, name) for name in IngestOptions.__struct_fields__})
