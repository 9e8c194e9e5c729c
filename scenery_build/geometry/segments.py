"""Line segments as rows that begin x0, y0, x1, y1, and the ways to find them by place."""

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import lon_scale
from scenery_build.geometry.shapes import polygons_in
from scenery_build.runtime.kernels import kernel

_POINTS_AT_ONCE = 256

kernel_lon_scale = kernel(lon_scale)


def joining(points: Floats, line: Ints) -> tuple[Floats, Ints]:
    """The segments between consecutive points of the same line, and the line of each."""
    inside = np.flatnonzero(line[1:] == line[:-1])
    return np.concatenate([points[inside], points[inside + 1]], axis=1), line[inside]


def outlines(polygons: Geometries) -> tuple[Floats, Ints]:
    """The edges of polygons or multipolygons, with the inside on their left, and the geometry of each."""
    if not len(polygons):
        return np.empty((0, 4)), np.empty(0, np.int64)
    parts, owner = shapely.get_parts(shapely.orient_polygons(polygons), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    segments, ring = joining(*shapely.get_coordinates(rings, return_index=True))
    return segments, owner[part[ring]]


def canonical(segments: Array) -> tuple[Array, Bools]:
    """Each segment turned to run east or north, so that twins are equal; and which were turned."""
    x0, y0, x1, y1 = segments.T
    turned = (x0 > x1) | ((x0 == x1) & (y0 > y1))
    return np.where(turned[:, None], segments[:, [2, 3, 0, 1]], segments), turned


@kernel
def near(segments: Array, west: float, south: float, east: float, north: float) -> Bools:
    """Which segments' bounding boxes meet the box."""
    found = np.empty(len(segments), np.bool_)
    for i in range(len(segments)):
        x0, y0, x1, y1 = segments[i, 0], segments[i, 1], segments[i, 2], segments[i, 3]
        found[i] = max(x0, x1) >= west and min(x0, x1) <= east and max(y0, y1) >= south and min(y0, y1) <= north
    return found


@kernel
def square_of(position: float, start: float, squares_per_unit: float, count: int) -> int:
    """Which of `count` squares along an axis holds a position; the first or last for one beyond them."""
    square = (position - start) * squares_per_unit
    return int(min(square, count - 1.0)) if square > 0 else 0


@kernel
def by_square(
    segments: Floats, reach: Floats, x_per_y: float, box: Floats, columns: int, rows: int
) -> tuple[Ints, Ints]:
    """Lists, for each square of a grid over the box, the segments that may come within their reach of it.

    `reach` is in units of y. Square row * columns + column holds items[offsets[square] : offsets[square + 1]], in
    the segments' own order. The outermost squares take all that lies beyond them.
    """
    per_x, per_y = columns / (box[2] - box[0]), rows / (box[3] - box[1])
    offsets = np.zeros(columns * rows + 2, np.int64)
    items = np.empty(0, np.int32)
    # The first pass counts each square's segments, and the second files them.
    for filling in range(2):
        for i in range(len(segments)):
            x0, y0, x1, y1 = segments[i, 0], segments[i, 1], segments[i, 2], segments[i, 3]
            first = square_of(min(y0, y1) - reach[i], box[1], per_y, rows)
            last = square_of(max(y0, y1) + reach[i], box[1], per_y, rows)
            for row in range(first, last + 1):
                start, stop = x0, x1
                # Of a segment that spans many rows, only the stretch near this row counts.
                if last - first > 1 and y0 != y1 and 0 < row < rows - 1:
                    start = x0 + (x1 - x0) * min(max((box[1] + row / per_y - reach[i] - y0) / (y1 - y0), 0.0), 1.0)
                    stop = x0 + (x1 - x0) * min(max((box[1] + (row + 1) / per_y + reach[i] - y0) / (y1 - y0), 0.0), 1.0)
                left = square_of(min(start, stop) - reach[i] * x_per_y, box[0], per_x, columns)
                right = square_of(max(start, stop) + reach[i] * x_per_y, box[0], per_x, columns)
                for square in range(row * columns + left, row * columns + right + 1):
                    if filling:
                        items[offsets[square + 1]] = i
                        offsets[square + 1] += 1
                    else:
                        offsets[square + 2] += 1
        if not filling:
            for square in range(2, len(offsets)):
                offsets[square] += offsets[square - 1]
            items = np.empty(offsets[-1], np.int32)
    return offsets, items


@kernel
def enclosed(segments: Floats, xs: Floats, ys: Floats) -> Bools:
    """Which points of the grid, [row, column], lie inside the outlines. Both axes ascend."""
    inside = np.empty((len(ys), len(xs)), np.bool_)
    steps = np.zeros((len(ys), len(xs) + 1), np.int16)
    # Mark where each segment crosses each row, then add the marks up from the west into winding numbers.
    for i in range(len(segments)):
        x0, y0, x1, y1 = segments[i, 0], segments[i, 1], segments[i, 2], segments[i, 3]
        step = 1 if y0 > y1 else -1
        if y0 > y1:
            x0, y0, x1, y1 = x1, y1, x0, y0
        if y1 <= ys[0] or y0 > ys[-1] or min(x0, x1) > xs[-1]:
            continue
        for row in range(_count_below(ys, y0), _count_below(ys, y1)):
            steps[row, _count_below(xs, x0 + (x1 - x0) * (ys[row] - y0) / (y1 - y0))] += step
    for row in range(len(ys)):
        winding = 0
        for column in range(len(xs)):
            winding += steps[row, column]
            inside[row, column] = winding > 0
    return inside


@kernel
def _count_below(ascending: Floats, value: float) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


def areas_within(segments: Floats, sides: Bools) -> Geometries:
    """The polygons that closed outlines wind round. `sides` tells whether the inside is on a segment's left."""
    if not len(segments):
        return np.empty(0, object)
    segments = np.where(sides[:, None], segments, segments[:, [2, 3, 0, 1]]).copy("C")
    lines = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(segments.reshape(-1, 2, 2))))
    faces = polygons_in(shapely.polygonize([shapely.node(lines)]))
    return faces[wound_round(segments, faces)]


def wound_round(segments: Floats, faces: Geometries) -> Bools:
    """For each polygon that no segment crosses, whether closed outlines wind round it anticlockwise."""
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).T
    inside, order = np.zeros(len(faces), bool), np.argsort(y)
    for start in range(0, len(order), _POINTS_AT_ONCE):
        rows = order[start : start + _POINTS_AT_ONCE]
        xs, column = np.unique(x[rows], return_inverse=True)
        inside[rows] = enclosed(segments, xs, y[rows])[np.arange(len(rows)), column]
    return inside


def dilated(mask: Bools, steps: int) -> Bools:
    """The mask grown by this many samples, diagonals included."""
    rows, columns = mask.shape
    if not mask.any():
        return np.zeros((rows, columns), bool)
    # With a blank frame, the rows can be taken as one long line. Each pass doubles a sample's stretch.
    side, width = 2 * steps + 1, columns + 2 * steps
    framed = np.zeros((rows + side, width), bool)
    framed[steps : steps + rows, steps : steps + columns] = mask
    line = framed.ravel()
    for unit in (1, width):
        stretch = 1
        while more := min(stretch, side - stretch):
            line, stretch = line[: -more * unit] | line[more * unit :], stretch + more
    return np.ascontiguousarray(line[: rows * width].reshape(rows, width)[:, :columns])
