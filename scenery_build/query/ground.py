"""Heights and materials at any number of places, one bucket at a time."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.bucket_numbers import bucket_numbers
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket

if TYPE_CHECKING:
    from scenery_build.query.surface import TileSurface

# More than float32 moves a vertex.
_ROUNDING_M = 0.002
_POINT_BITS = 32


class Ground(NamedTuple):
    """Two arrays of one shape. Where no bucket is stored, the elevation is NaN and the material is 0."""

    elevation_m: Floats
    material: NDArray[np.uint16]  # an index in `materials`
    materials: tuple[str, ...]  # the first is ""


def ground_at(lon: Floats, lat: Floats, surface_of: Callable[[Bucket], "TileSurface | None"]) -> Ground:
    """Return the ground at places in degrees, in arrays of their shape. A NaN place has no bucket."""
    shape, lon, lat = lon.shape, lon.ravel(), lat.ravel()
    elevation_m, material, codes = np.full(len(lon), np.nan), np.zeros(len(lon), np.uint16), {"": 0}

    def settle(points: Ints, looked_up_at: Floats, to_beat_m: Floats | None) -> tuple[Ints, Floats]:
        """Fills in these points, and returns those that missed the mesh and by how much."""
        missed, misses_m = [points[:0]], [lon[:0]]
        for bucket, rows in _by_bucket(lon[points], looked_up_at):
            if surface := surface_of(bucket):
                own = points.take(rows)
                found, heights_m, gaps_m = surface.at(lon.take(own), lat.take(own))
                if to_beat_m is not None:
                    nearer = gaps_m < to_beat_m[rows]
                    own, found, heights_m, gaps_m = own[nearer], found[nearer], heights_m[nearer], gaps_m[nearer]
                elevation_m[own] = heights_m
                material[own] = np.array([codes.setdefault(name, len(codes)) for name in surface.materials]).take(found)
                if len(off_mesh := (gaps_m > _ROUNDING_M).nonzero()[0]):
                    missed.append(own[off_mesh])
                    misses_m.append(gaps_m[off_mesh])
        return np.concatenate(missed), np.concatenate(misses_m)

    somewhere = np.flatnonzero(~np.isnan(lon + lat))
    missed, misses_m = settle(somewhere, lat[somewhere], None)
    # A chord of a parallel bows toward the pole, so a strip of each bucket lies on its neighbour toward the equator.
    settle(missed, lat[missed] - np.copysign(BUCKET_HEIGHT_DEG / 2, lat[missed]), misses_m)
    material[np.isnan(elevation_m)] = 0
    return Ground(elevation_m.reshape(shape), material.reshape(shape), tuple(codes))


def _by_bucket(lon: Floats, lat: Floats) -> Iterator[tuple[Bucket, Ints]]:
    # Sorting each number with its row in the low bits is several times quicker than argsort.
    keys = bucket_numbers(lon, lat).astype(np.int64) << _POINT_BITS | np.arange(len(lon))
    keys.sort()
    numbers, rows = keys >> _POINT_BITS, keys & ((1 << _POINT_BITS) - 1)
    for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(keys)]):
        yield Bucket.from_index(int(numbers[start])), rows[start:stop]
