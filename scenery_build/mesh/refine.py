"""Adds DEM posts to a triangulation, worst first, until the mesh is within tolerance at every post."""

import heapq
import math
from itertools import cycle
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.geodesy import SEMI_MAJOR_M
from scenery_build.mesh.insertion import APPEARANCE, COLUMNS, FIXED, NEIGHBOUR, insert
from scenery_build.mesh.posts import DemPosts
from scenery_build.mesh.snap_grid import SIDE, UNIT_M, SnapGrid
from scenery_build.mesh.triangulation import Triangulation
from scenery_build.runtime.kernels import kernel


class RefinedMesh(NamedTuple):
    points: Floats  # those given, then those added
    corners: Ints
    appearance: Ints
    error_m: float


def refine_mesh(
    grid: SnapGrid,
    mesh: Triangulation,
    appearance: Ints,
    height_m: Floats,
    all_posts: list[DemPosts],
    is_flat: Bools,
    is_cover: Bools,
    max_triangles: int,
) -> RefinedMesh:
    """Stops short at `max_triangles`. Triangles whose appearance `is_flat` are left as they are."""
    added = max(0, min(sum(posts.height_m.size for posts in all_posts), (max_triangles - len(appearance)) // 2))
    table = np.empty((len(appearance) + 2 * added, COLUMNS), np.int32)
    table[: len(appearance), :NEIGHBOUR], table[: len(appearance), NEIGHBOUR:FIXED] = mesh.corners, mesh.neighbours
    table[: len(appearance), FIXED:APPEARANCE], table[: len(appearance), APPEARANCE] = mesh.first_link >= 0, appearance
    points = np.empty((len(height_m) + added, 3))
    points[: len(height_m), :2] = mesh.points

    # Measured from the plane that touches the Earth at the bucket's centre, a flat face is a linear function.
    def drop_m(steps: Floats, unit_m: float) -> Floats:
        return ((steps - SIDE / 2) * unit_m) ** 2 / (2 * SEMI_MAJOR_M)

    points[: len(height_m), 2] = height_m - drop_m(mesh.points[:, 0], grid.x_unit_m) - drop_m(mesh.points[:, 1], UNIT_M)
    targets = [
        (p.x, p.y, p.height_m - drop_m(p.x, grid.x_unit_m) - drop_m(p.y, UNIT_M)[:, None], 1 / p.tolerance_m)
        for p in all_posts
    ]
    # A post of one lattice can spoil the fit to another, so they take turns until none has more to add.
    count, point_count, turns = len(appearance), len(height_m), cycle(targets)
    errors_m: list[float] = []
    while len(errors_m) < len(targets):
        grown, error_m = _refine(table, count, points, point_count, *next(turns), is_flat, is_cover, grid.aspect)
        errors_m = [error_m] if grown > count else [*errors_m, error_m]
        count, point_count = grown, point_count + (grown - count) // 2
    table = table[:count]
    return RefinedMesh(points[:point_count, :2], table[:, :NEIGHBOUR], table[:, APPEARANCE], max(errors_m, default=0.0))


@kernel
def _refine(
    table: Ints, count: int, points: Floats, point_count: int, xs: Floats, ys: Floats,
    target_m: Floats, per_tolerance: Floats, is_flat: Bools, is_cover: Bools, aspect: float,
) -> tuple[int, float]:  # fmt: skip
    """Greedy insertion on one lattice. Returns the count of triangles, and the largest error left, in metres."""
    if not target_m.size:
        return count, 0.0
    ratio, post, error_m = np.empty(len(table)), np.empty(len(table), np.int64), np.empty(len(table))
    per_x = (len(xs) - 1) / (xs[-1] - xs[0]) if len(xs) > 1 else 1.0
    per_y = (len(ys) - 1) / (ys[-1] - ys[0]) if len(ys) > 1 else 1.0
    queue = [(0.0, 0) for _ in range(0)]
    fan, size = np.empty(len(table) + 4, np.int64), count
    for triangle in range(count):
        fan[triangle] = triangle
    while True:
        # Queue each new or changed triangle by its worst post.
        for triangle in fan[:size]:
            ratio[triangle], error_m[triangle] = 0.0, 0.0
            if not is_flat[table[triangle, APPEARANCE]]:
                a, b, c = table[triangle, 0], table[triangle, 1], table[triangle, 2]
                ratio[triangle], post[triangle], error_m[triangle] = _worst_post(
                    points, a, b, c, xs, ys, per_x, per_y, target_m, per_tolerance
                )
                if ratio[triangle] > 1:
                    heapq.heappush(queue, (-ratio[triangle], triangle))
        size = 0
        if not queue or count == len(table):
            break
        # Insert the worst of all, unless its triangle has changed since it was queued. No post is tried twice.
        queued, triangle = heapq.heappop(queue)
        if -queued == ratio[triangle]:
            row, column = divmod(post[triangle], len(xs))
            points[point_count, 0], points[point_count, 1] = math.floor(xs[column] + 0.5), math.floor(ys[row] + 0.5)
            points[point_count, 2] = target_m[row, column]
            per_tolerance[row, column] = 0.0
            size = insert(table, count, points, point_count, triangle, aspect, is_cover, fan)
            if size:
                count, point_count = count + 2, point_count + 1
            else:
                fan[0], size = triangle, 1
    worst_m = 0.0
    for triangle in range(count):
        worst_m = max(worst_m, error_m[triangle])
    return count, worst_m


@kernel
def _worst_post(
    points: Floats, a: int, b: int, c: int, xs: Floats, ys: Floats, per_x: float, per_y: float,
    target_m: Floats, per_tolerance: Floats,
) -> tuple[float, int, float]:  # fmt: skip
    """Over the posts in a triangle: the worst error as a share of its tolerance, that post, and the worst in metres."""
    if points[a, 1] > points[b, 1]:
        a, b = b, a
    if points[b, 1] > points[c, 1]:
        b, c = c, b
    if points[a, 1] > points[b, 1]:
        a, b = b, a
    ax, ay, az = points[a, 0], points[a, 1], points[a, 2]
    bx, by, bz = points[b, 0] - ax, points[b, 1] - ay, points[b, 2] - az
    cx, cy, cz = points[c, 0] - ax, points[c, 1] - ay, points[c, 2] - az
    slack = 1e-7
    first_row = max(0, math.ceil((ay - ys[0]) * per_y - slack))
    stop_row = min(len(ys), math.floor((ay + cy - ys[0]) * per_y + slack) + 1)
    worst, worst_post, worst_m = 0.0, 0, 0.0
    if first_row >= stop_row:
        return worst, worst_post, worst_m
    per_area = 1 / (bx * cy - cx * by)
    rise_x, rise_y = (bz * cy - cz * by) * per_area, (cz * bx - bz * cx) * per_area
    long_run, low_run, high_run = cx / cy, bx / max(by, 1.0), (cx - bx) / max(cy - by, 1.0)
    # Scan the rows of posts from the lowest corner, a, to the highest, c, between the triangle's two sides.
    for row in range(first_row, stop_row):
        y = min(max(ys[row] - ay, 0.0), cy)
        long_x, short_x = long_run * y, low_run * y if y < by else bx + high_run * (y - by)
        first = max(0, math.ceil((ax + min(long_x, short_x) - xs[0]) * per_x - slack))
        stop = min(len(xs), math.floor((ax + max(long_x, short_x) - xs[0]) * per_x + slack) + 1)
        base_m = az + rise_y * y - rise_x * ax
        for column in range(first, stop):
            off_m = abs(base_m + rise_x * xs[column] - target_m[row, column])
            worst_m = max(worst_m, off_m)
            if off_m * per_tolerance[row, column] > worst:
                worst, worst_post = off_m * per_tolerance[row, column], row * len(xs) + column
    return worst, worst_post, worst_m
