"""Finds the margin of zeros that reprojecting or clipping leaves round a DEM whose nodata is not tagged."""

from bisect import bisect_left
from typing import Any

import numpy as np

from scenery_build.geometry.arrays import Array

_SAMPLED_ROWS = 48
# The sea meets the land at low ground and along a ragged line. A collar cuts through hills, or runs straight.
_CLIFF_M, _ABOVE_SEA_M, _FEWEST_ROWS = 25.0, 3.0, 6
# These formats are whole tiles by definition.
_TILED_DRIVERS = ("SRTMHGT", "DTED")


def has_zero_collar(dataset: Any, metres_in_unit: float) -> bool:
    """Whether the zeros at the file's corners are not the sea. Reads a few rows of it."""

    def row_m(row: int) -> Array:
        values = dataset.read(1, window=((row, row + 1), (0, dataset.width)), masked=True)[0]
        return np.asarray(abs(values.astype(np.float64)).filled(np.nan) * metres_in_unit)

    if dataset.driver in _TILED_DRIVERS or dataset.nodata == 0 or dataset.offsets[0]:
        return False
    if not any((row_m(row)[[0, -1]] == 0).any() for row in (0, dataset.height - 1)):
        return False
    rows = np.arange(0, dataset.height, max(1, dataset.height // _SAMPLED_ROWS))
    lines = [row_m(row) for row in rows.tolist()]
    if any(_ends_in_collar([line[::way] for line in lines]) for way in (1, -1)):
        return True

    # A band along the top or the bottom ends at one row, which is high ground all along.
    filled = [row for row, line in zip(rows.tolist(), lines, strict=True) if line.any()]
    for band in (range(filled[0] + 1), range(dataset.height - 1, filled[-1] - 1, -1)) if filled else ():
        first = bisect_left(band, True, key=lambda row: bool(row_m(row).any()))
        if 0 < first < len(band) and (row_m(band[first]) > _CLIFF_M).mean() > 0.5:
            return True
    return False


def _ends_in_collar(lines: list[Array]) -> bool:
    """Judges the zeros that each line starts with by where they stop, and by the height there."""
    stops = np.array([np.argmax(line != 0) for line in lines])
    height_m = np.where(stops > 0, [line[stop] for line, stop in zip(lines, stops, strict=True)], np.nan)
    if np.count_nonzero(height_m > _ABOVE_SEA_M) < _FEWEST_ROWS:
        return False
    is_straight = (abs(np.diff(stops, 2)) <= 1) & (height_m[1:-1] > _ABOVE_SEA_M) & (stops[2:] != stops[:-2])
    straight_rows = np.convolve(is_straight, np.ones(_FEWEST_ROWS, int), "full").max()
    return bool(straight_rows == _FEWEST_ROWS or np.nanquantile(height_m, 0.2) > _CLIFF_M)
