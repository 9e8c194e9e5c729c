"""Checks that the models and lists that an STG file names are there, with all that they name in turn."""

import os
from collections.abc import Iterator
from pathlib import Path

from scenery_build.airports.models import FOLDER as OUR_MODELS
from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.model_files import read_model_files
from scenery_build.geometry.grid import Bucket
from scenery_build.verify.report import FaultKind, VerifyReport, without_path


def read_listing(root: Path, name: str, bucket: Bucket, report: VerifyReport) -> stg.Stg | None:
    """Return the STG at this path from the root, or None if it cannot be read. BTG files are left to the caller."""
    try:
        listing = stg.read_stg(root / name)
    except InputError as error:
        report.add(FaultKind.UNREADABLE, *bucket.centre, name, without_path(error, root / name))
        return None
    for line, message in listing.bad_lines:
        report.add(FaultKind.STG, *bucket.centre, name, f"line {line}: {message}")
    opened, folder = set(), name.rpartition("/")[0]
    # Among objects, models that a maker placed or that were kept from other scenery may be the simulator's own.
    our_shared = "" if listing.ours and folder == bucket.folder else f"{OUR_MODELS}/"
    for entry in listing.entries:
        place = entry.position or bucket.centre
        for named, relative, is_needed in _files_named(entry, folder, our_shared):
            if not (found := stored_as(root, relative)):
                if is_needed:
                    message = f"line {entry.line} names {named!r}, which is not there"
                    report.add(FaultKind.MISSING_FILE, *place, name, message)
            elif found not in opened:
                opened.add(found)
                _check_model(root, found, place, report)
    return listing


def stored_as(root: Path, relative: str) -> str | None:
    """Return the path under which FlightGear finds a file, which may be gzipped; or None."""
    # Unlike Path.is_file, this does not raise for a name that is too long.
    return next((name for name in (relative, f"{relative}.gz") if os.path.isfile(f"{root}/{name}")), None)  # noqa: PTH113


def _files_named(entry: stg.StgEntry, folder: str, our_shared: str) -> Iterator[tuple[str, str, bool]]:
    """Each name, its path from the root, and whether it must be there, as a shared model with our prefix must."""
    if entry.verb.startswith(stg.SHARED) or entry.verb == stg.INSTANCED:
        yield entry.name, entry.name, entry.name.startswith(our_shared)
    elif entry.verb not in (stg.BASE, stg.OBJECT, stg.LIGHT) and not entry.verb.startswith(stg.SIGN):
        yield entry.name, f"{folder}/{entry.name}", True
    if entry.instances:
        yield entry.instances, f"{folder}/{entry.instances}", True


def _check_model(root: Path, relative: str, place: tuple[float, float], report: VerifyReport) -> None:
    try:
        missing = read_model_files(root / relative, [root]).missing
    except InputError as error:
        report.add(FaultKind.UNREADABLE, *place, relative, without_path(error, root / relative))
        return
    for path, name in missing:
        shown = Path(os.path.relpath(path, root)).as_posix()
        report.add(FaultKind.MISSING_FILE, *place, shown, f"it names {name!r}, which is not there")
