"""A bucket's own snapping grid. Coordinates on it are whole numbers held as floats."""

import math
from dataclasses import dataclass

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import (
    BUCKET_HEIGHT_DEG,
    METRES_PER_DEGREE,
    ROWS_PER_DEGREE,
    Bucket,
    bucket_width_deg,
    lon_scale,
)
from scenery_build.model.rasters import Lattice
from scenery_build.model.scene import UNITS_PER_DEGREE

SIDE = UNITS_PER_DEGREE // ROWS_PER_DEGREE
UNIT_M = METRES_PER_DEGREE / UNITS_PER_DEGREE
# Meridians meet at a pole, so the grid stops 430 m short of it and a fan of triangles closes the cap.
POLAR_CAP = SIDE // 32


@dataclass(frozen=True)
class SnapGrid:
    """x runs 0 to SIDE and y 0 to `top`. A step of x is `stretch` world units, which keeps it near 12 cm."""

    west: int  # in world units
    south: int
    top: int
    stretch: int
    south_stretch: int  # that of the row to the south
    north_stretch: int
    x_unit_m: float

    @classmethod
    def of(cls, bucket: Bucket) -> "SnapGrid":
        """The grid whose origin is the bucket's south-west corner."""
        south_stretch, stretch, north_stretch = (
            round(bucket_width_deg(bucket.south + rows * BUCKET_HEIGHT_DEG) * ROWS_PER_DEGREE) for rows in (-1, 0, 1)
        )
        return cls(
            west=round(bucket.west * UNITS_PER_DEGREE),
            south=round(bucket.south * UNITS_PER_DEGREE) + POLAR_CAP * (bucket.south == -90),
            top=SIDE - POLAR_CAP * (bucket.south == -90 or bucket.box.north == 90),
            stretch=stretch,
            south_stretch=south_stretch,
            north_stretch=north_stretch,
            x_unit_m=UNIT_M * stretch * lon_scale(bucket.centre[1]),
        )

    @property
    def aspect(self) -> float:
        """A step of x over a step of y, in 64ths so that scaling by it keeps straight lines exactly straight."""
        return max(1, round(64 * self.x_unit_m / UNIT_M)) / 64

    def lon(self, x: Floats) -> Floats:
        """The degrees of x on the grid."""
        return (self.west + x * self.stretch) / UNITS_PER_DEGREE

    def lat(self, y: Floats) -> Floats:
        """The degrees of y on the grid."""
        return (self.south + y) / UNITS_PER_DEGREE

    def lengths_m(self, segments: Floats) -> Floats:
        """Of segments on the grid."""
        east_m, north_m = (segments[:, 2] - segments[:, 0]) * self.x_unit_m, (segments[:, 3] - segments[:, 1]) * UNIT_M
        return np.sqrt(east_m * east_m + north_m * north_m)

    def lonlat(self, points: Floats) -> tuple[Floats, Floats]:
        """The degrees of (n, 2) points on the grid."""
        return self.lon(points[:, 0]), self.lat(points[:, 1])

    def inner_points(self, lonlat: Floats) -> Floats:
        """Those of the positions that snap to the inside of the grid, snapped."""
        points = np.rint((lonlat * UNITS_PER_DEGREE - (self.west, self.south)) / (self.stretch, 1))
        return np.asarray(points[((points > 0) & (points < (SIDE, self.top))).all(axis=1)])

    def post_columns(self, lattice: Lattice) -> Floats:
        """Where the lattice's columns lie, in world units, from the west edge to the east."""
        return _samples(lattice.per_lon_degree, lattice.offset, self.west, self.west + SIDE * self.stretch)

    def post_rows(self, lattice: Lattice) -> Floats:
        """Where the lattice's rows lie, in world units, from the south edge to the north."""
        return _samples(lattice.per_lat_degree, lattice.offset, self.south, self.south + self.top)


def _samples(per_degree: int, offset: float, start: int, stop: int) -> Floats:
    first = math.ceil(start * per_degree / UNITS_PER_DEGREE - offset)
    last = math.floor(stop * per_degree / UNITS_PER_DEGREE - offset)
    return (np.arange(first, last + 1) + offset) * UNITS_PER_DEGREE / per_degree
