"""Elevation files: their units, their nodata and their voids."""

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Array
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.projection import Projection
from scenery_build.ingest.raster import voids
from scenery_build.ingest.raster.blocks import block_origins, sampler_of
from scenery_build.ingest.raster.blunders import Blunders, find_blunders
from scenery_build.ingest.raster.collars import has_zero_collar
from scenery_build.ingest.raster.pixels import Pixels, Quantity, projection_of
from scenery_build.ingest.raster.srtm import SrtmTile
from scenery_build.ingest.report import Notes
from scenery_build.model.rasters import BLOCK_SIDE, Block, Lattice, Window
from scenery_build.model.sources import Repair
from scenery_build.settings.sources import IngestOptions
from scenery_build.store.samples import is_broadcast

FINEST_PER_DEGREE = 10_800
LOWEST_M, HIGHEST_M = -12_000, 9_000
_METRES_IN = {
    r"m|met(er|re)s?\b.*": 1.0,
    r"ft|f(oo|ee)t|international f(oo|ee)t": FOOT_M,
    r"ftus|us-ft|foot_us|us survey f(oo|ee)t": 1200 / 3937,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
}
# Files often mark nodata with these and leave out the tag.
_UNTAGGED_NO_DATA = (-9999, 32767, 65535, 99999)
_CACHED_BLOCKS = 128


def read_dem(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Block]:
    """Blocks of metres, with blunders and voids filled."""
    label = str(files[0])
    with _open_dem(files[0]) as dataset:
        projection = projection_of(dataset, options, label)
        metres_in_unit = _metres_in_unit(dataset, projection, options)
        notes.unit_is_assumed = metres_in_unit is None
        heights = _HeightDecoder(dataset, metres_in_unit or 1.0, label)
        if has_zero_collar(dataset, heights.scale):
            heights.no_data.append(0)
            notes.warnings.append(f"{label} has a margin of zeros that is not tagged as nodata; 0 is read as no data.")
        quantity = Quantity(heights.converted, np.float32(np.nan), voids.OUTSIDE, True, FINEST_PER_DEGREE)
        pixels = Pixels(dataset, projection, quantity, swap_axes=options.swap_axes)
        sampler = sampler_of(pixels)
        blocks = _CheckedBlocks(sampler.sample, sampler.lattice)
        for column, row in block_origins(pixels, sampler, options.kept):
            values, filled = blocks.without_blunders(column, row), None
            if values is None:
                continue
            if is_broadcast(values) and np.isfinite(values[0, 0]):
                notes.counts["posts"] += values.size
                yield Block(sampler.lattice, column, row, values)
                continue
            if repair := blocks.repair(column, row):
                notes.repaired(repair)
            if np.isnan(values.min()):
                around = _around(blocks.without_blunders, column, row)
                if not any(block is not None and np.isfinite(block).any() for line in around for block in line):
                    continue
                values, filled = voids.fill_voids(around, sampler.lattice)
            known = np.isfinite(values)
            if posts := np.count_nonzero(known):
                filled_posts = 0 if filled is None else np.count_nonzero(filled)
                notes.counts.update({"posts": int(posts), "filled posts": int(filled_posts)})
                values = values if posts == values.size else np.where(known, values, np.nan)
                yield Block(sampler.lattice, column, row, values, filled if filled_posts else None)


def _open_dem(file: InputFile) -> AbstractContextManager[Any]:
    if tile := SrtmTile.of(file):
        return nullcontext(tile)
    from scenery_build.ingest.raster.files import open_raster  # GDAL is slow to load.

    return open_raster(file)


def _around(block_at: Callable[[int, int], Array | None], column: int, row: int) -> list[list[Array | None]]:
    sides = (-BLOCK_SIDE, 0, BLOCK_SIDE)
    return [[block_at(column + east, row + north) for east in sides] for north in sides]


class _CheckedBlocks:
    """A file's blocks, by their first column and row, with voids in place of the posts that cannot be ground."""

    def __init__(self, sample: Callable[[int, int], Array | None], lattice: Lattice) -> None:
        self._sample, self._lattice = functools.lru_cache(_CACHED_BLOCKS)(sample), lattice
        # Not a method: that would make a cycle, and keep each file's blocks until the collector ran.
        self._blunders = functools.lru_cache(_CACHED_BLOCKS)(functools.partial(_blunders_at, self._sample, lattice))

    def without_blunders(self, column: int, row: int) -> Array | None:
        values, blunders = self._sample(column, row), self._blunders(column, row)
        return values if values is None or blunders is None else np.where(blunders.posts, np.float32("nan"), values)

    def repair(self, column: int, row: int) -> Repair | None:
        values, blunders = self._sample(column, row), self._blunders(column, row)
        if values is None or blunders is None:
            return None
        window = Window(self._lattice, column, row, BLOCK_SIDE, BLOCK_SIDE)
        detail = f"{values[blunders.worst]:.0f} m cannot be ground; {blunders.posts.sum():,} posts here were filled"
        return Repair.at("pit-or-spike", window.lons[blunders.worst[1]], window.lats[blunders.worst[0]], detail)


def _blunders_at(
    sample: Callable[[int, int], Array | None], lattice: Lattice, column: int, row: int
) -> Blunders | None:
    if (values := sample(column, row)) is None or is_broadcast(values):
        return None
    return find_blunders(values, lambda posts: voids.with_margin(_around(sample, column, row), posts), lattice)


def _metres_in_unit(dataset: Any, projection: Projection, options: IngestOptions) -> float | None:
    """None if nothing says."""
    if unit := (options.unit or dataset.units[0] or projection.height_unit or "").strip():
        for pattern, metres in _METRES_IN.items():
            if re.fullmatch(pattern, unit, re.IGNORECASE):
                return metres
        doubt = f"gives its values in {unit!r}, which is no known unit of height"
    elif projection.is_in_feet:
        doubt = "has its positions in feet, and does not say what its heights are in"
    elif dataset.dtypes[0] in ("uint8", "int8") and dataset.scales[0] == 1:
        doubt = "holds single bytes, as land cover and shaded relief do"
    else:
        return None
    raise InputError(f"{projection.label} {doubt}. If it is a DEM, give --unit m or --unit ft.")


class _HeightDecoder:
    def __init__(self, dataset: Any, metres_in_unit: float, label: str) -> None:
        self.scale, self._offset = dataset.scales[0] * metres_in_unit, dataset.offsets[0] * metres_in_unit
        self._label, self._is_in_metres = label, metres_in_unit == 1
        self.no_data = [] if dataset.nodata is None else [dataset.nodata]
        # Scaled, these numbers can be real heights.
        self.no_data += _UNTAGGED_NO_DATA if dataset.scales[0] == 1 and metres_in_unit > 0.1 else ()
        self.no_data += [9999] if self.scale == 1 else []

    def converted(self, raw: Array) -> Array:
        """Float32 metres, NaN where there are none."""
        with np.errstate(over="ignore", invalid="ignore"):
            low, high = raw.min(), raw.max()
            if low == high and raw.size > 1:
                return np.broadcast_to(self.converted(raw.flat[:1]), raw.shape)
            is_plain = (self.scale, self._offset) == (1, 0)
            metres: Array = (raw if is_plain else raw * np.float64(self.scale) + self._offset).astype(np.float32)
            for value in self.no_data:
                if not (value < low or value > high):
                    metres[raw == value] = np.nan
        if not (is_plain and low > LOWEST_M and high <= HIGHEST_M):
            metres[(metres <= LOWEST_M) | (metres > 1e6) | (raw == -32768) | (raw == -32767)] = np.nan
            if (metres > HIGHEST_M).any():
                remedy = "If they are feet, give --unit ft" if self._is_in_metres else "Check --unit"
                raise InputError(
                    f"{self._label} has heights of {np.nanmax(metres):,.0f} m, above any ground. {remedy}; "
                    "if that value stands for no data, tag it so with gdal_edit -a_nodata."
                )
        return metres
