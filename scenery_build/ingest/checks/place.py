"""Reports a source that lies far from all the others, as one with the wrong coordinate system does."""

import shapely

from scenery_build.geometry.degree_grid import any_under, degrees_under
from scenery_build.geometry.grid import Box
from scenery_build.ingest.checks.snapshot import StoreSnapshot
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.model.rasters import Block
from scenery_build.store.rows import SourceContent

FAR_DEG = 5


class PlacementCheck:
    def __init__(self, snapshot: StoreSnapshot, label: str, notes: Notes) -> None:
        self._snapshot, self._label, self._notes = snapshot, label, notes
        self._box: Box | None = None

    def see(self, item: SourceContent) -> None:
        if isinstance(item, Block):
            self._take(item.box)
        elif isinstance(item, Features) and not shapely.is_empty(item.geometry).all():
            self._take(Box(*shapely.total_bounds(item.geometry)))

    def _take(self, box: Box) -> None:
        west, south, east, north = zip(box, self._box or box, strict=True)
        self._box = Box(min(west), min(south), max(east), max(north))

    def conclude(self) -> None:
        box, others = self._box, self._snapshot.anything
        if not box or not others.any():
            return
        if not any_under(others, box.grown(FAR_DEG, FAR_DEG)):
            self._warn(box)
        # The next tile of the same set is then no news.
        for degrees in degrees_under(box):
            degrees.of(others)[:] = True

    def _warn(self, box: Box) -> None:
        others = self._snapshot.anything
        if max(abs(box.west), abs(box.east)) <= 90 and any_under(others, Box(box.south, box.west, box.north, box.east)):
            remedy = "With latitude and longitude swapped it would meet them: ingest it again with --swap-axes."
        else:
            remedy = "If that is not its place, ingest it again with the right --crs."
        self._notes.warnings.append(
            f"{self._label} lies at longitude {(box.west + box.east) / 2:.1f}, latitude "
            f"{(box.south + box.north) / 2:.1f}, far from the store's other sources. {remedy}"
        )
