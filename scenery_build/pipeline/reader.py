"""The store as the geometry stages see it. It notes what is read, and keeps each stage's results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, get_type_hints

import msgspec
import numpy as np

from scenery_build.flatten.feather import FEATHER_POSTS
from scenery_build.geometry.grid import Box, Cell
from scenery_build.geometry.shapes import moved_east
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs, Piece, Place
from scenery_build.model.rasters import BLOCK_SIDE, NO_CLASS, Level, Sheet, Window
from scenery_build.model.records import AIRPORT, MERGE_REACH_DEG, NAVAID
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind, StageSummary
from scenery_build.pipeline.codec import decoded, encoded
from scenery_build.pipeline.messages import piece_key
from scenery_build.pipeline.places import airports_around, navaids_around
from scenery_build.pipeline.session import Session
from scenery_build.pipeline.stamps import Degrees, Stamp

# Neighbours read one another's shores; the other pieces are large, and used by their own sector alone.
_KEPT_AT_HAND = {"shores": 128, "soundings": 128}


class RecordingReader:
    """Implements inputs.Inputs."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.quality, self.airport_settings, self.inland = session.job.choices
        self._reads: dict[str, Degrees] = {}
        self._borrowed: dict[tuple[str, Cell | Sector], Any] = {}

    def features(self, layers: Sequence[Layer], box: Box) -> Features:
        layers = [layer for layer in layers if self._reading(layer, box)]
        parts = []
        for part, shift in box.parts() if layers else ():
            found = self._session.store.features(layers, part)
            parts.append(replace(found, geometry=moved_east(found.geometry, shift)))
        if len(parts) == 1:
            return parts[0]
        joined = Features.joined(parts)
        return joined[np.array(sorted(range(len(joined)), key=lambda i: (joined.layer[i], joined.key[i])), np.int64)]

    def levels(self, kind: SourceKind, box: Box) -> list[Level]:
        found = []
        self._reading(kind, box)
        for lattice, covered in self._session.lattices[kind].items():
            around = box.grown(*((FEATHER_POSTS + 8) / per_degree for per_degree in lattice[:2]))
            self._reading(kind, around)
            if any(degrees.of(covered).any() for degrees in Degrees.under(around)):
                found += [Level(priority, lattice) for priority in self._session.priorities[kind]]
        return sorted(found, key=lambda level: level.precedence, reverse=True)

    def finest_per_degree(self, kind: SourceKind) -> int:
        return max((lattice.per_lat_degree for lattice in self._session.lattices[kind]), default=0)

    def sheets(self, kind: SourceKind, priority: int, window: Window) -> list[Sheet]:
        sheets: dict[str, Sheet] = {}
        shape = window.rows, window.columns
        under = list(window.blocks()) if self._reading(kind, window.box) else []
        firsts = [(place.column // BLOCK_SIDE * BLOCK_SIDE, place.row) for place, _ in under]
        stacks = self._session.blocks.at(kind, window.lattice, firsts)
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
        return [sheets[name] for name in sorted(sheets)]

    def airports(self, box: Box) -> list[Airport]:
        if not self._reading(AIRPORT, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)):
            return []
        return airports_around(self._session.store, box, self.airport_settings)

    def navaids(self, box: Box) -> list[Navaid]:
        if not self._reading(NAVAID, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)):
            return []
        return navaids_around(self._session.store, box)

    def piece(self, make: Callable[[Inputs, Place], Piece], place: Place) -> Piece:
        if (make.__name__, place) not in self._borrowed:
            self._borrowed[make.__name__, place], stamp = stamped_piece(self._session, make, place)
            for topic, (degrees, _) in stamp.reads.items():
                self._note(topic, degrees)
        piece: Piece = self._borrowed[make.__name__, place]
        return piece

    def stamp(self, summary: StageSummary) -> Stamp:
        coverage = self._session.coverage
        reads = {topic: (degrees, coverage.digest(topic, degrees)) for topic, degrees in sorted(self._reads.items())}
        return Stamp(self._session.job.key, reads, summary)

    def _reading(self, topic: str, box: Box) -> bool:
        """Notes it, and tells whether the store has anything there to ask for."""
        for degrees in Degrees.under(box):
            self._note(str(topic), degrees)
        return self._session.coverage.holds(topic, box)

    def _note(self, topic: str, degrees: Degrees) -> None:
        self._reads[topic] = degrees.joined(self._reads.get(topic, degrees))


def stamped_piece(session: Session, make: Callable[[Inputs, Place], Piece], place: Place) -> tuple[Piece, Stamp]:
    stage = make.__name__
    at_hand = session.pieces[stage]
    if place not in at_hand:
        while len(at_hand) >= _KEPT_AT_HAND.get(stage, 1):
            at_hand.popitem(last=False)
        at_hand[place] = _stored(session, make, place) or _made(session, make, place)
    at_hand.move_to_end(place)
    return at_hand[place]


def _stored(session: Session, make: Callable[[Inputs, Place], Piece], place: Place) -> tuple[Piece, Stamp] | None:
    stored = session.store.piece(*piece_key(make.__name__, place))
    stamp = stored and session.coverage.current(stored[0], session.job.key)
    return (decoded(stored[1], _result_type(make)), stamp) if stored and stamp else None


def _made(session: Session, make: Callable[[Inputs, Place], Piece], place: Place) -> tuple[Piece, Stamp]:
    reader = RecordingReader(session)
    piece = make(reader, place)
    stamp = reader.stamp(getattr(piece, "summary", StageSummary()))
    session.store.put_piece(*piece_key(make.__name__, place), msgspec.msgpack.encode(stamp), encoded(piece))
    return piece, stamp


@cache
def _result_type(make: Callable[..., Any]) -> Any:
    return get_type_hints(make)["return"]
