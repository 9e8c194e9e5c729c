"""What a piece of work read, so that a later run can tell whether it would come out the same."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import xxhash

from scenery_build.geometry.arrays import Array
from scenery_build.geometry.grid import Box
from scenery_build.model.sources import StageSummary
from scenery_build.pipeline.codec import fingerprint


class Degrees(NamedTuple):
    """Rows and columns of a [lat + 90, lon + 180] array."""

    south: int
    north: int
    west: int
    east: int

    @classmethod
    def under(cls, box: Box) -> Iterator["Degrees"]:
        for (west, south, east, north), _ in box.parts():
            rows = min(math.floor(south) + 90, 179), math.floor(north) + 91
            yield cls(*rows, min(math.floor(west) + 180, 359), math.floor(east) + 181)

    def of(self, world: Array) -> Array:
        return world[self.south : self.north, self.west : self.east]

    def joined(self, other: "Degrees") -> "Degrees":
        return Degrees(min(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), max(self[3], other[3]))


class Stamp(msgspec.Struct, frozen=True):
    key: str
    reads: dict[str, tuple[Degrees, int]]  # by topic: where, and the digest of what lay there
    summary: StageSummary

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.key, self.reads)


class Coverage:
    """The store's digests of its content, by topic and whole degree, as they were when the run began."""

    def __init__(self, digests: dict[str, Array]) -> None:
        self._digests = digests

    def holds(self, topic: str, box: Box) -> bool:
        return any(degrees.of(self._digests[topic]).any() for degrees in Degrees.under(box))

    def digest(self, topic: str, degrees: Degrees) -> int:
        there = degrees.of(self._digests[topic])
        return xxhash.xxh3_64_intdigest(there.tobytes()) if there.any() else 0

    def changes(self, stamp: Stamp, key: str) -> list[str]:
        """What differs now; empty if the work would come out the same."""
        if stamp.key != key:
            return ["settings or program"]
        return [topic for topic, (degrees, digest) in stamp.reads.items() if self.digest(topic, degrees) != digest]

    def current(self, stored: bytes, key: str) -> Stamp | None:
        """A stored stamp, unless it is out of date. One from another version may not even decode."""
        try:
            stamp = msgspec.msgpack.decode(stored, type=Stamp)
        except msgspec.DecodeError:
            return None
        return None if self.changes(stamp, key) else stamp
