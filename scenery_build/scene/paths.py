"""Centre lines, for maps."""

from dataclasses import dataclass

import numpy as np
import shapely

from scenery_build.geometry.arrays import Floats, offsets_of
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.geometry.segments import joining, near
from scenery_build.model.mesh import Paths
from scenery_build.simplify.lines import Lines

Strands = list[tuple[str, str, Floats]]  # layer, material, and segments in their order along the lines


@dataclass(frozen=True)
class CentreLines:
    """A sector's roads, railways and waterways, in degrees."""

    strands: Strands

    @classmethod
    def of(cls, lines: Lines, box: Box) -> "CentreLines":
        """The segments of the lines that reach the box."""
        segments, line = joining(lines.lonlat, lines.line)
        kinds = sorted({(known.layer, known.material) for known in lines.classes})
        kind_of_class = np.array([kinds.index((known.layer, known.material)) for known in lines.classes], np.int64)
        kind = kind_of_class[lines.class_number[line]]
        return cls(cls([(*names, segments[kind == number]) for number, names in enumerate(kinds)]).within(box))

    def within(self, box: Box) -> Strands:
        """The segments whose bounds meet the box. A strand with none is left out."""
        chosen = [(layer, material, segments[near(segments, *box)]) for layer, material, segments in self.strands]
        return [strand for strand in chosen if len(strand[2])]


def clipped_paths(strands: Strands, bucket: Bucket) -> tuple[Paths, ...]:
    """Return the segments joined into lines again and cut to the bucket, in degrees."""
    found = []
    for layer, material, segments in strands:
        ends = segments.reshape(-1, 2, 2)
        starts_anew = np.append(True, (ends[1:, 0] != ends[:-1, 1]).any(axis=1))
        used = np.column_stack([starts_anew, np.ones(len(ends), bool)])
        lines = shapely.linestrings(ends[used], indices=np.repeat(np.cumsum(starts_anew) - 1, starts_anew + 1))
        pieces = shapely.get_parts(shapely.clip_by_rect(lines, *bucket.box))
        if len(pieces):
            offsets = offsets_of(shapely.get_num_coordinates(pieces))
            found.append(Paths(layer, material, shapely.get_coordinates(pieces), offsets))
    return tuple(found)
