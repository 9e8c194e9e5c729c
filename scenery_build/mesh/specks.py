"""Merges the specks and slivers of land cover that are left where outlines of different sources cross."""

import math

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.mesh.regions import Triangulation
from scenery_build.mesh.snap import turn
from scenery_build.mesh.snap_grid import UNIT_M, SnapGrid
from scenery_build.runtime.kernels import kernel

# A region is a sliver if its mean width is under this share of the side of its smallest patch.
_SLIVER_SHARE = 0.16


def merge_slivers(grid: SnapGrid, mesh: Triangulation, appearance: Ints, min_area_m2: Floats) -> tuple[Ints, int]:
    """Each triangle's appearance after merging, and how many regions were merged.

    `min_area_m2` is of each triangle; NaN for what is not land cover. A region that is too small or too thin joins
    the larger land cover that it borders most. One on the bucket's border stays, since it may be large beyond.
    """
    return _merge(*mesh[:3], appearance, min_area_m2, grid.x_unit_m)


@kernel
def _merge(
    points: Floats, corners: Ints, neighbours: Ints, appearance: Ints, min_area_m2: Floats, x_unit_m: float
) -> tuple[Ints, int]:
    # Flood each region of one appearance. Its triangles end up side by side in `members`.
    count = len(corners)
    region, members, starts = np.full(count, -1, np.int32), np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    area_m2, is_speck, regions, size = np.empty(count), np.empty(count, np.bool_), 0, 0
    for seed in range(count):
        if region[seed] >= 0 or math.isnan(min_area_m2[seed]):
            continue
        done, doubled_area, rim_m, least_m2 = size, 0.0, 0.0, math.inf
        region[seed], members[size] = regions, seed
        size += 1
        while done < size:
            triangle = members[done]
            done += 1
            a, b, c = corners[triangle, 0], corners[triangle, 1], corners[triangle, 2]
            doubled_area += turn(points[a, 0], points[a, 1], points[b, 0], points[b, 1], points[c, 0], points[c, 1])
            least_m2 = min(least_m2, min_area_m2[triangle])
            for k in range(3):
                other = neighbours[triangle, k]
                if other < 0:
                    least_m2 = 0.0
                elif appearance[other] != appearance[triangle] or math.isnan(min_area_m2[other]):
                    rim_m += _edge_m(points, corners, triangle, k, x_unit_m)
                elif region[other] < 0:
                    region[other], members[size] = regions, other
                    size += 1
        own_m2 = doubled_area / 2 * x_unit_m * UNIT_M
        is_speck[regions] = own_m2 < least_m2 or 2 * own_m2 < _SLIVER_SHARE * math.sqrt(least_m2) * rim_m
        area_m2[regions], starts[regions + 1] = own_m2, size
        regions += 1

    # Give each speck a host. Hosts are larger, or are no specks, so every chain of them ends.
    host, contact_m = np.full(regions, -1, np.int32), np.zeros(regions)
    for own in range(regions):
        for tallying in range(2 * is_speck[own], 0, -1):
            for triangle in members[starts[own] : starts[own + 1]]:
                for k in range(3):
                    other = region[neighbours[triangle, k]]
                    if other < 0 or (is_speck[other] and area_m2[other] <= area_m2[own]):
                        continue
                    if tallying == 1:
                        contact_m[other] = 0.0
                        continue
                    contact_m[other] += _edge_m(points, corners, triangle, k, x_unit_m)
                    if host[own] < 0 or contact_m[other] > contact_m[host[own]]:
                        host[own] = other

    merged, merges = appearance.copy(), 0
    for own in range(regions):
        last = own
        while host[last] >= 0:
            last = host[last]
        merges += last != own
        for triangle in members[starts[own] : starts[own + (last != own)]]:
            merged[triangle] = appearance[members[starts[last]]]
    return merged, merges


@kernel
def _edge_m(points: Floats, corners: Ints, triangle: int, k: int, x_unit_m: float) -> float:
    a, b = corners[triangle, k], corners[triangle, (k + 1) % 3]
    return math.sqrt(((points[b, 0] - points[a, 0]) * x_unit_m) ** 2 + ((points[b, 1] - points[a, 1]) * UNIT_M) ** 2)
