"""Draws the ground of a grid, from the buckets' triangles or from the quads' overviews."""

import functools
from typing import NamedTuple

import numpy as np

from scenery_build.formats.quad.layout import SAMPLES_A_SIDE
from scenery_build.geometry.arrays import Array, Floats, Ints, used_vertices
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Box, Bucket, bucket_width_deg
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.preview.selection import Selection
from scenery_build.query.bounds import reach_of

# Each pixel's material is sampled this many times along each side, which smooths outlines and keeps narrow roads.
SAMPLES = 2
NO_TILE = ""
_OVERVIEW_STEP_DEG = BUCKET_HEIGHT_DEG / SAMPLES_A_SIDE
# Stored vertices miss their bucket's side by the rounding of a float32.
_ROUNDING_DEG = 1e-7


class GroundImage(NamedTuple):
    """Rasters of the ground, indexed by row and column."""

    grid: PixelGrid
    material: Array  # uint16 rows of `materials`, SAMPLES times as fine as the grid
    materials: tuple[str, ...]  # NO_TILE is the first
    height_m: Array  # float32, NaN where there is no tile; empty if it was not asked for


class _GroundPlan(NamedTuple):
    """A bucket's ground seen from above."""

    lon: Floats
    lat: Floats
    height_m: Floats
    triangles: Ints
    material: Array  # of each triangle


class GroundRenderer:
    """Draws a selection's ground on any number of grids, with the same material codes in all."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._codes = {NO_TILE: 0}
        self._reaches = {quad: reach_of(quad) for quad in selection.quads}
        # Neighbouring grids share buckets.
        self._plan = functools.lru_cache(maxsize=32)(self._read_plan_view)
        self._overview = functools.lru_cache(maxsize=32)(selection.scenery.overview)

    def render(self, grid: PixelGrid, *, heights: bool = True, sharp: bool = False) -> GroundImage:
        """The material and, if `heights`, the height under each pixel.

        They come from the overviews if those are fine enough; for a vast area always, unless it must be `sharp`.
        """
        material = np.zeros((grid.rows * SAMPLES, grid.columns * SAMPLES), np.uint16)
        height_m = np.full((grid.rows, grid.columns) if heights else (0, 0), np.nan, np.float32)
        canvas = GroundImage(grid, material, (), height_m)
        if 2 * grid.step_deg[1] >= _OVERVIEW_STEP_DEG or (self._selection.is_vast and not sharp):
            self._draw_overviews(canvas)
            if heights:
                _smooth_steps(height_m, grid)
        else:
            for bucket, shift in self._selection.buckets_in(grid.box):
                self._draw_bucket(canvas, bucket, shift)
        return canvas._replace(materials=tuple(self._codes))

    def _codes_of(self, materials: tuple[str, ...]) -> Array:
        return np.array([self._codes.setdefault(name, len(self._codes)) for name in materials], np.uint16)

    def _draw_bucket(self, canvas: GroundImage, bucket: Bucket, shift_deg: float) -> None:
        # Only what is drawn from triangles waits for numba.
        from scenery_build.geometry.rasteriser import interpolate, rasterise

        fine = _sample_grid(canvas.grid)
        rows, columns = fine.window(bucket.box.shifted(shift_deg))
        shape = rows.stop - rows.start, columns.stop - columns.start
        if 0 in shape:
            return
        box = bucket.box
        samples = (box.east - box.west) * (box.north - box.south) / (fine.step_deg[0] * fine.step_deg[1])
        plan = self._plan(bucket, round(samples))
        x, y = fine.pixels(plan.lon + shift_deg, plan.lat)
        x, y = x - columns.start, y - rows.start
        # A triangle whose corners are all beyond the same side cannot show.
        beyond = np.packbits(np.column_stack([x < 0, x > shape[1], y < 0, y > shape[0]]), axis=1).ravel()
        a, b, c = beyond.take(plan.triangles).T
        in_view = np.flatnonzero(a & b & c == 0)
        triangles = plan.triangles.take(in_view, axis=0)
        under = rasterise(x, y, triangles, np.arange(len(triangles), dtype=np.int32), shape)
        if under is None:
            return
        canvas.material[rows, columns] = plan.material[in_view].take(under)
        if canvas.height_m.size:
            # A pixel's height is that at its first sample.
            down = np.arange(-rows.start % SAMPLES, shape[0], SAMPLES)[:, None]
            across = np.arange(-columns.start % SAMPLES, shape[1], SAMPLES)
            under = under[-rows.start % SAMPLES :: SAMPLES, -columns.start % SAMPLES :: SAMPLES]
            window = tuple(slice(-(-side.start // SAMPLES), -(-side.stop // SAMPLES)) for side in (rows, columns))
            canvas.height_m[window] = interpolate(x, y, plan.height_m, triangles, across + 0.5, down + 0.5, under)

    def _read_plan_view(self, bucket: Bucket, max_triangles: int) -> _GroundPlan:
        """At the finest level of detail within `max_triangles`, or else the coarsest."""
        tile = self._selection.scenery.tile(bucket)
        for level in range(len(tile.errors_m)):
            bins = tile.bins(level)
            counts = [len(triangles) for triangles in bins.values()]
            if sum(counts) <= max_triangles:
                break
        used, triangles = used_vertices(np.concatenate(list(bins.values())), len(tile.positions_m))
        lon, lat, height_m = tile.geodetic(tile.positions_m[used])
        for side in bucket.box.south, bucket.box.north:
            lat[np.abs(lat - side) < _ROUNDING_DEG] = side
        return _GroundPlan(lon, lat, height_m, triangles, np.repeat(self._codes_of(tuple(bins)), counts))

    def _draw_overviews(self, canvas: GroundImage) -> None:
        for part, shift_deg in canvas.grid.box.parts():
            for quad, reach in self._reaches.items():
                if reach.intersects(part):
                    box, ground = self._overview(quad)
                    box = box.shifted(shift_deg)
                    _paste(
                        canvas.material,
                        _sample_grid(canvas.grid),
                        self._codes_of(ground.materials)[ground.material],
                        box,
                    )
                    if canvas.height_m.size:
                        _paste(canvas.height_m, canvas.grid, ground.elevation_m, box)


def _paste(image: Array, grid: PixelGrid, overview: Array, box: Box) -> None:
    """Copies the nearest of an overview's values, except where it has no tile."""
    rows, columns = grid.window(box)
    lon, lat = grid.centres()
    x, y = PixelGrid(box, overview.shape[1], overview.shape[0]).pixels(lon[columns], lat[rows])
    values = overview[::-1].take(y.astype(int), 0, mode="clip").take(x.astype(int), 1, mode="clip")
    np.copyto(image[rows, columns], values, where=~np.isnan(values) if values.dtype.kind == "f" else values > 0)


def _smooth_steps(height_m: Array, grid: PixelGrid) -> None:
    """An overview's sample may span many pixels. A mean over that span turns its steps into slopes."""
    # Buckets change their width only at whole degrees.
    degrees, degree_of_row = np.unique(np.floor(grid.centres()[1]), return_inverse=True)
    sample_widths_deg = np.array([bucket_width_deg(lat) for lat in degrees])[degree_of_row] / SAMPLES_A_SIDE
    spans_px = np.rint(sample_widths_deg / grid.step_deg[0]).astype(int)
    for span_px in np.unique(spans_px):
        height_m[spans_px == span_px] = _running_mean(height_m[spans_px == span_px], span_px)
    height_m[:] = _running_mean(height_m.T, round(_OVERVIEW_STEP_DEG / grid.step_deg[1])).T


def _running_mean(rows: Array, span: int) -> Array:
    """Of the numbers in each span. NaN stays where it is."""
    if span < 2:
        return rows
    known = ~np.isnan(rows)
    padded = np.pad([np.nan_to_num(rows), known], ((0, 0), (0, 0), (span // 2 + 1, (span - 1) // 2)))
    running = padded.cumsum(axis=2, dtype=np.float64)
    total, count = running[..., span:] - running[..., :-span]
    return np.where(known, total / np.maximum(count, 1), np.nan)


def _sample_grid(grid: PixelGrid) -> PixelGrid:
    return PixelGrid(grid.box, grid.columns * SAMPLES, grid.rows * SAMPLES)
