"""The store as the stages see it. It notes what is read, and keeps each stored stage's results."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any, cast, get_type_hints

import msgspec
import numpy as np

from scenery_build.flatten.feather import FEATHER_POSTS
from scenery_build.geometry.degree_grid import DegreeRange, any_under, degrees_under
from scenery_build.geometry.grid import WORLD, Box, Bucket, Cell
from scenery_build.geometry.shapes import moved_east
from scenery_build.model.air_entries import MergedAirport
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs, Place, StageResult
from scenery_build.model.rasters import BLOCK_SIDE, NO_CLASS, Level, Sheet, Window
from scenery_build.model.records import AIRPORT, MERGE_REACH_DEG, NAVAID, NOWHERE
from scenery_build.model.results import Stamp
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind, StageSummary
from scenery_build.pipeline.cache.codec import decode, encode
from scenery_build.pipeline.cache.coverage import StoredStamp, result_key
from scenery_build.pipeline.cache.places import airports_around, navaids_around
from scenery_build.pipeline.cache.worker_state import WorkerState
from scenery_build.pipeline.stages import StoredStage, stage_of
from scenery_build.settings.build import BuildSettings

_NO_FEATURES = Features.of([])
_LEVEL_REACH_POSTS = FEATHER_POSTS + 8


class RecordingReader:
    """Implements model.inputs.Inputs for one stage or writer, which gets only the settings that it declares."""

    def __init__(self, worker: WorkerState, maker: str, settings: Sequence[str]) -> None:
        self._worker, self._makers = worker, {maker}
        declared = {name: getattr(worker.spec.settings, name) for name in settings}
        self.settings = cast(BuildSettings, SimpleNamespace(**declared))
        self._reads: dict[str, DegreeRange] = {}
        self._covered: dict[tuple[object, ...], bool] = {}
        self._water_squares: dict[Cell, int] = {}
        self._answers: dict[tuple[object, ...], bool] = {}  # a cell's buckets ask about the same whole degrees
        self._borrowed: dict[tuple[Callable[..., Any], Cell | Sector], Any] = {}

    def features(self, layers: Sequence[Layer], box: Box) -> Features:
        layers = [layer for layer in layers if self._reading(layer, box)]
        if not layers:
            return _NO_FEATURES
        parts = []
        for part, shift in box.parts():
            found = self._worker.store.features(layers, part)
            parts.append(replace(found, geometry=moved_east(found.geometry, shift)))
        if len(parts) == 1:
            return parts[0]
        joined = Features.joined(parts)
        return joined[np.array(sorted(range(len(joined)), key=lambda i: (joined.layer[i], joined.key[i])), np.int64)]

    def may_have(self, layers: Sequence[Layer], box: Box) -> bool:
        return any(self._reading(layer, box) for layer in layers)

    def levels(self, kind: SourceKind, box: Box) -> list[Level]:
        found = []
        if not self._worker.lattices[kind]:
            self._reading(kind, box)
        for lattice, covered in self._worker.lattices[kind].items():
            around = box.grown(_LEVEL_REACH_POSTS / lattice.per_lon_degree, _LEVEL_REACH_POSTS / lattice.per_lat_degree)
            if (key := (kind, lattice, *degrees_under(around))) not in self._covered:
                self._reading(kind, around)
                self._covered[key] = any_under(covered, around)
            if self._covered[key]:
                found += [Level(priority, lattice) for priority in self._worker.priorities[kind]]
        return sorted(found, key=lambda level: level.precedence, reverse=True)

    def finest_per_degree(self, kind: SourceKind) -> int:
        return max((lattice.per_lat_degree for lattice in self._worker.lattices[kind]), default=0)

    def stored_blocks(self, kind: SourceKind, window: Window) -> list[Window]:
        return [
            place.shifted(shift)
            for place, shift in (window.blocks() if self._reading(kind, window.box) else ())
            if self._worker.blocks.holds(kind, window.lattice, (place.column // BLOCK_SIDE * BLOCK_SIDE, place.row))
        ]

    def sheets(self, kind: SourceKind, priority: int, window: Window) -> list[Sheet]:
        sheets: dict[str, Sheet] = {}
        shape = window.rows, window.columns
        under = list(window.blocks()) if self._reading(kind, window.box) else []
        firsts = [(place.column // BLOCK_SIDE * BLOCK_SIDE, place.row) for place, _ in under]
        stacks = self._worker.blocks.at(kind, window.lattice, firsts)
        for (place, shift), (column, row) in zip(under, firsts, strict=True):
            columns = slice(place.column - column, place.column - column + place.columns)
            for source, block in stacks.get((column, row), ()):
                if source.priority != priority:
                    continue
                if source.name not in sheets:
                    blank = (
                        np.full(shape, np.nan, np.float32)
                        if kind == SourceKind.DEM
                        else np.full(shape, NO_CLASS, np.uint16)
                    )
                    sheets[source.name] = Sheet(source, blank, np.zeros(shape, bool))
                window.paste(sheets[source.name].values, place.shifted(shift), block.values[:, columns])
                if block.filled is not None:
                    window.paste(sheets[source.name].filled, place.shifted(shift), block.filled[:, columns])
        return sorted(sheets.values(), key=lambda sheet: sheet.source.precedence)

    def airports(self, box: Box) -> list[Airport]:
        return [merged.airport for merged in self.merged_airports(box, with_stock=False)]

    def merged_airports(self, box: Box, *, with_stock: bool = True) -> list[MergedAirport]:
        if not self._reading(AIRPORT, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)):
            return []
        self._reading(AIRPORT, NOWHERE, apart="changes")
        return airports_around(self._worker.store, box, self.settings.airports, with_stock=with_stock)

    def navaids(self, box: Box) -> list[Navaid]:
        if not self._reading(NAVAID, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)):
            return []
        return navaids_around(self._worker.store, box)

    def airport_positions(self, idents: Collection[str]) -> list[tuple[str, Box]]:
        self._reading(AIRPORT, WORLD, apart="names")
        records = (record for _, record in self._worker.store.records_named(AIRPORT, idents))
        places = [(record.ident, Box(record.lon, record.lat, record.lon, record.lat)) for record in records]
        return [(ident, place) for ident, place in places if place != NOWHERE]

    def water_squares_across(self, cell: Cell) -> int:
        if cell not in self._water_squares:
            for topic in (Layer.LAKE, Layer.RIVER, SourceKind.LANDCOVER):
                self._reading(topic, cell.box)
            self._water_squares[cell] = self._worker.water_squares_across(cell)
        return self._water_squares[cell]

    def sector_of(self, bucket: Bucket) -> Sector:
        return next(sector for sector in self._worker.sectors(bucket.cell) if sector.holds(bucket))

    def result(self, make: Callable[[Inputs, Place], StageResult], place: Place) -> StageResult:
        if (make, place) not in self._borrowed:
            self._borrowed[make, place], (stamp, _) = stage_result(self._worker, stage_of(make), place)
            self._makers.update(stamp.makers)
            for topic, (degrees, _) in stamp.reads.items():
                self._note(topic, degrees)
        result: StageResult = self._borrowed[make, place]
        return result

    def stamp(self) -> Stamp:
        """Of all that has been read so far."""
        return self._worker.coverage.stamp(self._makers, self._reads)

    def _reading(self, topic: str, box: Box, apart: str = "") -> bool:
        """Notes it, and tells whether the store has anything there to ask for.

        One range is kept for each topic, so a read far from the others is kept `apart` under a name of its own.
        """
        asked = topic, apart, *(under := degrees_under(box))
        if asked not in self._answers:
            for degrees in under:
                self._note(f"{topic}@{apart}" if apart else str(topic), degrees)
            self._answers[asked] = self._worker.coverage.holds(topic, box)
        return self._answers[asked]

    def _note(self, topic: str, degrees: DegreeRange) -> None:
        self._reads[topic] = degrees.union(self._reads.get(topic, degrees))


def stage_result(worker: WorkerState, stage: StoredStage, place: Cell | Sector) -> tuple[Any, StoredStamp]:
    """From memory, or from the store if that is up to date, or else made now and stored."""
    at_hand = worker.results[stage.name]
    if place not in at_hand:
        while len(at_hand) >= stage.kept_at_hand:
            at_hand.popitem(last=False)
        at_hand[place] = _load(worker, stage, place) or _make(worker, stage, place)
    at_hand.move_to_end(place)
    return at_hand[place]


def _load(worker: WorkerState, stage: StoredStage, place: Cell | Sector) -> tuple[Any, StoredStamp] | None:
    stored = worker.store.result(*result_key(stage.name, place))
    stamp = stored and worker.coverage.current(stored[0])
    return (decode(stored[1], _result_type(stage)), stamp) if stored and stamp else None


def _make(worker: WorkerState, stage: StoredStage, place: Cell | Sector) -> tuple[Any, StoredStamp]:
    reader = RecordingReader(worker, stage.name, stage.settings)
    result = stage.function(reader, place)
    worker.require_same_sources()
    stamp = StoredStamp(reader.stamp(), getattr(result, "summary", StageSummary()))
    worker.store.put_result(*result_key(stage.name, place), msgspec.msgpack.encode(stamp), encode(result))
    return result, stamp


@cache
def _result_type(stage: StoredStage) -> Any:
    return get_type_hints(stage.function)["return"]
