"""Stations: the points along paths at which a profile is worked out, and the ribbons that then join them."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.ribbons import NO_RIBBONS, Ribbons
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import joining, near
from scenery_build.geometry.thinning import kept_in_profile, lengths_m, line_ends, stations
from scenery_build.simplify.lines import Lines

LONGEST_RIBBON_M = 400.0


class PathRibbons(NamedTuple):
    ribbons: Ribbons
    line: Ints  # of each ribbon: its number in the sector's Lines


NO_PATH_RIBBONS = PathRibbons(NO_RIBBONS, np.empty(0, np.int64))


class Stations(NamedTuple):
    """A row for each station, in order along the lines. Each straight segment has its own at both ends."""

    lonlat: Floats
    along_m: Floats  # from the start of its line
    segment: Ints  # ascending
    line: Ints


def stations_along(lines: Lines, wanted: Bools, box: Box, spacing_m: float, fewest_steps: int = 1) -> Stations:
    """At most `spacing_m` apart, on the segments of the wanted lines that are near the box."""
    chosen = wanted[lines.line]
    points, segment = np.column_stack([lines.lonlat, lines.along_m]).compress(chosen, axis=0), lines.line[chosen]
    line = np.arange(len(wanted))
    for longest_m, fewest in ((LONGEST_RIBBON_M, 1), (spacing_m, fewest_steps)):
        ends, segment = joining(points, segment)
        plan = ends.take([0, 1, 3, 4], axis=1)
        length_m = lengths_m(plan)
        keep = np.flatnonzero(near(plan, *box) & (length_m > 0))
        line, ends = line[segment[keep]], ends.take(keep, axis=0)
        steps = np.maximum(np.ceil(length_m[keep] / longest_m), fewest).astype(np.int64)
        points, segment = stations(ends[:, :3], ends[:, 3:], steps)
    return Stations(points[:, :2], points[:, 2].copy(), segment, line[segment])


def ribbons_through(
    lines: Lines, at: Stations, height_m: Floats, tolerance_m: Floats | float, precedence: Precedence
) -> PathRibbons:
    """The fewest ribbons that pass within the tolerance of each station's height."""
    pinned = line_ends(at.segment) | line_ends(np.isnan(height_m).astype(np.int64))
    ones = np.ones(len(height_m))
    kept = np.flatnonzero(kept_in_profile(at.along_m, ones, height_m, ones * tolerance_m, pinned))
    joins = at.segment[kept[:-1]] == at.segment[kept[1:]]
    starts, stops = kept[:-1][joins], kept[1:][joins]
    points, line = np.column_stack([at.lonlat, height_m]), at.line[starts]
    return PathRibbons(Ribbons.between(points[starts], points[stops], lines.width_m[line] / 2, precedence), line)
