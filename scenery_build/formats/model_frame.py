"""The flat frame in which FlightGear draws what an STG line places."""

import math
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import along_axes, east_north_up, to_ecef


class ModelFrame(NamedTuple):
    """At heading 0, x is south, y east and z up. Nothing in it follows the Earth's curve."""

    lon: float
    lat: float
    height_m: float = 0.0
    heading_deg: float = 0.0  # counter-clockwise, as an STG line has it

    def local_m(self, positions_m: Floats) -> Floats:
        """Return Earth-centred positions in this frame."""
        return self.turned(positions_m - to_ecef(self.lon, self.lat, self.height_m))

    def turned(self, directions: Floats) -> Floats:
        """Return Earth-centred directions in this frame."""
        return along_axes(directions, self._axes())

    def earth_centred_m(self, points_m: Floats) -> Floats:
        """Return points of this frame as Earth-centred positions."""
        return along_axes(points_m, self._axes().T) + to_ecef(self.lon, self.lat, self.height_m)

    def _axes(self) -> Floats:
        east, north, up = east_north_up(self.lon, self.lat)
        cos, sin = math.cos(math.radians(self.heading_deg)), math.sin(math.radians(self.heading_deg))
        return np.array([sin * east - cos * north, cos * east + sin * north, up])
