"""Splits edges where a straight one would bridge a valley, cut through a ridge or sag under the Earth's curve."""

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.segments import joining
from scenery_build.geometry.thinning import kept_in_profile, line_ends, stations
from scenery_build.mesh.snap_grid import SIDE, SnapGrid
from scenery_build.model.scene import ShapedGround

LONGEST_EDGE_M = 3_500.0


def drape_segments(
    grid: SnapGrid, segments: Floats, follows_ground: Bools, ground: ShapedGround, max_error_m: float
) -> tuple[Floats, Ints]:
    """The shorter segments, on the grid, and the segment that each came from."""
    if not len(segments):
        return segments, np.empty(0, np.int64)
    length_m = grid.lengths_m(segments)
    finest = max((lattice.per_lat_degree for lattice in ground.lattices), default=1)
    spacing_m = min(METRES_PER_DEGREE / finest, LONGEST_EDGE_M)
    spans = np.ceil(length_m / LONGEST_EDGE_M).astype(np.int64)
    steps_in_span = np.where(follows_ground, np.maximum(1, np.rint(length_m / spans / spacing_m)), 1).astype(np.int64)
    steps = spans * steps_in_span
    long, short = np.flatnonzero(steps > 1), np.flatnonzero(steps == 1)
    if not len(long):
        return segments, short

    points, row = stations(segments[long, :2], segments[long, 2:], steps[long])
    ends = line_ends(row)
    points = np.where(ends[:, None], points, np.clip(np.rint(points), 1, (SIDE - 1, grid.top - 1)))
    step = np.arange(len(row)) - np.searchsorted(row, np.arange(len(long)))[row]
    heights = ground.at(*grid.lonlat(points))
    keep = kept_in_profile(
        step.astype(np.float64),
        (length_m / steps)[long][row],
        heights.height_m,
        np.minimum(heights.tolerance_m, max_error_m),
        step % steps_in_span[long][row] == 0,
    )
    parts, row = joining(points[keep], row[keep])
    return np.concatenate([segments[short], parts]), np.concatenate([short, long[row]])
