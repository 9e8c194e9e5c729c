"""What the folder's record says that buckets gave up to their triangle budget."""

from pathlib import Path

from scenery_build.geometry.grid import Area, Bucket
from scenery_build.outputs.record import read_record, record_path, recorded_quads


def recorded_omissions(root: Path, area: Area | None) -> dict[int, list[str]]:
    """In words, by the number of each bucket that has any."""
    found: dict[int, list[str]] = {}
    wanted = {cell.quad for cell in area.cells()} if area else None
    for quad in recorded_quads(root):
        path = record_path(root, quad)
        # Few records have any, and decoding the world's takes many seconds.
        if (wanted is None or quad in wanted) and path.is_file() and b'"omissions"' in path.read_bytes():
            for number, entry in sorted(read_record(root, quad).buckets.items()):
                omissions = [text for summary in entry.summaries.values() for text in summary.omissions]
                if omissions and (area is None or area.holds(Bucket.from_index(number))):
                    found[number] = omissions
    return found
