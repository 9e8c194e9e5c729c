"""Dams and breakwaters as they are mapped: solid ground that takes the place of water."""

from dataclasses import replace

import numpy as np
import shapely

from scenery_build.geometry.buffers import buffer_m
from scenery_build.geometry.grid import Box
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs

# Room for a crest between two slopes, and the farthest that a line's side may lie from it.
_NARROWEST_M, _WIDEST_HALF_M = 6.0, 150.0


def breakwaters_in(inputs: Inputs, box: Box) -> Features:
    """Breakwaters and groynes that may reach the box, as polygons."""
    return _as_polygons(inputs.features([Layer.BREAKWATER], box.grown_m(_WIDEST_HALF_M)))


def dams_in(inputs: Inputs, box: Box) -> Features:
    """Dams that may reach the box, as polygons. One mapped as a point has no outline, and is left out."""
    barriers = inputs.features([Layer.BARRIER], box.grown_m(_WIDEST_HALF_M))
    return _as_polygons(barriers[barriers.kind == "dam"])


def _as_polygons(features: Features) -> Features:
    features = features[shapely.get_dimensions(features.geometry) > 0]
    polygons = features.geometry.copy()
    for row in np.flatnonzero(shapely.get_dimensions(polygons) == 1):
        polygons[row] = buffer_m(polygons[row], max(features.width_m[row], _NARROWEST_M) / 2)
    return replace(features, geometry=polygons)
