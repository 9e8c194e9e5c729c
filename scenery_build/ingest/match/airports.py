"""The other scenery's airports that cross our rim, and its files about the airports in our buckets."""

from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

import shapely

from scenery_build.formats.btg.read import MAX_BTG_BYTES
from scenery_build.formats.ground_faces import ON_SIDE_M, GroundFaces
from scenery_build.formats.limited import read_limited
from scenery_build.formats.scenery_folders import SceneryFolders
from scenery_build.geometry.grid import Box, Bucket, turns_toward, wrapped_lon
from scenery_build.ingest.match.inventory import AirportFile
from scenery_build.model.features import Features, Layer

_MAX_XML_BYTES = 64 << 20


class CrossingAirport(NamedTuple):
    """FlightGear draws it whole or not at all, and their tiles have holes for it. So it is kept whole."""

    ident: str
    bucket: Bucket  # that lists it
    path: Path
    faces: GroundFaces
    outline: shapely.Geometry  # at the bucket's longitudes


def crossing_airports(folders: SceneryFolders, bucket: Bucket, ours: Set[Bucket]) -> Iterator[CrossingAirport]:
    """Those that the bucket lists, and that reach across the rim from it."""
    for listed in folders.airports(bucket):
        faces = folders.faces_of(listed.btg_path)
        if not len(faces.triangles):
            continue
        lon, lat = wrapped_lon(faces.geodetic[:, 0], bucket.west), faces.geodetic[:, 1]
        used = faces.triangles.ravel()
        reach = Box(lon[used].min(), lat[used].min(), lon[used].max(), lat[used].max())
        across = [other for other in reach.buckets() if (other in ours) != (bucket in ours)]
        insides = [other.box.shifted(turns_toward(other.west, bucket.west)).grown_m(-ON_SIDE_M) for other in across]
        if any(box.intersects(reach) for box in insides):
            outline = faces.outline(bucket, lon)
            if any(outline.intersects(shapely.box(*box)) for box in insides):
                ident = listed.entry.name.partition(".")[0].upper()
                yield CrossingAirport(ident, bucket, listed.btg_path, faces, outline)


def overhang_features(airport: CrossingAirport, ours: Set[Bucket]) -> Features:
    """One that our tile hides has the number of that bucket as its `rank`, and is drawn from there."""
    parts = [
        shapely.transform(
            airport.outline.intersection(shapely.box(*part.shifted(shift))), lambda xy, by=shift: xy - (by, 0)
        )
        for part, shift in Box(*airport.outline.bounds).parts()
    ]
    return Features.of(
        parts,
        layer=Layer.OVERHANG.value,
        key=[f"{airport.bucket.number}/{airport.path.name}/{number}" for number in range(len(parts))],
        name=airport.ident,
        rank=airport.bucket.number if airport.bucket in ours else -1,
        content=[read_limited(airport.path, MAX_BTG_BYTES)] * len(parts),
    )


def airport_file_features(files: list[AirportFile]) -> Features:
    """A point at each file's airport, which carries the file's content."""
    return Features.of(
        [shapely.Point(round(file.lon, 7), round(file.lat, 7)) for file in files],
        layer=Layer.AIRPORT_FILE.value,
        key=[file.path.name for file in files],
        name=[file.ident for file in files],
        kind=[file.kind for file in files],
        content=[read_limited(file.path, _MAX_XML_BYTES) for file in files],
    )
