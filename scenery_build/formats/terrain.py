"""The files that FlightGear loads for one bucket."""

import itertools
import re
from dataclasses import replace

from scenery_build.formats.btg.write import encode_btg
from scenery_build.formats.stg import encode_stg
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.model.mesh import BucketMesh, Part

MAX_NAME_LETTERS = 16


def bucket_files(mesh: BucketMesh) -> dict[str, bytes]:
    """By path from the scenery's root. The STG comes last, so that written in order it never names a missing file."""
    folder, number = mesh.bucket.folder, mesh.bucket.number
    centre_m = to_ecef(*mesh.bucket.centre, 0.0)
    terrain, *airports = _drawable(mesh.parts)
    # The base file is written even if it is empty: without one FlightGear draws sea, and ignores the airports.
    names = [f"{number}.btg"]
    for airport in airports:
        names.append(_airport_file_name(airport.name, number, names))
    files = {
        f"{folder}/{name}.gz": encode_btg(part, centre_m)
        for name, part in zip(names, [terrain, *airports], strict=True)
    }
    files[f"{folder}/{number}.stg"] = encode_stg(names[0], names[1:], mesh.placements)
    return files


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
