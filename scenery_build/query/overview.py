"""What a quad file says of its buckets without touching them."""

from typing import NamedTuple

import numpy as np

from scenery_build.formats.quad.layout import SAMPLES_A_SIDE
from scenery_build.formats.quad.reader import QuadFile
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.grid import ROWS_PER_DEGREE, Box
from scenery_build.query.ground import Ground


class Catalogue(NamedTuple):
    """One row for each bucket of a quad."""

    boxes: Floats  # west, south, east and north
    triangles: Array  # of the ground, at each level of detail
    errors_m: Array  # of each level of detail


class Overview(NamedTuple):
    """Rasters of 32 pixels a degree that fill `box`, indexed [row, column] with row 0 in the south."""

    box: Box  # the quad, and more to the east where a polar bucket overhangs it
    ground: Ground


def catalogue_of(file: QuadFile) -> Catalogue:
    """Return a row for each of a file's buckets, from its index alone."""
    return Catalogue(file.boxes, file.index["summary"]["triangles"].copy(), file.index["summary"]["errors_m"].copy())


def overview_of(file: QuadFile) -> Overview:
    """Return a file's samples as rasters, with NaN and material 0 where it has no bucket."""
    boxes, samples = file.boxes, file.samples()
    box = file.quad.box._replace(east=float(boxes[:, 2].max(initial=file.quad.box.east)))
    # The raster is laid out in squares as tall as a bucket; a wider bucket repeats each of its samples.
    west, south, east, _ = np.rint((boxes - (box.west, box.south) * 2) * ROWS_PER_DEGREE).astype(np.int64).T
    rows, columns = (round(side * ROWS_PER_DEGREE) for side in (box.north - box.south, box.east - box.west))
    elevation_m = np.full((rows * SAMPLES_A_SIDE, columns * SAMPLES_A_SIDE), np.nan)
    material = np.zeros(elevation_m.shape, np.uint16)
    for width in set((east - west).tolist()):
        alike = east - west == width
        squares = south[alike, None], slice(None), west[alike, None] + np.arange(width)
        for raster, values in ((elevation_m, samples["height_m"][alike]), (material, samples["material"][alike] + 1)):
            spread = values.repeat(width, axis=2).reshape(-1, SAMPLES_A_SIDE, width, SAMPLES_A_SIDE)
            raster.reshape(rows, SAMPLES_A_SIDE, columns, SAMPLES_A_SIDE)[squares] = spread.swapaxes(1, 2)

    # The file's names include those of lines, which are no materials.
    shown = np.bincount(material.ravel()) > 0
    shown[0] = True
    names = tuple(name for name, used in zip(("", *file.chunks.names), shown, strict=False) if used)
    return Overview(box, Ground(elevation_m, (shown.cumsum() - 1).astype(np.uint16).take(material), names))
