"""The order in which a bucket gives up outlines when it has too many triangles."""

from collections.abc import Iterator

import numpy as np

from scenery_build.geometry.arrays import Ints
from scenery_build.mesh.regions import Triangulation, flood_labels
from scenery_build.mesh.snap import turn
from scenery_build.model.scene import Label

# Far more than outlines ever wind round a place, so the label cannot show.
_HIDDEN = -(2**40)


def thinner_labellings(mesh: Triangulation, labels: list[Label], sides: Ints, winding: Ints) -> Iterator[Ints]:
    """Each triangle's label: in full; then without one class of paths after another; last with one land cover."""
    label = flood_labels(mesh, sides, winding)
    yield label
    expendable = np.array([label.expendable for label in labels])
    for level in np.unique(expendable[expendable > 0]):
        winding = np.where(expendable == level, _HIDDEN, winding)
        label = flood_labels(mesh, sides, winding)
        yield label
    is_cover = np.array([label.is_cover for label in labels])
    doubled_area = turn.py_func(*mesh.points[mesh.corners].reshape(-1, 6).T)  # type: ignore[attr-defined]
    commonest = np.argmax(np.bincount(label, doubled_area * is_cover[label]))
    yield np.where(is_cover[label], commonest, label)
