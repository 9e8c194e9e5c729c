"""What the folder's record says of each bucket's objects."""

from collections.abc import Iterable
from pathlib import Path

from scenery_build.geometry.grid import Quad
from scenery_build.model.results import BucketSummary
from scenery_build.outputs.record import read_record, record_path


def recorded_objects(out: Path, quads: Iterable[Quad]) -> dict[int, BucketSummary]:
    """Return the counts and repairs of each bucket that has any, by its number. A quad with no record has none."""
    found = {}
    for quad in quads:
        path = record_path(out, quad)
        # Decoding the records of a world with no objects would take many seconds.
        if path.is_file() and b'"objects":{"' in path.read_bytes():
            for number, entry in read_record(out, quad).buckets.items():
                if (summary := entry.summaries.get("objects")) and (summary.counts or summary.repairs):
                    found[number] = summary
    return found
