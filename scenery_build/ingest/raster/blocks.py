"""The blocks of a raster, by copying where that is possible and by warping where it is not."""

import math
from collections.abc import Iterator

from scenery_build.geometry.grid import WORLD, Box
from scenery_build.ingest.raster.aligned import AlignedSampler
from scenery_build.ingest.raster.pixels import Pixels
from scenery_build.ingest.raster.warped import WarpedSampler
from scenery_build.model.rasters import BLOCK_SIDE

Sampler = AlignedSampler | WarpedSampler


def sampler_of(pixels: Pixels) -> Sampler:
    """The one that copies if it can, and otherwise the one that warps."""
    return AlignedSampler.of(pixels) or WarpedSampler(pixels)


def block_origins(pixels: Pixels, sampler: Sampler, kept: Box | None) -> Iterator[tuple[int, int]]:
    """The first column and row of each block that may hold data, in the file's order so that GDAL's cache serves."""
    lattice = sampler.lattice
    seen: set[tuple[int, int]] = set()
    for rows, columns in pixels.patches():
        reach = sampler.reach(rows, columns)
        for box in reach.overlaps(kept or WORLD) if reach else ():
            for row in _starts(box.south, box.north, lattice.per_lat_degree, lattice.offset)[::-1]:
                for column in _starts(box.west, box.east, lattice.per_lon_degree, lattice.offset):
                    if (column, row) not in seen:
                        seen.add((column, row))
                        yield column, row


def _starts(low_deg: float, high_deg: float, per_degree: int, offset: float) -> range:
    first, last = math.ceil(low_deg * per_degree - offset), math.floor(high_deg * per_degree - offset)
    return range(first // BLOCK_SIDE * BLOCK_SIDE, last + 1, BLOCK_SIDE)
