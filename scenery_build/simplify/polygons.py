"""Polygons simplified ring by ring, and kept valid."""

import numpy as np
import shapely

from scenery_build.geometry.arrays import Geometries, Ints
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import mended, pairs_within, polygons_in, single_parts
from scenery_build.geometry.thinning import kept_in_plan, line_ends

_HAIRLINE_DEG = 2e-6


def simplified_polygons(geometries: Geometries, tolerance_m: float, held: Box | None = None) -> tuple[Geometries, Ints]:
    """Single polygons, and the geometry that each came from. Points on the sides of `held` stay."""
    polygons, owner = shapely.get_parts(geometries, return_index=True)
    if not len(polygons):
        return polygons, owner
    rings, polygon = shapely.get_rings(polygons, return_index=True)
    lonlat, ring = shapely.get_coordinates(rings, return_index=True)
    pinned = line_ends(ring)
    if held:
        pinned |= ((lonlat == held[:2]) | (lonlat == held[2:])).any(axis=1)
    keep = kept_in_plan(lonlat, pinned, tolerance_m)
    keep |= (np.bincount(ring, keep) < 4)[ring]
    simple = shapely.polygons(shapely.linearrings(lonlat[keep], indices=ring[keep]), indices=polygon)
    polygons, part = single_parts(mended(simple))
    return polygons, owner[part]


def clip_polygons(polygons: Geometries, owner: Ints, box: Box) -> tuple[Geometries, Ints]:
    """The single polygons that lie within the box, and the `owner` of each."""
    bounds = shapely.bounds(polygons).reshape(-1, 4)
    overhangs = ((bounds[:, :2] < box[:2]) | (bounds[:, 2:] > box[2:])).any(axis=1)
    polygons = polygons.copy()
    polygons[overhangs] = shapely.intersection(polygons[overhangs], shapely.box(*box))
    polygons, part = single_parts(polygons)
    return polygons, owner[part]


def union_split_coast(polygons: Geometries, box: Box) -> Geometries:
    """The union of a split coast's pieces, with no hairline left between them, or between one and the box's side."""
    lonlat = shapely.get_coordinates(polygons)
    snapped = lonlat
    for corner in (box[:2], box[2:]):
        snapped = np.where(abs(lonlat - corner) < _HAIRLINE_DEG, corner, snapped)
    if (snapped != lonlat).any():
        polygons = polygons_in(
            shapely.make_valid(shapely.set_coordinates(polygons.copy(), snapped), method="structure")
        )
    if len(polygons) < 2:
        return polygons
    first, second = pairs_within(polygons, shapely.STRtree(polygons), 2 * _HAIRLINE_DEG)
    joins = np.zeros(len(polygons), bool)
    joins[first[first != second]] = True
    if not joins.any():
        return polygons
    union = shapely.union_all(polygons[joins])
    closed = union.buffer(_HAIRLINE_DEG, join_style="mitre").buffer(-_HAIRLINE_DEG, join_style="mitre")
    rounded = shapely.make_valid(shapely.transform(closed, lambda lonlat: lonlat.round(7)), method="structure")
    return np.concatenate([polygons[~joins], polygons_in(rounded)])
