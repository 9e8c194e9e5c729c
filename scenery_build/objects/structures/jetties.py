"""Piers and jetties: a level deck on piles."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Floats, Geometries, row_and_place
from scenery_build.geometry.nearness import metres_per_degree
from scenery_build.geometry.segments import outlines
from scenery_build.geometry.shapes import single_parts
from scenery_build.model.mesh import WATER
from scenery_build.model.objects import BucketObjects
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.structures.solids import MaterialFaces, columns, moved, solid, strip
from scenery_build.settings.structures import JettyRules

_DEPTH_M, _ABOVE_LAND_M = 0.6, 0.3
_PILE_SPACING_M, _PILE_FOOT_M = 12.0, 2.0
_PILE_PLAN_M = 0.35 * np.array([(1, 0), (-0.5, 0.87), (-0.5, -0.87)])


class JettySources(NamedTuple):
    geometry: Geometries  # lines and polygons, in degrees
    width_m: Floats  # of a line
    rules: JettyRules


def build_jetties(sources: JettySources, ground: MeshGround) -> BucketObjects:
    """Each stands clear of the water under it or, if the coastline has none there, of the land."""
    origin = np.array(ground.bucket.centre)
    scale = metres_per_degree(origin)
    plans = shapely.transform(sources.geometry, lambda lonlat: (lonlat - origin) * scale)
    lines = shapely.get_dimensions(plans) == 1
    plans[lines] = shapely.buffer(plans[lines], sources.width_m[lines] / 2, cap_style="flat", join_style="bevel")
    plans, _ = single_parts(plans)

    def raised(points_m: Floats, height_m: Floats) -> Floats:
        return np.dstack([points_m / scale + origin, np.broadcast_to(height_m[:, None], points_m.shape[:2])])

    piles_m, pile_jetty = _pile_places(plans)
    lon, lat = (piles_m / scale + origin).T
    bed_m, wet = ground.heights_on(WATER, lon, lat)
    level_m = _levels_m(len(plans), pile_jetty, bed_m, wet, sources.rules)

    triangles, jetty = shapely.get_parts(shapely.constrained_delaunay_triangles(plans), return_index=True)
    tops = raised(shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3], level_m[jetty])
    edges, jetty = outlines(plans)
    rims = raised(edges.reshape(-1, 2, 2), level_m[jetty])
    free = bed_m < level_m[pile_jetty] - _DEPTH_M
    heads = raised(piles_m[free, None] + _PILE_PLAN_M, level_m[pile_jetty[free]] - _DEPTH_M / 2)
    faces = tops, strip(moved(rims, up_m=-_DEPTH_M), rims), columns(heads, bed_m[free] - _PILE_FOOT_M)
    parts = solid("jetties", ground.bucket, [MaterialFaces(sources.rules.material, some) for some in faces])
    return BucketObjects(solids=parts, counts={"piers and jetties": len(sources.geometry)})


def _pile_places(plans: Geometries) -> tuple[Floats, Array]:
    """Evenly round each outline, at least four; and the outline of each."""
    rims = shapely.boundary(plans)
    counts = np.maximum(np.ceil(shapely.length(rims) / _PILE_SPACING_M), 4).astype(np.int64)
    jetty, pile = row_and_place(counts)
    share = pile / counts[jetty]
    return shapely.get_coordinates(shapely.line_interpolate_point(rims[jetty], share, normalized=True)), jetty


def _levels_m(count: int, jetty: Array, bed_m: Floats, wet: Array, rules: JettyRules) -> Floats:
    water_m = np.full(count, np.nan)
    np.fmax.at(water_m, jetty[wet], bed_m[wet])
    land_m = np.bincount(jetty, bed_m, count) / np.bincount(jetty, minlength=count)
    return np.where(np.isnan(water_m), land_m + _ABOVE_LAND_M, water_m + rules.above_water_m)
