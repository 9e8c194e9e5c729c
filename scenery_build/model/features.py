"""Vector features, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats, Geometries, Ints


class Layer(StrEnum):
    ROAD = "road"  # whole lines, as are the next three
    RAILWAY = "railway"
    WATERWAY = "waterway"  # drawn downstream
    TAXIWAY = "taxiway"
    LAKE = "lake"  # whole valid polygons, as are the next four
    RIVER = "river"  # flowing water drawn as an area
    LANDUSE = "landuse"
    APRON = "apron"
    PATCH = "patch"
    LAND = "land"  # valid polygons, each within one whole degree; they may overlap


@dataclass(frozen=True)
class Features:
    """Geometry is in WGS 84 degrees, rounded to 1e-7, within -180..180."""

    layer: Array  # of str, a Layer's value
    key: Array  # of str, the source's own id, such as "way/123"; a layer holds each key once
    name: Array  # of str, "" if it has none
    material: Array  # of str; "" for land, and for a patch that sets only a height
    rank: Ints  # where two features of a layer overlap, the higher shows
    width_m: Floats  # of a line; else 0
    height_m: Floats  # that a patch sets; else NaN
    off_ground: Bools  # a bridge, tunnel or culvert, which leaves the ground alone
    geometry: Geometries

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Features":
        return Features(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def of(cls, geometry: Sequence[object] | Geometries, **columns: object) -> "Features":
        """Each column is one value for all rows or a value for each; those left out are empty."""
        filled: dict[str, Array] = {}
        for name, (empty, dtype) in _COLUMNS.items():
            filled[name] = np.empty(len(geometry), dtype)
            filled[name][:] = columns.pop(name, empty)
        if columns:
            raise TypeError(f"features have no column {', '.join(columns)}")
        return cls(**filled, geometry=np.array(geometry, dtype=object))

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        parts = parts or [cls.of([])]
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))


_COLUMNS: dict[str, tuple[object, type]] = {
    "layer": ("", object),
    "key": ("", object),
    "name": ("", object),
    "material": ("", object),
    "rank": (0, np.int64),
    "width_m": (0.0, np.float64),
    "height_m": (np.nan, np.float64),
    "off_ground": (False, np.bool_),
}
