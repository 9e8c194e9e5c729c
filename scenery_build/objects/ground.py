"""The finished mesh of one bucket, as the ground that objects stand on."""

import math
from collections.abc import Collection

import numpy as np

from scenery_build.formats.quad.frame import TileFrame
from scenery_build.formats.quad.parts import ground_bins
from scenery_build.geometry.arrays import Array, Bools, Floats
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.geometry.locator import TriangleLocator
from scenery_build.model.mesh import BucketMesh


class MeshGround:
    """The terrain and airports without their paint. A place outside the bucket reads the nearest point of its rim."""

    def __init__(self, mesh: BucketMesh) -> None:
        self.bucket = mesh.bucket
        frame, bins = TileFrame.of(mesh.bucket), ground_bins(mesh.parts)
        self._names = np.array(list(bins), object)
        self._stops = np.cumsum([len(rows) for rows in bins.values()])
        positions_m = frame.local_m(np.concatenate([part.positions_m for part in mesh.parts]))
        side = math.isqrt(self._stops[-1])
        self._locator = TriangleLocator(mesh.bucket, positions_m, np.concatenate(list(bins.values())), side)

    def heights_m(self, lon: Floats, lat: Floats) -> Floats:
        """Metres above sea level."""
        return self._locator.locate(*self.nearest_inside(lon, lat))[1].view(np.float64)  # quick in `ufunc.at`

    def materials(self, lon: Floats, lat: Floats) -> Array:
        """The name of the ground's material at each place."""
        triangle = self._locator.locate(*self.nearest_inside(lon, lat))[0]
        return self._names[np.searchsorted(self._stops, triangle, side="right")]

    def heights_on(self, materials: Collection[str], lon: Floats, lat: Floats) -> tuple[Floats, Bools]:
        """Metres above sea level, and whether the ground there is one of these materials."""
        triangle, heights_m, _ = self._locator.locate(*self.nearest_inside(lon, lat))
        is_named = np.array([name in materials for name in self._names])
        return heights_m, is_named[np.searchsorted(self._stops, triangle, side="right")]

    def nearest_inside(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        """The same places, with those outside the bucket moved onto its edge."""
        west, south, east, north = self.bucket.box
        return np.clip(wrapped_lon(lon, west), west, east), np.clip(lat, south, north)
