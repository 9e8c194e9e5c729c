"""WGS 84 positions and local frames, on arrays. There is no geoid: FlightGear has none."""

import numpy as np
from numpy.typing import ArrayLike

from scenery_build.geometry.arrays import Floats

FOOT_M = 0.3048
SEMI_MAJOR_M = 6_378_137.0
FLATTENING = 1 / 298.257223563
ECCENTRICITY_SQUARED = FLATTENING * (2 - FLATTENING)


def to_ecef(lon: ArrayLike, lat: ArrayLike, height_m: ArrayLike) -> Floats:
    """Earth-centred metres, with a last axis of 3."""
    lam, phi = np.radians(lon), np.radians(lat)
    sin_phi = np.sin(phi)
    normal_m = SEMI_MAJOR_M / np.sqrt(1 - ECCENTRICITY_SQUARED * sin_phi**2)
    from_axis_m = (normal_m + height_m) * np.cos(phi)
    x = from_axis_m * np.cos(lam)
    ecef = np.empty((*x.shape, 3))
    ecef[..., 0], ecef[..., 1] = x, from_axis_m * np.sin(lam)
    ecef[..., 2] = (normal_m * (1 - ECCENTRICITY_SQUARED) + height_m) * sin_phi
    return ecef


def to_geodetic(ecef: Floats) -> tuple[Floats, Floats, Floats]:
    """Longitude, latitude and height. Bowring's formula, good to a micrometre near the ground."""
    x, y, z = ecef[..., 0], ecef[..., 1], ecef[..., 2]
    semi_minor_m = SEMI_MAJOR_M * (1 - FLATTENING)
    from_axis_m = np.hypot(x, y)
    theta = np.arctan2(z * SEMI_MAJOR_M, from_axis_m * semi_minor_m)
    phi = np.arctan2(
        z + ECCENTRICITY_SQUARED / (1 - ECCENTRICITY_SQUARED) * semi_minor_m * np.sin(theta) ** 3,
        from_axis_m - ECCENTRICITY_SQUARED * SEMI_MAJOR_M * np.cos(theta) ** 3,
    )
    sin_phi = np.sin(phi)
    height_m = from_axis_m * np.cos(phi) + z * sin_phi - SEMI_MAJOR_M * np.sqrt(1 - ECCENTRICITY_SQUARED * sin_phi**2)
    return np.degrees(np.arctan2(y, x)), np.degrees(phi), height_m


def east_north_up(lon: ArrayLike, lat: ArrayLike) -> Floats:
    """The three local axes in Earth-centred terms, as the rows of the last two dimensions."""
    lam, phi = np.radians(lon), np.radians(lat)
    sin_lam, cos_lam, sin_phi, cos_phi = np.sin(lam), np.cos(lam), np.sin(phi), np.cos(phi)
    east = -sin_lam, cos_lam, 0.0
    north = -sin_phi * cos_lam, -sin_phi * sin_lam, cos_phi
    up = cos_phi * cos_lam, cos_phi * sin_lam, sin_phi
    axes = np.empty((*up[0].shape, 9))
    parts: tuple[ArrayLike, ...] = (*east, *north, *up)
    for number, part in enumerate(parts):
        axes[..., number] = part
    return axes.reshape(*up[0].shape, 3, 3)


def along_axes(vectors: Floats, axes: Floats) -> Floats:
    """Each vector's parts along three axes, given as rows. BLAS would round differently from machine to machine."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([x * axis[0] + y * axis[1] + z * axis[2] for axis in axes], axis=-1)


def degree_lengths_m(lat: Floats) -> Floats:
    """The metres in a degree of longitude and in one of latitude, as a last axis of 2."""
    squash = 1 - ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    normal_m = SEMI_MAJOR_M / np.sqrt(squash)
    radii_m = normal_m * lon_scales(lat), normal_m * (1 - ECCENTRICITY_SQUARED) / squash
    return np.asarray(np.radians(np.stack(radii_m, axis=-1)))


def lon_scales(lat: ArrayLike) -> Floats:
    """At each latitude, the length of a degree of longitude over that of a degree of latitude."""
    return np.asarray(np.cos(np.radians(lat)))
