"""The height of a tile's ground at many points, and how far that is from the source data."""

import math

import numpy as np

from scenery_build.formats.quad.frame import TileFrame
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.locator import TriangleLocator
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.listing import stg_name
from scenery_build.verify.reference import Reference
from scenery_build.verify.report import FaultKind, VerifyReport
from scenery_build.verify.second_opinion import compare_with_dem

# Stored positions are rounded, and on a cliff a millimetre sideways is many upward.
ROUNDING_ALLOWANCE_M = 0.1
# A tile's edges are straight, so a point on its bucket's border can lie just beside them.
_ON_GROUND_M = 0.25


def check_heights(ground: GroundTriangles, reference: Reference, expected: set[Bucket], report: VerifyReport) -> None:
    """One fault for each tile, at its worst post, and any doubts. Posts over a hole are left to the check of seams."""
    for tile, bucket in enumerate(ground.buckets):
        posts = reference.posts(bucket) if bucket in expected else None
        if posts is None:
            continue
        if posts.dem is not None:
            compare_with_dem(ground, tile, posts.dem, posts.rim, report)
        errors_m = heights_at(ground, tile, posts.lon, posts.lat) - posts.height_m
        sizes_m = np.abs(errors_m)
        report.totals["posts"] += int(np.count_nonzero(sizes_m >= 0))
        if count := np.count_nonzero(sizes_m > posts.allowed_m + ROUNDING_ALLOWANCE_M):
            worst = np.nanargmax(sizes_m)
            message = (
                f"the ground is {sizes_m[worst]:.1f} m {'above' if errors_m[worst] > 0 else 'below'} the source data; "
                f"{count:,} posts are off by more than {posts.allowed_m:g} m"
            )
            report.add(FaultKind.HEIGHT, posts.lon[worst], posts.lat[worst], stg_name(bucket), message)


def heights_at(ground: GroundTriangles, tile: int, lon: Floats, lat: Floats) -> Floats:
    """On the flat faces of one tile, as FlightGear finds them. NaN where it has no ground."""
    return ground_under(ground, tile, lon, lat)[0]


def ground_under(ground: GroundTriangles, tile: int, lon: Floats, lat: Floats) -> tuple[Floats, Ints]:
    """The same heights, and the triangle that gives each."""
    start, stop = ground.tile_offsets[tile : tile + 2]
    rows = start + np.flatnonzero(ground.unpainted[start:stop])
    if not len(triangles := ground.triangles[rows]):
        return np.full(len(lon), np.nan), np.zeros(len(lon), np.int64)
    bucket, first = ground.buckets[tile], triangles.min()
    frame = TileFrame.of(bucket)
    positions_m = (ground.positions_m[first : triangles.max() + 1] - frame.origin_m) @ frame.axes.T
    locator = TriangleLocator(bucket, positions_m, triangles - first, math.isqrt(len(triangles)))
    found, heights_m, gaps_m = locator.locate(lon, lat)
    return np.where(gaps_m <= _ON_GROUND_M, heights_m, np.nan), rows[found]
