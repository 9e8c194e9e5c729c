"""A nearly Gaussian blur, by repeated sums of three pixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from scenery_build.geometry.arrays import Array


class BlurWeights(NamedTuple):
    """Whole numbers, so that a mask can be summed in a byte or two, which is several times quicker than in floats."""

    row_strides: list[int]
    column_strides: list[int]

    @classmethod
    def of(cls, sigma_rows: float, sigma_columns: float) -> "BlurWeights":
        """For these standard deviations, in pixels."""
        return cls(_strides(sigma_rows), _strides(sigma_columns))

    @property
    def total(self) -> int:
        return int(3 ** (len(self.row_strides) + len(self.column_strides)))

    def sums(self, values: Array, dtype: DTypeLike | None = None) -> Array:
        """The weighted sum around each pixel; by default in the least type that holds a mask's.

        The rows are taken as one long line, which is quicker. Only a window's margin feels that they wrap round.
        """
        sums = values.astype(np.min_scalar_type(self.total) if dtype is None else dtype).ravel()
        spare = np.empty_like(sums)
        for shift in [stride * values.shape[1] for stride in self.row_strides] + self.column_strides:
            spare[:shift] = sums[:shift]
            np.add(sums[shift:], sums[:-shift], out=spare[shift:])
            spare[:-shift] += sums[shift:]
            sums, spare = spare, sums
        return sums.reshape(values.shape)


def _strides(sigma: float) -> list[int]:
    """Each sum of three adds 2/3 of its stride squared to the variance."""
    strides, variance, stride = [], sigma**2, 1
    while variance > 1 / 3:
        strides.append(stride)
        variance -= 2 / 3 * stride**2
        stride = max(1, min(2 * stride, int(math.sqrt(max(variance, 0)))))
    return strides
