"""The middle of a water polygon, as the triangles between its shores, and a surface that falls along it."""

import math
from typing import NamedTuple

import numpy as np
import pythoncdt
import shapely

from scenery_build.flatten.levels import WIDE_POSTS, level_tolerance_m
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.buffers import metres_per_degree
from scenery_build.geometry.segments import outlines
from scenery_build.model.layout import HeightsAt
from scenery_build.runtime.kernels import kernel

_MOST_ADDED_POINTS = 50_000
# Shorter side branches, in half widths of the water that they leave, are bays and take its level.
_SHORTEST_BRANCH = 6.0
# The fit falls in small steps, which are evened out by up to this much. A real fall stays where it is.
_EASING_ROUNDS, _MOST_EASING_M = 12, 1.0
# The DEM is read across the water at these sums of half widths and posts: in it, a post from its middle, and ashore.
_SECTION_HALF_WIDTHS = np.array([0, -0.5, 0.5, 0, 0, -1, 1])
_SECTION_POSTS = np.array([0, 0, 0, -1, 1, -1.5, 1.5])
_MOST_OVER_BANKS_M = 8.0


class Skeleton(NamedTuple):
    """A node for each triangle."""

    triangles: Floats  # (n, 3, 2) degrees
    neighbours: Ints  # (n, 3): across each edge; the node itself where that is shore
    lonlat: Floats
    points_m: Floats  # the same, on a plane
    half_width_m: Floats
    ground_m: Floats  # the lowest that the DEM reads across the water there; NaN if that cannot be believed
    relief_m: Floats  # by how much the banks may have raised that
    is_wide: Bools  # whether there are posts that see no bank


class WaterSurface(NamedTuple):
    """A row for each node of a skeleton."""

    downstream: Ints  # the next node; itself at the outlet
    step_m: Floats  # the distance to that
    to_source_m: Floats  # along the water, to the farthest end upstream
    to_outlet_m: Floats
    is_stem: Bools  # on the centre line of the stream or of a branch, and not in a bay
    height_m: Floats


def skeleton_of(polygon: shapely.Polygon, dem: HeightsAt, post_m: float) -> Skeleton | None:
    """None if the polygon is too small to have a middle, or has no DEM."""
    scale, origin = metres_per_degree(polygon), np.array(polygon.bounds[:2])
    flat = shapely.transform(polygon, lambda lonlat: lonlat * scale)
    step_m = max(min(2 * flat.area / flat.length, 2 * post_m), post_m / 2, flat.length / _MOST_ADDED_POINTS)
    corners, numbers, neighbours = _triangulate(polygon.segmentize(step_m / scale[1]), origin, scale)
    is_inner = neighbours != np.arange(len(neighbours))[:, None]
    if len(numbers) < 3 or not is_inner.any():
        return None

    triangles = corners[numbers]
    chords = np.roll(triangles, -1, axis=1) - triangles
    chord_m = np.hypot(*(chords * scale).T).T * is_inner
    shares = is_inner + 1e-9
    lonlat = ((triangles + chords / 2) * shares[..., None]).sum(axis=1) / shares.sum(axis=1)[:, None]
    half_width_m = np.maximum(chord_m.max(axis=1), 1e-3) / 2
    across = chords[np.arange(len(chords)), chord_m.argmax(axis=1)] / (2 * half_width_m[:, None])
    offsets_m = np.outer(half_width_m, _SECTION_HALF_WIDTHS) + _SECTION_POSTS * post_m
    section_m, banks_m = np.hsplit(dem(*(lonlat[:, None] + across[:, None] * offsets_m[..., None]).T).T, [5])
    ground_m = np.fmin.reduce(section_m[:, :3], axis=1)
    # Radar often fails over calm water, and leaves a hill there. A reservoir within a dyke is flat on top.
    is_rough = np.ptp(section_m[:, :3], axis=1) > level_tolerance_m(post_m)
    ground_m[is_rough & (ground_m > banks_m.max(axis=1) + _MOST_OVER_BANKS_M)] = np.nan
    if np.isnan(ground_m).all():
        return None
    is_wide = half_width_m > WIDE_POSTS * post_m
    relief_m = np.where(is_wide, 0, np.nan_to_num(np.fmax.reduce(section_m, axis=1) - ground_m))
    return Skeleton(triangles, neighbours, lonlat, (lonlat - origin) * scale, half_width_m, ground_m, relief_m, is_wide)


def falling_surface(skeleton: Skeleton, deepest_cut_m: Floats, tolerance_m: float) -> WaterSurface:
    """Falls to the polygon's low end, through whatever stands in the way by no more than each node's deepest cut."""
    neighbours, points_m = skeleton.neighbours, skeleton.points_m
    # A node with no DEM sets no limit, and one low reading alone sets none either.
    around_m = np.sort(skeleton.ground_m[neighbours], axis=1)[:, 1]
    ground_m = np.nan_to_num(np.fmax(skeleton.ground_m, around_m - tolerance_m), nan=np.inf)
    head = int(_tree_from(neighbours, points_m, int(ground_m.argmin()))[2].argmax())
    from_head_m = _tree_from(neighbours, points_m, head)[2]
    outlet = int(np.where(ground_m <= ground_m.min() + tolerance_m, from_head_m, -1).argmax())
    order, downstream, from_outlet_m = _tree_from(neighbours, points_m, outlet)
    step_m = from_outlet_m - from_outlet_m[downstream]
    upstream, to_source_m, is_stem = _stems(order, downstream, step_m, skeleton.half_width_m)
    height_m = _fall(order, downstream, is_stem, ground_m, deepest_cut_m)

    eased_m = height_m
    for _ in range(_EASING_ROUNDS):
        eased_m = (eased_m[upstream] + eased_m + eased_m[downstream]) / 3
    height_m = height_m + np.clip(eased_m - height_m, -_MOST_EASING_M, _MOST_EASING_M) * is_stem
    return WaterSurface(downstream, step_m, to_source_m, from_outlet_m, is_stem, height_m)


def _triangulate(polygon: shapely.Polygon, origin: Floats, scale: Floats) -> tuple[Floats, Ints, Ints]:
    """The corners in degrees, the three of each triangle, and its neighbours."""
    edges = outlines(np.array([polygon]))[0]
    places, ends = np.unique(edges.view(np.complex128), return_inverse=True)
    corners, ends = places.view(np.float64).reshape(-1, 2), ends.reshape(-1, 2)
    mesher = pythoncdt.Triangulation(
        pythoncdt.VertexInsertionOrder.AUTO, pythoncdt.IntersectingConstraintEdges.TRY_RESOLVE, 1e-6
    )
    mesher.insert_vertices((corners - origin) * scale)  # type: ignore[call-overload]
    mesher.insert_edges(ends[ends[:, 0] != ends[:, 1]].astype(np.uint32))
    mesher.erase_outer_triangles_and_holes()
    added = mesher.vertices_array().view(np.float64).reshape(-1, 2)[len(corners) :] / scale + origin
    rows = mesher.triangles_array().view(np.int32).reshape(-1, 6).astype(np.int64)
    neighbours = np.where(rows[:, 3:] < 0, np.arange(len(rows))[:, None], rows[:, 3:])
    return np.concatenate([corners, added]), rows[:, :3], neighbours


@kernel
def _tree_from(neighbours: Ints, points_m: Floats, root: int) -> tuple[Ints, Ints, Floats]:
    """Breadth first: the nodes in the order reached, each one's parent, and its distance from the root."""
    order, parent = np.empty(len(neighbours), np.int64), np.arange(len(neighbours))
    distance_m, size = np.zeros(len(neighbours)), 1
    order[0] = root
    for place in range(len(neighbours)):
        for side in range(3 if place < size else 0):
            node, other = order[place], neighbours[order[place], side]
            if parent[other] == other and other != root:
                east_m, north_m = points_m[other, 0] - points_m[node, 0], points_m[other, 1] - points_m[node, 1]
                parent[other], distance_m[other] = node, distance_m[node] + math.hypot(east_m, north_m)
                order[size] = other
                size += 1
    return order[:size], parent, distance_m


@kernel
def _stems(order: Ints, downstream: Ints, step_m: Floats, half_width_m: Floats) -> tuple[Ints, Floats, Bools]:
    """Each node's next toward its farthest source, the distance to that source, and whether it is on a stem."""
    upstream, to_source_m = np.arange(len(downstream)), np.zeros(len(downstream))
    for place in range(len(order) - 1, 0, -1):
        node, below = order[place], downstream[order[place]]
        if to_source_m[node] + step_m[node] >= to_source_m[below]:
            upstream[below], to_source_m[below] = node, to_source_m[node] + step_m[node]
    is_stem = np.zeros(len(downstream), np.bool_)
    is_stem[order[0]] = True
    for node in order[1:]:
        below = downstream[node]
        is_branch = to_source_m[node] > _SHORTEST_BRANCH * half_width_m[below]
        is_stem[node] = is_stem[below] and (upstream[below] == node or is_branch)
    return upstream, to_source_m, is_stem


@kernel
def _fall(order: Ints, downstream: Ints, is_stem: Bools, ground_m: Floats, deepest_cut_m: Floats) -> Floats:
    """Down the stems the water is as low as anything above it. Bays, and what has no DEM, take it from below."""
    height_m = ground_m.copy()
    for place in range(len(order) - 1, -1, -1):
        node = order[place]
        if is_stem[node]:
            if math.isfinite(ground_m[node]):
                height_m[node] = max(height_m[node], ground_m[node] - deepest_cut_m[node])
            height_m[downstream[node]] = min(height_m[downstream[node]], height_m[node])
    for node in order:
        if not (is_stem[node] and math.isfinite(height_m[node])):
            height_m[node] = height_m[downstream[node]]
    for node in range(len(height_m)):
        if not math.isfinite(height_m[node]):
            height_m[node] = height_m[order[0]]
    return height_m
