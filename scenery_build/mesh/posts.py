"""The shaped ground at the DEM's posts, which the mesh is held to."""

from typing import NamedTuple

import numpy as np

from scenery_build.errors import MissingElevationError
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.mesh.snap_grid import SnapGrid
from scenery_build.mesh.triangulation import Triangulation
from scenery_build.model.scene import UNITS_PER_DEGREE, ShapedGround

# Few enough to stay in the processor's cache.
_POSTS_AT_ONCE = 16_000
# Faces kilometres long lie up to a metre aside of where degrees put them, which on a slope is a little height too.
_COARSE_PER_DEGREE, _COARSE_SHARE = 240, 0.9


class DemPosts(NamedTuple):
    """An even grid; positions are on the grid, and need not be whole numbers."""

    x: Floats
    y: Floats
    height_m: Floats  # [row, column]
    tolerance_m: Floats


def posts_of(grid: SnapGrid, ground: ShapedGround, max_error_m: float) -> list[DemPosts]:
    """For each of the ground's lattices, coarsest first. That one spans the bucket, and the rest only their data."""
    found: list[DemPosts] = []
    for lattice in sorted(ground.lattices, key=lambda lattice: lattice.samples_per_square_degree):
        columns, rows = grid.post_columns(lattice), grid.post_rows(lattice)
        if found:
            west, south, east, north = np.array(ground.extent(lattice)) * UNITS_PER_DEGREE
            columns, rows = columns[(columns >= west) & (columns <= east)], rows[(rows >= south) & (rows <= north)]
        share = _COARSE_SHARE if lattice.per_lat_degree < _COARSE_PER_DEGREE else 1.0
        found.append(_posts_at(grid, columns, rows, ground, max_error_m * share))
    return found


def _posts_at(grid: SnapGrid, columns: Floats, rows: Floats, ground: ShapedGround, max_error_m: float) -> DemPosts:
    height_m, tolerance_m = np.empty((2, len(rows), len(columns)))
    step = _POSTS_AT_ONCE // max(len(columns), 1) + 1
    for some in (slice(start, start + step) for start in range(0, len(rows), step)):
        lon, lat = columns / UNITS_PER_DEGREE, rows[some] / UNITS_PER_DEGREE
        heights = ground.at(lon[None].repeat(len(lat), axis=0).ravel(), lat.repeat(len(lon)))
        height_m[some] = heights.height_m.reshape(len(lat), len(lon))
        tolerance_m[some] = np.minimum(heights.tolerance_m, max_error_m).reshape(len(lat), len(lon))
    return DemPosts((columns - grid.west) / grid.stretch, rows - grid.south, height_m, tolerance_m)


def require_elevation(
    grid: SnapGrid,
    mesh: Triangulation,
    appearance: Ints,
    is_water: Bools,
    height_m: Floats,
    all_posts: list[DemPosts],
    ground: ShapedGround,
) -> None:
    """Raises MissingElevationError if any vertex, post or islet of the bucket has no height."""
    missing = mesh.points[np.isnan(height_m)]
    for posts in all_posts:
        if not len(missing) and np.isnan(posts.height_m).any():
            row, column = np.argwhere(np.isnan(posts.height_m))[0]
            missing = np.array([[posts.x[column], posts.y[row]]])
    if not len(missing) and not height_m.all():
        # An islet may have no vertex but on its shore, which is at 0 m with or without a DEM.
        awash = mesh.corners[~is_water[appearance] & (height_m == 0)[mesh.corners].all(axis=1)]
        centres = mesh.points[awash].mean(axis=1)
        missing = centres[np.isnan(ground.natural_m(*grid.lonlat(centres)))]
    if len(missing):
        lon, lat = grid.lonlat(missing[:1])
        raise MissingElevationError(float(lon[0]), float(lat[0]))
