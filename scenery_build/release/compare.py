"""What differs between two scenery folders, bucket by bucket."""

import filecmp
import functools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats.scenery_roots import OBJECTS
from scenery_build.formats.stg import BASE, OBJECT, read_stg
from scenery_build.formats.ws3.layout import FOLDER as WS3_FOLDER
from scenery_build.geometry.grid import Area, Bucket, Cell
from scenery_build.release.change import BucketChange, bucket_change
from scenery_build.release.object_changes import ObjectChange, bucket_of_file, object_changes
from scenery_build.release.ws3_changes import DegreeChange, degree_changes
from scenery_build.runtime.progress import Advance
from scenery_build.runtime.workers import results_in_order
from scenery_build.verify.listing import files_under, listed_buckets, listed_cells, require_scenery, stg_name
from scenery_build.verify.report import VerifyReport

OTHER_FOLDERS = ("Airports", "Models", "NavData", "Quads")


class Comparison(NamedTuple):
    changes: list[BucketChange]  # south to north, then west to east
    unchanged: int  # buckets
    other_files: dict[str, str]  # those of no bucket: "added", "removed" or "changed", by path
    object_changes: list[ObjectChange]
    ws3_changes: list[DegreeChange]

    @property
    def objects_gained_or_lost(self) -> int:
        """Each bucket's gain or loss of each kind counts."""
        return sum(abs(after - before) for change in self.object_changes for before, after in change.counts.values())

    @property
    def land_change_km2(self) -> float:
        """Gains and losses both count, so that one bucket's cannot hide another's."""
        return sum(abs(change.land_after_km2 - change.land_before_km2) for change in self.changes)

    @property
    def height_change_m(self) -> float:
        """The largest rise or fall anywhere."""
        changes: list[BucketChange | DegreeChange] = [*self.changes, *self.ws3_changes]
        return max((abs(change.height_change_m) for change in changes), default=0.0)

    @property
    def statuses(self) -> Counter[str]:
        """How many buckets were added, removed and changed."""
        return Counter(change.status for change in self.changes)


def compare_folders(
    before: Path, after: Path, *, area: Area | None = None, jobs: int | None = None, progress: Advance | None = None
) -> Comparison:
    """Return what differs. With an area, only its buckets are compared, and no other files."""
    for root in before, after:
        require_scenery(root)
        if not (root / "Terrain").is_dir():
            raise InputError(f"{root} has no Terrain/ to compare. Build it without `--format quad`.")
    cells = listed_cells(before, VerifyReport()) | listed_cells(after, VerifyReport())
    if area:
        cells.intersection_update(area.cells())
    changes, unchanged = [], 0
    compare = functools.partial(_compare_cell, before, after, area)
    for cell_changes, cell_unchanged in results_in_order(compare, sorted(cells), jobs, progress):
        changes += cell_changes
        unchanged += cell_unchanged
    changes.sort(key=lambda change: (change.bucket.south, change.bucket.west))
    folders = [OBJECTS, WS3_FOLDER, *OTHER_FOLDERS]
    if area:
        folders = [f"{top}/{cell.quad.name}/{cell.name}" for top in (OBJECTS, WS3_FOLDER) for cell in area.cells()]
    files = dict(_differing_files(before, after, folders))
    others = {
        path: status for path, status in files.items() if not (bucket_of_file(path) or path.startswith(WS3_FOLDER))
    }
    objects = [change for change in object_changes(before, after, files) if area is None or area.holds(change.bucket)]
    return Comparison(changes, unchanged, {} if area else others, objects, degree_changes(before, after, files))


def _compare_cell(before: Path, after: Path, area: Area | None, cell: Cell) -> tuple[list[BucketChange], int]:
    old, new = (set(listed_buckets(root, cell, VerifyReport())) for root in (before, after))
    buckets = [bucket for bucket in sorted(old | new) if area is None or area.holds(bucket)]
    changes = [
        bucket_change(bucket, before if bucket in old else None, after if bucket in new else None)
        for bucket in buckets
        if not (bucket in old and bucket in new and _same_tile(before, after, bucket))
    ]
    return changes, len(buckets) - len(changes)


def _same_tile(before: Path, after: Path, bucket: Bucket) -> bool:
    listing = stg_name(bucket)
    if not _same_file(before / listing, after / listing):
        return False
    names = (entry.name for entry in read_stg(after / listing).entries if entry.verb in (BASE, OBJECT))
    paths = (f"{bucket.folder}/{name}" for name in names)
    return all(any(_same_file(before / file, after / file) for file in (f"{path}.gz", path)) for path in paths)


def _same_file(one: Path, other: Path) -> bool:
    """False also if either cannot be read."""
    try:
        return filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False


def _differing_files(before: Path, after: Path, folders: list[str]) -> Iterator[tuple[str, str]]:
    old, new = ({name for folder in folders for name in files_under(root, folder)} for root in (before, after))
    for name in sorted(old | new):
        if name not in old or name not in new:
            yield name, "added" if name in new else "removed"
        elif not _same_file(before / name, after / name):
            yield name, "changed"
