"""`Bucket.number` and `Bucket.box` for whole arrays."""

from functools import cache

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import (
    BUCKET_HEIGHT_DEG,
    ROWS_PER_DEGREE,
    bucket_width_deg,
    pack_bucket_number,
    unpack_bucket_number,
)

_LAST_ROW = 90 * ROWS_PER_DEGREE - 1


@cache
def widths_deg() -> Floats:
    """Of the buckets in each degree of latitude, from the south pole."""
    return np.array([bucket_width_deg(south) for south in range(-90, 90)])


def bucket_numbers(lon: Floats, lat: Floats) -> Ints:
    """Of the buckets at these places, which must be on the globe."""
    row = np.minimum(np.floor(lat * ROWS_PER_DEGREE).astype(np.int32), _LAST_ROW)
    eighths = np.floor(lon * 8).astype(np.int32) + 180 * 8
    eighths %= 360 * 8
    width = (widths_deg() * 8).astype(np.int32).take(row // ROWS_PER_DEGREE + 90)
    eighths -= eighths % width
    return pack_bucket_number((eighths >> 3) - 180, row, (eighths & 7) // width)


def bucket_boxes(numbers: Ints) -> Floats:
    """West, south, east and north of each. A number that names no bucket gives a box that has another number."""
    cell_west, row, column = unpack_bucket_number(numbers.astype(np.int64))
    row = np.minimum(row, _LAST_ROW)
    width_deg = widths_deg()[row // ROWS_PER_DEGREE + 90]
    west, south = cell_west + column * width_deg, row * BUCKET_HEIGHT_DEG
    return np.column_stack((west, south, west + width_deg, south + BUCKET_HEIGHT_DEG))
