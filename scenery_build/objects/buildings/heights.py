"""The heights that buildings' tags give, with those that cannot be true set aside."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.model.features import Features
from scenery_build.model.sources import Repair

LOWEST_M, TALLEST_M = 1.0, 1_000.0
# The thinnest towers are 22 times as tall as they are wide. A house that is thinner has its elevation as its height.
MOST_SLENDER = 25.0
ALWAYS_POSSIBLE_M = 60.0
# Storeys are often taller than they are reckoned, so a height within these shares of another may be the same.
_OVERALL_SHARES = 0.7, 1.1


class TaggedHeights(NamedTuple):
    """Metres above the building's floor, NaN where no tag says."""

    top_m: Floats
    eave_m: Floats
    roof_m: Floats  # from the eaves to the top
    base_m: Floats  # of the underside; 0 for what stands on the ground


def tagged_heights(
    features: Features, building: Ints, area_m2: Floats, storey_m: float
) -> tuple[TaggedHeights, list[Repair]]:
    """Return the heights, and a repair for each tag that is not believed. A part with no height has its building's."""
    limit_m = np.clip(MOST_SLENDER * np.sqrt(area_m2[building]), ALWAYS_POSSIBLE_M, TALLEST_M)
    repairs = []

    def believed(tag: str, values: Floats, unit_m: float, lowest_m: float) -> Floats:
        metres = values * unit_m
        absurd = (metres < lowest_m) | (metres > limit_m)
        for key, value in zip(features.key[absurd], values[absurd].tolist(), strict=True):
            repairs.append(Repair("building-height", key, f"{tag}={value:g} cannot be true, and is ignored"))
        return np.where(absurd, np.nan, metres)

    top_m = believed("height", features.height_m, 1, LOWEST_M)
    eave_m = believed("building:levels", features.levels, storey_m, 0)
    roof_m = _first_known(
        believed("roof:height", features.roof_height_m, 1, 0),
        believed("roof:levels", np.where(features.roof_levels == 0, np.nan, features.roof_levels), storey_m, 0),
    )
    base_m = _first_known(
        believed("min_height", features.min_height_m, 1, -TALLEST_M),
        believed("building:min_level", features.min_level, storey_m, -TALLEST_M),
    )
    base_m = np.fmax(base_m, 0)
    eave_m[eave_m < LOWEST_M] = np.nan  # all roof, or all cellar

    silent = np.isnan(top_m) & np.isnan(eave_m)
    is_overall = _is_overall(_first_known(top_m, eave_m), building)
    top_m[silent], eave_m[silent] = top_m[building[silent]], eave_m[building[silent]]
    top_m[is_overall] = eave_m[is_overall] = np.nan
    inverted = _first_known(top_m, eave_m + np.nan_to_num(roof_m)) <= base_m
    for key in features.key[inverted & ~silent]:
        repairs.append(Repair("building-height", key, "its top is not above its underside"))
    # A height is trusted over an underside. Levels that end below it were counted from it.
    base_m = np.where(inverted & ~np.isnan(top_m), np.fmax(top_m - storey_m, 0), base_m)
    eave_m = np.where(inverted, base_m + np.where(silent, storey_m, eave_m), np.maximum(eave_m, base_m))
    return TaggedHeights(top_m, eave_m, roof_m, base_m), repairs


def _is_overall(height_m: Floats, building: Ints) -> Bools:
    """Whether a building's height is that of its tallest part, and so says nothing of what its parts leave over."""
    tallest_m, is_part = np.full(len(building), np.nan), building != np.arange(len(building))
    np.fmax.at(tallest_m, building[is_part], height_m[is_part])
    return np.asarray((height_m >= _OVERALL_SHARES[0] * tallest_m) & (height_m <= _OVERALL_SHARES[1] * tallest_m))


def _first_known(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)
