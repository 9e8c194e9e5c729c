"""What a store holds and covers, for people to read."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools
from scenery_build.geometry.grid import Cell
from scenery_build.model.features import Layer
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store.schema import RASTER_KINDS
from scenery_build.store.store import Store

# What a source that version 1 stored gains from being ingested again.
GAINS = {
    SourceKind.OSM: "buildings, bridges, obstacles, dams and the kinds of water",
    SourceKind.AIRPORTS: "stands and taxi routes",
    SourceKind.DEM: "the mending of pits and collars",
    SourceKind.PATCHES: "their order among files",
}


class StoreSummary(NamedTuple):
    sources: list[tuple[Source, dict[str, int]]]  # each with its rows by topic
    covered: dict[str, list[Cell]]  # the whole degrees in which each topic has data; empty topics are left out
    land_without: dict[str, list[Cell]]  # for "dem" and "landcover"

    @property
    def to_ingest_again(self) -> list[Source]:
        """Those of which version 1 of the store left something out."""
        return [source for source, _ in self.sources if source.from_version_1 and source.kind in GAINS]


def summarise_store(store: Store) -> StoreSummary:
    """It reads a store of version 1 too."""
    rows: dict[tuple[SourceKind, str], dict[str, int]] = defaultdict(dict)
    for kind, name, topic, row_count in store.holdings():
        rows[kind, name][topic] = row_count
    present = {topic: amount > 0 for topic, amount in store.amounts().items()}
    return StoreSummary(
        [(source, rows[source.kind, source.name]) for source in store.sources()],
        {topic: _cells(mask) for topic, mask in present.items() if mask.any()},
        {str(kind): _cells(present[Layer.LAND] & ~present[kind]) for kind in RASTER_KINDS},
    )


def _cells(mask: Bools) -> list[Cell]:
    return [Cell(column - 180, row - 90) for column, row in np.argwhere(mask.T).tolist()]
