"""Drops plumb lines on a bucket's flat faces, in three dimensions, as FlightGear does."""

import math

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.geodesy import ECCENTRICITY_SQUARED, SEMI_MAJOR_M
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.segments import by_square, square_of
from scenery_build.runtime.kernels import kernel

# The grid shows the mesh as seen from the Earth's centre, where a plumb line is a point to within the margin.
_MARGIN_M = 0.25
# The widest strip between a bucket's edge and its rim, at 89 degrees, is about 40 m.
_REACH_M = 100.0
# Long thin triangles lie in many squares. Past this many each, the grid is made coarser.
_MOST_SQUARES_EACH = 16


class TriangleLocator:
    """A grid of `side` squares each way over the triangles, which must be one or more and index `positions_m`."""

    def __init__(self, bucket: Bucket, positions_m: Array, triangles: Ints, side: int) -> None:
        self._centre = bucket.centre
        # Copies, so that nothing that happens to a mapped file can move an index after it was checked.
        self._positions_m, self._triangles = np.array(positions_m, np.float32), np.array(triangles, np.int32)
        segments, reach, box, side = _footprints(self._positions_m, self._triangles, side)
        self._grid = box, side, *by_square(segments, reach, 0.0, box, side, side)

    def locate(self, lon: Floats, lat: Floats) -> tuple[Ints, Floats, Floats]:
        """The triangle and height at each place, and the metres by which it lies off the mesh and was moved onto it.

        A place more than 100 m off the mesh gets triangle 0, a height of NaN and an infinite gap.
        """
        return _locate(self._positions_m, self._triangles, *self._grid, *self._centre, lon, lat)


@kernel
def _footprints(positions_m: Array, triangles: Ints, side: int) -> tuple[Floats, Floats, Floats, int]:
    """Each triangle's bounds as a level segment and a reach above and below; the bounds of all; and the grid's side."""
    seen, box = np.empty((len(positions_m), 2)), np.empty(4)
    for axis in range(2):
        low, high = np.inf, -np.inf
        for vertex in range(len(positions_m)):
            seen[vertex, axis] = positions_m[vertex, axis] / (1 + positions_m[vertex, 2] / SEMI_MAJOR_M)
            low, high = min(low, seen[vertex, axis]), max(high, seen[vertex, axis])
        box[axis], box[axis + 2] = low, high + _MARGIN_M

    segments, reach = np.empty((len(triangles), 4)), np.empty(len(triangles))
    areas = sides = 0.0  # the sums of the bounds' areas, and of their widths and heights, as shares of the box's
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        west, east = min(seen[a, 0], seen[b, 0], seen[c, 0]), max(seen[a, 0], seen[b, 0], seen[c, 0])
        south, north = min(seen[a, 1], seen[b, 1], seen[c, 1]), max(seen[a, 1], seen[b, 1], seen[c, 1])
        segments[triangle, 0], segments[triangle, 2] = west - _MARGIN_M, east + _MARGIN_M
        segments[triangle, 1] = segments[triangle, 3] = (south + north) / 2
        reach[triangle] = (north - south) / 2 + _MARGIN_M
        width, height = (east - west + 2 * _MARGIN_M) / (box[2] - box[0]), 2 * reach[triangle] / (box[3] - box[1])
        areas, sides = areas + width * height, sides + width + height
    while side > 1 and not areas * side * side + sides * side <= _MOST_SQUARES_EACH * len(triangles):
        side //= 2
    return segments, reach, box, side


@kernel
def _on_ellipsoid(east_deg: float, lat: float, sin_centre: float, cos_centre: float) -> tuple[float, ...]:
    """A point at sea level, from the Earth's centre, and the vertical there; both along the bucket's axes."""
    sin_lat, cos_lat = math.sin(math.radians(lat)), math.cos(math.radians(lat))
    outward, east = cos_lat * math.cos(math.radians(east_deg)), cos_lat * math.sin(math.radians(east_deg))
    north, up = cos_centre * sin_lat - sin_centre * outward, cos_centre * outward + sin_centre * sin_lat
    normal_m = SEMI_MAJOR_M / math.sqrt(1 - ECCENTRICITY_SQUARED * sin_lat * sin_lat)
    squashed = ECCENTRICITY_SQUARED * sin_lat
    y, z = normal_m * (north - cos_centre * squashed), normal_m * (up - sin_centre * squashed)
    return normal_m * east, y, z, east, north, up


@kernel
def _locate(
    positions_m: Array,
    triangles: Ints,
    box: Floats,
    side: int,
    starts: Ints,
    members: Ints,
    centre_lon: float,
    centre_lat: float,
    lon: Floats,
    lat: Floats,
) -> tuple[Ints, Floats, Floats]:
    found, heights_m, gaps_m = np.zeros(len(lon), np.int32), np.full(len(lon), np.nan), np.full(len(lon), np.inf)
    sin_centre, cos_centre = math.sin(math.radians(centre_lat)), math.cos(math.radians(centre_lat))
    _, origin_y, origin_z, _, _, _ = _on_ellipsoid(0.0, centre_lat, sin_centre, cos_centre)
    per_x, per_y = side / (box[2] - box[0]), side / (box[3] - box[1])
    for point in range(len(lon)):
        x, y, z, east, north, up = _on_ellipsoid(lon[point] - centre_lon, lat[point], sin_centre, cos_centre)
        y, z = y - origin_y, z - origin_z
        plumb = x, y, z, east / up, north / up
        x, y = x / (1 + z / SEMI_MAJOR_M), y / (1 + z / SEMI_MAJOR_M)
        square = square_of(y, box[1], per_y, side) * side + square_of(x, box[0], per_x, side)
        # The line passes through a triangle whose corners, seen along it, run counter-clockwise round it.
        for member in range(starts[square], starts[square + 1]):
            triangle = members[member]
            ax, ay, az = _from_plumb(positions_m, triangles[triangle, 0], plumb)
            bx, by, bz = _from_plumb(positions_m, triangles[triangle, 1], plumb)
            cx, cy, cz = _from_plumb(positions_m, triangles[triangle, 2], plumb)
            a, b, c = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
            if min(a, b, c) >= 0 and a + b + c > 0:
                found[point], gaps_m[point] = triangle, 0.0
                heights_m[point] = (a * az + b * bz + c * cz) / ((a + b + c) * up)
                break
        else:
            # The rim is made of chords, so it strays from the bucket's edge: take the nearest point of it.
            west = square_of(x - _REACH_M, box[0], per_x, side)
            stop = square_of(x + _REACH_M, box[0], per_x, side) + 1
            south = square_of(y - _REACH_M, box[1], per_y, side)
            for row in range(south, square_of(y + _REACH_M, box[1], per_y, side) + 1):
                for triangle in members[starts[row * side + west] : starts[row * side + stop]]:
                    for corner in range(3):
                        ax, ay, az = _from_plumb(positions_m, triangles[triangle, corner - 1], plumb)
                        bx, by, bz = _from_plumb(positions_m, triangles[triangle, corner], plumb)
                        dx, dy = bx - ax, by - ay
                        along = min(max(-(ax * dx + ay * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0)
                        gap_m = math.sqrt((ax + along * dx) ** 2 + (ay + along * dy) ** 2)
                        if gap_m < min(gaps_m[point], _REACH_M):
                            found[point], gaps_m[point] = triangle, gap_m
                            heights_m[point] = (az + along * (bz - az)) / up
    return found, heights_m, gaps_m


@kernel
def _from_plumb(positions_m: Array, vertex: int, plumb: tuple[float, ...]) -> tuple[float, float, float]:
    """A vertex from a plumb line's foot, sheared so that the line is the z axis."""
    x, y, z, lean_east, lean_north = plumb
    rise_m = positions_m[vertex, 2] - z
    return positions_m[vertex, 0] - x - rise_m * lean_east, positions_m[vertex, 1] - y - rise_m * lean_north, rise_m
