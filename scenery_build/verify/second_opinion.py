"""Water and roads that the DEM around them does not bear out.

The check of heights holds the mesh to the shaped ground, so it cannot see a fault of the shaping. This one knows only
the mesh and the DEM. Either may be wrong, so what it finds is a doubt and no fault.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.flatten.grids import Grids
from scenery_build.flatten.levels import CANOPY_M
from scenery_build.flatten.rim_blend import BLEND_M, RimProfile, pull_of_rim
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.model.mesh import FLOWING_WATER, STILL_WATER, WATER
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.listing import stg_name
from scenery_build.verify.report import DoubtKind, VerifyReport

_ROADS = frozenset({"Freeway", "Road", "Railroad"})
# The DEM is read this many posts to each side, since the map and the DEM may be that far out of register.
_REACH_POSTS = np.linspace(-1.5, 1.5, 5)
# A coarse DEM misses relief in proportion to its spacing, and a very coarse one misses whole valleys.
_HIDDEN_RELIEF_PER_M, _COARSEST_M = 0.02, 500.0
# How far each may stand over all the ground around it. A road climbs on an embankment to its bridge.
_WATER_ABOVE_M, _ROAD_ABOVE_M = 10.0, 20.0


class _Places(NamedTuple):
    """Points of the mesh."""

    lon: Floats
    lat: Floats
    height_m: Floats


class _Question(NamedTuple):
    kind: DoubtKind
    subject: str
    places: _Places
    allowed_m: float  # over the highest ground around; or, if negative, under the lowest


def compare_with_dem(
    ground: GroundTriangles, tile: int, dem: Grids, rim: Sequence[RimProfile], report: VerifyReport
) -> None:
    """Adds at most one doubt for each question and tile, at its worst place. Near a rim, the DEM is left on purpose."""
    dem = dem.finer_than(_COARSEST_M)
    for kind, subject, places, allowed_m in _questions(ground, tile) if len(dem.layout) else ():
        rows, off_m = _farther_than(places, dem, allowed_m)
        if len(rows) and rim:
            is_clear = pull_of_rim(rim, places.lon[rows], places.lat[rows]).distance_m >= BLEND_M
            rows, off_m = rows[is_clear], off_m[is_clear]
        if len(rows):
            worst, side = rows[off_m.argmax()], "above the highest" if allowed_m > 0 else "below the lowest"
            message = (
                f"{subject} at {places.height_m[worst]:.0f} m is {off_m.max():.0f} m {side} ground "
                "that the DEM has around it"
            )
            report.doubt(kind, places.lon[worst], places.lat[worst], stg_name(ground.buckets[tile]), message)


def _questions(ground: GroundTriangles, tile: int) -> list[_Question]:
    """Still water may lie any height over its bed, so only its shore is asked whether it is too high."""
    first, last = np.searchsorted(ground.run_offsets, ground.tile_offsets[tile : tile + 2])
    runs = [
        (ground.runs[run][0], ground.triangles[ground.run_offsets[run] : ground.run_offsets[run + 1]])
        for run in range(first, last)
    ]
    materials, questions = {material for material, _ in runs}, []

    def triangles_of(wanted: set[str] | frozenset[str]) -> Ints:
        return np.concatenate([np.empty((0, 3), np.int64), *(own for material, own in runs if material in wanted)])

    def middles_of(triangles: Ints) -> _Places:
        return _Places(*(axis[triangles].mean(axis=1) for axis in (ground.lon, ground.lat, ground.height_m)))

    if materials & STILL_WATER:
        lakes = triangles_of(STILL_WATER)
        shore = np.intersect1d(lakes, triangles_of(materials - WATER))
        on_shore = _Places(ground.lon[shore], ground.lat[shore], ground.height_m[shore])
        questions.append(_Question(DoubtKind.PERCHED_LAKE, "a lake's shore", on_shore, _WATER_ABOVE_M))
        questions.append(_Question(DoubtKind.WATER_HEIGHT, "a lake", middles_of(lakes), -CANOPY_M))
    for kind, subject, wanted, above_m in (
        (DoubtKind.WATER_HEIGHT, "flowing water", FLOWING_WATER, _WATER_ABOVE_M),
        (DoubtKind.ROAD_HEIGHT, "a road or railway", _ROADS, _ROAD_ABOVE_M),
    ):
        if materials & wanted:
            middles = middles_of(triangles_of(wanted))
            questions += [_Question(kind, subject, middles, allowed_m) for allowed_m in (above_m, -CANOPY_M)]
    return questions


def _farther_than(places: _Places, dem: Grids, allowed_m: float) -> tuple[Ints, Floats]:
    """The places that are too far from all the ground around them, and how many metres each is from the nearest."""
    lon, lat, height_m = places
    way = np.sign(allowed_m)
    rows = np.flatnonzero(way * (height_m - dem.heights_m(lon, lat)) > abs(allowed_m))
    if not len(rows):
        return rows, np.empty(0)
    lon, lat, height_m = lon[rows], lat[rows], height_m[rows]
    post_m = dem.spacings_m(lon, lat)
    east, north = (np.outer(post_m / METRES_PER_DEGREE, axis) for axis in np.meshgrid(_REACH_POSTS, _REACH_POSTS))
    around = lon[:, None] + east / lon_scales(lat)[:, None], lat[:, None] + north
    around_m = dem.heights_m(*(axis.ravel() for axis in around)).reshape(east.shape)
    off_m = np.fmin.reduce(way * (height_m[:, None] - around_m), axis=1)
    is_far = off_m > abs(allowed_m) + _HIDDEN_RELIEF_PER_M * post_m
    return rows[is_far], off_m[is_far]
