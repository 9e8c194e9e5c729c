"""Flat faces in the frames of their blocks, and the cutting of them by planes."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints, next_in_ring


class BlockFaces(NamedTuple):
    """The corners of each face in turn, counter-clockwise from outside."""

    block: Ints  # of each face
    sizes: Ints  # its number of corners
    points_m: Floats  # (corners, 3): x and y in the block's plan, and the height above sea level
    texture_px: Floats  # (corners, 2): repeats of the atlas sideways, and its row of pixels from the top


def clip_faces(points: Floats, face: Ints, clearance: Floats) -> tuple[Floats, Ints]:
    """Return the corners, and the face of each, of what lies where `clearance` is not negative.

    `clearance` must be linear over each face. Pieces of a concave face stay joined by edges that run there and back.
    """
    if (is_kept := clearance >= 0).all():
        return points, face
    following = next_in_ring(face)
    crosses = clearance * clearance[following] < 0
    start, stop = np.flatnonzero(crosses), following[crosses]
    share = clearance[start] / (clearance[start] - clearance[stop])
    emitted = is_kept.astype(np.int64) + crosses
    clipped = np.repeat(points, emitted, axis=0)
    clipped[np.cumsum(emitted)[start] - 1] = points[start] + share[:, None] * (points[stop] - points[start])
    return clipped, np.repeat(face, emitted)


def quads(block: Ints, left_m: Floats, right_m: Floats, levels_m: Floats, u: Floats, rows_px: Floats) -> BlockFaces:
    """Return upright rectangles between two points in plan. The last three give (n, 2) pairs, the lower first."""
    across, up = [0, 1, 1, 0], [0, 0, 1, 1]
    points_m = np.dstack([np.stack([left_m, right_m], axis=1)[:, across], levels_m[:, up]])
    texture_px = np.dstack([u[:, across], rows_px[:, up]])
    return BlockFaces(block, np.full(len(block), 4), points_m.reshape(-1, 3), texture_px.reshape(-1, 2))
