"""A bucket's own frame: east, north and up, from sea level at its centre."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.geodesy import along_axes, east_north_up, to_ecef, to_geodetic
from scenery_build.geometry.grid import Bucket, wrapped_lon

# About a centimetre. Closer to a pole than this, a longitude is only rounding noise.
_AT_POLE_DEG = 90 - 1e-7


class TileFrame(NamedTuple):
    """A flat frame, in which the sea falls away below the origin's level."""

    lon: float
    origin_m: Floats  # Earth-centred
    axes: Floats  # east, north and up, as rows

    @classmethod
    def of(cls, bucket: Bucket) -> "TileFrame":
        """Return the frame at a bucket's centre."""
        lon, lat = bucket.centre
        sin, cos = math.sin(math.radians(lon)), math.cos(math.radians(lon))
        at_greenwich = _at_greenwich(lat)
        turned = at_greenwich[:, :1] * (cos, sin, 0) + at_greenwich[:, 1:2] * (-sin, cos, 0)
        turned[:, 2] = at_greenwich[:, 2]
        return cls(lon, turned[0], turned[1:])

    def local_m(self, positions_m: Floats) -> Floats:
        """Earth-centred positions as metres east, north and up."""
        return along_axes(positions_m - self.origin_m, self.axes)

    def geodetic(self, positions_m: Array) -> tuple[Floats, Floats, Floats]:
        """Longitudes stay within 180 degrees of the centre's, which is also what a pole gets."""
        lon, lat, height_m = to_geodetic(self.origin_m + np.einsum("...i,ij->...j", positions_m, self.axes))
        lon = wrapped_lon(lon, self.lon)
        return np.where(np.abs(lat) > _AT_POLE_DEG, self.lon, lon), lat, height_m


@cache
def _at_greenwich(lat: float) -> Floats:
    """The origin and axes that a row of buckets shares, but for a turn about the Earth's axis."""
    return np.vstack((to_ecef(0.0, lat, 0.0), east_north_up(0.0, lat)))
