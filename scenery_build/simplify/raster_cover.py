"""Land cover rasters into the rounded shapes that a pilot takes for woods, fields and towns."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import dilated, enclosed, near, outlines
from scenery_build.model.cover import Cover
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Level, Window
from scenery_build.settings.landcover import CoverSource
from scenery_build.simplify.airfields import AIRFIELD_MATERIAL, airfield_surrounds
from scenery_build.simplify.class_raster import FIRST_LAND_CLASS, WATER_CLASS, ClassRaster, shore_pixels
from scenery_build.simplify.pixels import fill_from_nearest
from scenery_build.simplify.squares import SquareGrid, points_within, step_for
from scenery_build.simplify.streets import StreetSamples

BEACH = "Sand"
_BARE = {"BarrenCover", "Dirt"}
_BUILT = {"Urban", "BuiltUpCover", "Town", "SubUrban", "Industrial", "Transport"}
_SEALED = {"Urban", "SubUrban"}
# A raster with larger pixels than this shows no road or beach, and knows less than OpenStreetMap's land use.
_COARSE_PIXEL_M = 50.0
# Classes vote over this share of the side of the smallest patch. A pixel is that large, or this many tolerances.
_VOTE_SHARE, _PIXEL_TOLERANCES = 0.2, 1.4
# The worth of a pixel's vote. A beach is narrow, so it counts more; a thin strip of lawn is a verge, and glares.
_VOTE, _VOTES = 10, {BEACH: 15, "Greenspace": 7}
# A pixel keeps its class unless another leads by this share of the votes.
_OWN_SHARE = 0.15
# Within this distance, a roadside strip has less than these shares of developed pixels and of pixels with a road.
_STRIP_REACH_M, _STRIP_DEVELOPED, _STRIP_ROADS = 100.0, 0.5, 0.33
_LONE_ROAD = 0.16  # one road by itself runs through a little less than this share
_MARGIN = 14  # pixels: enough that neighbouring squares nearly always agree where they meet


def is_fine(level: Level) -> bool:
    """By its pixels, unless the user gave it a priority."""
    if level.priority:
        return level.priority > 0
    return METRES_PER_DEGREE / level.lattice.per_lat_degree <= _COARSE_PIXEL_M


class RasterCover:
    """The land classes of one level of rasters around a box. They run on under lakes and out to sea."""

    def __init__(self, inputs: Inputs, level: Level, box: Box) -> None:
        self._quality, self._box = inputs.settings.quality, box
        self._source = CoverSource.FINE_RASTERS if is_fine(level) else CoverSource.COARSE_RASTERS
        self._vote_m = _VOTE_SHARE * math.sqrt(self._quality.landcover_min_area_m2)
        step = step_for(level.lattice, max(self._vote_m, _PIXEL_TOLERANCES * self._quality.landcover_tolerance_m))
        sample_m = METRES_PER_DEGREE / level.lattice.per_lat_degree
        self._shows_detail = sample_m <= _COARSE_PIXEL_M
        margin = max(2 * shore_pixels(step * sample_m) + 4, _MARGIN if sample_m < 2 * self._vote_m else 0)
        self._grid = SquareGrid(level.lattice, box, margin, step)
        self._raster = ClassRaster(inputs, level, self._grid, inputs.settings.landcover.materials)
        self._surrounds = airfield_surrounds(inputs, self._grid.reach) if self._shows_detail else np.empty(0, object)

    @property
    def road_reach(self) -> Box:
        """Within which `cover` needs the roads."""
        return self._grid.reach if self._shows_detail else self._box

    def cover(self, roads: StreetSamples) -> Cover:
        """The lines between the classes, in degrees. `roads` must be all those within `road_reach`."""
        borders = self._grid.borders(self._squares(roads), self._quality)
        # By name, so that nothing turns on the order in which this run met the classes.
        materials = sorted(self._raster.materials)
        number = np.array([-1] * FIRST_LAND_CLASS + [materials.index(name) for name in self._raster.materials])
        before = points_within(borders.traced_lonlat, self._box)
        return Cover(self._source.value, borders.segments, number[borders.sides], materials, before)

    def _squares(self, roads: StreetSamples) -> Iterator[tuple[Window, Array]]:
        for window, classes in self._raster.squares():
            if classes.max() < FIRST_LAND_CLASS:
                continue
            self._extend_over_water(window, classes)
            if self._shows_detail:
                self._clear_roadsides(window, classes, roads)
                self._clear_airfield_surrounds(window, classes, roads)
            classes = self._vote(window, classes)
            self._grid.merge_specks(window, classes, self._quality.landcover_min_area_m2)
            yield window, classes

    def _extend_over_water(self, window: Window, classes: Array) -> None:
        """Bare ground beside water becomes beach, and then water takes the nearest land class."""
        wet, bare = classes == WATER_CLASS, self._raster.made_of(classes, _BARE if self._shows_detail else ())
        if bare.any() or not classes.all():
            on_shore = self._raster.near_drawn_water(window)
            if (bare := bare & (on_shore | dilated(wet, 2))).any():
                classes[bare] = self._raster.class_of(BEACH)
            wet |= (classes == 0) & on_shore
        if wet.any():
            fill_from_nearest(classes, wet)

    def _clear_roadsides(self, window: Window, classes: Array, roads: StreetSamples) -> None:
        """A developed strip along a lone road is only that road, which is drawn from its own line."""
        developed = self._raster.made_of(classes, _BUILT | {"Greenspace"})
        if not developed.any() or not (has_road := self._road_pixels(window, classes, roads)).any():
            return
        strips = developed & dilated(has_road, max(1, round(_STRIP_REACH_M / 2 / self._grid.pixel_m)))
        if strips.any():
            weights = self._grid.weights(window, _STRIP_REACH_M)
            strips &= weights.sums(developed) < math.ceil(_STRIP_DEVELOPED * weights.total)
            strips &= self._has_fewer_roads(window, has_road, _STRIP_ROADS)
        if strips.any():
            surroundings = classes.copy()
            fill_from_nearest(surroundings, developed)
            np.copyto(classes, surroundings, where=strips & (surroundings > 0))

    def _clear_airfield_surrounds(self, window: Window, classes: Array, roads: StreetSamples) -> None:
        """Sealed ground with no streets beside an airfield is its ramps and yards, not tower blocks."""
        if near(shapely.bounds(self._surrounds).reshape(-1, 4), *window.box).any():
            sealed = self._raster.made_of(classes, _SEALED)
            sealed &= enclosed(outlines(self._surrounds)[0], *self._grid.centres(window))
            sealed &= self._has_fewer_roads(window, self._road_pixels(window, classes, roads), _LONE_ROAD)
            if sealed.any():
                classes[sealed] = self._raster.class_of(AIRFIELD_MATERIAL)

    def _road_pixels(self, window: Window, classes: Array, roads: StreetSamples) -> Bools:
        has_road, nearby = np.zeros(classes.shape, bool), roads.within(window.box)
        has_road[self._grid.pixels_at(window, nearby.lon_e7, nearby.lat_e7)] = True
        return has_road

    def _has_fewer_roads(self, window: Window, has_road: Bools, share: float) -> Bools:
        """Than this share of the pixels nearby, were they 30 m wide."""
        weights = self._grid.weights(window, _STRIP_REACH_M)
        return weights.sums(has_road) < math.ceil(share * self._grid.pixel_m / 30 * weights.total)

    def _vote(self, window: Window, classes: Array) -> Array:
        """Each pixel takes the class that is commonest around it, which rounds corners and closes slivers."""
        if self._grid.pixel_m > 2 * self._vote_m:
            return classes
        weights = self._grid.weights(window, self._vote_m)
        own_votes = round(_OWN_SHARE * _VOTE * weights.total)
        dtype = np.min_scalar_type(max(_VOTES.values()) * weights.total + own_votes)
        # By name, so that no tie turns on the order in which this run met the classes.
        candidates = sorted((name, number) for number, name in enumerate(self._raster.materials, FIRST_LAND_CLASS))
        winner, most = np.zeros_like(classes), np.zeros(classes.shape, dtype)
        for material, number in candidates:
            if not (own := classes == number).any():
                continue
            votes = weights.sums(own, dtype) * _VOTES.get(material, _VOTE) + own * dtype.type(own_votes)
            # Arithmetic that wraps round is far quicker than a masked copy.
            winner += (votes > most) * (np.uint8(number) - winner)
            np.maximum(most, votes, out=most)
        return np.asarray(winner * (classes > 0))
