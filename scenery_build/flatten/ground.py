"""The shaped ground within a box: a function of position alone."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.grids import Grids
from scenery_build.flatten.influence import (
    RESULT_COLUMNS,
    ZONE_RIM_M,
    Precedence,
    pull_of_ribbons,
    pull_of_zones,
    settle,
)
from scenery_build.flatten.shaping import Shaping, ribbon_reach_m
from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import by_square
from scenery_build.model.rasters import Lattice
from scenery_build.model.scene import Heights

AIRPORT_TOLERANCE_M = 0.05
_TOLERANCE_M = {Precedence.FIELD: AIRPORT_TOLERANCE_M, Precedence.FILL: AIRPORT_TOLERANCE_M, Precedence.RIVER: 0.25}
_FINE_LATTICE = Lattice(3600, 3600, 0.0)
_RIM_STANDING = {Precedence.FIELD: Precedence.FIELD_RIM, Precedence.FILL: Precedence.FIELD_RIM}


class BucketGround:
    """Implements model.scene.ShapedGround."""

    def __init__(self, elevation: DemMosaic, shaping: Shaping, box: Box) -> None:
        self._box = box.grown(1e-6, 1e-6)
        windows = self._windows = elevation.windows(box)
        self._dem_lattices = [window.lattice for window, _ in windows]
        self.dem, self.shaping = Grids.of_windows(windows), shaping.within(box)

    @cached_property
    def lattices(self) -> list[Lattice]:
        """The DEMs', and one of about 30 m where an airport needs a closer fit than they can give."""
        fine = any(zone.surface for zone in self.shaping.zones)
        return list(dict.fromkeys(self._dem_lattices + [_FINE_LATTICE] * fine))

    def extent(self, lattice: Lattice) -> Box:
        boxes = [zone.reach for zone in self.shaping.zones if zone.surface and lattice == _FINE_LATTICE]
        for window, values in self._windows:
            if window.lattice == lattice:
                lons, lats = window.lons[~np.isnan(values).all(axis=0)], window.lats[~np.isnan(values).all(axis=1)]
                boxes.append(Box(lons[0], lats[0], lons[-1], lats[-1]).grown(1e-7, 1e-7))
        return Box(*np.min(boxes, axis=0)[:2], *np.max(boxes, axis=0)[2:])

    def is_post(self, lattice: Lattice, lon: Floats, lat: Floats, tolerance_m: Floats) -> Bools:
        posts: Bools = (tolerance_m == AIRPORT_TOLERANCE_M) & (lattice == _FINE_LATTICE)
        for number, own in enumerate(self._dem_lattices):
            if own == lattice:
                posts |= ~np.isnan(self.dem.only(number).heights_m(lon, lat))
        return posts

    def natural_m(self, lon: Floats, lat: Floats) -> Floats:
        return self.dem.heights_m(lon, lat)

    def slopes(self, lon: Floats, lat: Floats) -> Floats:
        return self.dem.slopes(lon, lat)

    def at(self, lon: Floats, lat: Floats) -> Heights:
        heights = Heights(self.natural_m(lon, lat), np.full(len(lon), np.inf), np.zeros(len(lon)))
        if len(lon) and self._pulls:
            result = np.zeros((len(lon), RESULT_COLUMNS))
            for pull in self._pulls:
                pull(lon, lat, result)
            settle(heights.height_m, result, heights.tolerance_m, heights.levelled)
        return heights

    @cached_property
    def _pulls(self) -> list[Callable[[Floats, Floats, Floats], None]]:
        pulls: list[Callable[[Floats, Floats, Floats], None]] = []
        if self.shaping.zones:
            zones = self._packed_zones()
            pulls.append(lambda lon, lat, result: pull_of_zones(lon, lat, result, *zones))
        if len(ribbons := self.shaping.ribbons):
            index = ribbon_index(ribbons, ribbon_reach_m(ribbons), self._box)
            pulls.append(lambda lon, lat, result: pull_of_ribbons(lon, lat, result, ribbons, *index))
        return pulls

    def _packed_zones(self) -> tuple[Floats, Floats, Ints, Ints, Ints, Floats, Floats, Floats, Floats]:
        zones = self.shaping.zones
        surfaces = [zone.surface for zone in zones if zone.surface]
        surface_number = np.cumsum([zone.surface is not None for zone in zones]) - 1
        spine_starts = offsets_of(np.array([len(zone.spine) for zone in zones]))
        table = np.array(
            [
                (
                    *(zone.standing, _RIM_STANDING.get(zone.standing, zone.standing), zone.blend_m),
                    *(_TOLERANCE_M.get(zone.standing, math.inf), zone.level_m),
                    *(surface_number[i] if zone.surface else -1, spine_starts[i], spine_starts[i + 1]),
                )
                for i, zone in enumerate(zones)
            ]
        )
        edges = np.concatenate([zone.edges for zone in zones])
        edge_zone = np.repeat(np.arange(len(zones)), [len(zone.edges) for zone in zones])
        reach = (np.array([zone.blend_m for zone in zones])[edge_zone] + ZONE_RIM_M) / METRES_PER_DEGREE
        box = np.array(self._box)
        offsets, items = by_square(edges, reach, 1.0, box, 1, min(len(edges) // 8 + 1, 512))
        spines = np.concatenate([zone.spine for zone in zones])
        return table, edges, edge_zone, offsets, items, box, spines, *Grids.of_surfaces(surfaces)


def ribbon_index(ribbons: Floats, reach_m: Floats, box: Box) -> tuple[Ints, Ints, Floats, int]:
    side, corners = min(3 * int(math.sqrt(len(ribbons))) + 1, 512), np.array(box)
    x_per_y = 1 / max(math.cos(math.radians(max(abs(box.south), abs(box.north)))), 1e-3)
    return *by_square(ribbons, reach_m / METRES_PER_DEGREE, x_per_y, corners, side, side), corners, side


def shaped_heights_m(elevation: DemMosaic, shaping: Shaping, lon: Floats, lat: Floats) -> Floats:
    """At points any distance apart."""
    return elevation.piecewise(
        lon, lat, lambda box: lambda x, y: BucketGround(elevation, shaping, box).at(x, y).height_m
    )
