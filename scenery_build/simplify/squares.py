"""The fixed world grid of squares on which pixels become outlines, so that no outline depends on the area built."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale
from scenery_build.geometry.segments import canonical, joining
from scenery_build.geometry.thinning import kept_in_plan, line_ends
from scenery_build.model.rasters import Lattice, Window
from scenery_build.simplify.pixels import merge_specks
from scenery_build.simplify.trace import centred, eased, traced

_MOST_PIXELS, _MOST_SAMPLES = 256, 1024  # along a square's side
_LARGEST_SPECK = 4096  # pixels, which grow very narrow toward a pole


class Borders(NamedTuple):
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

    def windows(self) -> Iterator[Window]:
        """Each square with its margin."""
        columns, rows = self._starts()
        return (self._window(column, row) for row in rows for column in columns)

    @property
    def reach(self) -> Box:
        """Around all the windows."""
        columns, rows = self._starts()
        return Box(*self._window(columns[0], rows[0]).box[:2], *self._window(columns[-1], rows[-1]).box[2:])

    def sampled(self, values: Array) -> Array:
        """The sample at the middle of each pixel of a window."""
        return values[self._step // 2 :: self._step, self._step // 2 :: self._step]

    def centres(self, window: Window) -> tuple[Floats, Floats]:
        """The longitudes and latitudes of those samples."""
        middles = slice(self._step // 2, None, self._step)
        return window.lons[middles].copy(), window.lats[middles].copy()

    def pixel_width_m(self, window: Window) -> float:
        middle = float(window.lats[window.rows // 2])
        return self._step * METRES_PER_DEGREE * lon_scale(middle) / self.lattice.per_lon_degree

    def merge_specks(self, window: Window, classes: Array, min_area_m2: float) -> None:
        """In place, each patch of less than this area takes the class that it borders most."""
        pixel_m2 = max(self.pixel_m * self.pixel_width_m(window), 1.0)
        if (min_pixels := round(min(min_area_m2 / pixel_m2, _LARGEST_SPECK))) > 1:
            merge_specks(classes, min_pixels)

    def borders(self, squares: Iterable[tuple[Window, Array]], tolerance_m: float) -> Borders:
        """The smooth outlines of the classes, or of a mask, of each window, joined across the squares' sides."""
        found = [Borders(np.empty((0, 4)), np.empty((0, 2), np.int64), np.empty((0, 2)))]
        found += [self._trace(window, classes.view(np.uint8), tolerance_m) for window, classes in squares]
        return _without_seams(Borders(*map(np.concatenate, zip(*found, strict=True))))

    def _trace(self, window: Window, classes: Array, tolerance_m: float) -> Borders:
        inner = slice(self._margin, -self._margin)
        points, arc, sides = traced(np.ascontiguousarray(classes[inner, inner]))
        samples = (points + self._margin) * self._step + np.array([window.column, window.row])
        ends = line_ends(arc)
        lonlat = eased((samples + (self.lattice.offset - 0.5)) / self.lattice[:2], ends)
        keep = kept_in_plan(lonlat, ends, max(tolerance_m, 0.4 * self.pixel_m))
        segments, arc = joining(centred(lonlat, keep, ends), arc[keep])
        return Borders(segments, sides[arc], lonlat)

    def _starts(self) -> tuple[range, range]:
        _, column, row, columns, rows = Window.around(self.lattice, self._box)
        return (
            range(column // self._columns * self._columns, column + columns, self._columns),
            range(row // self._rows * self._rows, row + rows, self._rows),
        )

    def _window(self, column: int, row: int) -> Window:
        return Window(self.lattice, column, row, self._columns, self._rows).grown(self._margin * self._step)


@cache
def _side(per_degree: int, most: int) -> int:
    """A side that divides a degree, so that squares line up across the antimeridian."""
    return max((side for side in range(8, most + 1) if per_degree % side == 0), default=per_degree)


def _without_seams(borders: Borders) -> Borders:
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
