"""Collects outlines in order, each over those before it."""

import numpy as np

from scenery_build.geometry.arrays import Floats, Geometries, Ints
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import canonical, near, outlines
from scenery_build.model.scene import (
    DEFAULT_MATERIAL,
    FOLD,
    NO_LABEL,
    SNAP_REACH_DEG,
    UNITS_PER_DEGREE,
    Appearance,
    Edges,
    Label,
)
from scenery_build.settings.materials import STAND_INS


class Canvas:
    """Takes segments and polygons in degrees. One that is `draped` is split to follow the ground."""

    def __init__(self, box: Box) -> None:
        self._box = box.grown(SNAP_REACH_DEG, SNAP_REACH_DEG)
        self.labels = [Label(Appearance(DEFAULT_MATERIAL), is_cover=True)]
        self._parts = [(np.empty((0, 4), np.int32), np.empty((0, 2), np.int32), np.empty(0, bool))]

    def add(
        self, labels: list[Label], segments: Floats, left: Ints, right: Ints | None = None, *, draped: bool
    ) -> None:
        """`left` and `right` count from the first of `labels`; a negative one is nothing."""
        sides = np.stack([left, np.full(len(left), NO_LABEL) if right is None else right], axis=1)
        self._append(segments, np.where(sides < 0, NO_LABEL, sides + len(self.labels)), draped)
        self.labels += map(_in_every_season, labels)

    def add_polygons(self, labels: list[Label], polygons: Geometries, *, draped: bool) -> None:
        """One for each label."""
        self.add(labels, *outlines(polygons), draped=draped)

    def add_fold(self, segments: Floats, *, draped: bool = False) -> None:
        """Edges that show nothing, but along which the mesh may bend."""
        self._append(segments, np.full((len(segments), 2), FOLD), draped)

    def edges(self) -> Edges:
        """All that was added and can bear on the box, in the units of the snapping grid."""
        return Edges(*map(np.concatenate, zip(*self._parts, strict=True)))

    def _append(self, segments: Floats, sides: Ints, draped: bool) -> None:
        # What lies to the west still decides the windings.
        counts = near(segments, -np.inf, *self._box[1:])
        ends, turned = canonical(np.rint(segments[counts] * UNITS_PER_DEGREE).astype(np.int32))
        sides = sides[counts].astype(np.int32)
        self._parts.append((ends, np.where(turned[:, None], sides[:, ::-1], sides), np.full(len(ends), draped)))


def _in_every_season(label: Label) -> Label:
    material = STAND_INS.get(label.appearance.material)
    return label._replace(appearance=label.appearance._replace(material=material)) if material else label
