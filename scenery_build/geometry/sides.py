"""The stretch of border that two neighbouring buckets share."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, Bucket, lon_scale, turns_toward, wrapped_lon


class SharedSide(NamedTuple):
    """It runs east or north, from its start to its stop, and is seen from one of the two buckets."""

    box: Box  # of no area
    inward: int  # 1 if the bucket that it is seen from lies north or east of it, else -1

    @classmethod
    def between(cls, own: Bucket, other: Bucket) -> "SharedSide":
        """At the longitudes of `own`, whose neighbour `other` must be."""
        mine, theirs = own.box, other.box.shifted(turns_toward(other.west, own.west))
        box = Box(*map(max, mine[:2], theirs[:2]), *map(min, mine[2:], theirs[2:]))
        is_beyond = mine.south > theirs.south if box.south == box.north else mine.west > theirs.west
        return cls(box, 1 if is_beyond else -1)

    @property
    def is_parallel(self) -> bool:
        """Whether it runs east, along a parallel of latitude."""
        return self.box.south == self.box.north

    @property
    def compass_name(self) -> str:
        """Which side of its bucket it is."""
        return (("east", "west"), ("north", "south"))[self.is_parallel][self.inward > 0]

    @property
    def length_m(self) -> float:
        """At sea level, on a sphere."""
        west, south, east, north = self.box
        return ((east - west) * lon_scale(south) + north - south) * METRES_PER_DEGREE

    def along_m(self, lon: Floats, lat: Floats) -> Floats:
        """How far past its start each place lies; negative before it."""
        if self.is_parallel:
            return wrapped_lon(lon - self.box.west) * (lon_scale(self.box.south) * METRES_PER_DEGREE)
        return (lat - self.box.south) * METRES_PER_DEGREE

    def inside_m(self, lon: Floats, lat: Floats) -> Floats:
        """How far from its line each place lies, toward the bucket that it is seen from."""
        if self.is_parallel:
            return (lat - self.box.south) * (self.inward * METRES_PER_DEGREE)
        return wrapped_lon(lon - self.box.west) * lon_scales(lat) * (self.inward * METRES_PER_DEGREE)

    def places(self, along_m: Floats | float, inside_m: float = 0.0) -> tuple[Floats, Floats]:
        """The longitudes and latitudes at these distances along it, and so far into its bucket."""
        west, south, east, north = self.box
        share = np.asarray(along_m) / self.length_m
        lon, lat = west + share * (east - west), south + share * (north - south)
        inside_deg = self.inward * inside_m / METRES_PER_DEGREE
        return (lon, lat + inside_deg) if self.is_parallel else (lon + inside_deg / lon_scales(lat), lat)


def rim_of(buckets: Set[Bucket]) -> list[tuple[Bucket, Bucket]]:
    """Each of these buckets with each neighbour that is not one of them, in order."""
    return sorted((own, other) for own in buckets for other in own.neighbours() if other not in buckets)
