"""Fixtures: which model stands where, and how it moves. The shipped table, and users' own."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from scenery_build.errors import SettingsError
from scenery_build.runtime.files import shipped
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.toml import read_table

# Names go into file names, STG lines and AC3D files as they are.
_Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}\Z")]
_Part = Annotated[str, msgspec.Meta(pattern=r'^[^"\x00-\x1f]{1,100}\Z')]
_Metres = Annotated[float, msgspec.Meta(ge=-10_000, le=10_000)]
_Radius = Annotated[float, msgspec.Meta(gt=0, le=1_000)]
_Number = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
Point = tuple[_Metres, _Metres, _Metres]  # right, forward, up

Site = Literal[
    "windsock", "lit-windsock", "beacon", "tower", "buoy", "vor", "ndb", "dme", "tacan",
    "localiser", "glide-slope", "outer-marker", "middle-marker", "inner-marker",
]  # fmt: skip


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A box between two corners or, given a radius, a tube between two points."""

    part: _Part
    start: Point = msgspec.field(name="from")
    stop: Point = msgspec.field(name="to")
    colour: Annotated[str, msgspec.Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")] = "#d8d8d8"
    radius_m: _Radius | None = None
    end_radius_m: _Radius | None = None
    sides: Annotated[int, msgspec.Meta(ge=3, le=48)] = 10  # of a tube
    glows: bool = False
    count: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    step: Point = (0.0, 0.0, 0.0)  # from one copy to the next
    around: Annotated[int, msgspec.Meta(ge=1, le=24)] = 1  # copies, evenly round the model's upright axis

    def __post_init__(self) -> None:
        if self.start == self.stop:
            raise ValueError("`from` and `to` must differ")


class Animator(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Its value is property * scale + offset: degrees to turn, or turns a minute to spin, held within the limits.

    A part that shows does so while the value is within them.
    """

    part: _Part
    motion: Literal["turn", "spin", "show"]
    property: Annotated[str, msgspec.Meta(pattern=r"^[\w./\[\]-]+\Z")]
    scale: _Number = 1.0
    offset: _Number = 0.0
    min: _Number | None = None
    max: _Number | None = None
    axis: Point = (0.0, 0.0, 1.0)  # it turns clockwise, seen from where this points
    centre: Point = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        if self.motion == "show" and (not self.scale or (self.min is None and self.max is None)):
            raise ValueError("`show` needs a `min` or a `max`, and a `scale` that is not 0")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")
        if not any(self.axis):
            raise ValueError("`axis` has no direction")


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    shapes: Annotated[tuple[Shape, ...], msgspec.Meta(max_length=1_000)] = ()
    file: Path | None = None
    textures: tuple[Path, ...] = ()  # copied beside the file
    animators: tuple[Animator, ...] = ()
    wires: Annotated[tuple[tuple[_Metres, _Metres], ...], msgspec.Meta(max_length=24)] = ()  # hang here: right, up
    light_m: _Metres | None = None  # the height of an obstacle's one red light, where its top will not do

    def __post_init__(self) -> None:
        if bool(self.shapes) == bool(self.file):
            raise ValueError("give either `shapes` or a `file`")
        parts = sorted({shape.part for shape in self.shapes})
        for animator in self.animators:
            if parts and animator.part not in parts:
                raise ValueError(f"no shape is named {animator.part!r}; the parts are {', '.join(parts)}")


class FixtureTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    sites: dict[Site, str] = {}  # the model that stands there; "" for none
    obstacles: dict[str, str] = {}  # the model for each kind of obstacle; "" for none
    cables: dict[str, str] = {}  # the kind of obstacle that carries each kind of cable; "" for none
    models: dict[_Name, Model] = {}


def fixture_table(settings: AirportSettings) -> FixtureTable:
    """The shipped table with the user's laid over it. Raises SettingsError for a name that none defines."""
    table = FixtureTable()
    for part in [_shipped(), *(read_table(path, FixtureTable) for path in settings.fixture_tables)]:
        table.sites.update(part.sites)
        table.obstacles.update(part.obstacles)
        table.cables.update(part.cables)
        table.models.update(part.models)
    for cable, support in table.cables.items():
        if support and support not in table.obstacles:
            raise SettingsError(
                f"`cables.{cable}` in a fixture table names {support!r}, which is no kind of obstacle. Add it to "
                f"[obstacles], or choose from {', '.join(table.obstacles)}."
            )
    named = [*table.sites.values(), *table.obstacles.values()]
    for name in [*filter(None, named), *(placed.model for placed in settings.models)]:
        if name not in table.models:
            raise SettingsError(
                f"no fixture table defines the model {name!r}. Add [models.{name}] to a file in "
                f"`airports.fixture_tables`, or choose from {', '.join(table.models)}."
            )
    return table


@cache
def _shipped() -> FixtureTable:
    return read_table(shipped("configs/fixtures.toml"), FixtureTable)
