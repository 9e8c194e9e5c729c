"""Fills a DEM's voids from the posts around them."""

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.model.rasters import BLOCK_SIDE, Lattice

MAX_SPAN_M = 25_000
MAX_CORNER_POSTS = 64
RIM_POSTS = 2
_NEAR_POSTS = 48
OUTSIDE = np.float32(np.inf)


def fill_voids(neighbourhood: list[list[Array | None]], lattice: Lattice) -> tuple[Array, Bools]:
    """The middle of three by three blocks with its voids filled, and which posts those are.

    NaN is nodata, and OUTSIDE lies beyond the file. A post is interpolated along each row, column and diagonal that
    has real posts close enough on both sides, which is exact on a plane. A nodata collar has them on one side only,
    and gets no more than a rim; a small void in the file's corner is the one exception.
    """
    middle = _or_outside(neighbourhood[1][1]).copy()
    is_void = np.isnan(middle)
    row, column = np.divmod(np.flatnonzero(is_void), BLOCK_SIDE)
    if not len(row):
        return middle, is_void
    # The arrays below are [line, side, void]. Most voids are small, and their ends lie in a small window.
    for margin in (_NEAR_POSTS, BLOCK_SIDE):
        window = with_margin(neighbourhood, margin)
        window = window[row[0] : row[-1] + 2 * margin + 1, column.min() : column.max() + 2 * margin + 1].copy()
        window[[0, -1]] = window[:, [0, -1]] = OUTSIDE  # so that every run ends
        steps, ends_m = _ends(window, row - row[0] + margin, column - column.min() + margin)
        if steps.max() < margin:
            break
    is_real = np.isfinite(ends_m)
    distance = steps * np.sqrt([1, 1, 2, 2], dtype=np.float32)[:, None, None]
    span = distance.sum(axis=1, keepdims=True)

    max_span = np.clip(MAX_SPAN_M * lattice.per_lat_degree / METRES_PER_DEGREE, 2 * RIM_POSTS, BLOCK_SIDE)
    spanned = is_real.all(axis=1, keepdims=True) & (span <= max_span)
    short = is_real & (span <= min(max_span, MAX_CORNER_POSTS))
    in_corner = short[:2].any(axis=1).all(axis=0)
    one_sided = np.where(in_corner, short, is_real & (distance <= RIM_POSTS))
    used = np.where(spanned.any(axis=(0, 1)), spanned, one_sided)
    weights = used / (distance * np.where(spanned, span, distance))
    with np.errstate(invalid="ignore"):
        middle[is_void] = (weights * np.where(used, ends_m, 0)).sum(axis=(0, 1)) / weights.sum(axis=(0, 1))
    return middle, is_void & ~np.isnan(middle)


def with_margin(neighbourhood: list[list[Array | None]], margin: int) -> Array:
    """The middle of three by three blocks, and so many posts around it."""
    parts = (slice(-margin, None), slice(None), slice(margin))
    return np.vstack(
        [
            np.hstack([_or_outside(block)[rows, columns] for block, columns in zip(line, parts, strict=True)])
            for line, rows in zip(neighbourhood, parts, strict=True)
        ]
    )


def _ends(window: Array, row: Ints, column: Ints) -> tuple[Ints, Array]:
    """How many posts away the nodata around each void ends, and what lies there."""
    width = window.shape[1]
    voids = row * width + column
    strides = np.array([1, width, width + 1, width - 1])
    no_data = np.isnan(window).ravel()
    steps = np.array([_steps_to_ends(no_data, voids, stride) for stride in strides])
    return steps, window.take(voids + steps * (strides[:, None] * [-1, 1])[..., None])


def _or_outside(block: Array | None) -> Array:
    return np.broadcast_to(OUTSIDE, (BLOCK_SIDE, BLOCK_SIDE)) if block is None else block


def _steps_to_ends(no_data: Bools, voids: Ints, stride: int) -> tuple[Ints, Ints]:
    """How many strides back and forward the run of nodata around each void ends."""
    length = -(-len(no_data) // stride)
    lines = np.append(no_data, np.zeros(length * stride - len(no_data), bool)).reshape(length, stride).T.ravel()
    changes = np.flatnonzero(lines[1:] != lines[:-1])
    position = voids % stride * length + voids // stride
    run = np.searchsorted(changes, position)
    return position - changes[run - 1], changes[run] + 1 - position
