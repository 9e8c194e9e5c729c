"""Stored lines, picked by layer and place."""

from collections.abc import Iterable

import numpy as np

from scenery_build.formats.quad.chunks import Chunks, RowRuns
from scenery_build.formats.quad.layout import LAYERS, UNITS_PER_DEGREE
from scenery_build.formats.quad.lines import join_lines, line_name, read_lines, select_lines
from scenery_build.geometry.arrays import offsets_of
from scenery_build.geometry.grid import Box
from scenery_build.model.mesh import Paths
from scenery_build.query.bounds import overlapping


def lines_in(holders: Iterable[Chunks], tag: str, layer: str, boxes: list[Box]) -> list[Paths]:
    """Return by material a layer's lines whose extents meet the boxes. Raises ValueError for no such layer."""
    if layer not in LAYERS:
        raise ValueError(f"there is no layer {layer!r}: choose from {', '.join(LAYERS)}")
    prefix = line_name(layer, "")
    found: dict[str, list[RowRuns]] = {}
    for chunks in holders:
        if wanted := {number: name for number, name in enumerate(chunks.names) if name.startswith(prefix)}:
            lines = read_lines(chunks, tag)
            starts = offsets_of(lines.counts)[:-1]
            extents = np.hstack([extreme.reduceat(lines.rows, starts) for extreme in (np.minimum, np.maximum)])
            # A line along the edge of the bounds belongs to them.
            inside = overlapping(np.add(extents, (-0.5, -0.5, 0.5, 0.5)) / UNITS_PER_DEGREE, boxes)
            for number in wanted.keys() & set(lines.names[inside].tolist()):
                found.setdefault(wanted[number], []).append(select_lines(lines, inside & (lines.names == number)))
    return [
        Paths(layer, name.removeprefix(prefix), lines.rows / UNITS_PER_DEGREE, offsets_of(lines.counts))
        for name, lines in ((name, join_lines(found[name])) for name in sorted(found))
    ]
