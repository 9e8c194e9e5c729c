"""The margin: a narrow band inside the rim, where each of the other scenery's border edges carries on its material.

It hides our outlines before they reach the border, which so needs no vertices but theirs. Our water and airports keep
their levels, and where those differ from their ground the margin widens into a ramp.

Each of their edges has a strip, which keeps off the bucket's other sides. Where a join ends there is a diamond, which
every bucket round that corner works out alike. Shapes are on the bucket's snapping grid.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.rim_blend import RimProfile, clearance_m
from scenery_build.geometry.arrays import Floats, Geometries
from scenery_build.geometry.grid import Bucket, turns_toward, wrapped_lon
from scenery_build.mesh.snap_grid import SIDE, UNIT_M, SnapGrid
from scenery_build.model.joins import Join, RimVertices
from scenery_build.model.scene import UNITS_PER_DEGREE, Heights

_RAMP_RUN_PER_RISE = 3.0
_SAMPLE_M = 10.0
# In grid steps. Depths are powers of two, so that most neighbouring strips are equally deep.
_SHALLOWEST, _DEEPEST = 8, 8192
# Snapping can move a vertex this many steps into the margin.
_SLACK = 2.0

GroundAt = Callable[[Floats, Floats], Heights]


class _Diamond(NamedTuple):
    centre: Floats
    radii: Floats
    vertex: Floats  # theirs: longitude, latitude and metres
    material: str

    @property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.centre + self.radii * [(1, 0), (0, 1), (-1, 0), (0, -1)])


class Margin:
    def __init__(
        self, bucket: Bucket, joins: Sequence[Join], profiles: Sequence[RimProfile], ground_at: GroundAt
    ) -> None:
        """`joins` are all that touch the bucket, in a fixed order, and `profiles` are theirs."""
        self._bucket, self._grid, self._ground_at = bucket, SnapGrid.of(bucket), ground_at
        ends = (self._diamond(join, end) for join in reversed(joins) for end in (0, -1))
        self._diamonds = list({tuple(each.centre): each for each in ends if each}.values())
        self._strips: list[shapely.Polygon] = []
        self.materials = [diamond.material for diamond in self._diamonds]

        points = [np.reshape([diamond.centre for diamond in self._diamonds], (-1, 2))]
        vertices = [np.reshape([diamond.vertex for diamond in self._diamonds], (-1, 3))]
        spans, beyond = [], []
        for join, profile in zip(joins, profiles, strict=True):
            if join.ours == bucket:
                own = self._snap(join)
                self._strips += self._strips_along(join, own, self._depths(join, profile))
                self.materials += join.materials
                points.append(own[1:-1])
                vertices.append(join.vertices[1:-1])
                spans.append(own[[0, -1]].ravel())
                beyond.append(join.theirs)
        self.rim = RimVertices(np.vstack(points), np.vstack(vertices), np.reshape(spans, (-1, 4)), tuple(beyond))

    def polygons(self) -> Geometries:
        """In degrees, one for each of `materials`. The strips come last, and show over the diamonds."""
        shapes = np.array([*(diamond.polygon for diamond in self._diamonds), *self._strips], object)
        return np.asarray(shapely.transform(shapes, lambda points: np.column_stack(self._grid.lonlat(points))))

    def shares_across(self, lon: Floats, lat: Floats, from_rim_m: Floats) -> Floats:
        """How far across the margin each place lies: 0 on the rim, and 1 at its inner edge and beyond."""
        points, share = self._on_grid(lon, lat), np.ones(len(lon))
        strips, rest = self._strips_and_rest
        rows = np.flatnonzero(shapely.contains_xy(strips, points))
        to_rest_m = np.maximum(shapely.distance(shapely.points(points[rows]), rest) - _SLACK, 0) * UNIT_M
        share[rows] = from_rim_m[rows] / (from_rim_m[rows] + to_rest_m + 1e-12)
        for diamond in self._diamonds:
            outward = (abs(points - diamond.centre) / diamond.radii).sum(axis=1)
            share = np.minimum(share, outward / (1 - 2 * _SLACK / diamond.radii[1]))
        return np.where(from_rim_m < 1e-3, 0.0, share)

    @cached_property
    def _strips_and_rest(self) -> tuple[shapely.Geometry, shapely.Geometry]:
        strips = shapely.union_all(self._strips) if self._strips else shapely.Polygon()
        shapely.prepare(strips)
        return strips, shapely.box(0, 0, SIDE, self._grid.top).difference(strips)

    def _on_grid(self, lon: Floats, lat: Floats) -> Floats:
        grid = self._grid
        x = (wrapped_lon(lon, self._bucket.west) * UNITS_PER_DEGREE - grid.west) / grid.stretch
        return np.column_stack([x, lat * UNITS_PER_DEGREE - grid.south])

    def _step_along(self, y: float) -> float:
        """Of x on the south or the north side, where the wider of the two rows of buckets sets it."""
        grid = self._grid
        return max(grid.stretch, grid.south_stretch if y == 0 else grid.north_stretch) / grid.stretch

    def _ramps_m(self, lon: Floats, lat: Floats, theirs_m: Floats) -> Floats:
        """How wide the margin must be for levelled ground at these places to reach their heights."""
        ours = self._ground_at(lon, lat)
        return _RAMP_RUN_PER_RISE * np.nan_to_num(abs(theirs_m - ours.height_m)) * np.minimum(4 * ours.levelled, 1)

    def _diamond(self, join: Join, end: int) -> _Diamond | None:
        """None if that end of the join is not on the bucket's border."""
        box = join.side.box.shifted(turns_toward(join.side.box.west, self._bucket.west))
        lon, lat = np.array([box[2:] if end else box[:2]]).T.copy()
        centre = np.rint(self._on_grid(lon, lat)[0])
        if not ((centre >= 0) & (centre <= (SIDE, self._grid.top))).all():
            return None
        vertex = np.array([wrapped_lon(join.vertices[end, 0], lon[0]), *join.vertices[end, 1:]])
        radius = 2 * _whole_depths(self._ramps_m(lon, lat, vertex[2:]) / UNIT_M)[0]
        return _Diamond(centre, radius * np.array([self._step_along(centre[1]), 1]), vertex, join.materials[end])

    def _snap(self, join: Join) -> Floats:
        """Their vertices on the grid, each at a point of its own and in their order."""
        start, stop = np.rint(self._on_grid(*np.reshape(join.side.box, (2, 2)).T))
        axis = 0 if join.side.is_parallel else 1
        step = self._step_along(start[1]) if join.side.is_parallel else 1.0
        last, order = (stop[axis] - start[axis]) / step, np.arange(len(join.vertices))
        steps = np.rint(join.along_m / join.side.length_m * last)
        steps[[0, -1]] = 0, last
        steps = np.minimum(np.maximum.accumulate(steps - order), last - order[-1]) + order
        points = np.tile(start, (len(steps), 1))
        points[:, axis] += steps * step
        return points

    def _depths(self, join: Join, profile: RimProfile) -> Floats:
        """Of each edge's strip, in grid steps."""
        along_m = np.clip(join.along_m, 0, join.side.length_m)
        samples_m = np.union1d(np.arange(0, join.side.length_m, _SAMPLE_M), along_m)
        ramps_m = self._ramps_m(*join.side.places(samples_m), profile.heights_m(samples_m))
        firsts = np.searchsorted(samples_m, along_m)
        widest_m = np.maximum(np.maximum.reduceat(ramps_m, firsts[:-1]), ramps_m[firsts[1:]])
        unit_m = UNIT_M if join.side.is_parallel else self._grid.x_unit_m
        return _whole_depths(np.maximum(widest_m, clearance_m(np.diff(along_m)) / 2) / unit_m)

    def _strips_along(self, join: Join, points: Floats, depths: Floats) -> list[shapely.Polygon]:
        """A rectangle on each edge, all cut off at 45 degrees toward the ends of the join."""
        along = np.array([1, 0] if join.side.is_parallel else [0, 1])
        inward, stops = along[::-1] * join.side.inward, (points - points[0]) @ along
        strips = []
        for start, stop, depth in zip(stops[:-1].tolist(), stops[1:].tolist(), depths.tolist(), strict=True):
            knees = np.unique(np.clip([start, depth, stops[-1] - depth, stop], start, stop))[::-1]
            inner = np.column_stack([knees, np.minimum(depth, np.minimum(knees, stops[-1] - knees))])
            strips.append(shapely.Polygon(points[0] + np.vstack([(start, 0), (stop, 0), inner]) @ [along, inward]))
        return strips


def _whole_depths(steps: Floats) -> Floats:
    return np.asarray(2.0 ** np.ceil(np.log2(np.clip(steps, _SHALLOWEST, _DEEPEST))))
