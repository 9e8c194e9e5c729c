"""The margin: a narrow band inside the rim, where each of the other scenery's border edges carries on its material.

It hides our outlines before they reach the border, which so needs no vertices but theirs. Our water and airports keep
their levels, and where those differ from their ground the margin widens into a ramp.

Each of their edges has a strip, which keeps off the bucket's other sides. Where a join ends there is a diamond, which
every bucket round that corner works out alike. Shapes are on the bucket's snapping grid.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.rim_blend import RAMP_RUN_PER_RISE, RimProfile, clearance_m
from scenery_build.geometry.arrays import Floats, Geometries
from scenery_build.geometry.grid import Bucket, turns_toward, wrapped_lon
from scenery_build.mesh.snap_grid import SIDE, UNIT_M, SnapGrid
from scenery_build.model.joins import Join, RimVertices
from scenery_build.model.scene import UNITS_PER_DEGREE, GroundAt

# Our ground is tried for level water this far within the rim.
_PROBES_M = (0.0, 10.0, 40.0)
# At a corner, which several buckets must judge alike, only the corner itself can be tried.
_NEARLY_LEVEL = 0.9
# In grid steps. Depths take few values, so that most neighbouring strips are equally deep.
_SHALLOWEST, _DEEPEST, _STRETCH = 8, 4096, 128
# Snapping can move a vertex this many steps into the margin.
_SLACK = 2.0


class _Diamond(NamedTuple):
    centre: Floats
    radii: Floats
    vertex: Floats  # theirs: longitude, latitude and metres
    material: str

    @property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.centre + self.radii * [(1, 0), (0, 1), (-1, 0), (0, -1)])


class Margin:
    """One bucket's strips and diamonds, and the vertices that they give its `rim`."""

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
                for material, strip in self._strips_along(join, profile, own):
                    self.materials.append(material)
                    self._strips.append(strip)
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
        share[rows] = 1 - to_rest_m / (from_rim_m[rows] + to_rest_m + 1e-12)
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

    def _diamond(self, join: Join, end: int) -> _Diamond | None:
        """None if that end of the join is not on the bucket's border."""
        box = join.side.box.shifted(turns_toward(join.side.box.west, self._bucket.west))
        lon, lat = np.array([box[2:] if end else box[:2]]).T.copy()
        centre = np.rint(self._on_grid(lon, lat)[0])
        if not ((centre >= 0) & (centre <= (SIDE, self._grid.top))).all():
            return None
        vertex = np.array([wrapped_lon(join.vertices[end, 0], lon[0]), *join.vertices[end, 1:]])
        ours = self._ground_at(lon, lat)
        ramp_m = RAMP_RUN_PER_RISE * np.nan_to_num(abs(vertex[2] - ours.height_m)) * (ours.levelled > _NEARLY_LEVEL)
        radius = _SHALLOWEST + _whole_depths(ramp_m / UNIT_M)[0]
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

    def _ramps_m(self, profile: RimProfile, along_m: Floats) -> Floats:
        """How deep the margin must be at these places, for our levelled ground there to reach their heights."""
        side, ramps_m = profile.side, np.zeros(len(along_m))
        for inside_m in _PROBES_M:
            ours = self._ground_at(*side.places(along_m, inside_m))
            run_m = RAMP_RUN_PER_RISE * np.nan_to_num(abs(profile.heights_m(along_m) - ours.height_m))
            ramps_m = np.maximum(ramps_m, run_m * ((ours.levelled == 1) & (run_m > inside_m)))
        return ramps_m

    def _strips_along(self, join: Join, profile: RimProfile, points: Floats) -> Iterator[tuple[str, shapely.Polygon]]:
        """Each edge's material and strip, which is cut off at 45 degrees toward the join's ends."""
        along = np.array([1, 0] if join.side.is_parallel else [0, 1])
        inward, vertices = along[::-1] * join.side.inward, (points - points[0]) @ along
        length = vertices[-1]
        # Crowded vertices lie some steps from their grid points, and could turn a triangle over at a strip's side.
        # So a very short edge shares the strip before it.
        edges = np.flatnonzero(np.diff(vertices) >= _SHALLOWEST)
        ends = np.array([0, *vertices[edges[1:]], length])
        stops, depths = self._stretches(profile, ends, np.diff(join.along_m)[edges])

        knees = np.column_stack([stops[:-1], depths, length - depths, stops[1:]])
        knees = np.clip(knees, stops[:-1, None], stops[1:, None])
        inner = np.stack([knees, np.minimum(depths[:, None], np.minimum(knees, length - knees))], axis=-1)
        for edge, (start, stop) in zip(edges, pairwise(ends), strict=True):
            base = vertices[(vertices >= start) & (vertices <= stop)][::-1, None] * (1, 0)
            ring = np.vstack([base, *inner[slice(*np.searchsorted(stops, [start, stop]))]])
            strip = shapely.Polygon(points[0] + ring @ [along, inward])
            yield join.materials[edge], shapely.remove_repeated_points(strip)

    def _stretches(self, profile: RimProfile, ends: Floats, lengths_m: Floats) -> tuple[Floats, Floats]:
        """The strips between these ends, cut where their depth changes: the n + 1 cuts and the n depths, in steps."""
        side = profile.side
        stops = np.union1d(np.arange(0, ends[-1], _STRETCH), ends)
        ramps_m = self._ramps_m(profile, stops * (side.length_m / ends[-1]))
        least_m = clearance_m(lengths_m)[np.searchsorted(ends, stops[1:]) - 1] / 2
        unit_m = UNIT_M if side.is_parallel else self._grid.x_unit_m
        depths = _whole_depths(np.max([ramps_m[1:], ramps_m[:-1], least_m], axis=0) / unit_m)
        is_last = np.isin(stops[1:], ends) | (np.diff(depths, append=0) != 0)
        return np.append(0, stops[1:][is_last]), depths[is_last]


def _whole_depths(steps: Floats) -> Floats:
    steps = np.clip(steps, _SHALLOWEST, _DEEPEST)
    unit = np.maximum(2.0 ** np.floor(np.log2(steps) - 1), _SHALLOWEST)
    return np.asarray(np.ceil(steps / unit) * unit)
