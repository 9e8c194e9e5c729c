"""Texture coordinates, in the kilometres that FlightGear expects of terrain."""

import math

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket, lon_scale

_KM_PER_DEGREE = 6_378_138.12 * math.pi / 180 / 1000
# A whole number of repeats of the usual textures, so a shift by it cannot be seen.
PERIOD_KM = 12
_SEAM_EASED_FROM_DEG = 168


def terrain_uv(bucket: Bucket, lon: Floats, lat: Floats) -> Floats:
    """SimGear's own mapping, bent where that has a seam: near 180 degrees, and in the last row below a whole degree."""
    degree = math.floor(bucket.south)
    # The bucket's centre goes last, to choose the shear by.
    lon = np.append(lon, bucket.centre[0])
    u = _east_km(lon, degree)
    if bucket.box.north == degree + 1 < 90:
        jump = _east_km(lon, degree + 1) - u
        u[:-1] += (jump[:-1] - PERIOD_KM * round(jump[-1] / PERIOD_KM)) * (lat - bucket.south) / BUCKET_HEIGHT_DEG
    uv = np.empty((len(lat), 2))
    # Never negative: FlightGear indexes a material's object mask with these, and crashes.
    uv[:, 0] = u[:-1] - u.min() // PERIOD_KM * PERIOD_KM
    uv[:, 1] = lat * _KM_PER_DEGREE - bucket.south * _KM_PER_DEGREE // PERIOD_KM * PERIOD_KM
    return uv


def _east_km(lon: Floats, degree: int) -> Floats:
    km_per_lon = _KM_PER_DEGREE * lon_scale(degree + 0.5)
    east_km = lon * km_per_lon
    if abs(lon[-1]) > _SEAM_EASED_FROM_DEG:
        eased = (abs(lon) - _SEAM_EASED_FROM_DEG) / (180 - _SEAM_EASED_FROM_DEG)
        east_km -= np.sign(lon) * math.remainder(180 * km_per_lon, PERIOD_KM) * eased
    return east_km


def pavement_uv(textures: Floats, lon: Floats, lat: Floats) -> Floats:
    """`textures` has an Appearance's texture for each point."""
    east, north = lon - textures[:, 0], lat - textures[:, 1]
    return np.asarray(textures[:, [2, 5]] * east[:, None] + textures[:, [3, 6]] * north[:, None] + textures[:, [4, 7]])
