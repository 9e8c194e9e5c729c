"""The fixed world grid of squares on which pixels become outlines, so that no outline depends on the area built."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale
from scenery_build.geometry.nearness import is_within
from scenery_build.geometry.segments import canonical, dilated, joining
from scenery_build.geometry.thinning import kept_in_plan, line_ends
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Lattice, Window
from scenery_build.model.sources import SourceKind
from scenery_build.settings.quality import Quality
from scenery_build.simplify.blur import BlurWeights
from scenery_build.simplify.pixels import merge_specks
from scenery_build.simplify.trace import (
    centre_chords,
    loop_areas,
    restore_areas,
    round_corners,
    smooth_arcs,
    trace_arcs,
)

# A corner is rounded from at most this many tolerances away, which moves it by about one.
_CUT_TOLERANCES = 2.0
E7 = 10_000_000  # the store's steps to a degree
_MOST_PIXELS, _MOST_SAMPLES = 256, 1024  # along a square's side
# Pixels grow very narrow toward a pole, so these many are the most that a speck has, and that a blur is widened.
_LARGEST_SPECK, _WIDEST_BLUR = 4096, 3.0


class ClassBorders(NamedTuple):
    """The lines between classes."""

    segments: Floats  # (n, 4) degrees
    sides: Ints  # (n, 2): the classes on the left and right; 0 for none
    traced_lonlat: Floats  # the points that they had before they were simplified


class SquareGrid:
    """The squares of a lattice around a box. A pixel is `step` samples each way; `margin` is in pixels."""

    def __init__(self, lattice: Lattice, box: Box, margin: int, step: int = 1, most_pixels: int = _MOST_PIXELS) -> None:
        self.lattice, self._box, self._margin, self._step = lattice, box, margin, step
        self.pixel_m = step * METRES_PER_DEGREE / lattice.per_lat_degree
        most_pixels = min(most_pixels, max(_MOST_SAMPLES // step, 8))
        self._columns, self._rows = (step * _side(per_degree // step, most_pixels) for per_degree in lattice[:2])

    def windows_holding(self, lon_e7: Ints, lat_e7: Ints) -> list[Window]:
        """The squares, with their margins, that hold or lie beside any of these positions within `reach`."""
        columns, rows = self._starts()
        around = self._window(columns[0] - self._columns, rows[0] - self._rows).grown(-self._margin * self._step)
        row, column = self.pixels_at(around, lon_e7, lat_e7)
        holds = np.zeros((len(rows) + 2, len(columns) + 2), bool)
        holds[row // (self._rows // self._step), column // (self._columns // self._step)] = True
        return [self._window(columns[x], rows[y]) for y, x in np.argwhere(dilated(holds, 1)[1:-1, 1:-1]).tolist()]

    def windows_with(self, inputs: Inputs, kind: SourceKind) -> list[Window]:
        """The squares, with their margins, in which the store has any samples."""
        columns, rows = self._starts()
        found: set[tuple[int, int]] = set()
        for block in inputs.stored_blocks(kind, self._whole()):
            _, west, south, width, height = block.grown(self._margin * self._step)
            found.update(product(_meeting(rows, south, height), _meeting(columns, west, width)))
        return [self._window(column, row) for row, column in sorted(found)]

    @property
    def reach(self) -> Box:
        """Around all the windows."""
        return self._whole().box

    def sampled(self, values: Array) -> Array:
        """The sample at the middle of each pixel of a window."""
        return values[self._step // 2 :: self._step, self._step // 2 :: self._step]

    def centres(self, window: Window) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of those samples."""
        middles = slice(self._step // 2, None, self._step)
        return window.lons[middles].copy(), window.lats[middles].copy()

    def pixel_width_m(self, window: Window) -> float:
        """From west to east, along the window's middle row."""
        middle = (window.row + window.rows // 2 + self.lattice.offset) / self.lattice.per_lat_degree
        return self._step * METRES_PER_DEGREE * lon_scale(middle) / self.lattice.per_lon_degree

    def pixels_at(self, window: Window, lon_e7: Ints, lat_e7: Ints) -> tuple[Ints, Ints]:
        """The row and column of each position in a window, which must hold them."""
        per_lon, per_lat, offset = self.lattice
        half = round((0.5 - offset) * E7)
        row, column = (lat_e7 * per_lat + half) // E7 - window.row, (lon_e7 * per_lon + half) // E7 - window.column
        return row // self._step, column // self._step

    def blur(self, window: Window, values: Array, sigma_m: float) -> Array:
        """A float32 mean around each pixel, by nearly Gaussian weights."""
        weights = self.weights(window, sigma_m)
        return weights.sums(values, np.float32) * np.float32(1 / weights.total)

    def weights(self, window: Window, sigma_m: float) -> BlurWeights:
        """The same in each degree of latitude, so that nearly all squares agree with their neighbours."""
        middle = (window.row + window.rows / 2) / self.lattice.per_lat_degree
        scale = lon_scale(math.floor(middle) + 0.5)
        widening = min(self.lattice.per_lon_degree / (self.lattice.per_lat_degree * abs(scale)), _WIDEST_BLUR)
        return BlurWeights.of(sigma_m / self.pixel_m, widening * sigma_m / self.pixel_m)

    def without_specks(self, window: Window, mask: Bools, min_area_m2: float) -> Bools:
        """The mask, less its patches and holes of under this area."""
        if np.count_nonzero(mask) < self.pixels_in(window, min_area_m2):
            return np.zeros_like(mask)
        classes = mask + np.uint8(1)
        self.merge_specks(window, classes, min_area_m2)
        return np.asarray(classes > 1)

    def merge_specks(self, window: Window, classes: Array, min_area_m2: float) -> None:
        """In place, each patch of less than this area takes the class that it borders most."""
        if (min_pixels := self.pixels_in(window, min_area_m2)) > 1:
            merge_specks(classes, min_pixels)

    def pixels_in(self, window: Window, speck_m2: float) -> int:
        """The fewest that a patch must have to be no speck."""
        return round(min(speck_m2 / max(self.pixel_m * self.pixel_width_m(window), 1.0), _LARGEST_SPECK))

    def borders(self, squares: Iterable[tuple[Window, Array]], quality: Quality) -> ClassBorders:
        """The smooth outlines of the classes, or of a mask, of each window, joined across the squares' sides."""
        inner = slice(self._margin, -self._margin)
        parts: list[tuple[Floats, Ints, Ints]] = []
        count = 0
        for window, classes in squares:
            if not (own := np.ascontiguousarray(classes.view(np.uint8)[inner, inner])).any():
                continue
            points, arc, sides = trace_arcs(own)
            corner = np.array([window.column, window.row]) // self._step + self._margin
            parts.append((points + corner, arc + count, sides))
            count += len(sides)
        if not count:
            return ClassBorders(np.empty((0, 4)), np.empty((0, 2), np.int64), np.empty((0, 2)))

        points, arc, sides = map(np.concatenate, zip(*parts, strict=True))
        traced = (points * self._step + (self.lattice.offset - 0.5)) / self.lattice[:2]
        # An arc starts at a pixel's corner, unless it is a loop that meets no other.
        is_loop = (points[line_ends(arc)][::2] % 1).sum(axis=1) > 0
        # Tracing cuts an eighth of a pixel off each of a loop's four outer corners.
        areas = (loop_areas(points, arc, is_loop) + 0.5) * self._step**2 / self.lattice.samples_per_square_degree
        segments, arc = joining(*self._simplify(traced, arc, is_loop, areas, quality))
        return _without_seams(ClassBorders(segments, sides[arc], traced))

    def _simplify(
        self, lonlat: Floats, arc: Ints, is_loop: Bools, areas: Floats, quality: Quality
    ) -> tuple[Floats, Ints]:
        """The arcs smoothed, thinned and rounded. `areas` are the loops' own, in square degrees."""
        tolerance_m = max(quality.landcover_tolerance_m, 0.4 * self.pixel_m)
        max_turn_deg = quality.landcover_max_turn_deg
        lonlat, ends = smooth_arcs(lonlat, arc, is_loop), line_ends(arc)
        if rounds := max_turn_deg < 180:
            restore_areas(lonlat, arc, is_loop, areas)
        keep = kept_in_plan(lonlat, ends, tolerance_m)
        lonlat, arc = centre_chords(lonlat, keep, ends), arc[keep]
        if rounds:
            lonlat, arc = round_corners(lonlat, arc, is_loop, max_turn_deg, _CUT_TOLERANCES * tolerance_m)
            restore_areas(lonlat, arc, is_loop, areas)
        return lonlat, arc

    def _whole(self) -> Window:
        columns, rows = self._starts()
        whole = Window(self.lattice, columns[0], rows[0], len(columns) * self._columns, len(rows) * self._rows)
        return whole.grown(self._margin * self._step)

    def _starts(self) -> tuple[range, range]:
        _, column, row, columns, rows = Window.around(self.lattice, self._box)
        return (
            range(column // self._columns * self._columns, column + columns, self._columns),
            range(row // self._rows * self._rows, row + rows, self._rows),
        )

    def _window(self, column: int, row: int) -> Window:
        return Window(self.lattice, column, row, self._columns, self._rows).grown(self._margin * self._step)


def step_for(lattice: Lattice, pixel_m: float) -> int:
    """The samples to a pixel that come nearest this size, among those that divide a degree."""
    wanted = pixel_m * lattice.per_lat_degree / METRES_PER_DEGREE
    common = math.gcd(lattice.per_lon_degree, lattice.per_lat_degree)
    return min((step for step in range(1, int(wanted) + 2) if common % step == 0), key=lambda step: abs(step - wanted))


def points_within(lonlat: Floats, box: Box) -> int:
    """How many lie in the box, whose east and north sides are left out."""
    return int(np.count_nonzero(is_within(lonlat, box)))


def _meeting(starts: range, first: int, count: int) -> range:
    """The starts of those squares that share some of these rows or columns."""
    return starts[max((first - starts.start) // starts.step, 0) : (first + count - 1 - starts.start) // starts.step + 1]


@cache
def _side(per_degree: int, most: int) -> int:
    """A side that divides a degree, so that squares line up across the antimeridian."""
    return max((side for side in range(8, most + 1) if per_degree % side == 0), default=per_degree)


def _without_seams(borders: ClassBorders) -> ClassBorders:
    """Less the pairs of segments that cancel where one class runs on from one square into the next."""
    segments, sides, _ = borders
    rim = np.flatnonzero((sides[:, 0] == 0) | (sides[:, 1] == 0))
    ends, turned = canonical(segments[rim])
    signed_class = np.where(turned, -1, 1) * (sides[rim, 0] - sides[rim, 1])
    order = np.lexsort([abs(signed_class), *ends.T])
    ends, signed_class, rim = ends[order], signed_class[order], rim[order]
    keep = np.ones(len(segments), bool)
    twins = np.flatnonzero((ends[1:] == ends[:-1]).all(axis=1) & (signed_class[1:] == -signed_class[:-1]))
    twins = twins[np.diff(twins, prepend=-2) > 1]
    keep[rim[twins]] = keep[rim[twins + 1]] = False
    return borders._replace(segments=segments[keep], sides=sides[keep])
