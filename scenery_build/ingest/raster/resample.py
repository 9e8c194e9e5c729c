"""A raster's values between its pixels: the nearest for classes, and a cubic for heights."""

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.ingest.raster.pixels import Pixels

_MAX_WINDOW_PIXELS = 2**23


def resample(pixels: Pixels, x: Floats, y: Floats, averaged: int) -> Array:
    """At positions within the file, after squares of `averaged` pixels a side are made one."""
    left, right, top, bottom = x.min(), x.max(), y.min(), y.max()
    if (right - left) * (bottom - top) > _MAX_WINDOW_PIXELS:
        first = x < (left + right) / 2 if right - left > bottom - top else y < (top + bottom) / 2
        values = np.full(len(x), pixels.quantity.no_data)
        for half in (first, ~first):
            values[half] = resample(pixels, x[half], y[half], averaged)
        return values
    rows, columns = _span(top, bottom, pixels.rows, averaged), _span(left, right, pixels.columns, averaged)
    window = pixels.read(rows, columns)
    if not pixels.quantity.is_continuous:
        # In place, as a fresh array of this size costs more than the arithmetic.
        index = _index(y, rows.stop)
        index *= len(columns)
        index += _index(x, columns.stop)
        index -= rows.start * len(columns) + columns.start
        return window.take(index)
    x, y = x - columns.start, y - rows.start
    return _cubic(window, x, y) if averaged == 1 else _cubic(_means(window, averaged), x / averaged, y / averaged)


def _span(low: float, high: float, count: int, averaged: int) -> range:
    """It starts on a whole square, and reaches two squares further each way for the cubic."""
    return range(max(0, int(low // averaged) - 2) * averaged, min(count, (int(high // averaged) + 3) * averaged))


def _index(position: Floats, count: int) -> Ints:
    index = position.astype(np.intp)
    return np.minimum(index, count - 1, out=index)


def _means(window: Array, side: int) -> Array:
    padded = np.pad(window, [(0, -length % side) for length in window.shape], mode="edge")
    known = ~np.isnan(padded)

    def sums(values: Array) -> Array:
        rows = values.reshape(-1, side, values.shape[1]).sum(axis=1, dtype=np.float64)
        total: Array = rows.reshape(len(rows), -1, side).sum(axis=2)
        return total

    with np.errstate(invalid="ignore"):
        return (sums(np.where(known, padded, 0)) / sums(known)).astype(np.float32)


def _cubic(window: Array, x: Floats, y: Floats) -> Array:
    """Catmull-Rom, kept within the four posts around so that a cliff has no ripple; bilinear beside nodata."""
    # Beyond the file's outer posts the slope carries on, for the last half pixel.
    padded = np.pad(window, 2, mode="reflect", reflect_type="odd")
    width = padded.shape[1]
    column, row = (x + 1.5).astype(np.intp), (y + 1.5).astype(np.intp)
    across, down = (x + 1.5 - column).astype(np.float32), (y + 1.5 - row).astype(np.float32)
    corner = (row - 1) * width + column - 1
    posts = [[padded.ravel()[j * width + i :].take(corner) for i in range(4)] for j in range(4)]
    heights = _spline([_spline(line, across) for line in posts], down)
    around = np.array([posts[1][1], posts[1][2], posts[2][1], posts[2][2]])
    heights = np.clip(heights, around.min(axis=0), around.max(axis=0))

    edge = np.flatnonzero(np.isnan(heights))
    a, d, around = across[edge], down[edge], around[:, edge]
    weights = np.array([(1 - a) * (1 - d), a * (1 - d), (1 - a) * d, a * d]) * ~np.isnan(around)
    nearest = window[_index(y[edge], window.shape[0]), _index(x[edge], window.shape[1])]
    with np.errstate(invalid="ignore"):
        heights[edge] = np.where(np.isnan(nearest), np.nan, np.nansum(weights * around, axis=0) / weights.sum(axis=0))
    return heights


def _spline(posts: list[Array], t: Array) -> Array:
    before, start, end, after = posts
    rise, first_slope, last_slope = end - start, (end - before) / 2, (after - start) / 2
    cubic = first_slope + last_slope - 2 * rise
    value: Array = start + t * (first_slope + t * (rise - first_slope - cubic + t * cubic))
    return value
