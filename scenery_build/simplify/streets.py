"""Where the roads run, as evenly spread samples; and the towns that dense streets imply."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints, row_and_place, stable_order
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import joining
from scenery_build.geometry.tables import rows_of
from scenery_build.model.cover import Cover
from scenery_build.model.features import Features
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Lattice, Level, Window
from scenery_build.settings.landcover import CoverSource
from scenery_build.simplify.class_raster import unclassed
from scenery_build.simplify.lines import distinct_points
from scenery_build.simplify.squares import E7, SquareGrid

_SAMPLE_SPACING_M = 30.0
_TOWN_LATTICE, _TOWN_SQUARE_PIXELS, _TOWN_MARGIN = Lattice(1600, 1600, 0.5), 100, 10
_TOWN_REACH_M = 140.0
# In km a square kilometre. A town also has streets across its main direction, which hairpins and motorways lack.
_TOWN_STREETS, _TOWN_CROSS_STREETS = 7.0, 1.8
_SMALLEST_TOWN_M2 = 60_000.0


class Samples(NamedTuple):
    """Positions are whole numbers of 1e-7 degrees, so that they are as exact beyond the antimeridian."""

    lon_e7: Ints
    lat_e7: Ints
    east_m: Floats  # the stretch of road that each stands for
    north_m: Floats
    is_street: Bools  # and not a motorway


class StreetSamples:
    """Of some roads; worked out when they are first asked for."""

    def __init__(self, roads: Features) -> None:
        self._roads = roads

    def within(self, box: Box) -> Samples:
        """The samples inside the box, from south to north."""
        west, south, east, north = (round(side * E7) for side in box)
        start, stop = self._samples.lat_e7.searchsorted([south + 1, north])
        lon_e7 = self._samples.lon_e7[start:stop]
        return rows_of(self._samples, start + np.flatnonzero((lon_e7 > west) & (lon_e7 < east)))

    @cached_property
    def _samples(self) -> Samples:
        """From south to north."""
        ends, road = joining(*distinct_points(self._roads))
        lon, lat, end_lon, end_lat = np.rint(ends.T * E7).astype(np.int64)
        east_m = (end_lon - lon) * (METRES_PER_DEGREE / E7) * lon_scales(ends[:, 1])
        north_m = (end_lat - lat) * (METRES_PER_DEGREE / E7)
        counts = (np.hypot(east_m, north_m) / _SAMPLE_SPACING_M).astype(np.int64) + 1
        row, place = row_and_place(counts)
        share = (place + 0.5) / counts[row]
        lon, lat = (at[row] + (share * (to - at)[row]).astype(np.int64) for at, to in ((lon, end_lon), (lat, end_lat)))
        order = stable_order(lat)
        row, is_street = row[order], (self._roads.material != "Freeway")[road]
        return Samples(lon[order], lat[order], (east_m / counts)[row], (north_m / counts)[row], is_street[row])


def town_grid(box: Box) -> SquareGrid:
    """`towns` needs the roads within its reach."""
    return SquareGrid(_TOWN_LATTICE, box, _TOWN_MARGIN, most_pixels=_TOWN_SQUARE_PIXELS)


def towns(inputs: Inputs, grid: SquareGrid, roads: StreetSamples, hiding: list[Level]) -> Cover:
    """Where streets are dense. Those under a raster that is `hiding` towns are passed over, to save time.

    Buildings have no say, so that editing one changes no terrain.
    """

    def masks() -> Iterator[tuple[Window, Bools]]:
        streets = roads.within(grid.reach)
        for window in grid.windows_holding(streets.lon_e7, streets.lat_e7):
            if not len((streets := roads.within(box := window.box)).lat_e7):
                continue
            shows = streets.is_street & unclassed(inputs, hiding, box, streets.lon_e7, streets.lat_e7)
            streets = rows_of(streets, shows)
            if len(streets.lat_e7) and (dense := _dense(grid, window, streets)).any():
                yield window, grid.without_specks(window, dense, _SMALLEST_TOWN_M2)

    segments, sides, _ = grid.borders(masks(), inputs.settings.quality)
    return Cover(CoverSource.STREETS.value, segments, sides - 1, ["Town"])


def _dense(grid: SquareGrid, window: Window, streets: Samples) -> Bools:
    row, column = grid.pixels_at(window, streets.lon_e7, streets.lat_e7)
    east_m, north_m = streets.east_m, streets.north_m
    per_length = 1000 / (grid.pixel_m * grid.pixel_width_m(window) * np.hypot(east_m, north_m))

    def density(weights: Floats) -> Floats:
        totals = np.bincount(row * window.columns + column, weights * per_length, window.rows * window.columns)
        return grid.blur(window, totals.reshape(window.rows, window.columns), _TOWN_REACH_M)

    # The lesser eigenvalue of the streets' orientation tensor is their density across the main direction.
    along_east, along_north, skew = density(east_m**2), density(north_m**2), density(east_m * north_m)
    total = along_east + along_north
    across = (total - np.hypot(along_east - along_north, 2 * skew)) / 2
    return np.asarray((total > _TOWN_STREETS) & (across > _TOWN_CROSS_STREETS))
