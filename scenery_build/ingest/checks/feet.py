"""Catches a DEM in feet that does not say so, by the airports on it and by other DEMs."""

import math
from collections import defaultdict

import msgspec
import numpy as np

from scenery_build.errors import InputError
from scenery_build.ingest.checks.snapshot import StoreSnapshot, height_at, place_of
from scenery_build.ingest.report import Notes
from scenery_build.model.air_entries import AirportEntry
from scenery_build.model.rasters import Block
from scenery_build.model.records import AIRPORT, PlaceRecord
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store.rows import SourceContent

# A ratio means little near sea level, or with posts too far apart to show the airport's own ground.
_MIN_HEIGHT_M = 25.0
_MIN_PER_DEGREE = 100
_LIKE_FEET = (2.95, 3.65)
_COMPARISONS = 8
_LOOKUPS = 64

Comparison = tuple[float, str]  # a DEM's height over the known one, and the two in words


def _elevation_m(record: PlaceRecord) -> float:
    airport = msgspec.json.decode(record.document, type=AirportEntry).airport
    return (airport and airport.elevation_m) or 0.0


def _compared(dem: float, known_m: float, what: str) -> list[Comparison]:
    if math.isnan(dem) or known_m < _MIN_HEIGHT_M:
        return []
    return [(dem / known_m, f"reads {dem:,.0f} at {what} {known_m:,.0f} m")]


def _like_feet(comparisons: list[Comparison]) -> str | None:
    if not comparisons:
        return None
    ratio, words = sorted(comparisons)[(len(comparisons) - 1) // 2]
    return f"{words}: a ratio of {ratio:.2f}, as of feet to metres" if _LIKE_FEET[0] < ratio < _LIKE_FEET[1] else None


class _Suspects:
    """Stored DEMs that read too high. What is being ingested is sound all the same, so these are only warned of."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._by_name: dict[str, list[Comparison]] = defaultdict(list)

    def add(self, source: Source, comparisons: list[Comparison]) -> None:
        self._by_name[source.name] += comparisons

    def warn(self) -> None:
        for name, comparisons in self._by_name.items():
            if found := _like_feet(comparisons):
                self._notes.warnings.append(f"The DEM {name} {found}. If so, ingest it again with --unit ft.")


class DemInFeet:
    def __init__(self, snapshot: StoreSnapshot, source: Source, label: str, notes: Notes) -> None:
        self._snapshot, self._source, self._label, self._notes = snapshot, source, label, notes
        self._with_airports: list[Comparison] = []
        self._with_dems: list[Comparison] = []
        self._suspects, self._lookups = _Suspects(notes), 0

    def see(self, item: SourceContent) -> None:
        assert isinstance(item, Block)
        if item.lattice.per_lat_degree < _MIN_PER_DEGREE:
            return
        is_in_doubt = self._notes.unit_is_assumed and len(self._with_airports) < _COMPARISONS
        if is_in_doubt and self._snapshot.has(AIRPORT, item.box):
            for _, record in self._snapshot.store.records(AIRPORT, item.box):
                height = height_at(item, record.lon, record.lat)
                self._with_airports += _compared(height, _elevation_m(record), f"{record.ident}, whose elevation is")
        if (
            len(self._with_dems) < _COMPARISONS
            and self._lookups < _LOOKUPS
            and self._snapshot.has(SourceKind.DEM, item.box)
        ):
            row, column = np.nonzero(item.values[::8, ::8] > _MIN_HEIGHT_M)
            for index in range(len(row) // 6, len(row), len(row) // 3 + 1):
                self._compare_with_dems(item, *map(float, place_of(item, 8 * column[index], 8 * row[index])))

    def _compare_with_dems(self, block: Block, lon: float, lat: float) -> None:
        ours, place = height_at(block, lon, lat), f"{lon:.4f}, {lat:.4f}"
        self._lookups += self._snapshot.has_dem_at(lon, lat, _MIN_PER_DEGREE)
        for source, other in self._snapshot.dem_at(lon, lat, _MIN_PER_DEGREE):
            if source.name != self._source.name:
                theirs = height_at(other, lon, lat)
                self._with_dems += _compared(ours, theirs, f"{place}, where {source.name} has")
                self._suspects.add(source, _compared(theirs, ours, f"{place}, where {self._label} has"))

    def conclude(self) -> None:
        if self._notes.unit_is_assumed and (found := _like_feet(self._with_airports) or _like_feet(self._with_dems)):
            raise InputError(f"{self._label} {found}. Give --unit ft, or --unit m if it is right as it is.")
        self._suspects.warn()


class AirportsAgainstDem:
    def __init__(self, snapshot: StoreSnapshot, notes: Notes) -> None:
        self._snapshot, self._suspects, self._lookups = snapshot, _Suspects(notes), 0

    def see(self, item: SourceContent) -> None:
        assert isinstance(item, PlaceRecord)
        lon, lat = item.lon, item.lat
        if (
            item.topic != AIRPORT
            or self._lookups == _LOOKUPS
            or not self._snapshot.has_dem_at(lon, lat, _MIN_PER_DEGREE)
        ):
            return
        if (elevation_m := _elevation_m(item)) >= _MIN_HEIGHT_M:
            self._lookups += 1
            for source, block in self._snapshot.dem_at(lon, lat, _MIN_PER_DEGREE):
                what = f"{item.ident}, whose elevation is"
                self._suspects.add(source, _compared(height_at(block, lon, lat), elevation_m, what))

    def conclude(self) -> None:
        self._suspects.warn()
