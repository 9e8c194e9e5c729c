"""Joins a multipolygon's ways into an area, keeping what can be kept of a broken one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries
from scenery_build.geometry.shapes import moved_east
from scenery_build.ingest import shapes
from scenery_build.ingest.report import Notes
from scenery_build.model.sources import Repair

Member = tuple[Floats | None, bool]  # a way's points, None if the file lacks some; and whether its role is inner


def assemble_area(members: Sequence[Member], key: str, notes: Notes) -> shapely.Geometry | None:
    """Nesting tells shores from islands, since roles are often wrong. A ring that does not close is left out."""
    rings, left_over = _joined([(points, is_inner) for points, is_inner in members if points is not None])
    missing = sum(points is None for points, _ in members)
    if missing or left_over:
        code = "cut-area" if missing else "open-ring"
        notes.repaired(Repair(code, key, f"{missing + left_over} of {len(members)} ways close no ring"))
    if not rings:
        return None
    polygons = shapes.unwrap_longitudes(np.array([shapely.polygons(points) for points, _ in rings]))
    west, _, east, _ = shapely.bounds(polygons).T
    if west.min() < -180 or east.max() > 180:
        polygons[west < 0] = shapes.round_to_grid(moved_east(polygons[west < 0], 360))
    polygons = shapes.repair_polygons(polygons, notes, lambda _: key)
    is_inner = np.array([is_inner for _, is_inner in rings])
    if missing or left_over:
        # Without its shore, an island must not become a lake.
        has_shore = np.zeros(len(rings), bool)
        has_shore[shapely.STRtree(polygons).query(polygons[~is_inner], "covers")[1]] = True
        polygons, is_inner = polygons[has_shore], is_inner[has_shore]
    area = polygons[0] if len(polygons) == 1 else _shore_with_islands(polygons) or _nested(polygons, is_inner)
    return None if area.is_empty else area


def _joined(ways: list[tuple[Floats, bool]]) -> tuple[list[tuple[Floats, bool]], int]:
    """The closed rings, and how many ways are in none."""
    rings = []
    ends = defaultdict(list)
    unused = {}
    for index, (points, is_inner) in enumerate(ways):
        first, last = points[0].tobytes(), points[-1].tobytes()
        if first == last:
            rings.append((points, is_inner))
        else:
            unused[index] = first, last
            ends[first].append(index)
            ends[last].append(index)
    left_over = 0
    while unused:
        index, (start, tip) = unused.popitem()
        chain, inner_votes = [ways[index][0]], [ways[index][1]]
        while tip != start and (following := [other for other in ends[tip] if other in unused]):
            (first, last), (points, is_inner) = unused.pop(following[0]), ways[following[0]]
            chain.append(points[1:] if first == tip else points[-2::-1])
            inner_votes.append(is_inner)
            tip = last if first == tip else first
        if tip == start:
            rings.append((np.concatenate(chain), any(inner_votes)))
        else:
            left_over += len(chain)
    return [ring for ring in rings if len(ring[0]) >= 4], left_over


def _shore_with_islands(polygons: Geometries) -> shapely.Geometry | None:
    """The usual case, which needs no overlay; None if the others do not lie apart within the largest."""
    rings = shapely.get_rings(polygons[np.argsort(-shapely.area(polygons), kind="stable")])
    if not len(rings) or len(rings) != len(polygons) or shapely.get_num_interior_rings(polygons).any():
        return None  # a repair has emptied or split some
    area = shapely.Polygon(rings[0], rings[1:])
    return area if area.is_valid else None


def _nested(polygons: Geometries, is_inner: Bools) -> shapely.Geometry:
    tree = shapely.STRtree(polygons)
    around, within = tree.query(polygons, "covers")
    areas = shapely.area(polygons)
    depth = np.bincount(within[areas[around] > areas[within]], minlength=len(polygons))
    # An island that strays over the shore is still an island.
    strays = np.flatnonzero(is_inner & (depth == 0))
    stray, other = tree.query(polygons[strays], "overlaps")
    depth[strays[stray[~is_inner[other]]]] = 1
    area = shapely.Polygon()
    for level in range(depth.max(initial=-1) + 1):
        rings = shapely.union_all(polygons[depth == level])
        area = area.difference(rings) if level % 2 else area.union(rings)
    return shapes.on_grid(np.array([area]))[0]
