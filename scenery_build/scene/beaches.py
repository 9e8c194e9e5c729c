"""Keeps beaches low where a DEM has smeared the hotels, trees or cliffs behind them over the sand."""

from dataclasses import replace

import numpy as np

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.segments import outlines
from scenery_build.geometry.shapes import areas_m2
from scenery_build.geometry.thinning import lengths_m
from scenery_build.simplify.mapped_cover import BEACH_BLEND_M

_BEACH_HEIGHT_M = 1.5
# A beach is on the sea if its lowest point is this near 0 m, given a DEM's noise. It cannot truly be this high.
_WATERLINE_M, _TOO_HIGH_M = 5.0, 8.0
# A wider beach may hold dunes, and a finer DEM shows a beach as it is.
_WIDEST_M, _FINEST_POSTS_M = 80.0, 20.0


def beach_zones(beaches: Geometries, elevation: DemMosaic) -> list[Zone]:
    """For those that need one. Water, roads and all else that shapes the ground come before them."""
    if not len(beaches):
        return []
    edges, owner = outlines(beaches)
    starts, height_m = owner.searchsorted(np.arange(len(beaches))), elevation.heights_m(edges[:, 0], edges[:, 1])
    is_narrow = 2 * areas_m2(beaches) <= _WIDEST_M * np.bincount(owner, lengths_m(edges))
    on_sea = abs(np.fmin.reduceat(height_m, starts)) <= _WATERLINE_M
    humped = np.flatnonzero(is_narrow & on_sea & (np.fmax.reduceat(height_m, starts) >= _TOO_HIGH_M))
    humped = humped[elevation.spacings_m(*edges[starts[humped], :2].T) > _FINEST_POSTS_M]
    return [
        replace(Zone.of(Precedence.BED, edges[owner == number], BEACH_BLEND_M), level_m=_BEACH_HEIGHT_M)
        for number in humped
    ]
