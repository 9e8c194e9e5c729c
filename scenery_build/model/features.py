"""Vector features, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Geometries, Ints
from scenery_build.model.layers import EMPTY_VALUES, Layer

__all__ = ["Features", "Layer", "OsmEditions", "attribute_column"]

_DTYPES: dict[type, type] = {str: object, bytes: object, bool: np.bool_, int: np.int64, float: np.float64}


@dataclass(frozen=True)
class Features:
    """Each attribute of model/layers.py reads as a column, such as `roads.width_m`; empty where a layer lacks it."""

    layer: Array  # of str, a Layer's value
    key: Array  # of str, the source's own id, such as "way/123"; a layer holds each key once
    geometry: Geometries  # in WGS 84 degrees, rounded to 1e-7, within -180..180
    attributes: dict[str, Array]

    def __getattr__(self, name: str) -> Array:
        if name not in EMPTY_VALUES:
            raise AttributeError(f"features have no attribute {name}")
        if name in self.attributes:
            return self.attributes[name]
        return attribute_column(name, len(self), EMPTY_VALUES[name])

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Features":
        attributes = {name: column[rows] for name, column in self.attributes.items()}
        return Features(self.layer[rows], self.key[rows], self.geometry[rows], attributes)

    @classmethod
    def of(
        cls, geometry: Sequence[object] | Geometries, layer: object = "", key: object = "", **attributes: object
    ) -> "Features":
        """Each column is one value for all rows or a value for each; those left out are empty."""
        if unknown := attributes.keys() - EMPTY_VALUES.keys():
            raise TypeError(f"features have no attribute {', '.join(sorted(unknown))}")
        count = len(geometry)
        columns = {name: attribute_column(name, count, values) for name, values in attributes.items()}
        return cls(_column(object, count, layer), _column(object, count, key), np.array(geometry, object), columns)

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        """The rows of all the parts, in order."""
        parts = parts or [cls.of([])]

        def whole(name: str) -> Array:
            return np.concatenate([getattr(part, name) for part in parts])

        names = sorted({name for part in parts for name in part.attributes})
        return cls(whole("layer"), whole("key"), whole("geometry"), {name: whole(name) for name in names})


class OsmEditions(NamedTuple):
    """Some of the OSM objects that a source holds, whether or not they gave features."""

    kind: str  # "node", "way" or "relation"
    ids: Ints
    versions: Ints  # 0 if unknown
    is_whole: Bools  # the source has all its nodes or members


def attribute_column(name: str, count: int, values: object) -> Array:
    """An array of the attribute's type, from one value for all rows or a value for each."""
    return _column(_DTYPES[type(EMPTY_VALUES[name])], count, values)


def _column(dtype: type, count: int, values: object) -> Array:
    column: Array = np.empty(count, dtype)
    column[:] = values
    return column
