"""What shapes the ground: zones, which are polygons, and ribbons, which are centre lines with a width."""

import math
from dataclasses import dataclass

from scenery_build.flatten.influence import (
    RIBBON_BLEND_M,
    RIBBON_RIM_M,
    ZONE_RIM_M,
    Precedence,
    spines_near,
)
from scenery_build.flatten.ribbons import NO_RIBBONS, Ribbons
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import near
from scenery_build.model.layout import AirportSurface

_WIDEST_RIBBON_M = 1_000.0


@dataclass(frozen=True)
class Zone:
    """Its height is that of its surface if it has one, else of its spine, else its level."""

    precedence: Precedence
    edges: Floats  # (n, 4) degrees: its outline
    reach: Box  # of its halo
    blend_m: float
    level_m: float = math.nan
    surface: AirportSurface | None = None
    spine: Ribbons = NO_RIBBONS

    @classmethod
    def of(cls, precedence: Precedence, edges: Floats, blend_m: float) -> "Zone":
        """With no height yet; `blend_m` is the width of its halo."""
        reach = Box.around(edges[:, :2]).grown_m(blend_m + ZONE_RIM_M)
        return cls(precedence, edges, reach, blend_m)

    def within(self, box: Box) -> "Zone":
        """With only the edges that can matter there: those near it, and those that a ray to the west would cross."""
        _, south, east, north = box.grown_m(self.blend_m + ZONE_RIM_M)
        edges = self.edges[near(self.edges, -math.inf, south, east, north)]
        spine = spines_near(self.spine, box)
        return Zone(self.precedence, edges, self.reach, self.blend_m, self.level_m, self.surface, spine)


@dataclass(frozen=True)
class Shaping:
    """All that moves the DEM in some area. Among zones of one precedence the later wins, but for lakes."""

    zones: list[Zone]
    ribbons: Ribbons = NO_RIBBONS

    def within(self, box: Box) -> "Shaping":
        """With only what can shape the ground in the box."""
        ribbons = self.ribbons
        if ribbons.size:
            is_near = near(ribbons.ends, *box.grown_m(_WIDEST_RIBBON_M))
            ribbons = ribbons.within(box.grown_m(ribbon_reach_m(ribbons)[is_near].max(initial=0)))
        return Shaping([zone.within(box) for zone in self.zones if zone.reach.intersects(box)], ribbons)


def ribbon_reach_m(ribbons: Ribbons) -> Floats:
    """How far from its centre line each ribbon's halo ends."""
    return ribbons.half_width_m + (RIBBON_RIM_M + RIBBON_BLEND_M)
