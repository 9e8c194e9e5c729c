"""Footprints within bounds, and obstacles within bounds or a radius."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Geometries
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.tables import concatenated, rows_of
from scenery_build.model.objects import LONGEST_OBJECT_M, Footprints, Obstacles
from scenery_build.query.bounds import Bounds, boxes_of
from scenery_build.query.files import QuadFiles
from scenery_build.query.places import Nearby, by_distance, least_distance_km

# No point of a bucket is farther than this from its centre.
_BUCKET_RADIUS_M = 20_000.0


class Obstacle(NamedTuple):
    """One row of `Obstacles`."""

    key: str
    kind: str
    lon: float
    lat: float
    base_m: float  # above sea level
    top_m: float  # above sea level
    lit: bool


def footprints_in(files: QuadFiles, bounds: Bounds) -> Footprints:
    """Return those that touch the bounds, whole, in order of bucket."""
    found = concatenated([Footprints(), *(files.tile(each).footprints() for each in _carriers(files, bounds))])
    return found if bounds is None else rows_of(found, _touching(found.outline, bounds))


def obstacles_in(files: QuadFiles, bounds: Bounds) -> Obstacles:
    """Return those within the bounds or on their edge, in order of bucket."""
    import shapely  # Other questions do without it.

    found = _obstacles_of(files, _carriers(files, bounds))
    return rows_of(found, _touching(shapely.points(found.lon, found.lat), bounds))


def obstacles_around(files: QuadFiles, lon: float, lat: float, radius_km: float) -> list[Nearby[Obstacle]]:
    """Return those within the radius, nearest first."""
    reach_m, buckets = 1000 * radius_km + _BUCKET_RADIUS_M + LONGEST_OBJECT_M, []
    for quad in files.quads:
        if 1000 * least_distance_km(quad, lon, lat) <= reach_m:
            boxes = files.file(quad).boxes
            centres = (boxes[:, :2] + boxes[:, 2:]) / 2
            chords_m = np.linalg.norm(to_ecef(centres[:, 0], centres[:, 1], 0.0) - to_ecef(lon, lat, 0.0), axis=1)
            buckets += [Bucket(west, south) for west, south in boxes[chords_m <= reach_m, :2].tolist()]
    found = by_distance(obstacle_rows(_obstacles_of(files, buckets)), lon, lat)
    return [nearby for nearby in found if nearby.distance_km <= radius_km]


def obstacle_rows(obstacles: Obstacles) -> list[Obstacle]:
    """Return each row as plain Python values."""
    return list(map(Obstacle, *(column.tolist() for column in obstacles)))


def _obstacles_of(files: QuadFiles, buckets: list[Bucket]) -> Obstacles:
    return concatenated([Obstacles(), *(files.tile(bucket).obstacles() for bucket in buckets)])


def _carriers(files: QuadFiles, bounds: Bounds) -> list[Bucket]:
    """The buckets whose objects can reach the bounds."""
    return list(
        dict.fromkeys(each for box in boxes_of(bounds) for each in files.buckets(box.grown_m(LONGEST_OBJECT_M)))
    )


def _touching(geometries: Geometries, bounds: Bounds) -> Bools:
    import shapely

    touches = np.zeros(len(geometries), bool)
    for box in (part.shifted(turn_deg) for part in boxes_of(bounds) for turn_deg in (-360, 0, 360)):
        touches |= shapely.intersects(geometries, shapely.box(*box))
    return touches
