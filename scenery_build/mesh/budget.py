"""Which of a bucket's outlines show, and what is given up when they alone would take too many triangles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.mesh.faces import BucketFaces, OutlineGraph, trace_faces
from scenery_build.mesh.labels import flood_labels, visible_segments
from scenery_build.mesh.snap_grid import SnapGrid
from scenery_build.mesh.specks import FaceSizes, merge_slivers
from scenery_build.model.scene import Label

# Paths of this rank and over are main roads and railways, and are never given up.
MAIN_RANK = 50
# Far more than outlines ever wind round a place, so the label cannot show.
_HIDDEN = -(2**40)
_SPECK_GROWTHS = (4, 16)


class Arrangement(NamedTuple):
    """All the outlines of a bucket, hidden or not, snap-rounded together."""

    graph: OutlineGraph
    segments: Floats  # on the grid; those of one outline edge are in their order along it
    source: Ints  # the outline edge of each
    sides: Ints  # the labels on the left and right of each
    winding: Ints  # of each label at the south-west corner


class VisibleOutlines(NamedTuple):
    segments: Floats
    sides: Ints  # the appearances on the left and right
    straightened: Ints  # the rows that were joined from several, and may now pass too near a vertex
    corner_appearance: int
    omissions: list[str]  # what was given up, in words


def fit_outlines(
    grid: SnapGrid, arrangement: Arrangement, labels: list[Label], appearance_of_label: Ints, max_triangles: float
) -> VisibleOutlines:
    """The fullest choice whose triangulation has no more than `max_triangles`; or else the thinnest."""
    graph, segments, source, sides, _ = arrangement
    faces, area = trace_faces(graph)
    sizes, pairs = FaceSizes.of(grid, area, segments), graph.pairs
    for appearance, omissions in _ever_thinner(arrangement, faces, sizes, labels, appearance_of_label):  # noqa: B007
        rows, shown = visible_segments(faces, appearance, sides)
        degree = np.bincount(pairs[rows].ravel(), minlength=len(graph.points))
        # A vertex that only a hidden outline had put in the middle of an edge goes again.
        runs_on = np.zeros(len(rows) + 1, bool)
        runs_on[1:-1] = (np.diff(rows) == 1) & (np.diff(source[rows]) == 0) & (degree[pairs[rows[1:], 0]] == 2)
        degree[pairs[rows[runs_on[:-1]], 0]] = 0
        degree[pairs[pairs[:, 0] == pairs[:, 1], 0]] = 1
        # By Euler's formula, an inner vertex makes two triangles, and one on the border makes one.
        if 2 * np.count_nonzero(degree) - len(graph.hull) - 2 <= max_triangles:
            break
    first, last = np.flatnonzero(~runs_on[:-1]), np.flatnonzero(~runs_on[1:])
    joined = np.hstack([segments[rows[first], :2], segments[rows[last], 2:]])
    corner = int(appearance[faces.corner_face])
    return VisibleOutlines(joined, shown[first], np.flatnonzero(last > first), corner, omissions)


def _ever_thinner(
    arrangement: Arrangement, faces: BucketFaces, sizes: FaceSizes, labels: list[Label], appearance_of_label: Ints
) -> Iterator[tuple[Ints, list[str]]]:
    """Each face's appearance: in full; with ever larger specks merged; then less one minor rank of paths after
    another."""
    sides, winding = arrangement.sides, arrangement.winding
    min_area_m2 = np.array([label.min_area_m2 if label.is_cover else np.nan for label in labels])
    label = flood_labels(faces, sides, winding)
    appearance, usual = merge_slivers(faces, sizes, appearance_of_label[label], min_area_m2[label])
    yield appearance, []

    omissions: list[str] = []
    for growth in _SPECK_GROWTHS:
        appearance, merges = merge_slivers(faces, sizes, appearance_of_label[label], growth * min_area_m2[label])
        if merges > usual:
            largest_ha = growth * np.nanmax(min_area_m2) / 1e4
            omissions = [f"{merges - usual:,} patches of land cover, thin or of under {largest_ha:g} ha, were merged"]
            yield appearance, omissions

    rank = np.array([label.expendable - 1 for label in labels])
    for minor in np.unique(rank[(rank >= 0) & (rank < MAIN_RANK)]).tolist():
        if not len(shown := np.unique(label[rank[label] == minor])):
            continue
        winding = np.where((rank >= 0) & (rank <= minor), _HIDDEN, winding)
        label = flood_labels(faces, sides, winding)
        materials = " and ".join(sorted({labels[number].appearance.material for number in shown}))
        omissions = [*omissions, f"every {materials} of rank {minor} was left out"]
        yield merge_slivers(faces, sizes, appearance_of_label[label], growth * min_area_m2[label])[0], omissions
