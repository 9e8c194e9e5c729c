"""Between a file's coordinates and WGS 84 degrees."""

from typing import Any

import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE, turn_deg

WGS84 = "EPSG:4326"
# NAD83, ETRS89 and GDA94 lie within this of WGS 84, and count as the same.
_SAME_DATUM_M = 3.0
_ROUNDING_DEG = 1e-3


class Projection:
    """East comes before north, whatever the CRS's own order, as it does in GDAL's files."""

    def __init__(self, crs: str, label: str) -> None:
        self.label = label
        self.is_geographic, self.is_mercator, self.is_in_feet = True, False, False
        self.height_unit: str | None = None
        self._transformer = None
        if crs.upper() == WGS84:
            return
        import pyproj

        try:
            parsed = pyproj.CRS.from_user_input(crs)
            flat = parsed.to_2d()
            # Without force_over, Mercator polygons that overhang 180 degrees would come back a world wide.
            method = (flat.source_crs if flat.is_bound and flat.source_crs else flat).coordinate_operation
            self.is_mercator = method is not None and method.method_name.startswith(("Mercator", "Popular Visual"))
            self._transformer = pyproj.Transformer.from_crs(flat, WGS84, always_xy=True, force_over=self.is_mercator)
        except pyproj.exceptions.ProjError as error:
            raise InputError(
                f"{label}: the coordinate system {crs[:60]!r} is not one that can be placed on the Earth. "
                "Name the right one with --crs, such as --crs EPSG:32610."
            ) from error
        self.is_geographic = flat.is_geographic
        self.is_in_feet = "foot" in flat.axis_info[0].unit_name.lower()
        self.height_unit = next((axis.unit_name for axis in parsed.axis_info if axis.direction == "up"), None)

    def to_degrees(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Infinite where a point is off the globe."""
        return self._transformer.transform(x, y) if self._transformer else (x, y)

    def from_degrees(self, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
        """The file's own x and y."""
        return self._transformer.transform(lon, lat, direction="INVERSE") if self._transformer else (lon, lat)

    def is_wgs84_at(self, x: float, y: float) -> bool:
        """Whether the file's coordinates there are WGS 84 degrees, within a few metres."""
        if not self.is_geographic:
            return False
        lon, lat = self.to_degrees(np.array([x]), np.array([y]))
        return bool(np.hypot(turn_deg(x, lon[0]), lat[0] - y) * METRES_PER_DEGREE < _SAME_DATUM_M)

    def check_degrees(self, x: Floats, y: Floats) -> None:
        """Refuses a geographic file whose coordinates are not longitudes and latitudes."""
        if not self.is_geographic or are_degrees(x, y):
            return
        span = f"x runs from {x.min():.7g} to {x.max():.7g} and y from {y.min():.7g} to {y.max():.7g}"
        if are_degrees(y, x):
            raise InputError(f"{self.label}: {span}, so latitude seems to come first. Try --swap-axes.")
        raise self.off_the_globe(span)

    def off_the_globe(self, what: str) -> InputError:
        """The error to raise; `what` describes the coordinates."""
        return InputError(
            f"{self.label}: {what}, which its coordinate system puts off the globe. Name the right one with --crs."
        )


def crs_text(crs: Any) -> str:
    """A file's coordinate system, as rasterio or fiona give it, for `Projection`."""
    if isinstance(crs, str):
        return crs
    wkt: str = crs.to_wkt()
    # Searching PROJ's database is slow, and needless where the text ends in the code.
    return WGS84 if wkt.endswith('AUTHORITY["EPSG","4326"]]') or crs.to_epsg(100) == 4326 else wkt


def are_degrees(lon: Floats, lat: Floats) -> bool:
    """Whether they all could be longitudes and latitudes."""
    return bool((np.abs(lon) <= 360 + _ROUNDING_DEG).all() and (np.abs(lat) <= 90 + _ROUNDING_DEG).all())


def missing_crs(label: str) -> InputError:
    """The error to raise for a file with no coordinate system."""
    return InputError(f"{label} does not say what its coordinate system is. Name it with --crs, such as --crs {WGS84}.")
