"""The changed buckets as a KML map."""

import shapely

from scenery_build.formats import kml
from scenery_build.release.change import BucketChange
from scenery_build.release.compare import Comparison
from scenery_build.release.object_changes import ObjectChange

COLOURS = {"added": (0, 158, 115), "removed": (213, 94, 0), "changed": (240, 228, 66)}


def change_map(comparison: Comparison, title: str) -> bytes:
    """Return a KML document with a folder each for the added, removed and changed buckets."""
    styles = [kml.style(status, colour, width_px=2, fill_opacity=0.35) for status, colour in COLOURS.items()]
    folders = [
        kml.folder(status.title(), (_placemark(change) for change in comparison.changes if change.status == status))
        for status in COLOURS
        if comparison.statuses[status]
    ]
    if comparison.object_changes:
        folders.append(kml.folder("Objects", map(_objects_placemark, comparison.object_changes)))
    return kml.document(title, [*styles, *folders])


def _objects_placemark(change: ObjectChange) -> kml.Element:
    details = {name: f"{before:,} to {after:,}" for name, (before, after) in change.counts.items()}
    return kml.placemark(str(change.bucket.number), shapely.box(*change.bucket.box), change.status, details)


def _placemark(change: BucketChange) -> kml.Element:
    lon, lat = change.height_change_at
    details = {
        "land": f"{change.land_before_km2:,.2f} to {change.land_after_km2:,.2f} km²",
        "triangles": f"{change.triangles_before:,} to {change.triangles_after:,}",
        "largest height change": f"{change.height_change_m:+.2f} m at {lon}, {lat}",
        "RMS height change": f"{change.height_change_rms_m:.2f} m",
    } | {material: f"{km2:+,.4f} km²" for material, km2 in change.material_changes_km2.items()}
    return kml.placemark(str(change.bucket.number), shapely.box(*change.bucket.box), change.status, details)
