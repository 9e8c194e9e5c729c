"""What several packages need of shapely, on arrays of geometries."""

from typing import Any

import numpy as np
import shapely

from scenery_build.geometry.arrays import Floats, Geometries, Ints
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE


def single_parts(geometries: Geometries, dimensions: int = 2) -> tuple[Geometries, Ints]:
    """The polygons (or lines) within each geometry, collections included, and the geometry that each came from."""
    members, owner = shapely.get_parts(geometries, return_index=True)
    parts, member = shapely.get_parts(members, return_index=True)
    wanted = (shapely.get_dimensions(parts) == dimensions) & ~shapely.is_empty(parts)
    return parts[wanted], owner[member[wanted]]


def polygons_in(geometry: Any) -> Geometries:
    """Within one geometry or an array of them."""
    return single_parts(geometry)[0]


def areas_m2(polygons: Geometries) -> Floats:
    """Of geometries in degrees, to within 1% if they are small."""
    return np.asarray(shapely.area(polygons) * METRES_PER_DEGREE**2 * lon_scales(shapely.bounds(polygons)[:, 1]))


def mended(polygons: Geometries) -> Geometries:
    """Valid ones as they are. A bow tie keeps both its lobes, and what has no area is dropped."""
    polygons, broken = polygons.copy(), ~shapely.is_valid(polygons)
    polygons[broken] = shapely.make_valid(polygons[broken], method="structure", keep_collapsed=False)
    return polygons


def pairs_within(geometries: Geometries, tree: shapely.STRtree, distance: float) -> tuple[Ints, Ints]:
    """The numbers of the geometries, and of the tree's, that come within a distance of each other.

    GEOS 3.14's prepared `dwithin`, which a tree's own query uses, misses some polygons that overlap.
    """
    west, south, east, north = shapely.bounds(geometries).reshape(-1, 4).T
    around = shapely.box(west - distance, south - distance, east + distance, north + distance)
    first, second = tree.query(around)
    shapely.prepare(tree.geometries)
    others, own = tree.geometries[second], geometries[first]
    close = np.zeros(len(first), bool)
    doubtful = np.flatnonzero(shapely.intersects(others, around[first]))
    close[doubtful] = shapely.intersects(others[doubtful], own[doubtful])
    doubtful = doubtful[~close[doubtful]]
    close[doubtful] = shapely.distance(others[doubtful], own[doubtful]) <= distance
    return first[close], second[close]


def moved_east(geometry: Any, degrees: float) -> Any:
    """Of one geometry or an array of them."""
    return shapely.transform(geometry, lambda lonlat: lonlat + np.array([degrees, 0])) if degrees else geometry
