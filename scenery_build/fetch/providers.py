"""The table of address patterns, and the addresses that an area needs from it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec

from scenery_build.geometry.grid import Area, wrapped_lon
from scenery_build.model.sources import SourceKind
from scenery_build.runtime.files import shipped
from scenery_build.settings.toml import read_table

# A bucket also depends on the data just around it.
_MARGIN_DEG = 0.02

_Url = Annotated[str, msgspec.Meta(pattern=r"^https?://[^/\s]+/\S+$")]
# Such a password would be taken for part of the host or the path, and so be shown and sent as that.
_UNESCAPED_PASSWORD = re.compile(r"https?://[^:/]*:.*[][/?#].*@")


class Provider(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: SourceKind
    urls: Annotated[tuple[_Url, ...], msgspec.Meta(min_length=1)]
    fallback_url: _Url | None = None
    tile_deg: Literal[1, 2, 3, 5, 10, 15, 30] | None = None
    legend: str | None = None

    def __post_init__(self) -> None:
        for url in filter(None, (*self.urls, self.fallback_url)):
            if _UNESCAPED_PASSWORD.match(url):
                raise ValueError("in a password, write / ? # [ ] as %2F %3F %23 %5B %5D; in a path, write @ as %40")
            urlsplit(url)  # raises ValueError for a malformed host
            fields = set(re.findall(r"{(.*?)}", url))
            if self.tile_deg and fields != {"lat", "lon"}:
                raise ValueError("with `tile_deg`, each address must hold {lat} and {lon}, and no other field")
            if not self.tile_deg and fields - {"extract"}:
                raise ValueError("without `tile_deg`, an address may hold no field but {extract}")

    def wanted(self, area: Area, extracts: Sequence[str]) -> list[tuple[str, ...]]:
        """For each file, the addresses to try in turn."""
        fillings = [{"extract": name} for name in extracts]
        if self.tile_deg:
            fillings = [_corner_fields(*corner) for corner in sorted(set(_tile_corners(area, self.tile_deg)))]
        files = (
            tuple(_filled(pattern, filling) for pattern in (url, self.fallback_url) if pattern)
            for url in self.urls
            for filling in (fillings if self.tile_deg or "{extract}" in url else [{}])
        )
        return list(dict.fromkeys(files))


def load_providers(path: Path | None) -> dict[str, Provider]:
    """By name: the user's table, or else the shipped one. Raises SettingsError."""
    return read_table(path or shipped("configs/fetch.toml"), dict[str, Provider])


def _filled(pattern: str, fields: dict[str, str]) -> str:
    return re.sub(r"{(.*?)}", lambda field: fields.get(field[1], ""), pattern)


def _corner_fields(west: int, south: int) -> dict[str, str]:
    return {"lat": f"{'S' if south < 0 else 'N'}{abs(south):02d}", "lon": f"{'W' if west < 0 else 'E'}{abs(west):03d}"}


def _tile_corners(area: Area, tile_deg: int) -> Iterator[tuple[int, int]]:
    def corners(low: float, high: float) -> range:
        return range(math.floor(low / tile_deg) * tile_deg, math.ceil(high), tile_deg)

    for box in area.all_boxes():
        west, south, east, north = box.whole_buckets().grown(_MARGIN_DEG, _MARGIN_DEG)
        for lon, lat in product(corners(west, east), corners(max(south, -90), min(north, 90))):
            yield int(wrapped_lon(lon)), lat
