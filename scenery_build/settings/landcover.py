"""The project file's [landcover] table: which source shows over which, and in what materials."""

from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec.structs import force_setattr

from scenery_build.model.mesh import WATER
from scenery_build.settings.rules import material_named


class CoverSource(StrEnum):
    DRAWN_POLYGONS = "drawn polygons"  # ingested with a material each
    CLASS_POLYGONS = "class polygons"  # ingested with a legend
    AIRFIELDS = "airfields"
    CLIFFS = "cliffs"
    FINE_RASTERS = "fine rasters"
    LAND_USE = "land use"  # OpenStreetMap's, but for the materials that have a place of their own
    STREETS = "streets"
    COARSE_RASTERS = "coarse rasters"


# These are worked out and not ingested, so leaving one out of the order loses no data.
_OPTIONAL = {CoverSource.AIRFIELDS, CoverSource.CLIFFS, CoverSource.STREETS}
_ORDER = (
    *(
        "drawn polygons",
        "DryLake",
        "Gravel",
        "Sand",
        "GolfCourse",
        "airfields",
        "Glacier",
        "OpenMining",
        "Cemetery",
        "Greenspace",
    ),
    *("Industrial", "Vineyard", "Orchard", "class polygons", "cliffs", "fine rasters", "land use", "streets"),
    "coarse rasters",
)


class LandCoverSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    order: tuple[str, ...] = _ORDER  # the winner first; a material stands for OpenStreetMap's land use of it
    materials: dict[str, str] = {}  # what is drawn in place of a material, or for a class by its number
    cliff_slope_deg: Annotated[float, msgspec.Meta(ge=20, le=90)] = 50.0

    def __post_init__(self) -> None:
        order = tuple(map(_source_or_material, self.order))
        if twice := sorted({entry for entry in order if order.count(entry) > 1}):
            raise ValueError(f"`order` has {twice[0]!r} twice")
        if missing := [f'"{source}"' for source in CoverSource if source not in order and source not in _OPTIONAL]:
            raise ValueError(f"`order` must have a place for {', '.join(missing)}")
        force_setattr(self, "order", order)
        force_setattr(
            self, "materials", {_class_or_land(old): _land(new) for old, new in sorted(self.materials.items())}
        )


def _source_or_material(entry: str) -> str:
    if (name := entry.lower().replace("_", " ")) in list(CoverSource):
        return name
    try:
        return material_named(entry)
    except ValueError as error:
        raise ValueError(f"in `order`, {error}; or one of the sources: {', '.join(CoverSource)}") from None


def _class_or_land(name: str) -> str:
    return str(int(name)) if name.isascii() and name.isdigit() else _land(name)


def _land(name: str) -> str:
    if (material := material_named(name)) in WATER:
        raise ValueError(f"{material} is water, which has to be levelled; change it in a legend or in the OSM rules")
    return material
