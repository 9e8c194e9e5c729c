"""The objects that the maker has asked to leave out, by OSM id or by area."""

import re

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools, Geometries
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import mended, moved_east
from scenery_build.settings.objects import LeftOutArea, ObjectSettings

# A way that was cut has keys such as way/7+3 and way/7#2.
_PIECE_OF_WAY = re.compile(r"[+#].*")


def is_left_out(settings: ObjectSettings, keys: Array, geometries: Geometries) -> Bools:
    """Whether each object has a listed id, or touches a listed area. Geometries are in degrees."""
    listed = frozenset(settings.leave_out)
    left_out = np.zeros(len(keys), bool)
    if listed:
        left_out[:] = [_PIECE_OF_WAY.sub("", key) in listed for key in keys]
    if settings.leave_out_areas:
        areas = mended(np.array([_polygon(area) for area in settings.leave_out_areas]))
        # An object beside 180 degrees may have longitudes that run on past it.
        areas = np.concatenate([moved_east(areas, turn_deg) for turn_deg in (-360, 0, 360)])
        left_out[shapely.STRtree(geometries).query(areas, "intersects")[1]] = True
    return left_out


def _polygon(area: LeftOutArea) -> shapely.Polygon:
    if area.bounds:
        return shapely.box(*Box.checked(*area.bounds))
    lonlat = np.array(area.outline)
    return shapely.Polygon(np.column_stack([np.unwrap(lonlat[:, 0], period=360), lonlat[:, 1]]))
