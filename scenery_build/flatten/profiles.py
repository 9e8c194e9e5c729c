"""The water's height along a line, from the DEM at evenly spaced stations."""

import numpy as np

from scenery_build.flatten.levels import CANOPY_M
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.runtime.kernels import kernel

# Ground this far over any that lies upstream is trees or a bank, and the water passes beneath it.
_OBSTACLE_M = 4.0
_ON_STILL_WATER, _UNDERGROUND = 1e6, 1e-3
# A line is taken to be drawn upstream if it fits that way this many times better, beyond this much noise.
_BACKWARD_RATIO, _NOISE_M2 = 4.0, 9.0
# A canal passes under what is shorter than this many stations: bridges, and woods.
_CANAL_OBSTACLE_STATIONS = 9
# A lock that is not mapped has to spare this much squared error: 3 m of step between two runs of 20 stations.
_LOCK_GAIN_M2 = 90.0


def river_profile(ground_m: Floats, is_still: Bools, is_hidden: Bools) -> Floats:
    """Metres, never rising, through the stations on still water. A line plainly drawn uphill is turned round."""
    weight = np.where(is_hidden, _UNDERGROUND, np.where(is_still, _ON_STILL_WATER, 1.0))
    fitted_m = _never_rising(ground_m, weight)
    misfit = _misfit_m2(fitted_m, ground_m)
    if misfit == 0:
        return fitted_m
    is_backward = misfit > _NOISE_M2 and _rises(ground_m, -_never_rising(-ground_m, weight), misfit)
    way = slice(None, None, -1 if is_backward else 1)
    ground_m, weight, is_still = ground_m[way], weight[way], is_still[way]
    blocked = (ground_m > np.fmin.accumulate(_without_dips(ground_m)) + _OBSTACLE_M) & ~is_still
    seen = np.flatnonzero(~blocked & ~np.isnan(ground_m))
    if not len(seen):
        return fitted_m
    return np.interp(np.arange(len(ground_m)), seen, _never_rising(ground_m[seen], weight[seen]))[way]


def canal_profile(ground_m: Floats, is_still: Bools, is_hidden: Bools, is_lock: Bools) -> Floats:
    """Metres, in level pounds that follow the ground up and down. A new one starts at each mapped lock."""
    known = np.flatnonzero(~np.isnan(ground_m) & ~is_hidden)
    if not len(known):
        return ground_m
    open_m = np.interp(np.arange(len(ground_m)), known, ground_m[known])
    for pick in (np.minimum, np.maximum):
        padded = np.pad(open_m, _CANAL_OBSTACLE_STATIONS // 2, "edge")
        open_m = pick.reduce(np.lib.stride_tricks.sliding_window_view(padded, _CANAL_OBSTACLE_STATIONS), axis=1)
    open_m[is_still] = ground_m[is_still]

    level_m, locks = np.empty(len(open_m)), (np.flatnonzero(is_lock[1:]) + 1).tolist()
    pounds = list(zip([0, *locks], [*locks, len(open_m)], strict=True))
    while pounds:
        start, stop = pounds.pop()
        run_m, before = open_m[start:stop], np.arange(1, stop - start)
        gain_m2 = np.cumsum(run_m - run_m.mean())[:-1] ** 2 * len(run_m) / (before * before[::-1])
        if gain_m2.max(initial=0) > _LOCK_GAIN_M2:
            lock = start + 1 + int(gain_m2.argmax())
            pounds += [(start, lock), (lock, stop)]
        else:
            still = is_still[start:stop]
            level_m[start:stop] = np.median(run_m[still] if still.any() else run_m)
    return level_m


def with_sharp_steps(height_m: Floats, is_step: Bools, stations: int) -> Floats:
    """The fall within so many stations of each mapped weir, dam or waterfall, gathered at it."""
    height_m = height_m.copy()
    for step in (np.flatnonzero(is_step[1:]) + 1).tolist():
        first, last = max(step - 1 - stations, 0), min(step + stations, len(height_m) - 1)
        height_m[first:step], height_m[step:last] = height_m[first], height_m[last]
    return height_m


def _rises(ground_m: Floats, backward_m: Floats, misfit_m2: float) -> bool:
    """Whether a line climbs. One step up, no higher than trees, is the edge of a wood."""
    rise_m = np.nanmax(backward_m) - np.nanmin(backward_m)
    is_wood = rise_m <= CANOPY_M and np.nanmax(backward_m[4:] - backward_m[:-4], initial=0) > rise_m / 2
    return not is_wood and misfit_m2 > _BACKWARD_RATIO * _misfit_m2(backward_m, ground_m) + _NOISE_M2


def _without_dips(ground_m: Floats) -> Floats:
    """Less the dips of one or two stations, which are noise or a line that strays down a slope."""
    padded = np.concatenate([ground_m[:1], ground_m[:1], ground_m])
    return np.asarray(np.fmax(np.fmax(padded[:-2], padded[1:-1]), ground_m))


@kernel
def _never_rising(height_m: Floats, weight: Floats) -> Floats:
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


def _misfit_m2(fitted_m: Floats, height_m: Floats) -> float:
    """The mean squared difference, where both are known."""
    squared = (fitted_m - height_m) ** 2
    return float(np.nansum(squared)) / max(1, int(np.count_nonzero(~np.isnan(squared))))
