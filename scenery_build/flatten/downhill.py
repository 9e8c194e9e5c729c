"""The nearest profile that never rises."""

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.runtime.kernels import kernel


@kernel
def never_rising(height_m: Floats, weight: Floats) -> Floats:
    """The weighted least-squares fit, by pooling adjacent violators. Unknown heights follow their neighbours."""
    level, pooled, stop = np.empty(len(height_m)), np.empty(len(height_m)), np.empty(len(height_m), np.int64)
    pools = 0
    for i in range(len(height_m)):
        if not np.isnan(height_m[i]):
            level[pools], pooled[pools] = height_m[i], weight[i]
            while pools and level[pools - 1] < level[pools]:
                pools -= 1
                both = pooled[pools] + pooled[pools + 1]
                level[pools] += (level[pools + 1] - level[pools]) * pooled[pools + 1] / both
                pooled[pools] = both
            pools += 1
        if pools:
            stop[pools - 1] = i + 1
    fitted, start = np.full(len(height_m), np.nan), 0
    for pool in range(pools):
        fitted[start : stop[pool]] = level[pool]
        start = stop[pool]
    return fitted


def misfit_m2(fitted_m: Floats, height_m: Floats) -> float:
    """The mean squared difference, where both are known."""
    squared = (fitted_m - height_m) ** 2
    return float(np.nansum(squared)) / max(1, int(np.count_nonzero(~np.isnan(squared))))
