"""The rules that turn OpenStreetMap's tags into layers and materials."""

import difflib
import functools
from pathlib import Path
from typing import Annotated

import msgspec

from scenery_build.errors import SettingsError
from scenery_build.model.layers import EMPTY_VALUES, Layer
from scenery_build.runtime.files import shipped
from scenery_build.settings.materials import known_materials
from scenery_build.settings.toml import read_table

ANY_VALUE = "*"

_Width = Annotated[float, msgspec.Meta(ge=0.5, le=500)]
_Values = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
TagChoices = dict[str, _Values]

_NEEDING_WIDTH = (Layer.ROAD, Layer.RAILWAY, Layer.WATERWAY)
_LINE_LAYERS = (*_NEEDING_WIDTH, Layer.TAXIWAY)
_AREA_LAYERS = (Layer.LAKE, Layer.RIVER, Layer.LANDUSE, Layer.APRON)
_SET_OTHERWISE = ("name", "version", "kind", "material", "rank")


class Rule(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    tags: Annotated[TagChoices, msgspec.Meta(min_length=1)]  # any one of them is enough
    also: TagChoices = {}  # each of these keys is needed too
    unless: TagChoices = {}  # any one of them bars it
    layer: Layer
    kind: str = ""
    material: str = ""
    rank: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 0
    width_m: _Width = 0.0  # a taxiway with none is made to suit its runways
    width_range_m: tuple[_Width, _Width] | None = None  # within which a `width` tag is believed

    def __post_init__(self) -> None:
        if "version" not in self.layer.attributes:
            raise ValueError(f"the layer {self.layer} does not come from OpenStreetMap")
        for name in ("material", "rank", "width_m"):
            if getattr(self, name) and name not in self.layer.attributes:
                raise ValueError(f"the layer {self.layer} has no `{name}`")
        if not self.width_m and self.layer in _NEEDING_WIDTH:
            raise ValueError(f"a {self.layer} needs `width_m`")
        if "material" in self.layer.attributes:
            if not self.material:
                raise ValueError("Add the setting `material`")
            self.material = material_named(self.material)

    @property
    def rivals(self) -> tuple[Layer, ...]:
        """The layers, its own among them, of which an object joins only one."""
        return next((layers for layers in (_LINE_LAYERS, _AREA_LAYERS) if self.layer in layers), (self.layer,))


class Rules(msgspec.Struct, forbid_unknown_fields=True):
    points: tuple[Rule, ...] = msgspec.field(default=(), name="point")
    lines: tuple[Rule, ...] = msgspec.field(default=(), name="line")
    areas: tuple[Rule, ...] = msgspec.field(default=(), name="area")
    # For a flag, the tags that set it; for a text or a number, the keys to try in turn.
    attributes: dict[str, TagChoices | _Values] = {}

    def __post_init__(self) -> None:
        for shape, rules, barred in (
            ("point", self.points, _LINE_LAYERS + _AREA_LAYERS),
            ("line", self.lines, _AREA_LAYERS),
            ("area", self.areas, _LINE_LAYERS),
        ):
            if wrong := [rule.layer for rule in rules if rule.layer in barred]:
                raise ValueError(f"the layer {wrong[0]} holds no {shape}s, so a [[{shape}]] rule cannot name it")
        for name, tags in self.attributes.items():
            if name not in EMPTY_VALUES or name in _SET_OTHERWISE:
                raise ValueError(f"`attributes.{name}` is not an attribute that tags can set")
            if isinstance(tags, dict) != (is_flag := isinstance(EMPTY_VALUES[name], bool)):
                raise ValueError(f"`attributes.{name}` must be {'a table of tags' if is_flag else 'a list of keys'}")


def load_rules(path: Path | None = None) -> Rules:
    """A user's rules, or ours. The attributes that a user's file does not mention are read as in ours."""
    ours = _shipped_rules()
    if path is None:
        return ours
    rules = read_table(path, Rules)
    if not (rules.points or rules.lines or rules.areas):
        raise SettingsError(f"{path} has no [[point]], [[line]] or [[area]] rule.")
    rules.attributes = ours.attributes | rules.attributes
    return rules


@functools.cache
def _shipped_rules() -> Rules:
    return read_table(shipped("configs/osm.toml"), Rules)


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
