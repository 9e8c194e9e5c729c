"""What shows in each face, and the outlines that this leaves visible."""

import numpy as np

from scenery_build.geometry.arrays import Bools, Ints
from scenery_build.mesh.faces import BucketFaces
from scenery_build.model.scene import FOLD
from scenery_build.runtime.kernels import kernel


def flood_labels(faces: BucketFaces, sides: Ints, winding: Ints) -> Ints:
    """The highest label that winds round each face, given the windings outside the faces' `corner_edge`."""
    return _flood_labels(faces, sides, winding.copy())


@kernel
def _flood_labels(faces: BucketFaces, sides: Ints, winding: Ints) -> Ints:
    """A walk in depth that takes each step back as well, so that one set of windings serves the whole bucket."""
    offsets, across, first_link, next_link, face, edge = faces
    label, came_from = np.full(len(offsets) - 1, -1, np.int32), np.full(len(offsets) - 1, -1, np.int32)
    untried = offsets.copy()
    top, link, sign = len(winding) - 1, first_link[edge], 1
    while True:
        # Cross the segments on the edge just stepped over.
        while link >= 0:
            gained, lost = sides[link >> 1, link & 1], sides[link >> 1, 1 - (link & 1)]
            if gained >= 0:
                winding[gained] += sign
            if lost >= 0:
                winding[lost] -= sign
            top = max(top, gained, lost)
            link = next_link[link]
        if label[face] < 0:
            while top > 0 and winding[top] <= 0:
                top -= 1
            label[face] = top
        # Step on to a neighbour with no label, or else back.
        edge = untried[face]
        while edge < offsets[face + 1] and (across[edge] < 0 or label[across[edge]] >= 0):
            edge += 1
        if edge < offsets[face + 1]:
            untried[face], came_from[across[edge]] = edge + 1, face
            face, link, sign = across[edge], first_link[edge], -1
        elif came_from[face] < 0:
            return label
        else:
            face = came_from[face]
            link, sign = first_link[untried[face] - 1], 1


def visible_segments(faces: BucketFaces, appearance: Ints, sides: Ints) -> tuple[Ints, Ints]:
    """The segments between different appearances, and the folds; one for each edge, in their own order.

    Also what shows on the left and right of each.
    """
    shown = _visible_segments(faces, appearance, sides[:, 0] == FOLD)
    rows = np.flatnonzero(shown[:, 0] >= 0)
    return rows, shown[rows]


@kernel
def _visible_segments(faces: BucketFaces, appearance: Ints, is_fold: Bools) -> Ints:
    shown = np.full((len(is_fold), 2), -1, np.int32)
    for face in range(len(appearance)):
        for edge in range(faces.offsets[face], faces.offsets[face + 1]):
            link, other = faces.first_link[edge], faces.across[edge]
            if link < 0 or other < face:
                continue
            fold = link
            while fold >= 0 and not is_fold[fold >> 1]:
                fold = faces.next_link[fold]
            if fold >= 0 or appearance[face] != appearance[other]:
                shown[link >> 1, link & 1], shown[link >> 1, 1 - (link & 1)] = appearance[face], appearance[other]
    return shown
