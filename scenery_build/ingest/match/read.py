"""Reads the tiles along our rim, and those in our buckets that have models on them. No others are opened."""

from collections.abc import Iterator, Set
from itertools import chain

import shapely

from scenery_build.formats.scenery_folders import SceneryFolders
from scenery_build.formats.scenery_roots import OBJECTS, TERRAIN, cell_folder
from scenery_build.geometry.grid import Bucket, turns_toward
from scenery_build.geometry.shapes import moved_east
from scenery_build.geometry.sides import SharedSide, rim_of
from scenery_build.ingest.match.airports import (
    CrossingAirport,
    airport_file_features,
    crossing_airports,
    overhang_features,
)
from scenery_build.ingest.match.inventory import AirportFile
from scenery_build.ingest.match.joins import agree_at_corners, is_open_sea, join_to_sea, join_to_tile
from scenery_build.ingest.match.objects import models_in
from scenery_build.ingest.placed_models import model_features
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features, Layer
from scenery_build.model.joins import Join, join_key

# Buckets that touch a pole are wedges, and are not joined.
_POLAR_DEG = 89.875
_FLIGHTGEAR_CREDIT = "Border heights and models from FlightGear's world scenery, by its contributors, GPL 2 or later"


def read_match(
    folders: SceneryFolders,
    ours: Set[Bucket],
    airport_files: list[AirportFile],
    with_sea: Set[tuple[Bucket, Bucket]],
    notes: Notes,
) -> Iterator[Features]:
    """`with_sea` are the pairs of buckets along the rim where our own coastline has some sea between the two."""
    rim = [pair for pair in rim_of(ours) if all(abs(bucket.centre[1]) < _POLAR_DEG for bucket in pair)]
    around_rim = {near for pair in rim for near in SharedSide.between(*pair).box.grown_m(1).buckets()}
    airports = [airport for bucket in sorted(around_rim) for airport in crossing_airports(folders, bucket, ours)]
    for airport in airports:
        yield overhang_features(airport, ours)
        notes.warnings.append(
            f"The other scenery's airport {airport.ident} crosses the rim of the area, so it is kept whole and shows "
            "in place of ours. To build it, widen the area until it holds all of it."
        )

    joins = list(agree_at_corners(_joins(folders, rim, airports, with_sea)))
    notes.counts["sides joined"] = len(joins)
    yield Features.of(
        [shapely.LineString([join.side.box[:2], join.side.box[2:]]) for join in joins],
        layer=Layer.JOIN.value,
        key=[join_key(join.ours, join.theirs) for join in joins],
        content=[join.encode() for join in joins],
    )

    def kept_airports(bucket: Bucket) -> shapely.Geometry:
        outlines = (moved_east(each.outline, turns_toward(each.bucket.west, bucket.west)) for each in airports)
        return shapely.union_all([each for each in outlines if each.intersects(shapely.box(*bucket.box))])

    models = (models_in(folders, bucket, kept_airports(bucket), notes) for bucket in sorted(ours))
    yield from model_features(chain.from_iterable(models), notes)
    notes.counts["airport files"] = len(airport_files)
    yield airport_file_features(airport_files)
    notes.credit = _credit(folders, ours | around_rim)


def _joins(
    folders: SceneryFolders,
    rim: list[tuple[Bucket, Bucket]],
    airports: list[CrossingAirport],
    with_sea: Set[tuple[Bucket, Bucket]],
) -> list[Join]:
    """Those to their tiles first, since these win at a corner."""
    to_tiles, to_sea = [], []
    for own, other in rim:
        if tile := folders.ground(other):
            beside = shapely.box(*own.box.grown_m(1))
            crossing = [
                airport.faces
                for airport in airports
                if moved_east(airport.outline, turns_toward(airport.bucket.west, own.west)).intersects(beside)
            ]
            to_tiles.append(join_to_tile(own, other, tile, crossing))
        elif is_open_sea(folders, own, other, (own, other) in with_sea):
            to_sea.append(join_to_sea(own, other))
    return [*filter(None, to_tiles), *to_sea]


def _credit(folders: SceneryFolders, buckets: Set[Bucket]) -> str:
    """For each folder that has anything there. Only TerraSync and its copies keep an index in each of their folders."""
    credits = []
    for root in folders.roots:
        cells = {bucket.cell for bucket in buckets}
        used = [root / cell_folder(kind, cell) for cell in cells for kind in (TERRAIN, OBJECTS)]
        if any((folder / ".dirindex").is_file() for folder in used):
            credits.append(_FLIGHTGEAR_CREDIT)
        elif any(folder.is_dir() for folder in used):
            credits.append(f"Border heights and models from the scenery “{root.name}”, under its makers' own terms")
    return "; ".join(dict.fromkeys(credits))
