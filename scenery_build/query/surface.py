"""The ground of one tile as a single list of triangles."""

import math

from scenery_build.formats.quad.tile import Tile, concatenate_bins
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.locator import TriangleLocator


class TileSurface:
    """Finds the triangle of level 0 that lies under a place."""

    def __init__(self, tile: Tile) -> None:
        bins = tile.bins()
        self.materials = tuple(bins)
        triangles, self._material_of = concatenate_bins(bins)
        self._locator = TriangleLocator(tile.bucket, tile.positions_m, triangles, math.isqrt(len(triangles)))

    def at(self, lon: Floats, lat: Floats) -> tuple[Ints, Floats, Floats]:
        """The index in `materials` and the height at each place, and the metres by which it misses the mesh."""
        found, heights_m, gaps_m = self._locator.locate(lon, lat)
        return self._material_of.take(found), heights_m, gaps_m
