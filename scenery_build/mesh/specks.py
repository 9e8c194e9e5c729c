"""Merges the specks and slivers of land cover that are left where outlines of different sources cross."""

import math
from typing import NamedTuple, Self

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.mesh.faces import BucketFaces
from scenery_build.mesh.snap_grid import UNIT_M, SnapGrid
from scenery_build.runtime.kernels import kernel

# A region is a sliver if its mean width is under this share of the side of its smallest patch.
_SLIVER_SHARE = 0.16


class FaceSizes(NamedTuple):
    area_m2: Floats  # of each face
    length_m: Floats  # of each segment

    @classmethod
    def of(cls, grid: SnapGrid, area: Floats, segments: Floats) -> Self:
        """From the same in grid steps."""
        return cls(area * (grid.x_unit_m * UNIT_M), grid.lengths_m(segments))


@kernel
def merge_slivers(faces: BucketFaces, sizes: FaceSizes, appearance: Ints, min_area_m2: Floats) -> tuple[Ints, int]:
    """Each face's appearance after merging, and how many regions were merged.

    `min_area_m2` is of each face; NaN for what is not land cover. A region that is too small or too thin joins the
    larger land cover that it borders most. One on the bucket's border stays, since it may be large beyond.
    """
    # Flood each region of one appearance. Its faces end up side by side in `members`.
    count, offsets, across = len(appearance), faces.offsets, faces.across
    region, members = np.full(count, -1, np.int32), np.empty(count, np.int32)
    starts, is_speck = np.full(count + 1, 0, np.int32), np.empty(count, np.bool_)
    area_m2, regions, size = np.empty(count), 0, 0
    for seed in range(count):
        if region[seed] >= 0 or math.isnan(min_area_m2[seed]):
            continue
        done, own_m2, rim_m, least_m2 = size, 0.0, 0.0, math.inf
        region[seed], members[size] = regions, seed
        size += 1
        while done < size:
            face = members[done]
            done += 1
            own_m2, least_m2 = own_m2 + sizes.area_m2[face], min(least_m2, min_area_m2[face])
            for edge in range(offsets[face], offsets[face + 1]):
                other = across[edge]
                if other < 0:
                    least_m2 = 0.0
                elif appearance[other] != appearance[face] or math.isnan(min_area_m2[other]):
                    rim_m += sizes.length_m[faces.first_link[edge] >> 1]
                elif region[other] < 0:
                    region[other], members[size] = regions, other
                    size += 1
        is_speck[regions] = own_m2 < least_m2 or 2 * own_m2 < _SLIVER_SHARE * math.sqrt(least_m2) * rim_m
        area_m2[regions], starts[regions + 1] = own_m2, size
        regions += 1

    # Give each speck a host. Hosts are larger, or are no specks, so every chain of them ends.
    host, contact_m = np.full(regions, -1, np.int32), np.zeros(regions)
    for own in range(regions):
        for tallying in range(2 * is_speck[own], 0, -1):
            for face in members[starts[own] : starts[own + 1]]:
                for edge in range(offsets[face], offsets[face + 1]):
                    other = region[across[edge]]
                    if other < 0 or (is_speck[other] and area_m2[other] <= area_m2[own]):
                        continue
                    if tallying == 1:
                        contact_m[other] = 0.0
                        continue
                    contact_m[other] += sizes.length_m[faces.first_link[edge] >> 1]
                    if host[own] < 0 or contact_m[other] > contact_m[host[own]]:
                        host[own] = other

    merged, merges = appearance.copy(), 0
    for own in range(regions):
        last = own
        while host[last] >= 0:
            last = host[last]
        merges += last != own
        for face in members[starts[own] : starts[own + (last != own)]]:
            merged[face] = appearance[members[starts[last]]]
    return merged, merges
