"""How much one bucket's ground has changed."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import PAINT_PREFIX, WATER
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.report import FaultKind, VerifyReport
from scenery_build.verify.tile import load_tile

# The even grid on which the mean change is taken has about as many points as the meshes have vertices.
_MIN_SAMPLES_PER_SIDE = 16
_UNLOADED = (FaultKind.UNREADABLE, FaultKind.INDEX, FaultKind.MISSING_FILE)


class BucketChange(NamedTuple):
    bucket: Bucket
    status: str  # "added", "removed" or "changed"
    triangles_before: int
    triangles_after: int
    land_before_km2: float  # all that is not water
    land_after_km2: float
    height_change_m: float  # the largest; negative where the ground fell
    height_change_at: tuple[float, float]
    height_change_rms_m: float
    material_changes_km2: dict[str, float]


def bucket_change(bucket: Bucket, before: Path | None, after: Path | None) -> BucketChange:
    """Return the change in one bucket. A folder is None if it lacks the tile, whose height then counts as 0."""
    old, new = _ground(before, bucket), _ground(after, bucket)
    old_km2, new_km2 = _areas_km2(old), _areas_km2(new)
    differences_km2 = {name: round(new_km2.get(name, 0) - old_km2.get(name, 0), 4) for name in old_km2 | new_km2}
    return BucketChange(
        bucket,
        "added" if before is None else "removed" if after is None else "changed",
        len(old.triangles) if old else 0,
        len(new.triangles) if new else 0,
        _land_km2(old_km2),
        _land_km2(new_km2),
        *_height_change(bucket, old, new),
        {name: km2 for name, km2 in sorted(differences_km2.items()) if km2},
    )


def _ground(root: Path | None, bucket: Bucket) -> GroundTriangles | None:
    if root is None:
        return None
    report = VerifyReport()
    tile = load_tile(root, bucket, report)
    if not tile.whole and (faults := [fault for fault in report.faults if fault.kind in _UNLOADED]):
        raise InputError(f"cannot compare {root / faults[-1].file}: {faults[-1].message}")
    return GroundTriangles.of([tile]) if tile.files else None


def _areas_km2(ground: GroundTriangles | None) -> dict[str, float]:
    """Of each material, at sea level."""
    areas_km2: dict[str, float] = defaultdict(float)
    if ground and ground.runs:
        a, b, c = to_ecef(ground.lon, ground.lat, 0.0)[ground.triangles.T]
        runs_km2 = np.add.reduceat(np.linalg.norm(np.cross(b - a, c - a), axis=1), ground.run_offsets[:-1]) / 2e6
        for (material, _), km2 in zip(ground.runs, runs_km2.tolist(), strict=True):
            if not material.startswith(PAINT_PREFIX):
                areas_km2[material] += km2
    return areas_km2


def _land_km2(areas_km2: dict[str, float]) -> float:
    return round(sum((km2 for material, km2 in areas_km2.items() if material not in WATER), 0.0), 4)


def _height_change(
    bucket: Bucket, old: GroundTriangles | None, new: GroundTriangles | None
) -> tuple[float, tuple[float, float], float]:
    """The largest change is sought at the vertices of both meshes too, since a peak or a pit always is one."""
    grounds = [ground for ground in (old, new) if ground]
    side = max([_MIN_SAMPLES_PER_SIDE, *(int(len(ground.lon) ** 0.5) for ground in grounds)])
    west, south, east, north = bucket.box
    steps = (np.arange(side) + 0.5) / side
    lon = np.concatenate([np.tile(west + steps * (east - west), side), *(ground.lon for ground in grounds)])
    lat = np.concatenate([np.repeat(south + steps * (north - south), side), *(ground.lat for ground in grounds)])
    changes_m = np.nan_to_num(_heights_m(new, lon, lat) - _heights_m(old, lon, lat))
    worst = np.abs(changes_m).argmax()
    return (
        round(float(changes_m[worst]), 2) + 0.0,
        (round(float(lon[worst]), 6), round(float(lat[worst]), 6)),
        round(float(np.sqrt(np.mean(changes_m[: side * side] ** 2))), 2),
    )


def _heights_m(ground: GroundTriangles | None, lon: Floats, lat: Floats) -> Floats:
    from scenery_build.verify.heights import heights_at  # it loads numba, which equal folders need not wait for

    return heights_at(ground, 0, lon, lat) if ground else np.zeros(len(lon))
