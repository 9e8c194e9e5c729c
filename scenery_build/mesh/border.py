"""The vertices of a bucket's border. Both neighbours come to the same ones, and the mesher adds none."""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket, lon_scale, wrapped_lon
from scenery_build.geometry.thinning import kept_in_profile
from scenery_build.mesh.snap_grid import SIDE, UNIT_M, SnapGrid
from scenery_build.model.scene import UNITS_PER_DEGREE, ShapedGround
from scenery_build.runtime.kernels import kernel

# Every bucket has vertices on this lattice, so that no edge is long enough to show the Earth's curve. It holds the
# quarter points of FlightGear's generated sea.
LATTICE_COLUMNS, LATTICE_ROWS = 8, 4
INNER_LATTICE = np.array(
    [
        (SIDE * x / LATTICE_COLUMNS, SIDE * y / LATTICE_ROWS)
        for x in range(1, LATTICE_COLUMNS)
        for y in range(1, LATTICE_ROWS)
    ]
)
# Sides are laid end to end on one line, this far apart, so that all four are worked out at once.
_SIDE_SPACING = 2 * SIDE


def border_ring(grid: SnapGrid, touches: Floats, ground: ShapedGround, max_error_m: float) -> Floats:
    """The border's vertices, counter-clockwise from the south-west corner."""
    fixed = [_lattice_places(grid.top, grid.stretch, grid.south_stretch, grid.north_stretch)]
    fixed += [_places_of(grid, touches)] if len(touches) else []
    posts = [_post_places(grid, grid.post_columns(lattice), grid.post_rows(lattice)) for lattice in ground.lattices]
    places = np.concatenate(fixed + posts)
    side, points = _points_at(grid.top, places)
    lon, lat = grid.lonlat(points)
    heights = ground.at(lon, lat)

    start = fixed_count = sum(map(len, fixed))
    wanted = np.ones(len(places), bool)
    for lattice, own in zip(ground.lattices, posts, strict=True):
        rows = slice(start, start := start + len(own))
        wanted[rows] = ground.is_post(lattice, lon[rows], lat[rows], heights.tolerance_m[rows])
    order = wanted.nonzero()[0]
    order = order[places[order].argsort(kind="stable")]
    is_first = np.ones(len(order), bool)
    is_first[1:] = places[order[1:]] != places[order[:-1]]
    order = order[is_first]

    # A wide bucket counts in longer steps than the narrow one beside it, so both measure in world units.
    side = side[order]
    along = places[order] * np.array([grid.stretch, grid.stretch, 1, 1])[side]
    parallels = (lon_scale((grid.south + y) / UNITS_PER_DEGREE) for y in (0, grid.top))
    unit_m = np.array([*parallels, 1, 1])[side] * UNIT_M
    tolerance_m = np.minimum(heights.tolerance_m[order], max_error_m)
    keep = kept_in_profile(along, unit_m, heights.height_m[order], tolerance_m, order < fixed_count)

    points, starts = points[order[keep]], side[keep].searchsorted(range(5)).tolist()
    south, north, west, east = (points[start:stop] for start, stop in pairwise(starts))
    return np.concatenate([south[:-1], east[:-1], north[:0:-1], west[:0:-1]])


def facing_open_sea(grid: SnapGrid, ring: Floats, sea: Bucket, ground: ShapedGround, in_use: Floats) -> Floats:
    """The ring with only the sea bucket's quarter points on their shared side, as FlightGear's own sea has.

    Vertices stay where something stands out of the water, or where they are among the points `in_use`.
    """
    lon, lat = grid.lonlat(ring)
    east, north = wrapped_lon(lon, sea.west) - sea.west, lat - sea.south
    shared = (abs(east - sea.width_deg / 2) <= sea.width_deg / 2) & (north >= 0) & (north <= BUCKET_HEIGHT_DEG)
    is_quarter = (east % (sea.width_deg / 4) == 0) & (north % (BUCKET_HEIGHT_DEG / 4) == 0)
    is_corner = (ring % (SIDE, grid.top) == 0).all(axis=1)
    spare = np.flatnonzero(shared & ~is_quarter & ~is_corner)
    spare = spare[ground.at(lon[spare], lat[spare]).height_m == 0]
    on_border = in_use[(in_use % (SIDE, grid.top) == 0).any(axis=1)]
    return np.delete(ring, spare[~np.isin(_places_of(grid, ring[spare]), _places_of(grid, on_border))], axis=0)


@cache
def _lattice_places(top: int, stretch: int, south_stretch: int, north_stretch: int) -> Floats:
    """Where the width changes, the lattice of the narrower bucket counts."""
    places = []
    for side, other in enumerate((south_stretch, north_stretch)):
        steps = LATTICE_COLUMNS * max(1, stretch // other)
        places.append(np.arange(steps + 1) * (SIDE / steps) + side * _SIDE_SPACING)
    rows = np.arange(LATTICE_ROWS + 1) * (top / LATTICE_ROWS)
    return np.concatenate([*places, rows + 2 * _SIDE_SPACING, rows + 3 * _SIDE_SPACING])


def _post_places(grid: SnapGrid, columns: Floats, rows: Floats) -> Floats:
    steps = max(grid.stretch, grid.south_stretch), max(grid.stretch, grid.north_stretch)
    return _on_sides(columns, rows, grid.west, grid.south, grid.stretch, steps)


@kernel
def _on_sides(columns: Floats, rows: Floats, west: int, south: int, stretch: int, steps: tuple[int, int]) -> Floats:
    """The places where columns and rows in world units meet the four sides, each snapped as that side's steps allow."""
    places = np.empty(2 * (len(columns) + len(rows)))
    for side in range(2):
        for i in range(len(columns)):
            x = (math.floor(columns[i] / steps[side] + 0.5) * steps[side] - west) / stretch
            places[side * len(columns) + i] = x + side * _SIDE_SPACING
        for i in range(len(rows)):
            y = math.floor(rows[i] + 0.5) - south
            places[2 * len(columns) + side * len(rows) + i] = y + (2 + side) * _SIDE_SPACING
    return places


def _places_of(grid: SnapGrid, points: Floats) -> Floats:
    x, y = points.T
    return np.asarray(np.where(y % grid.top == 0, x + (y > 0) * _SIDE_SPACING, y + (2 + (x > 0)) * _SIDE_SPACING))


@kernel
def _points_at(top: int, places: Floats) -> tuple[Ints, Floats]:
    """The side of each place, numbered south, north, west and east; and its point on the grid."""
    sides, points = np.empty(len(places), np.int64), np.empty((len(places), 2))
    for i in range(len(places)):
        side = sides[i] = int(places[i] / _SIDE_SPACING)
        along = places[i] - side * _SIDE_SPACING
        points[i, 0] = along if side < 2 else (side - 2) * SIDE
        points[i, 1] = side * top if side < 2 else along
    return sides, points
