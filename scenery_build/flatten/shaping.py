"""What shapes the ground: zones, which are polygons, and ribbons, which are centre lines with a width."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from scenery_build.flatten.influence import (
    HALF_WIDTH_M,
    RIBBON_BLEND_M,
    RIBBON_RIM_M,
    ZONE_RIM_M,
    Precedence,
    spines_near,
)
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import near
from scenery_build.model.layout import AirportSurface

RIBBON_COLUMNS = 8


def no_ribbons() -> Floats:
    return np.empty((0, RIBBON_COLUMNS))


@dataclass(frozen=True)
class Zone:
    """Its height is that of its surface if it has one, else of its spine, else its level."""

    standing: Precedence
    edges: Floats
    reach: Box  # of its halo
    blend_m: float
    level_m: float = math.nan
    surface: AirportSurface | None = None
    spine: Floats = field(default_factory=no_ribbons)

    @classmethod
    def of(cls, standing: Precedence, edges: Floats, blend_m: float) -> "Zone":
        reach = Box(*edges[:, :2].min(axis=0).tolist(), *edges[:, :2].max(axis=0).tolist()).grown_m(
            blend_m + ZONE_RIM_M
        )
        return cls(standing, edges, reach, blend_m)

    def within(self, box: Box) -> "Zone":
        """With only the edges that can matter there: those near it, and those that a ray to the west would cross."""
        _, south, east, north = box.grown_m(self.blend_m + ZONE_RIM_M)
        edges = self.edges[near(self.edges, -math.inf, south, east, north)]
        return replace(self, edges=edges, spine=spines_near(self.spine, box))


@dataclass(frozen=True)
class Shaping:
    zones: list[Zone]
    # Rows of: both ends in degrees, the height of each, the half width in metres, and a Standing.
    ribbons: Floats = field(default_factory=no_ribbons)

    def within(self, box: Box) -> "Shaping":
        ribbons = self.ribbons
        if len(ribbons):
            ribbons = ribbons[near(ribbons, *box.grown_m(_WIDEST_RIBBON_M))]
            ribbons = ribbons[near(ribbons, *box.grown_m(ribbon_reach_m(ribbons).max(initial=0)))]
        return Shaping([zone.within(box) for zone in self.zones if zone.reach.intersects(box)], ribbons)


_WIDEST_RIBBON_M = 1_000.0


def ribbon_reach_m(ribbons: Floats) -> Floats:
    return ribbons[:, HALF_WIDTH_M] + (RIBBON_RIM_M + RIBBON_BLEND_M)
