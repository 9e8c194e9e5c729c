"""Painted lines, as textured ribbons that lie on the ground."""

from collections.abc import Iterator

import numpy as np

from scenery_build.airports.curves import Segments
from scenery_build.airports.frame import AirportFrame, right_of
from scenery_build.geometry.arrays import Floats, Ints, row_of_each
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.model.layout import HeightsAt, Paint
from scenery_build.model.mesh import PAINT_PREFIX

LONGEST_M = 60.0  # of one piece, so that it follows the ground
LIFT_M = 0.02
_SHARPEST_MITRE = 0.5  # the cosine of half a turn

# apt.dat's code: the material, the ribbon's width, and the length in which its texture repeats, in metres.
_YELLOW = {
    1: ("sng_solid_yellow", 0.3, 2.0),
    2: ("sng_broken_yellow", 0.3, 2.0),
    3: ("dbl_solid_yellow", 0.5, 2.0),
    4: ("runway_hold", 1.6, 1.8),
    5: ("other_hold", 0.8, 1.8),
    6: ("ils_hold", 1.6, 3.0),
    7: ("safetyzone_centerline", 0.9, 3.6),
    8: ("sng_lane_queue", 0.3, 4.0),
    9: ("dbl_lane_queue", 0.5, 4.0),
    10: ("sng_solid_yellow", 0.6, 2.0),
    11: ("safetyzone_centerline", 1.4, 3.6),
    12: ("runway_hold", 2.4, 1.8),
    13: ("other_hold", 1.2, 1.8),
    14: ("ils_hold", 2.4, 3.0),
}
_OTHERS = {
    20: ("sng_solid_white", 0.3, 2.0),
    21: ("checkerboard_white", 0.5, 2.4),
    22: ("broken_white", 0.3, 6.0),
    23: ("broken_white", 0.3, 2.0),
    24: ("sng_solid_white", 0.6, 2.0),
    25: ("broken_white", 0.6, 6.0),
    30: ("sng_solid_red", 0.3, 2.0),
    31: ("sng_broken_red", 0.3, 2.0),
    32: ("sng_solid_red", 0.6, 2.0),
    40: ("sng_solid_orange", 0.3, 2.0),
    41: ("sng_solid_blue", 0.3, 2.0),
    42: ("sng_solid_green", 0.3, 2.0),
}
_BORDERED = 50  # added to a code, for the same line edged in black
STYLES = {
    **_YELLOW,
    **_OTHERS,
    **{code + _BORDERED: (f"{style[0]}_border", style[1], style[2]) for code, style in _YELLOW.items()},
    **{code + _BORDERED: style for code, style in _OTHERS.items()},
}


def paint_ribbons(frame: AirportFrame, segments: Segments, ground: HeightsAt) -> Iterator[Paint]:
    """Yield the painted lines of each material, Earth-centred. A code with no style is not drawn."""
    names = sorted({STYLES[code][0] for code in set(segments.line.tolist()) if code in STYLES})
    if not names:
        return
    codes = ([code for code, style in STYLES.items() if style[0] == name] for name in names)
    ribbons = [_ribbons(segments.where(np.isin(segments.line, some)).split(LONGEST_M)) for some in codes]
    lon, lat = frame.degrees(np.concatenate([corners_m for corners_m, _, _ in ribbons])).T
    positions_m = to_ecef(lon, lat, np.nan_to_num(ground(lon, lat)) + LIFT_M)
    for name, (corners_m, texture_uv, triangles) in zip(names, ribbons, strict=True):
        own_m, positions_m = np.split(positions_m, [len(corners_m)])
        yield Paint(PAINT_PREFIX + name, own_m, texture_uv, triangles)


def _ribbons(segments: Segments) -> tuple[Floats, Floats, Ints]:
    """Return their corners in metres, the texture coordinates of those, and their triangles."""
    runs = segments.runs()
    run = row_of_each(runs)
    first = np.arange(len(run)) + run  # each segment's first joint; a run has one more joint than segments
    joints_m, normals = np.empty((len(run) + len(runs) - 1, 2)), np.zeros((len(run) + len(runs) - 1, 2))
    joints_m[first + 1], joints_m[first] = segments.stop, segments.start
    right = right_of(segments.forward)
    meeting = np.bincount(np.concatenate([first, first + 1]))[:, None]
    normals[first] += right
    normals[first + 1] += right
    normals /= meeting
    normals /= np.maximum((normals * normals).sum(axis=1, keepdims=True), _SHARPEST_MITRE**2)

    codes, which = np.unique(segments.line, return_inverse=True)
    width_m, repeat_m = np.array([STYLES[code][1:] for code in codes.tolist()])[which].T
    half_m, along = np.empty((len(joints_m), 1)), np.zeros(len(joints_m))
    half_m[first + 1, 0] = half_m[first, 0] = width_m / 2
    reached = np.concatenate([[0.0], np.cumsum(segments.length_m / repeat_m)])
    along[first + 1] = reached[1:] - reached[runs[run]]

    corners_m = np.stack([joints_m - normals * half_m, joints_m + normals * half_m], axis=1).reshape(-1, 2)
    triangles = (2 * first[:, None, None] + np.array([[0, 1, 3], [0, 3, 2]])).reshape(-1, 3)
    # On the inside of a tight turn a triangle can fold over.
    one, other = (corners_m[triangles[:, corner]] - corners_m[triangles[:, 0]] for corner in (1, 2))
    upright = (right_of(other) * one).sum(axis=1) > 0.01 * np.hypot(*np.maximum(np.abs(one), np.abs(other)).T)
    # A hold line's solid side is at u = 0, and apt.dat draws one with the runway to its left.
    texture_uv = np.column_stack([np.tile([1.0, 0.0], len(joints_m)), np.repeat(along, 2)])
    return corners_m, texture_uv, triangles[upright]
