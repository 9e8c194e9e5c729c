"""The polygons of a material, rebuilt from its triangles."""

from collections.abc import Collection, Iterable

import numpy as np
import shapely

from scenery_build.formats.quad.layout import UNITS_PER_DEGREE
from scenery_build.formats.quad.tile import Tile, concatenate_bins
from scenery_build.formats.quad.topology import twins, weld_vertices
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints, offsets_of
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.shapes import mended, polygons_in
from scenery_build.query.rings import patch_rings

# A vertex of the rim that is this near a meridian lies on it.
_ON_MERIDIAN_M = 0.004


def outlines_in(tiles: Iterable[Tile], material: str, level: int, boxes: list[Box]) -> shapely.MultiPolygon:
    """Return a material's area in degrees, joined across tiles and cut to the boxes. It may be empty."""
    inside = shapely.union_all([shapely.box(*box) for box in boxes])
    whole: list[shapely.Polygon] = []
    cut: list[shapely.Polygon] = []
    for tile in tiles:
        for polygons in tile_outlines(tile, [material], level).values():
            if not inside.covers(shapely.box(*tile.bucket.box)):
                polygons = polygons_in(shapely.intersection(polygons, inside))
            at_rim = (shapely.bounds(polygons) == tile.bucket.box).any(axis=1)
            whole.extend(polygons[~at_rim])
            cut.extend(polygons[at_rim])
    whole.extend(polygons_in(shapely.union_all(cut)))
    return shapely.orient_polygons(shapely.multipolygons(whole)) if whole else shapely.MultiPolygon()


def tile_outlines(tile: Tile, materials: Collection[str], level: int = 0) -> dict[str, Geometries]:
    """Valid polygons in degrees for each of these materials that the tile has, in one pass."""
    bins = tile.bins(level)
    wanted = np.array([name in materials for name in bins])
    if not wanted.any():
        return {}
    positions_m = np.array(tile.positions_m)
    triangles, material_of = concatenate_bins(bins)
    corners = weld_vertices(positions_m).take(triangles.ravel())
    twin = twins(corners, len(positions_m))
    vertices, ring_offsets, patch_offsets, patch_materials = patch_rings(
        positions_m, corners, twin, material_of, wanted
    )
    if not len(vertices):
        return {}

    on_rim = np.zeros(len(positions_m), np.bool_)
    on_rim[corners[twin < 0]] = True
    lonlat, ring_offsets = _with_poles_spread(_in_degrees(tile, vertices, on_rim[vertices]), ring_offsets)
    polygons = shapely.from_ragged_array(shapely.GeometryType.POLYGON, lonlat, (ring_offsets, patch_offsets))
    # An edge that is straight in space is not so in degrees, and can cross a neighbour that lay very close.
    polygons = mended(polygons)
    return {name: polygons_in(polygons[patch_materials == code]) for code, name in enumerate(bins) if wanted[code]}


def _in_degrees(tile: Tile, vertices: Ints, on_rim: Bools) -> Floats:
    """The rim is put exactly on the bucket's edge, so that neighbours join."""
    box = tile.bucket.box
    lon, lat, _ = tile.geodetic(tile.positions_m[vertices])
    lonlat = np.column_stack((lon.clip(box.west, box.east), lat.clip(box.south, box.north)))
    rim = lonlat[on_rim]
    corner = np.where(rim < tile.bucket.centre, box[:2], box[2:])
    on_meridian = abs(rim - corner)[:, 0] * lon_scales(rim[:, 1]) * METRES_PER_DEGREE < _ON_MERIDIAN_M
    rounded = np.rint(rim * UNITS_PER_DEGREE) / UNITS_PER_DEGREE
    lonlat[on_rim] = np.where(np.column_stack((on_meridian, ~on_meridian)), corner, rounded)
    return lonlat


def _with_poles_spread(lonlat: Floats, offsets: Ints) -> tuple[Floats, Ints]:
    """In degrees a pole is a line, which each edge meets at its own longitude."""
    if not (abs(lonlat[:, 1]) == 90).any():
        return lonlat, offsets
    rings = []
    for ring in np.split(lonlat, offsets[1:-1]):
        ring = ring[:-1]
        for at in np.flatnonzero(abs(ring[:, 1]) == 90)[:1]:
            rest, pole = np.roll(ring, -at, axis=0)[1:], ring[at, 1]
            ring = np.vstack((rest, (rest[-1, 0], pole), (rest[0, 0], pole)))
        rings.append(np.vstack((ring, ring[0])))
    return np.concatenate(rings), offsets_of(np.array([len(ring) for ring in rings]))
