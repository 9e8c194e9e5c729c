"""The shaped ground within a box: a function of position alone."""

import math
from functools import cached_property

import numpy as np

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.grids import Grids
from scenery_build.flatten.influence import (
    ZONE_RIM_M,
    Influence,
    Precedence,
    ZoneEdges,
    ZoneTable,
    add_ribbons,
    add_zones,
    apply_influence,
)
from scenery_build.flatten.ribbons import RibbonIndex, Ribbons
from scenery_build.flatten.shaping import Shaping, ribbon_reach_m
from scenery_build.geometry.arrays import Bools, Floats, offsets_of
from scenery_build.geometry.grid import Box
from scenery_build.model.rasters import Lattice
from scenery_build.model.scene import Heights

AIRPORT_TOLERANCE_M = 0.05
_TOLERANCE_M = {Precedence.FIELD: AIRPORT_TOLERANCE_M, Precedence.FILL: AIRPORT_TOLERANCE_M, Precedence.RIVER: 0.25}
_FINE_LATTICE = Lattice(3600, 3600, 0.0)
_NO_SURFACES = Grids.of_surfaces([])
_RIM_PRECEDENCE = {Precedence.FIELD: Precedence.FIELD_RIM, Precedence.FILL: Precedence.FIELD_RIM}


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
        zones, ribbons = self.shaping.zones, self.shaping.ribbons
        if len(lon) and (zones or ribbons.size):
            found = Influence.none(len(lon))
            if zones:
                add_zones(lon, lat, found, *self._packed_zones)
            if ribbons.size:
                add_ribbons(lon, lat, found, ribbons, self._ribbon_index)
            apply_influence(found, heights)
        return heights

    @cached_property
    def _ribbon_index(self) -> RibbonIndex:
        return RibbonIndex.of(self.shaping.ribbons, ribbon_reach_m(self.shaping.ribbons), self._box)

    @cached_property
    def _packed_zones(self) -> tuple[ZoneTable, ZoneEdges, Ribbons, Grids]:
        zones = self.shaping.zones
        has_surface = np.array([zone.surface is not None for zone in zones])
        table = ZoneTable(
            inner_precedence=np.array([zone.precedence for zone in zones], np.int64),
            rim_precedence=np.array(
                [_RIM_PRECEDENCE.get(zone.precedence, zone.precedence) for zone in zones], np.int64
            ),
            blend_m=np.array([zone.blend_m for zone in zones], np.float64),
            tolerance_m=np.array([_TOLERANCE_M.get(zone.precedence, math.inf) for zone in zones]),
            level_m=np.array([zone.level_m for zone in zones], np.float64),
            surface=np.where(has_surface, np.cumsum(has_surface) - 1, -1),
            spine_offsets=offsets_of(np.array([zone.spine.size for zone in zones])),
        )
        ends = np.concatenate([zone.edges for zone in zones])
        edge_zone = np.repeat(np.arange(len(zones)), [len(zone.edges) for zone in zones])
        edges = ZoneEdges.of(ends, edge_zone, table.blend_m[edge_zone] + ZONE_RIM_M, self._box)
        spines = Ribbons.concatenate([zone.spine for zone in zones if zone.spine.size])
        surfaces = [zone.surface for zone in zones if zone.surface]
        return table, edges, spines, Grids.of_surfaces(surfaces) if surfaces else _NO_SURFACES


def shaped_ground(elevation: DemMosaic, shaping: Shaping, lon: Floats, lat: Floats) -> Heights:
    """The shaped ground at points any distance apart, in arrays of their shape."""
    shape, lon, lat = np.shape(lon), np.ravel(lon), np.ravel(lat)
    found = np.empty((len(Heights._fields), len(lon)))
    for rows, box in elevation.small_groups(lon, lat):
        found[:, rows] = BucketGround(elevation, shaping, box).at(lon[rows], lat[rows])
    return Heights(*found.reshape(len(found), *shape))


def shaped_heights_m(elevation: DemMosaic, shaping: Shaping, lon: Floats, lat: Floats) -> Floats:
    """The shaped ground in metres above sea level, at points any distance apart. NaN where there is no DEM."""
    return shaped_ground(elevation, shaping, lon, lat).height_m
