"""Maps of the world with one value for each whole degree, indexed [lat + 90, lon + 180]."""

import math
from typing import NamedTuple

from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import Box


class DegreeRange(NamedTuple):
    """The first and the past-the-end row and column of such a map."""

    south: int
    north: int
    west: int
    east: int

    def of(self, world: Array) -> Array:
        """A view of that part of a map."""
        return world[self.south : self.north, self.west : self.east]

    def union(self, other: "DegreeRange") -> "DegreeRange":
        """The smallest range that holds both."""
        return DegreeRange(
            min(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), max(self[3], other[3])
        )


def degrees_under(box: Box) -> list[DegreeRange]:
    """One range for each side of the antimeridian. A point at 90 N or 180 E lies in the last row or column."""
    return [
        DegreeRange(
            min(math.floor(south) + 90, 179),
            math.floor(north) + 91,
            min(math.floor(west) + 180, 359),
            math.floor(east) + 181,
        )
        for (west, south, east, north), _ in box.parts()
    ]


def any_under(world: Array, box: Box) -> bool:
    """Whether a map has anything but zero in the degrees under a box."""
    return any(degrees.of(world).any() for degrees in degrees_under(box))
