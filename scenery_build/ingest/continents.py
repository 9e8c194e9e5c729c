"""Cuts up a very large polygon a rectangle at a time, without copying its points.

GDAL and GEOS take a polygon whole, at 350 bytes a vertex, and OSM's Afro-Eurasia has many millions.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints, rows_between
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import polygons_in
from scenery_build.ingest.shapes import is_jump

LARGE_VERTICES = 500_000
RUN_VERTICES = 1_024
RUNS_AT_ONCE = 100


class LargePolygon:
    """Its rings are divided into runs. To a rectangle that a run stays clear of, the run's chord is as good."""

    def __init__(self, points: Floats, ring_offsets: Ints) -> None:
        runs = [
            (ring, start, min(start + RUN_VERTICES, end))
            for ring, (first, end) in enumerate(pairwise(ring_offsets.tolist()))
            for start in range(first, end, RUN_VERTICES)
        ]
        self._points, (self._ring, self._start, self._stop) = points, np.array(runs).T
        self._low, self._high = np.empty((2, len(runs), 2))
        self.jumps = False  # across the antimeridian, if it is in degrees
        for number, (ring, start, stop) in enumerate(runs):
            origin = points[ring_offsets[ring]]
            run = np.vstack([points[start:stop], points[stop] if stop < ring_offsets[ring + 1] else origin])
            self._low[number], self._high[number] = run.min(axis=0), run.max(axis=0)
            self.jumps |= bool(is_jump(np.diff(run, axis=0), is_projected=False).any())

    @property
    def is_finite(self) -> bool:
        """Whether all its coordinates are."""
        return bool(np.isfinite([self._low, self._high]).all())

    def pieces(self, overlap: float, window: Box | None = None) -> Iterator[Geometries]:
        """Valid polygons. Cuts fall on round numbers, so that a newer edition is cut in the same places."""
        waiting = [(self._low.min(axis=0), self._high.max(axis=0))]
        while waiting:
            low, high = waiting.pop()
            if window and not window.intersects(Box(*low, *high)):
                continue
            near, axis = _meets(self._low, self._high, low, high), np.argmax(high - low)
            if near.sum() > RUNS_AT_ONCE and (high - low)[axis] > np.median((self._high - self._low)[near].max(axis=1)):
                cut = np.arange(2) == axis
                middle = _roundest(low[axis], high[axis])
                waiting += [(low, np.where(cut, middle, high)), (np.where(cut, middle, low), high)]
            else:
                yield self._within(low - overlap, high + overlap)

    def _within(self, low: Floats, high: Floats) -> Geometries:
        firsts = np.flatnonzero(np.diff(self._ring, prepend=-1))
        around = _meets(np.minimum.reduceat(self._low, firsts), np.maximum.reduceat(self._high, firsts), low, high)
        counts = np.where(_meets(self._low, self._high, low, high), self._stop - self._start, 1) * around[self._ring]
        counts *= np.add.reduceat(counts, firsts)[self._ring] >= 3
        if not counts.any():
            return np.empty(0, object)
        rows = rows_between(self._start, self._start + counts)[1]
        ring_of = np.unique(np.repeat(self._ring, counts), return_inverse=True)[1]
        return _areas_in_box(shapely.linearrings(self._points[rows], indices=ring_of), shapely.box(*low, *high))


def _areas_in_box(rings: Geometries, box: shapely.Polygon) -> Geometries:
    """A hole runs the other way round from its shore, and so cancels it. Both lobes of a bow tie count."""
    from scenery_build.geometry.segments import wound_round  # it loads numba, which few files need

    faces = polygons_in(shapely.polygonize([shapely.union_all([*rings, box.exterior])]))
    faces = faces[shapely.contains(box, shapely.point_on_surface(faces))]
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    starts, ends = points[:-1][ring_of[1:] == ring_of[:-1]], points[1:][ring_of[1:] == ring_of[:-1]]
    is_land = wound_round(np.hstack([starts, ends]), faces) | wound_round(np.hstack([ends, starts]), faces)
    return np.asarray(faces[is_land])


def _meets(lows: Floats, highs: Floats, low: Floats, high: Floats) -> Bools:
    return np.asarray(((lows <= high) & (highs >= low)).all(axis=1))


def _roundest(low: float, high: float) -> float:
    """The multiple of the greatest power of two that lies strictly between them."""
    step = 2.0 ** math.ceil(math.log2(high - low))
    while (multiple := (math.floor(low / step) + 1) * step) >= high:
        step /= 2
    return multiple
