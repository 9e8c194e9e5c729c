"""Which buckets' objects differ between two scenery folders."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scenery_build.geometry.grid import Bucket
from scenery_build.outputs.object_counts import recorded_objects

_BUCKET_FILE = re.compile(r"([0-9]{1,7})[-.]")


class ObjectChange(NamedTuple):
    """The counts, such as "buildings", are those of the folders' records; empty where there is none."""

    bucket: Bucket
    status: str  # "added", "removed" or "changed"
    files: list[str]  # those that differ, by path from the root
    counts_before: dict[str, int]
    counts_after: dict[str, int]

    @property
    def counts(self) -> dict[str, tuple[int, int]]:
        """Before and after, of each that has changed."""
        names = sorted(self.counts_before | self.counts_after)
        pairs = {name: (self.counts_before.get(name, 0), self.counts_after.get(name, 0)) for name in names}
        return {name: (before, after) for name, (before, after) in pairs.items() if before != after}


def bucket_of_file(path: str) -> Bucket | None:
    """Return the bucket whose objects a path from the root belongs to, going by its folder and its name."""
    if match := _BUCKET_FILE.match(PurePosixPath(path).name):
        bucket = Bucket.from_index(int(match[1]))
        if abs(bucket.south) <= 90 and path.rpartition("/")[0] == bucket.objects_folder:
            return bucket
    return None


def object_changes(before: Path, after: Path, statuses: Mapping[str, str]) -> list[ObjectChange]:
    """Return a change for each bucket that has one of these files, which differ. They run south to north."""
    files = defaultdict(list)
    for path in statuses:
        if bucket := bucket_of_file(path):
            files[bucket].append(path)
    old, new = (recorded_objects(root, {bucket.cell.quad for bucket in files}) for root in (before, after))
    return [
        ObjectChange(
            bucket,
            statuses.get(f"{bucket.objects_folder}/{bucket.number}.stg", "changed"),
            files[bucket],
            *(summaries[bucket.number].counts if bucket.number in summaries else {} for summaries in (old, new)),
        )
        for bucket in sorted(files, key=lambda bucket: (bucket.south, bucket.west))
    ]
