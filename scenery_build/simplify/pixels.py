"""Kernels on a grid of class numbers, where 0 is no class."""

import numpy as np

from scenery_build.geometry.arrays import Array, Bools
from scenery_build.runtime.kernels import kernel


@kernel
def fill_from_nearest(classes: Array, empty: Bools) -> None:
    """Each empty pixel takes the class of the nearest that is not; or 0, if it is cut off from all."""
    rows, columns = classes.shape
    flat, waiting = classes.reshape(-1), empty.copy().reshape(-1)
    queue, start, size = np.empty(flat.size, np.int64), 0, 0
    for row in range(rows):
        for column in range(columns):
            if empty[row, column]:
                classes[row, column] = 0
            elif classes[row, column] and (
                empty[max(row - 1, 0), column]
                or empty[min(row + 1, rows - 1), column]
                or empty[row, max(column - 1, 0)]
                or empty[row, min(column + 1, columns - 1)]
            ):
                queue[size] = row * columns + column
                size += 1
    while start < size:
        for other in _beside(queue[start], rows, columns):
            if waiting[other]:
                flat[other], waiting[other], queue[size] = flat[queue[start]], False, other
                size += 1
        start += 1


@kernel
def _beside(pixel: int, rows: int, columns: int) -> tuple[int, int, int, int]:
    """Its four neighbours, with the pixel itself for those off the grid."""
    column = pixel % columns
    return (
        pixel - (column > 0),
        pixel + (column < columns - 1),
        pixel - columns * (pixel >= columns),
        pixel + columns * (pixel < (rows - 1) * columns),
    )


@kernel
def merge_specks(classes: Array, min_pixels: int) -> None:
    """Each patch of fewer pixels takes the class that it borders most, the smallest patches first."""
    rows, columns = classes.shape
    flat = classes.reshape(-1)
    settled = flat == 0
    seen, patch, contacts = np.zeros(flat.size, np.int32), np.empty(min_pixels + 4, np.int64), np.zeros(256, np.int32)
    waits_out = np.zeros(flat.size, np.int32)  # the round in which its patch was small, but not yet the smallest
    # The first round looks at every pixel, and each later one only at those that are still unsettled.
    unsettled, count = np.arange(flat.size, dtype=np.int32), flat.size
    limit, visit = 1, 0
    while limit < min_pixels:
        limit, left = min(2 * limit, min_pixels), 0
        for pixel in unsettled[:count]:
            if settled[pixel]:
                continue
            own = flat[pixel]
            if (pixel >= columns and flat[pixel - columns] == own and settled[pixel - columns]) or (
                pixel % columns and flat[pixel - 1] == own and settled[pixel - 1]
            ):
                settled[pixel] = True
                continue
            unsettled[left] = pixel
            left += 1
            if waits_out[pixel] == limit:
                continue
            # Flood its patch, until that proves large.
            visit += 1
            patch[0], seen[pixel], size, done, large = pixel, visit, 1, 0, False
            while done < size and not large:
                for other in _beside(patch[done], rows, columns):
                    if flat[other] == own and seen[other] != visit:
                        large |= settled[other]
                        patch[size], seen[other] = other, visit
                        size += 1
                done += 1
                large |= size >= min_pixels
            if large:
                for member in range(size):
                    settled[patch[member]] = True
                continue
            # Count its contacts with each class, and then clear the counts.
            best = own
            for tally in (1, 0):
                for member in range(size if size < limit else 0):
                    for other in _beside(patch[member], rows, columns):
                        if flat[other] != own and flat[other] != 0:
                            contacts[flat[other]] = (contacts[flat[other]] + 1) * tally
                            if contacts[flat[other]] > contacts[best] and tally:
                                best = flat[other]
            for member in range(size):
                flat[patch[member]], waits_out[patch[member]] = best, limit * (best == own)
        count = left
