"""Sense checks: a source is held against what the store already has, before it is committed."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from scenery_build.ingest.checks.coast import DemAgainstCoast, LandAgainstDem
from scenery_build.ingest.checks.feet import AirportsAgainstDem, DemInFeet
from scenery_build.ingest.checks.place import PlacementCheck
from scenery_build.ingest.checks.snapshot import StoreSnapshot
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store.rows import SourceContent


class _Check(Protocol):
    def see(self, item: SourceContent) -> None: ...

    def conclude(self) -> None:
        """Raises InputError, or adds a warning."""


def check_items(
    items: Iterable[SourceContent], snapshot: StoreSnapshot, source: Source, file: InputFile, notes: Notes
) -> Iterator[SourceContent]:
    """The same items. Each check keeps only a small sample of them."""
    label = str(file)
    checks: list[_Check] = []
    if source.kind == SourceKind.DEM:
        checks += [DemAgainstCoast(snapshot, label), DemInFeet(snapshot, source, label, notes)]
    elif source.kind == SourceKind.COASTLINE:
        checks.append(LandAgainstDem(snapshot, label))
    elif source.kind == SourceKind.AIRPORTS:
        checks.append(AirportsAgainstDem(snapshot, notes))
    # The others are in degrees by definition.
    if source.kind != SourceKind.AIRPORTS and file.suffix not in (".hgt", ".pbf", ".osm"):
        checks.append(PlacementCheck(snapshot, label, notes))
    for item in items:
        for check in checks:
            check.see(item)
        yield item
    for check in checks:
        check.conclude()
