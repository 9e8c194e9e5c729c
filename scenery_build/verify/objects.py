"""Checks `Objects/`: that its files load, and that what this program put there stands on the ground."""

import functools
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from scenery_build.airports.models import FOLDER as OUR_MODELS
from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.ac3d import decode_ac3d
from scenery_build.formats.building_list import MAX_LIST_BYTES, decode_building_list
from scenery_build.formats.limited import read_limited
from scenery_build.formats.model_files import MAX_FILE_BYTES
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.formats.scenery_roots import OBJECTS
from scenery_build.geometry.grid import Area, Bucket
from scenery_build.runtime.workers import results_in_order
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.listing import listed_buckets, listed_cells
from scenery_build.verify.named_files import read_listing, stored_as
from scenery_build.verify.report import FaultKind, VerifyReport, without_path
from scenery_build.verify.standing import Soundings, check_standing, listed_soundings, mesh_soundings, model_soundings
from scenery_build.verify.tile import load_btg, load_tile


def check_objects(root: Path, area: Area | None, jobs: int | None, report: VerifyReport) -> None:
    """Adds the faults of each bucket that has an STG file in `Objects/`."""
    cells = listed_cells(root, report, OBJECTS)
    cells = cells.intersection(area.cells()) if area and cells else cells
    listed = (bucket for cell in sorted(cells) for bucket in listed_buckets(root, cell, report, OBJECTS))
    buckets = [bucket for bucket in listed if area is None or area.holds(bucket)]
    for found in results_in_order(functools.partial(_check_bucket, root), buckets, jobs):
        report.absorb(found)


def _check_bucket(root: Path, bucket: Bucket) -> VerifyReport:
    report, name = VerifyReport(), f"{bucket.objects_folder}/{bucket.number}.stg"
    if not (listing := read_listing(root, name, bucket, report)):
        return report
    report.totals["object_tiles"] = 1
    for entry in listing.entries:
        if entry.verb in (stg.BASE, stg.OBJECT):
            load_btg(root, name, bucket, entry, report)
    # Other programs leave raised parts open underneath, and set models above the ground on purpose.
    if listing.ours and (soundings := list(_our_objects(root, name, bucket, listing, report))):
        tile = load_tile(root, bucket, VerifyReport())
        if tile.whole and tile.files:
            check_standing(GroundTriangles.of([tile]), soundings, report)
    return report


def _our_objects(
    root: Path, name: str, bucket: Bucket, listing: stg.Stg, report: VerifyReport
) -> Iterator[tuple[str, Soundings]]:
    """Each file of ours with the points to test. What a maker or matched scenery placed is left out."""
    models = []
    for entry in listing.entries:
        if entry.position is None:
            continue
        frame, is_ours = ModelFrame(*entry.position, entry.height_m, entry.heading_deg), _is_ours(entry, bucket)
        if is_ours and entry.verb in (stg.SHARED, stg.STATIC):
            models.append(frame)
        elif is_ours and (file := stored_as(root, f"{bucket.objects_folder}/{entry.name}")):
            path = root / file
            try:
                if entry.verb == stg.BUILDING_LIST:
                    listed = decode_building_list(read_limited(path, MAX_LIST_BYTES), str(path), frame)
                    yield file, listed_soundings(listed)
                elif entry.verb == stg.BUILDING_MESH:
                    yield file, mesh_soundings(decode_ac3d(read_limited(path, MAX_FILE_BYTES), str(path)), frame)
            except InputError as error:
                report.add(FaultKind.UNREADABLE, *entry.position, file, without_path(error, path))
    if models:
        yield name, model_soundings(models)


def _is_ours(entry: stg.StgEntry, bucket: Bucket) -> bool:
    return entry.name.startswith(f"{bucket.number}-") or str(PurePosixPath(entry.name).parent) == OUR_MODELS
