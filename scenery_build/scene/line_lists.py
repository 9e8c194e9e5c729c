"""The `line_lists` stage: a bucket's roads, railways and streams, for World Scenery 3.0 to drape."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.formats.ws3.overlays import LineList
from scenery_build.geometry.arrays import Array, Floats, Ints, offsets_of
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.geometry.segments import near
from scenery_build.model.inputs import Inputs
from scenery_build.settings.ws3 import ws3_table
from scenery_build.simplify.outlines import outlines


class DrapedLines(NamedTuple):
    box: Box
    lonlat: Floats
    line: Ints  # of each point, ascending from 0
    materials: list[str]  # of each line
    width_m: Floats


def gather(inputs: Inputs, bucket: Bucket) -> DrapedLines | None:
    """The whole lines that reach the bucket and lie on the ground; None if there are none."""
    lines, table = inputs.result(outlines, inputs.sector_of(bucket)).lines, ws3_table().lines
    if not len(lines.line):
        return None
    materials = np.array([table.get(own.material, table.get(own.layer, "")) for own in lines.classes], object)
    materials = materials[lines.class_number]
    segments = np.concatenate([lines.lonlat[:-1], lines.lonlat[1:]], axis=1)
    chosen = np.zeros(len(materials), bool)
    chosen[lines.line[1:][near(segments, *bucket.box) & (lines.line[1:] == lines.line[:-1])]] = True
    chosen &= ~lines.off_ground & (materials != "")
    if not chosen.any():
        return None
    points, renumbered = chosen[lines.line], np.cumsum(chosen) - 1
    return DrapedLines(
        bucket.box,
        lines.lonlat[points],
        renumbered[lines.line[points]],
        materials[chosen].tolist(),
        lines.width_m[chosen],
    )


def build(lines: DrapedLines) -> list[LineList]:
    """One list for each material, cut to the bucket, since a tile draws only its own bucket's."""
    whole = shapely.linestrings(lines.lonlat, indices=lines.line)
    pieces, line = shapely.get_parts(shapely.clip_by_rect(whole, *lines.box), return_index=True)
    materials: Array = np.array(lines.materials)[line]
    lists = []
    for material in np.unique(materials).tolist():
        own = materials == material
        offsets = offsets_of(shapely.get_num_coordinates(pieces[own]))
        lists.append(LineList(material, shapely.get_coordinates(pieces[own]), offsets, lines.width_m[line[own]]))
    return lists
