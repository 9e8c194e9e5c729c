"""Faults of triangles and of whole tiles: winding, place and cover."""

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.geodesy import east_north_up, lon_scales
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, METRES_PER_DEGREE
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.listing import stg_name
from scenery_build.verify.report import FaultKind, VerifyReport

# Rounding to float32 can turn a triangle thinner than this either way.
NEEDLE_M = 0.005
# FlightGear's sea, which a tile's edge may follow, bows up to 38 m off its parallel.
MAX_OVERHANG_M = 50.0


def check_faces(ground: GroundTriangles, report: VerifyReport) -> Ints:
    """Returns the clockwise triangles."""
    areas_deg2 = ground.areas_deg2()
    _check_cover(ground, np.abs(areas_deg2) * ground.unpainted, report)
    _check_place(ground, report)
    suspects = np.flatnonzero(areas_deg2 < 0)
    clockwise = suspects[_clockwise(ground, ground.triangles[suspects])] if len(suspects) else suspects
    for triangle, corners in zip(clockwise.tolist(), ground.triangles[clockwise], strict=True):
        material, file = ground.run_of(triangle)
        message = f"a triangle of {material!r} runs clockwise, so it is invisible"
        report.add(FaultKind.WINDING, ground.lon[corners].mean(), ground.lat[corners].mean(), file.name, message)
    return clockwise


def _clockwise(ground: GroundTriangles, triangles: Ints) -> Bools:
    """Both on the map and in space. The two differ for a long thin triangle, and beside a pole or the sea's chords."""
    on_map = ground.plan_m(triangles)
    first = triangles[:, 0]
    east_north = east_north_up(ground.lon[first], ground.lat[first])[:, :2]
    in_space = (ground.positions_m[triangles] - ground.positions_m[first, None]) @ east_north.transpose(0, 2, 1)
    return (_thickness_m(on_map) < -NEEDLE_M) & (_thickness_m(in_space) < -NEEDLE_M)


def _thickness_m(corners_m: Floats) -> Floats:
    """Over the longest side; negative if clockwise. The first corner is the origin."""
    b, c = corners_m[:, 1], corners_m[:, 2]
    longest_m = np.linalg.norm([b, c, c - b], axis=-1).max(axis=0)
    thickness_m: Floats = (b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0]) / np.maximum(longest_m, 1e-9)
    return thickness_m


def _check_cover(ground: GroundTriangles, areas_deg2: Floats, report: VerifyReport) -> None:
    """Any lesser hole or overlap leaves open edges. No ground at all, or a whole second sheet, need not."""
    covered = np.diff(np.concatenate([[0], areas_deg2.cumsum()])[ground.tile_offsets])
    for bucket, area_deg2 in zip(ground.buckets, covered.tolist(), strict=True):
        times = area_deg2 / (bucket.width_deg * BUCKET_HEIGHT_DEG)
        if times < 1e-6:
            report.add(FaultKind.HOLE, *bucket.centre, stg_name(bucket), "the tile has no ground at all")
        elif times > 1.5:
            report.add(FaultKind.OVERLAP, *bucket.centre, stg_name(bucket), f"the bucket is covered {times:.1f} times")


def _check_place(ground: GroundTriangles, report: VerifyReport) -> None:
    """An airport may overhang its bucket; the base file may not."""
    west, south, east, north = np.array([bucket.box for bucket in ground.buckets]).T
    margin_deg = MAX_OVERHANG_M / METRES_PER_DEGREE
    lon_margin_deg = margin_deg / lon_scales((south + north) / 2)
    tile = ground.vertex_tile
    outside = np.abs(ground.lon - ((west + east) / 2)[tile]) > ((east - west) / 2 + lon_margin_deg)[tile]
    outside |= np.abs(ground.lat - ((south + north) / 2)[tile]) > BUCKET_HEIGHT_DEG / 2 + margin_deg
    if not outside.any():
        return
    strays = np.flatnonzero(
        outside[ground.triangles].any(axis=1) & ground.unpainted & ground.where(lambda _, file: file.is_base)
    )
    _, firsts, counts = np.unique(tile[ground.triangles[strays, 0]], return_index=True, return_counts=True)
    for triangle, count in zip(strays[firsts].tolist(), counts.tolist(), strict=True):
        corners = ground.triangles[triangle]
        vertex = corners[outside[corners]][0]
        message = f"{count:,} of its triangles reach outside its bucket"
        report.add(
            FaultKind.MISPLACED, ground.lon[vertex], ground.lat[vertex], ground.run_of(triangle)[1].name, message
        )
