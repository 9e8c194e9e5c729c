"""Seeded random points on a material."""

import zlib
from collections.abc import Iterable

import numpy as np

from scenery_build.formats.quad.tile import Tile
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Box
from scenery_build.query.bounds import overlapping

MOST_POINTS = 50_000_000
_BATCH = 1 << 18


def scatter_in(tiles: Iterable[Tile], material: str, per_km2: float, seed: int, boxes: list[Box]) -> Floats:
    """Return (n, 3) longitudes, latitudes and metres of height. Raises ValueError for too many points."""
    if not 0 <= per_km2 < np.inf or seed < 0:
        raise ValueError("the density and the seed must be numbers of 0 or more")
    found, kept = [np.empty((0, 3))], 0
    for tile in tiles:
        triangles = tile.bins().get(material)
        if triangles is None:
            continue
        corners_m = tile.positions_m[triangles].astype(np.float64)
        first_m, sides_m = corners_m[:, 0], corners_m[:, 1:] - corners_m[:, :1]
        areas_km2 = np.cumsum(abs(sides_m[:, 0, 0] * sides_m[:, 1, 1] - sides_m[:, 0, 1] * sides_m[:, 1, 0])) / 2e6
        if kept + areas_km2[-1] * per_km2 > MOST_POINTS:
            raise ValueError(f"that is more than {MOST_POINTS:,} points: lower the density or narrow the bounds")
        # Each bucket has its own stream, so its points do not depend on what else was asked for.
        random = np.random.default_rng((seed, tile.bucket.number, zlib.crc32(material.encode(errors="replace"))))
        count = int(areas_km2[-1] * per_km2 + random.random())
        for done in range(0, count, _BATCH):
            size = min(_BATCH, count - done)
            chosen = areas_km2.searchsorted(np.sort(random.random(size)) * areas_km2[-1])
            shares = random.random((size, 2))
            shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
            points = np.column_stack(tile.geodetic(first_m[chosen] + np.einsum("ni,nij->nj", shares, sides_m[chosen])))
            found.append(points[overlapping(points[:, [0, 1, 0, 1]], boxes)])
            kept += len(found[-1])
    return np.concatenate(found)
