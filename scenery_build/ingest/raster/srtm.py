"""SRTM's .hgt tiles, which are bare heights. GDAL needs them unpacked on disk, and takes four times as long."""

import re

import numpy as np
from affine import Affine

from scenery_build.geometry.arrays import Array
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.projection import WGS84

_NAME = re.compile(r"([NS])([0-8]\d)([EW])(0\d\d|1[0-7]\d|180)(?:\..*)?\.hgt", re.IGNORECASE)
_SIDE_BY_BYTES = {2 * side**2: side for side in (1201, 3601)}


class SrtmTile:
    """As much of a rasterio dataset as a DEM is read through."""

    driver, crs, count, nodata = "SRTMHGT", WGS84, 1, -32768
    dtypes, units, scales, offsets, mask_flag_enums = ("int16",), ("m",), (1.0,), (0.0,), ((),)

    def __init__(self, heights_m: Array, west: int, south: int) -> None:
        self._heights_m = heights_m
        self.height, self.width = heights_m.shape
        step_deg = 1 / (self.width - 1)
        self.transform = Affine(step_deg, 0, west - step_deg / 2, 0, -step_deg, south + 1 + step_deg / 2)

    @classmethod
    def of(cls, file: InputFile) -> "SrtmTile | None":
        """None for any other file, and for a tile of an unusual name or size: those are for GDAL to judge."""
        if file.sidecars or not (corner := _NAME.fullmatch(file.name)):
            return None
        content = file.read(max(_SIDE_BY_BYTES) + 1)
        if not (side := _SIDE_BY_BYTES.get(len(content))):
            return None
        south, west = (int(corner[at + 1]) * (-1 if corner[at] in "SsWw" else 1) for at in (1, 3))
        return cls(np.frombuffer(content, ">i2").reshape(side, side), west, south)

    def read(self, _band: int, window: tuple[tuple[int, int], tuple[int, int]]) -> Array:
        """The heights within a span of rows and one of columns."""
        return self._heights_m[slice(*window[0]), slice(*window[1])].astype(np.int16)
