"""Bends our ground to meet the other scenery's border.

The gap between the two is carried inward and fades, ever more smoothed, so that our relief stays and theirs leaves no
streaks. Close to the border what is left of it is closed outright.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import SEMI_MAJOR_M
from scenery_build.geometry.grid import Box
from scenery_build.geometry.sides import SharedSide
from scenery_build.model.joins import Join
from scenery_build.model.layout import HeightsAt

BLEND_M = 600.0
# Of the slope between their ground and what is levelled in ours.
RAMP_RUN_PER_RISE = 3.0
_CLOSING_M = 40.0
_STATION_M = 15.0
# Our vertices keep this share of an edge's length away from it. That leaves no needles, and is more than a long edge
# bows toward the pole.
_CLEARANCE_SHARE = 1 / 160
_LEAST_CLEARANCE_M = 1.0


class RimProfile(NamedTuple):
    """As much of a join as can move the ground within some box."""

    side: SharedSide
    along_m: Floats  # of their vertices
    height_m: Floats
    stations_m: Floats
    gap_area_m2: Floats  # their height less our DEM, summed along the side up to each station

    @classmethod
    def of(cls, join: Join, box: Box, natural_m: HeightsAt) -> "RimProfile":
        """The stretch of a join that is within the blend of a box. `natural_m` is our DEM."""
        side, along_m = join.side, join.along_m
        first_m, last_m = side.along_m(np.array([box.west, box.east]), np.array([box.south, box.north]))
        stations_m = np.linspace(0, side.length_m, int(side.length_m / _STATION_M) + 2)
        first_m, last_m = np.clip([first_m, last_m], 0, side.length_m) + np.array([-1, 1]) * (BLEND_M + 3 * _STATION_M)
        stations_m = stations_m[(stations_m >= first_m) & (stations_m <= last_m)]
        start, stop = np.searchsorted(along_m, [first_m, last_m])
        rows = slice(max(start - 1, 0), stop + 1)
        profile = cls(side, along_m[rows], join.vertices[rows, 2], stations_m, np.empty(0))
        middles_m = (stations_m[1:] + stations_m[:-1]) / 2
        gaps_m = np.nan_to_num(profile.heights_m(middles_m) - natural_m(*side.places(middles_m)))
        return profile._replace(gap_area_m2=np.append(0, np.cumsum(gaps_m * np.diff(stations_m))))

    def heights_m(self, along_m: Floats) -> Floats:
        """Of their edge, whose straight pieces sag under the Earth's curve."""
        edge = np.searchsorted(self.along_m[1:-1], along_m)
        sag_m = np.maximum((along_m - self.along_m[edge]) * (self.along_m[edge + 1] - along_m), 0) / (2 * SEMI_MAJOR_M)
        return np.asarray(np.interp(along_m, self.along_m, self.height_m) - sag_m)

    def mean_gaps_m(self, along_m: Floats, reach_m: Floats) -> Floats:
        """Within a reach of each place on the side."""
        start_m, stop_m = np.maximum(along_m - reach_m, 0), np.minimum(along_m + reach_m, self.side.length_m)
        before_m2, after_m2 = (np.interp(end_m, self.stations_m, self.gap_area_m2) for end_m in (start_m, stop_m))
        return np.asarray((after_m2 - before_m2) / (stop_m - start_m))

    def clearances_m(self, along_m: Floats) -> Floats:
        """How far in from each place our ground has their height outright."""
        of_edges_m = clearance_m(np.diff(self.along_m))
        of_vertices_m = np.maximum(np.append(of_edges_m, 0), np.append(0, of_edges_m))
        return np.asarray(np.interp(along_m, self.along_m, of_vertices_m))


class RimPull(NamedTuple):
    """What the rim does to ground that is not levelled, at some points: h becomes h + lift + share * (height - h)."""

    lift_m: Floats
    share: Floats
    height_m: Floats  # of the nearest parts of the rim
    distance_m: Floats  # to the rim; inf beyond the blend
    beyond_m: Floats  # the same, less the clearance

    def bend(self, ground_m: Floats) -> Floats:
        """Land is not lowered below the sea, unless theirs is."""
        lifted_m = np.maximum(ground_m + self.lift_m, np.minimum(np.minimum(ground_m, self.height_m), 0))
        return np.asarray(lifted_m + self.share * (self.height_m - lifted_m))

    def room_for(self, ground_m: Floats) -> Floats:
        """From 0 on the rim to 1 where a ramp from it could reach these heights."""
        return np.minimum(self.beyond_m / np.clip(RAMP_RUN_PER_RISE * abs(ground_m - self.height_m), 1e-3, BLEND_M), 1)


def clearance_m(length_m: Floats) -> Floats:
    """How far our vertices keep from their edges of these lengths."""
    return np.maximum(length_m * _CLEARANCE_SHARE, _LEAST_CLEARANCE_M)


def pull_of_rim(profiles: Sequence[RimProfile], lon: Floats, lat: Floats) -> RimPull:
    """Where several sides reach a point, the nearer counts for more, and one that it lies on counts alone."""
    weights, sums, nearest_m = np.zeros(len(lon)), np.zeros((3, len(lon))), np.full((2, len(lon)), np.inf)
    for profile in profiles:
        side = profile.side
        inside_m = side.inside_m(lon, lat)
        rows = np.flatnonzero(abs(inside_m) < BLEND_M)
        along_m = side.along_m(lon[rows], lat[rows])
        foot_m = np.clip(along_m, 0, side.length_m)
        distance_m = np.hypot(inside_m[rows], along_m - foot_m)
        reached = distance_m < BLEND_M
        rows, foot_m, distance_m = rows[reached], foot_m[reached], distance_m[reached]

        clear_m = profile.clearances_m(foot_m)
        beyond_m = np.maximum(distance_m - clear_m, 0)
        fade = ease_out(beyond_m / (BLEND_M - clear_m))
        lift_m = fade * profile.mean_gaps_m(foot_m, beyond_m + _STATION_M)
        weight = fade / (distance_m + 1e-3) ** 2
        weights[rows] += weight
        sums[:, rows] += weight * np.array([lift_m, ease_out(beyond_m / _CLOSING_M), profile.heights_m(foot_m)])
        nearest_m[:, rows] = np.minimum(nearest_m[:, rows], [distance_m, beyond_m])
    lift_m, share, height_m = sums / np.where(weights > 0, weights, 1)
    return RimPull(lift_m, share, height_m, nearest_m[0], nearest_m[1])


def ease_out(share: Floats) -> Floats:
    """From 1 at 0 to 0 at 1 and beyond, level at both ends."""
    share = np.minimum(share, 1)
    return np.asarray(1 - share * share * (3 - 2 * share))
