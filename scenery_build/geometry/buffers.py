"""Shapes in degrees, grown or shrunk by metres."""

import numpy as np
import shapely

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE, lon_scale


def metres_per_degree(shape: shapely.Geometry) -> Floats:
    """East and north, at the middle of a shape's bounds."""
    _, south, _, north = shape.bounds
    return np.array([METRES_PER_DEGREE * lon_scale((south + north) / 2), METRES_PER_DEGREE])


def buffer_m(shape: shapely.Geometry, distance_m: float) -> shapely.Geometry:
    """The shape grown all round, or shrunk if the distance is negative, with square corners and ends. May be empty."""
    if shape.is_empty:
        return shape
    scale = metres_per_degree(shape)
    flat = shapely.transform(shape, lambda lonlat: lonlat * scale)
    grown = flat.buffer(distance_m, cap_style="square", join_style="mitre", mitre_limit=2.0)
    return shapely.make_valid(shapely.transform(grown, lambda points_m: points_m / scale), method="structure")
