"""A raster's pixels as heights or classes, read a window at a time."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from affine import Affine

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.ingest.projection import Projection, crs_text, missing_crs
from scenery_build.settings.sources import IngestOptions

MAX_SIDE = 5_000_000
_PATCH_ROWS, _PATCH_COLUMNS = 1024, 4096


@dataclass(frozen=True)
class Quantity:
    """What a raster's numbers stand for."""

    convert: Callable[[Array], Array]  # from the file's own values
    no_data: np.generic
    outside: np.generic  # the file's footprint
    is_continuous: bool
    finest_per_degree: int

    def has_data(self, values: Array) -> Array:
        """A mask of the converted values that are real."""
        return np.isfinite(values) if self.is_continuous else values != self.no_data


def projection_of(dataset: Any, options: IngestOptions, label: str) -> Projection:
    """From --crs, or else the file. Raises InputError if neither gives one."""
    if not (options.crs or dataset.crs):
        raise missing_crs(label)
    return Projection(options.crs or crs_text(dataset.crs), label)


class Pixels:
    def __init__(self, dataset: Any, projection: Projection, quantity: Quantity, *, swap_axes: bool) -> None:
        self._dataset, self.projection, self.quantity = dataset, projection, quantity
        self.columns: int = dataset.width
        self.rows: int = dataset.height
        if max(self.columns, self.rows) > MAX_SIDE:
            raise InputError(f"{projection.label} is over {MAX_SIDE:,} pixels a side, which is the limit. Split it.")
        t = dataset.transform
        self.transform = Affine(t.d, t.e, t.f, t.a, t.b, t.c) if swap_axes else t
        self._held: tuple[range, range, Array] = range(0), range(0), np.empty(0)
        self._read_mask: Callable[..., Array] | None = None
        if any(flag.name == "per_dataset" for flag in dataset.mask_flag_enums[0]):
            self._read_mask = functools.partial(dataset.read_masks, 1)
        elif dataset.count == 2 and dataset.colorinterp[1].name == "alpha":
            # GDAL makes a mask of an alpha band only if that is uint8 or uint16, which few DEMs are.
            self._read_mask = functools.partial(dataset.read, 2)
        projection.check_degrees(*self.place(np.array([0.5, self.columns - 0.5]), np.array([0.5, self.rows - 0.5])))

    def place(self, column: Floats, row: Floats) -> tuple[Floats, Floats]:
        """The file's own coordinates of positions in it, which count from the corner of its first pixel."""
        return apply_affine(self.transform, column, row)

    def read(self, rows: range, columns: range) -> Array:
        """Converted values, indexed [row, column] in the file's own order."""
        raw = self._raw(rows, columns)
        if not self._read_mask:
            return self.quantity.convert(raw)
        shown = self._read_mask(window=_window(rows, columns)) > 0
        values = np.full(raw.shape, self.quantity.no_data)
        if shown.any():
            values[shown] = self.quantity.convert(raw[shown])
        return values

    def patches(self) -> Iterator[tuple[range, range]]:
        """Rows and columns that cover the file in its own order, less what a sparse GeoTIFF never wrote."""
        may_skip = self._dataset.driver == "GTiff"
        unwritten_is_empty = None
        for top, left in itertools.product(range(0, self.rows, _PATCH_ROWS), range(0, self.columns, _PATCH_COLUMNS)):
            rows = range(top, min(top + _PATCH_ROWS, self.rows))
            columns = range(left, min(left + _PATCH_COLUMNS, self.columns))
            if may_skip and self._is_unwritten(rows, columns):
                # With no nodata value it reads as 0, which is a height.
                if unwritten_is_empty is None:
                    unwritten_is_empty = not self.quantity.has_data(self.read(rows[:1], columns[:1])).any()
                if unwritten_is_empty:
                    continue
            yield rows, columns

    def _raw(self, rows: range, columns: range) -> Array:
        """A call to GDAL costs as much as a block's pixels do, so blocks that follow in a row are read together."""
        held_rows, held_columns, raw = self._held
        if rows != held_rows or columns.start < held_columns.start or columns.stop > held_columns.stop:
            follows = rows == held_rows and columns.start == held_columns.stop
            held_columns = range(columns.start, min(self.columns, columns.stop + follows * _PATCH_COLUMNS))
            raw = self._dataset.read(1, window=_window(rows, held_columns))
            self._held = rows, held_columns, raw
        return raw[:, columns.start - held_columns.start : columns.stop - held_columns.start]

    def _is_unwritten(self, rows: range, columns: range) -> bool:
        height, width = self._dataset.block_shapes[0]
        return not any(
            self._dataset.get_tag_item(f"BLOCK_OFFSET_{x}_{y}", "TIFF", bidx=1)
            for y in range(rows[0] // height, rows[-1] // height + 1)
            for x in range(columns[0] // width, columns[-1] // width + 1)
        )


def _window(rows: range, columns: range) -> tuple[tuple[int, int], tuple[int, int]]:
    return (rows.start, rows.stop), (columns.start, columns.stop)


def apply_affine(t: Affine, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The x and y that the transform gives."""
    return t.a * x + t.b * y + t.c, t.d * x + t.e * y + t.f
