"""The large seas that are cut off from the ocean."""

from functools import cache

import msgspec

from scenery_build.runtime.files import shipped
from scenery_build.settings.toml import read_table


class NamedSea(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    bounds: tuple[int, int, int, int]  # west, south, east and north
    level_m: float


@cache
def named_seas() -> tuple[NamedSea, ...]:
    """Those of the shipped table."""
    return tuple(read_table(shipped("configs/seas.toml"), dict[str, NamedSea]).values())
