"""The files that FlightGear loads for one bucket."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

from scenery_build.formats import stg
from scenery_build.formats.btg.write import encode_btg
from scenery_build.formats.ws3.overlays import LineList
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import BucketMesh, Part

MAX_NAME_LETTERS = 16


def ground_files(mesh: BucketMesh) -> dict[str, bytes]:
    """The BTG of the ground, by path. Even an empty one is needed, or FlightGear draws sea and ignores the airports."""
    return _btg_files(mesh.bucket, {_ground_name(mesh.bucket): _drawable(mesh.parts)[0]})


def listed_files(
    mesh: BucketMesh, *, with_ground: bool = True, line_lists: Iterable[LineList] = ()
) -> dict[str, bytes]:
    """The airports' BTGs and the STG, by path. The STG comes last, so that in order it never names a missing file."""
    bucket, airports = mesh.bucket, dict[str, Part]()
    for part in _drawable(mesh.parts)[1:]:
        airports[_airport_file_name(part.name, bucket.number, list(airports))] = part
    lines = list(map(stg.joined_line, mesh.joined_to))
    lines += [f"{stg.BASE} {_ground_name(bucket)}"] * with_ground + [f"{stg.OBJECT} {name}" for name in airports]
    lines += [f"LINE_FEATURE_LIST {own.file_name(bucket)} {own.material}" for own in line_lists]
    lines += [stg.placing_line(placement) for placement in mesh.placements if placement.what]
    return _btg_files(bucket, airports) | {f"{bucket.folder}/{bucket.number}.stg": stg.signed_stg(lines)}


def _ground_name(bucket: Bucket) -> str:
    return f"{bucket.number}.btg"


def _btg_files(bucket: Bucket, parts: dict[str, Part]) -> dict[str, bytes]:
    return {
        f"{bucket.folder}/{name}.gz": encode_btg(part, to_ecef(*bucket.centre, 0.0)) for name, part in parts.items()
    }


def _drawable(parts: tuple[Part, ...]) -> list[Part]:
    """FlightGear draws no lights from a file without triangles, so those move to the first file that has some."""
    kept = [part for index, part in enumerate(parts) if index == 0 or len(part.triangles)]
    stranded = tuple(group for part in parts if not len(part.triangles) for group in part.lights)
    if stranded:
        kept = [part if len(part.triangles) else replace(part, lights=()) for part in kept]
        host = next((index for index, part in enumerate(kept) if len(part.triangles)), 0)
        kept[host] = replace(kept[host], lights=kept[host].lights + stranded)
    return kept


def _airport_file_name(identifier: str, bucket_number: int, taken: list[str]) -> str:
    """Capitals and digits only, so that it is safe in an STG line and distinct on any file system."""
    stem = f"{re.sub('[^A-Z0-9]', '', identifier.upper())[:MAX_NAME_LETTERS] or 'AIRPORT'}-{bucket_number}"
    names = (f"{stem}-{count}.btg" if count > 1 else f"{stem}.btg" for count in itertools.count(1))
    return next(name for name in names if name not in taken)
