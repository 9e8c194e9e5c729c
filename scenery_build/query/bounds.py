"""A caller's bounds and positions, checked."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.geometry.grid import WORLD, Box, Quad, bucket_width_deg

Bounds: TypeAlias = tuple[float, float, float, float] | None


def boxes_of(bounds: Bounds) -> list[Box]:
    """One box, or one on each side of the antimeridian. A `Box` is taken as it is, and may reach past 180 degrees."""
    box = WORLD if bounds is None else bounds if isinstance(bounds, Box) else Box.checked(*bounds)
    return [part for part, _ in box.parts() if part.west < part.east or box.west == box.east]


def overlapping(extents: Floats, boxes: list[Box]) -> Bools:
    """Which rows of west, south, east and north reach inside any of the boxes."""
    west, south, east, north = extents.T
    inside = np.zeros(len(extents), np.bool_)
    for box in boxes:
        inside |= (west < box.east) & (box.west < east) & (south < box.north) & (box.south < north)
    return inside


def checked_positions(lon: ArrayLike, lat: ArrayLike) -> tuple[Floats, Floats]:
    """Broadcast together. NaN passes, as a place that is nowhere."""
    lons, lats = np.broadcast_arrays(np.asarray(lon, np.float64), np.asarray(lat, np.float64))
    if (np.abs(lats) > 90).any():
        raise ValueError("a latitude lies outside -90 to 90: give the longitude first, then the latitude, in degrees")
    if (np.abs(lons) > 360).any():
        raise ValueError("a longitude lies outside -360 to 360: give degrees")
    return lons, lats


def check_circle(lon: float, lat: float, radius_km: float) -> None:
    """Raises ValueError unless the centre is on the globe and the radius is 0 or more."""
    checked_positions(lon, lat)
    if not radius_km >= 0:
        raise ValueError("the radius must be 0 km or more")


def reach_of(quad: Quad) -> Box:
    """All that its file can hold: near a pole, its buckets overhang it to the east."""
    box = quad.box
    return box._replace(east=box.east + bucket_width_deg(90)) if box.south == -90 or box.north == 90 else box
