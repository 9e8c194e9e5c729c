"""Lines as runs of points, each named "layer/material"."""

from collections.abc import Sequence

import numpy as np

from scenery_build.formats.quad.chunks import Chunks, RowRuns
from scenery_build.formats.quad.layout import LINE_POINT, MAP_TOLERANCE_M, UNITS_PER_DEGREE
from scenery_build.geometry.arrays import Bools, offsets_of
from scenery_build.geometry.grid import METRES_PER_DEGREE

NO_LINES = RowRuns(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, LINE_POINT))


def line_name(layer: str, material: str) -> str:
    """Return the name of the runs that hold such lines."""
    return f"{layer}/{material}"


def read_lines(chunks: Chunks, tag: str) -> RowRuns:
    """Return a chunk's lines. Raises InputError if one has fewer than two points."""
    lines = chunks.runs(tag, LINE_POINT)
    chunks.require(lines.counts.min(initial=2) >= 2, f"its {tag} chunk has a line of one point")
    return lines


def join_lines(parts: Sequence[RowRuns]) -> RowRuns:
    """Return the lines of all the parts in order, which must number their names alike."""
    return RowRuns(*map(np.concatenate, zip(NO_LINES, *parts, strict=True)))


def select_lines(lines: RowRuns, keep: Bools) -> RowRuns:
    """Return the lines for which `keep` is true."""
    return RowRuns(lines.names[keep], lines.counts[keep], lines.rows[np.repeat(keep, lines.counts)])


def at_map_scale(lines: RowRuns) -> RowRuns:
    """Ends stay where they are, so lines still meet. Rings that shrink to nothing are left out."""
    import shapely  # Readers do without it.

    # A degree of longitude is never the longer one, so the tolerance holds in every direction.
    tolerance = MAP_TOLERANCE_M / METRES_PER_DEGREE * UNITS_PER_DEGREE
    shapes = shapely.from_ragged_array(shapely.GeometryType.LINESTRING, lines.rows, (offsets_of(lines.counts),))
    shapes = shapely.simplify(shapes, tolerance, preserve_topology=False)
    counts = shapely.get_num_coordinates(shapes)
    simple = RowRuns(lines.names, counts, shapely.get_coordinates(shapes).astype(LINE_POINT.base))
    return select_lines(simple, counts >= np.where(shapely.is_closed(shapes), 4, 2))
