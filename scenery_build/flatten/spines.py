"""Centre lines and heights for water that is known only by its outline."""

import heapq
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.downhill import misfit_m2, never_rising
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.ribbons import NO_RIBBONS, Ribbons
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.model.layout import HeightsAt

_MOST_POINTS = 5_000
# Shorter side branches, in mean widths, are bays, and take the main stream's level.
_SHORTEST_BRANCH = 4.0
# A river is at least this many widths long, and falls by this much and by more than its DEM's noise explains.
_RIVER_WIDTHS, _RIVER_FALL_M, _RIVER_FALL_OVER_NOISE = 8.0, 4.0, 5.0

# The fit falls in steps, and a spine zigzags a little, so a steep step would tilt the water from bank to bank.
_EASING = np.full(7, 1 / 7)

_Graph = dict[int, list[tuple[int, float]]]


class Spine(NamedTuple):
    ribbons: Ribbons
    flows: bool  # whether its shape and fall are those of a river


def spine_of(body: shapely.Geometry, dem: HeightsAt) -> Spine:
    """Joins the middles of a triangulation's inner edges, and fits each branch downhill to the lower end."""
    scale = METRES_PER_DEGREE * np.array([math.cos(math.radians(body.centroid.y)), 1])
    flat = shapely.transform(body, lambda lonlat: lonlat * scale)
    width_m = 2 * flat.area / flat.length
    step_m = max(width_m, flat.length / _MOST_POINTS)
    outline = shapely.make_valid(
        flat.simplify(width_m / 8).segmentize(step_m), method="structure", keep_collapsed=False
    )
    points_m, graph = _middles(outline)
    if not graph:
        return Spine(NO_RIBBONS, False)
    lonlat = points_m / scale
    ground_m = dem(*lonlat.T)

    reached, _ = _reach(graph, min(graph))
    reached, parent = _reach(graph, max(reached, key=reached.__getitem__))
    main = _path(parent, max(reached, key=reached.__getitem__), set())
    misfits = [
        misfit_m2(never_rising(ground_m[path], np.ones(len(path))), ground_m[path]) for path in (main, main[::-1])
    ]
    reached, parent = _reach(graph, main[-1] if misfits[0] <= misfits[1] else main[0])

    level_m = np.full(len(lonlat), np.nan)
    rows: list[Floats] = []
    done: set[int] = set()
    for source in sorted(reached, key=reached.__getitem__, reverse=True):
        path = _path(parent, source, done)
        if not rows or reached[source] - reached[path[-1]] > _SHORTEST_BRANCH * width_m:
            steps_m = np.pad(never_rising(ground_m[path], np.ones(len(path))), len(_EASING) // 2, "edge")
            fitted_m = np.fmax(np.convolve(steps_m, _EASING, "valid"), level_m[path[-1]])
            level_m[path[:-1]] = fitted_m[:-1]
            level_m[path[-1]] = level_m[path[-1]] if rows else fitted_m[-1]
            rows.append(np.column_stack([lonlat[path[:-1]], lonlat[path[1:]], level_m[path[:-1]], level_m[path[1:]]]))
        done.update(path)
    segments = np.concatenate(rows)
    fall_m = abs(level_m[main[0]] - level_m[main[-1]])
    is_long = max(reached.values()) > _RIVER_WIDTHS * width_m
    return Spine(
        Ribbons.between(segments[:, [0, 1, 4]], segments[:, [2, 3, 5]], 1.0, Precedence.RIVER),
        bool(is_long and fall_m > max(_RIVER_FALL_M, _RIVER_FALL_OVER_NOISE * math.sqrt(min(misfits)))),
    )


def _middles(outline: shapely.Geometry) -> tuple[Floats, _Graph]:
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(outline)).reshape(-1, 4, 2)
    middles = ((rings[:, :3] + rings[:, 1:]) / 2).reshape(-1, 2)
    points_m, number, uses = np.unique(middles, axis=0, return_inverse=True, return_counts=True)
    graph: _Graph = defaultdict(list)
    places, is_inner = points_m.tolist(), (uses > 1).tolist()
    for edges in number.reshape(-1, 3).tolist():
        inner = [edge for edge in edges if is_inner[edge]]
        for start in inner:
            graph[start] += [(stop, math.dist(places[start], places[stop])) for stop in inner if stop != start]
    return points_m, {start: steps for start, steps in graph.items() if steps}


def _reach(graph: _Graph, start: int) -> tuple[dict[int, float], dict[int, int]]:
    """Dijkstra's distances, and each point's next one toward the start."""
    reached: dict[int, float] = {}
    parent = {}
    queue = [(0.0, start, -1)]
    while queue:
        distance_m, point, came_from = heapq.heappop(queue)
        if point not in reached:
            reached[point], parent[point] = distance_m, came_from
            for other, step_m in graph[point]:
                heapq.heappush(queue, (distance_m + step_m, other, point))
    return reached, parent


def _path(parent: dict[int, int], point: int, until: set[int]) -> list[int]:
    path = [point]
    while path[-1] not in until and parent[path[-1]] >= 0:
        path.append(parent[path[-1]])
    return path
