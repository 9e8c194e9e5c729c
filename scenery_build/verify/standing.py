"""Whether buildings and models float, are buried, or stand on a runway."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.formats.ac3d import Ac3dModel
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.geometry.arrays import Bools, Floats, next_in_ring, row_of_each
from scenery_build.geometry.geodesy import degree_lengths_m, to_geodetic
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.tables import concatenated, rows_of
from scenery_build.model.objects import ListedBuildings
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.report import FaultKind, VerifyReport

ALLOWANCE_M = 0.5
# Faults of one kind are reported once in each square of this side, so that a building is not named for each corner.
SQUARE_M = 100.0
# Aprons and taxiways share the materials of a runway with no markings.
_MARKED_RUNWAY = re.compile(r"p[ac]_(?!tiedown|taxiway|shoulder|heli)")
# By the share of its length that its normal rises, a face is a wall up to the first and a roof from the second.
_UPRIGHT, _ROOF = 0.1, 0.5
_LEVEL_M = 0.15  # more than rounding tilts a level edge
# Rounding can turn a face smaller than this any way.
_SMALLEST_FACE_M2 = 2.0


class Soundings(NamedTuple):
    """Places where something stands, with heights above sea level. A height is NaN where it says nothing."""

    lon: Floats
    lat: Floats
    foot_m: Floats  # must reach the ground
    top_m: Floats  # must stay out of it


def listed_soundings(listed: ListedBuildings) -> Soundings:
    """Return the corners and the middle of each box."""
    sin, cos = np.sin(np.radians(listed.bearing_deg)), np.cos(np.radians(listed.bearing_deg))
    right_m = np.array([[-0.5], [0.5], [0.5], [-0.5], [0]]) * listed.width_m
    back_m = np.array([[0], [0], [1], [1], [0.5]]) * listed.depth_m
    lon_m, lat_m = degree_lengths_m(listed.lat).T
    lon, lat = listed.lon + (right_m * cos + back_m * sin) / lon_m, listed.lat + (back_m * cos - right_m * sin) / lat_m
    foot_m, top_m = listed.floor_m - listed.wall_m, listed.floor_m + listed.wall_m + listed.roof_m
    return Soundings(lon.ravel(), lat.ravel(), np.tile(foot_m, len(lon)), np.tile(top_m, len(lon)))


def model_soundings(frames: Sequence[ModelFrame]) -> Soundings:
    """Return the origins of models that are meant to be on the ground."""
    lon, lat, height_m, _ = np.array(frames).T
    return Soundings(lon, lat, height_m, height_m)


def mesh_soundings(model: Ac3dModel, frame: ModelFrame) -> Soundings:
    """Return each vertex. It is a foot if it only ever ends a wall below: what is raised has an underside there."""
    starts, face = model.offsets[:-1], row_of_each(model.offsets)
    from_first_m = model.points_m - model.points_m[starts][face]
    normals_m2 = np.add.reduceat(np.cross(from_first_m, from_first_m[next_in_ring(face)]), starts) / 2
    rise = (normals_m2[:, 2] / np.maximum(np.linalg.norm(normals_m2, axis=1), _SMALLEST_FACE_M2))[face]
    up_m = model.points_m[:, 2]
    is_lowest = up_m <= np.minimum.reduceat(up_m, starts)[face] + _LEVEL_M
    is_bottom = is_lowest & (up_m < np.maximum.reduceat(up_m, starts)[face] - _LEVEL_M) & (np.abs(rise) <= _UPRIGHT)

    plan = np.unique(model.points_m[:, 0] + 1j * model.points_m[:, 1], return_inverse=True)[1]
    _, first, vertex = np.unique(plan + 1j * up_m, return_index=True, return_inverse=True)
    is_foot, is_roof = np.bincount(vertex, ~is_bottom) == 0, np.bincount(vertex, rise > _ROOF) > 0
    # A fin thinner than the file's rounding is two walls back to back, and has lost its underside.
    is_foot &= np.hypot(*(np.bincount(vertex, normals_m2[face, axis]) for axis in (0, 1))) > 1e-6
    lon, lat, height_m = to_geodetic(frame.earth_centred_m(model.points_m[first]))
    return Soundings(lon, lat, np.where(is_foot, height_m, np.nan), np.where(is_roof, height_m, np.nan))


def check_standing(ground: GroundTriangles, files: Sequence[tuple[str, Soundings]], report: VerifyReport) -> None:
    """Adds the faults of each file's soundings over one tile. Those outside the tile are not judged."""
    from scenery_build.verify.heights import ground_under  # it loads numba

    soundings = concatenated([own for _, own in files])
    names = np.array([name for name, _ in files]).repeat([len(own.lon) for _, own in files])
    west, south, east, north = ground.buckets[0].box
    inside = (west <= soundings.lon) & (soundings.lon <= east) & (south <= soundings.lat) & (soundings.lat <= north)
    (lon, lat, foot_m, top_m), names = rows_of(soundings, inside), names[inside]
    ground_m, triangle = ground_under(ground, 0, lon, lat)
    on_runway = ground.where(lambda material, _: bool(_MARKED_RUNWAY.match(material)))[triangle] & ~np.isnan(ground_m)

    def add(kind: FaultKind, is_faulty: Bools, size_m: Floats, message: str) -> None:
        worst_first = np.flatnonzero(is_faulty)[np.argsort(-size_m[is_faulty], kind="stable")]
        squares = np.floor(np.column_stack([lon, lat])[worst_first] * METRES_PER_DEGREE / SQUARE_M)
        for row in worst_first[np.unique(squares, axis=0, return_index=True)[1]]:
            report.add(kind, lon[row], lat[row], str(names[row]), message.format(size_m[row]))

    gap_m, depth_m = foot_m - ground_m, ground_m - top_m
    add(FaultKind.FLOATING, gap_m > ALLOWANCE_M, gap_m, "an object ends {:.1f} m above the ground")
    add(FaultKind.BURIED, depth_m > ALLOWANCE_M, depth_m, "a roof or a model is {:.1f} m under the ground")
    add(FaultKind.ON_RUNWAY, on_runway, ground_m, "an object stands on a runway")
