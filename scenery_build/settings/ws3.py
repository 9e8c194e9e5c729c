"""How materials become the land classes and line materials of World Scenery 3.0."""

from functools import cache

import msgspec

from scenery_build.runtime.files import shipped
from scenery_build.settings.toml import read_table


class Ws3Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    other_class: int
    narrow: frozenset[str]
    classes: dict[int, frozenset[str]]
    lines: dict[str, str]

    def class_of(self, material: str) -> int:
        """The land class that a material is drawn as."""
        return next((number for number, names in self.classes.items() if material in names), self.other_class)


@cache
def ws3_table() -> Ws3Table:
    """The shipped table."""
    return read_table(shipped("configs/ws3.toml"), Ws3Table)
