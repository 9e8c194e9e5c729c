"""Whether what a piece of work read, and the code and settings that it ran with, are still the same."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import msgspec
import xxhash

from scenery_build.geometry.arrays import Array
from scenery_build.geometry.degree_grid import DegreeRange, any_under, degrees_under
from scenery_build.geometry.grid import Box, Cell
from scenery_build.model.results import Stamp
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import StageSummary
from scenery_build.pipeline.cache.codec import fingerprint


class StoredStamp(NamedTuple):
    """What the store keeps beside a stage's result, where it can be read without the result."""

    stamp: Stamp
    summary: StageSummary


def result_key(stage: str, place: Cell | Sector) -> tuple[str, Cell]:
    """The name and cell under which the store keeps a stage's result."""
    return (stage + place.suffix, place.cell) if isinstance(place, Sector) else (stage, place)


class Coverage:
    """The store's digests of its content, by topic and whole degree, and the key of each stage and writer."""

    def __init__(self, digests: Mapping[str, Array], keys: Mapping[str, str]) -> None:
        self._digests = {topic: world for topic, world in digests.items() if world.any()}
        self._key_of = cache(lambda makers: fingerprint([keys.get(name) for name in makers]))

    def holds(self, topic: str, box: Box) -> bool:
        """Whether the store has any of a topic in the whole degrees under the box."""
        return topic in self._digests and any_under(self._digests[topic], box)

    def stamp(self, makers: Iterable[str], reads: Mapping[str, DegreeRange]) -> Stamp:
        """For work that these stages and writers do now, from what lies in these degrees of each topic."""
        makers = tuple(sorted(makers))
        digests = {topic: (degrees, self._digest(topic, degrees)) for topic, degrees in sorted(reads.items())}
        return Stamp(makers, self._key_of(makers), digests)

    def merge(self, *stamps: Stamp) -> Stamp:
        """One that holds only while all these do. They must hold now."""
        reads: dict[str, DegreeRange] = {}
        for stamp in stamps:
            reads.update({topic: own.union(reads.get(topic, own)) for topic, (own, _) in stamp.reads.items()})
        return self.stamp({name for stamp in stamps for name in stamp.makers}, reads)

    def changes(self, stamp: Stamp) -> list[str]:
        """What differs now; empty if the work would come out the same."""
        if stamp.key != self._key_of(stamp.makers):
            return ["settings or program"]
        changed = (topic for topic, (degrees, digest) in stamp.reads.items() if self._digest(topic, degrees) != digest)
        return list(dict.fromkeys(topic.partition("@")[0] for topic in changed))

    def current(self, stored: bytes) -> StoredStamp | None:
        """A stored stamp, unless it is out of date. One from another version may not even decode."""
        try:
            found = msgspec.msgpack.decode(stored, type=StoredStamp)
        except msgspec.DecodeError:
            return None
        return None if self.changes(found.stamp) else found

    def edition(self, box: Box) -> str:
        """A digest of all that the store holds under a box."""
        digests = [(topic, self._digest(topic, degrees)) for topic in self._digests for degrees in degrees_under(box)]
        return fingerprint(sorted(pair for pair in digests if pair[1]))

    def _digest(self, topic: str, degrees: DegreeRange) -> int:
        if (world := self._digests.get(topic.partition("@")[0])) is None:
            return 0
        there = degrees.of(world).tobytes()
        return xxhash.xxh3_64_intdigest(there) if there.strip(b"\0") else 0
