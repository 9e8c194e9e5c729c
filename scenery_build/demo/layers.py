"""The island's elevation, land cover and coast, in the formats that their usual publishers use."""

import math
from pathlib import Path

import fiona
import numpy as np
import rasterio
import shapely
from pyproj import Transformer

from scenery_build.demo import island
from scenery_build.runtime.files import write_atomically

_POSTS_PER_DEGREE = 1_200
_VOID = -32768
_VOID_CENTRE_M = island.SUMMIT + np.array([1_500, 700])
_VOID_RADIUS_M = 250
_NLCD_CRS = "EPSG:5070"
_NLCD_PIXEL_M = 30
_WEST, _SOUTH = map(math.floor, island.CENTRE_DEG)

HGT_NAME = f"N{_SOUTH:02d}W{-_WEST:03d}.hgt"


def write_hgt(path: Path, terrain: island.Terrain) -> None:
    """An SRTM tile, with a void on a ridge as real ones have."""
    along = np.linspace(0, 1, _POSTS_PER_DEGREE + 1)
    points_m = island.in_metres(*np.meshgrid(_WEST + along, _SOUTH + along[::-1]))
    near = (np.abs(points_m) < island.HALF_SIDE_M).all(axis=-1)
    in_void = np.hypot(*(points_m[near] - _VOID_CENTRE_M).T) < _VOID_RADIUS_M
    posts = np.zeros(near.shape, ">i2")
    posts[near] = np.where(in_void, _VOID, np.rint(terrain.heights_m(points_m[near])))
    write_atomically(path, posts.tobytes())


def write_land_cover(path: Path, terrain: island.Terrain) -> None:
    """A GeoTIFF with NLCD's classes, pixels and projection."""
    to_albers = Transformer.from_crs("EPSG:4326", _NLCD_CRS, always_xy=True)
    middle_x, middle_y = np.round(np.array(to_albers.transform(*island.CENTRE_DEG)) / _NLCD_PIXEL_M) * _NLCD_PIXEL_M
    side = 2 * (island.HALF_SIDE_M // _NLCD_PIXEL_M)
    centres_m = (np.arange(side) + 0.5 - side / 2) * _NLCD_PIXEL_M
    x, y = np.meshgrid(middle_x + centres_m, middle_y - centres_m)
    lon, lat = to_albers.transform(x, y, direction="INVERSE")
    classes = terrain.classes(island.in_metres(lon.ravel(), lat.ravel())).reshape(side, side)
    half_m = side / 2 * _NLCD_PIXEL_M
    placing = rasterio.Affine(_NLCD_PIXEL_M, 0, middle_x - half_m, 0, -_NLCD_PIXEL_M, middle_y + half_m)
    with rasterio.MemoryFile() as memory:
        with memory.open("GTiff", side, side, 1, _NLCD_CRS, placing, "uint8", nodata=0, compress="deflate") as raster:
            raster.write(classes, 1)
        write_atomically(path, memory.read())


def write_land(path: Path) -> None:
    """A shapefile like OpenStreetMap's land polygons."""
    schema = {"geometry": "Polygon", "properties": {"FID": "int"}}
    with fiona.open(path, "w", "ESRI Shapefile", schema, "EPSG:4326", DBF_DATE_LAST_UPDATE="2000-01-01") as shapes:
        for number, polygon in enumerate(shapely.transform(island.land(), island.in_degrees)):
            shapes.write({"geometry": shapely.geometry.mapping(polygon), "properties": {"FID": number}})
