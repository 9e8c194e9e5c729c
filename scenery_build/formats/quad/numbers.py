"""`Bucket.number` and `Bucket.box` for whole arrays."""

from functools import cache

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, ROWS_PER_DEGREE, bucket_width_deg

_ROWS = 180 * ROWS_PER_DEGREE


@cache
def widths_deg() -> Floats:
    """Of the buckets in each degree of latitude, from the south pole."""
    return np.array([bucket_width_deg(south) for south in range(-90, 90)])


def bucket_numbers(lon: Floats, lat: Floats) -> Ints:
    """Of the buckets at these places, which must be on the globe."""
    row = np.minimum(np.floor(lat * ROWS_PER_DEGREE).astype(np.int32) + _ROWS // 2, _ROWS - 1)
    eighths = np.floor(lon * 8).astype(np.int32) + 180 * 8
    eighths %= 360 * 8
    width = (widths_deg() * 8).astype(np.int32).take(row >> 3)
    eighths -= eighths % width
    numbers: Ints = ((eighths >> 3) << 14) + (row << 3) + (eighths & 7) // width
    return numbers


def bucket_boxes(numbers: Ints) -> Floats:
    """West, south, east and north of each. A number that names no bucket gives a box that has another number."""
    numbers = numbers.astype(np.int64)
    row = np.minimum((numbers >> 3) & 2047, _ROWS - 1)
    width_deg = widths_deg()[row >> 3]
    west, south = (numbers >> 14) - 180 + (numbers & 7) * width_deg, row * BUCKET_HEIGHT_DEG - 90
    return np.column_stack((west, south, west + width_deg, south + BUCKET_HEIGHT_DEG))
