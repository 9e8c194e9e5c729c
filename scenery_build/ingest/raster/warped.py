"""Resamples any other raster onto a world lattice. Each block is worked out alone, so no window shows in the result."""

import numpy as np

from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.grid import Box, wrapped_lon
from scenery_build.ingest.raster.pixels import Pixels, apply_affine
from scenery_build.ingest.raster.resample import resample
from scenery_build.model.rasters import BLOCK_SIDE, Lattice

PER_DEGREE = (12, 60, 120, 240, 1200, 3600, 10800)
# A second of arc is 30.9 m, and counts as fine enough for 30 m pixels.
_SLACK = 0.95
_KNOT_SPACING = 16
_MAX_KNOT_ERROR_PIXELS = 0.02
_EDGE_PIXELS = 1e-6


class WarpedSampler:
    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels
        self._inverse = ~pixels.transform
        self._middle_x = pixels.place(np.array([pixels.columns / 2]), np.array([pixels.rows / 2]))[0][0]
        per_lon_degree, per_lat_degree = self._pixels_per_degree()
        per_lat = next((count for count in PER_DEGREE if count >= per_lat_degree * _SLACK), PER_DEGREE[-1])
        choices = sorted({*PER_DEGREE, per_lat // 2, per_lat // 4})
        per_lon = next((count for count in choices if count >= per_lon_degree * _SLACK), PER_DEGREE[-1])
        self.lattice = Lattice(per_lon, per_lat, 0.0)
        self._averaged = max(1, round(per_lat_degree / per_lat)) if pixels.quantity.is_continuous else 1

    def reach(self, rows: range, columns: range) -> Box | None:
        """A box around the samples that these pixels give; None if they lie off the globe."""
        lon, lat = self._degrees(*_points_over(rows, columns, 33))
        if not len(lon):
            return None
        lon = wrapped_lon(lon, lon[0])
        box = Box(lon.min(), lat.min(), lon.max(), lat.max())
        # The margin holds what bulges out between the points, a pole included.
        box = box.grown(np.ptp(lon) / 16, np.ptp(lat) / 16)
        return box._replace(west=-180, east=180) if np.ptp(lon) > 170 else box

    def sample(self, column: int, row: int) -> Array | None:
        """The block that starts here, or None if it misses the file."""
        pixels, lattice = self._pixels, self.lattice
        x, y = self._block_positions(column, row)
        inside = (x >= -_EDGE_PIXELS) & (x <= pixels.columns + _EDGE_PIXELS)
        inside &= (y >= -_EDGE_PIXELS) & (y <= pixels.rows + _EDGE_PIXELS)
        columns, rows = np.arange(column, column + BLOCK_SIDE), np.arange(row, row + BLOCK_SIDE)
        inside[:, (columns < -180 * lattice.per_lon_degree) | (columns >= 180 * lattice.per_lon_degree)] = False
        inside[np.abs(rows) > 90 * lattice.per_lat_degree] = False
        if not inside.any():
            return None
        if inside.all():
            return resample(pixels, x.ravel(), y.ravel(), self._averaged).reshape(inside.shape)
        block = np.full(inside.shape, pixels.quantity.outside)
        block[inside] = resample(pixels, x[inside], y[inside], self._averaged)
        return block

    def _block_positions(self, column: int, row: int) -> tuple[Floats, Floats]:
        """Interpolated between a few projected knots, unless the projection bends or breaks within the block."""

        def projected(steps: Array) -> Floats:
            lon, lat = (column + steps) / self.lattice.per_lon_degree, (row + steps) / self.lattice.per_lat_degree
            return np.array(self._positions(*np.meshgrid(lon, lat)))

        with np.errstate(invalid="ignore"):
            knots = projected(np.arange(0, BLOCK_SIDE + 1, _KNOT_SPACING))
            # Halfway between knots, a line misses by an eighth of the second difference.
            bend = np.abs(np.diff(knots, 2, axis=1)).max() + np.abs(np.diff(knots, 2, axis=2)).max()
            is_smooth = bend / 8 < _MAX_KNOT_ERROR_PIXELS * self._averaged
            x, y = _between_knots(knots) if is_smooth else projected(np.arange(BLOCK_SIDE))
        return x, y

    def _positions(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        x, y = self._pixels.projection.from_degrees(lon, lat)
        if self._pixels.projection.is_geographic:
            x = x - 360 * np.floor((x - self._middle_x + 180) / 360)
        return apply_affine(self._inverse, x, y)

    def _degrees(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Of those positions that lie on the globe."""
        lon, lat = self._pixels.projection.to_degrees(*self._pixels.place(x, y))
        on_globe = np.isfinite(lon) & np.isfinite(lat)
        return lon[on_globe], lat[on_globe]

    def _pixels_per_degree(self) -> tuple[float, float]:
        """Along a parallel and a meridian. The median stands for the file, since a world map's rim is far out."""
        pixels, step_deg = self._pixels, 1e-5
        lon, lat = self._degrees(*_points_over(range(pixels.rows), range(pixels.columns), 9))
        with np.errstate(invalid="ignore"):
            here = np.array(self._positions(lon, lat))
            moves = [np.hypot(*(self._positions(lon + d, lat - (step_deg - d)) - here)) for d in (step_deg, 0)]
        usable = np.isfinite(moves).all(axis=0)
        if not usable.any():
            raise pixels.projection.off_the_globe(f"its corner is at {pixels.transform.c:g}, {pixels.transform.f:g}")
        return float(np.median(moves[0][usable])) / step_deg, float(np.median(moves[1][usable])) / step_deg


def _points_over(rows: range, columns: range, count: int) -> tuple[Floats, Floats]:
    x, y = np.meshgrid(np.linspace(columns.start, columns.stop, count), np.linspace(rows.start, rows.stop, count))
    return x.ravel(), y.ravel()


def _between_knots(knots: Floats) -> Floats:
    share = np.arange(_KNOT_SPACING) / _KNOT_SPACING
    rows = (knots[:, :, :-1, None] + np.diff(knots, axis=2)[..., None] * share).reshape(2, -1, BLOCK_SIDE)
    dense: Floats = np.diff(rows, axis=1)[:, :, None] * share[:, None]
    dense += rows[:, :-1, None]
    return dense.reshape(2, BLOCK_SIDE, BLOCK_SIDE)
