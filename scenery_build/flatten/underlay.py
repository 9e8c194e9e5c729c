"""Our ground beneath an airport of the other scenery's that reaches into our buckets."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import shapely

from scenery_build.flatten.rim_blend import ease_out
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import METRES_PER_DEGREE, Bucket, lon_scale
from scenery_build.model.scene import Heights

if TYPE_CHECKING:
    from scenery_build.geometry.locator import TriangleLocator

HALO_M = 90.0
# Our ground meets the airport's outline, and this far within it has sunk out of sight.
_RAMP_M, _SINK_M = 4.0, 1.0
_TOLERANCE_M = 0.4
_ANCHORS_PER_DEGREE = 2_000


@dataclass(frozen=True)
class Underlay:
    """The other scenery's airport, with its BTG file."""

    ident: str
    outline: shapely.Geometry  # in degrees
    btg: bytes

    def inset(self, metres: float = _RAMP_M) -> shapely.Geometry:
        """The outline moved inward; by default, to where the ground has sunk."""
        scale = np.array([lon_scale(self.outline.bounds[1]), 1]) * METRES_PER_DEGREE
        in_metres = shapely.transform(self.outline, lambda points: points * scale)
        return shapely.transform(in_metres.buffer(-metres, join_style="bevel"), lambda points: points / scale)

    def anchors(self) -> Floats:
        """Places for vertices, (n, 2) degrees, so that our ground follows theirs however coarse the DEM is."""
        west, south, east, north = np.array(self.outline.bounds) * _ANCHORS_PER_DEGREE
        columns, rows = (
            np.arange(west // 1, east, round(1 / lon_scale(self.outline.bounds[1]))),
            np.arange(south // 1, north),
        )
        # Off the whole steps, which the borders of buckets lie on.
        places = (np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2) + 0.5) / _ANCHORS_PER_DEGREE
        return np.asarray(places[shapely.contains_xy(self.inset(2 * _RAMP_M), places)])

    def lay(self, lon: Floats, lat: Floats, heights: Heights) -> None:
        """Bends the heights in place. Outside the airport, our lakes and sea stay level."""
        halo, sunk = self._extents
        rows = np.flatnonzero(shapely.contains_xy(halo, lon, lat))
        if not len(rows):
            return
        _, theirs_m, outside_m = self._locator.locate(lon[rows], lat[rows])
        is_sunk = shapely.contains_xy(sunk, lon[rows], lat[rows])
        # Of all that is levelled, only airports and rivers have a tolerance of their own.
        still = np.where(np.isfinite(heights.tolerance_m[rows]), 0, heights.levelled[rows])
        share = np.where(is_sunk, 1, ease_out(outside_m / HALO_M) * (1 - still))
        heights.height_m[rows] += share * np.nan_to_num(theirs_m - _SINK_M * is_sunk - heights.height_m[rows])
        heights.levelled[rows] = np.maximum(heights.levelled[rows], share)
        heights.tolerance_m[rows[outside_m == 0]] = _TOLERANCE_M

    @cached_property
    def _extents(self) -> tuple[shapely.Geometry, shapely.Geometry]:
        extents = self.inset(-2 * HALO_M), self.inset(_RAMP_M / 2)
        shapely.prepare(extents)
        return extents

    @cached_property
    def _locator(self) -> "TriangleLocator":
        # Imported here, since few runs have such an airport.
        from scenery_build.formats.btg.read import decode_btg
        from scenery_build.formats.ground_faces import GroundFaces

        return GroundFaces.of(decode_btg(self.btg, self.ident)).locator(Bucket.at(*self.outline.bounds[:2]))
