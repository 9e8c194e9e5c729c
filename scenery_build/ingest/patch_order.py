"""Where patch files overlap, the one that is named later shows. A file's place in that order is its priority."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scenery_build.model.features import Features
from scenery_build.model.sources import SourceKind
from scenery_build.store import Store
from scenery_build.store.rows import SourceContent

_RANKS_IN_A_FILE = 2**32


class PatchOrder:
    """For the files of one run. A stored file keeps its place, unless it is now named after one that lay above it."""

    def __init__(self, store: Store) -> None:
        self._places = {source.name: source.priority for source in store.sources() if source.kind == SourceKind.PATCHES}
        self._last = -1

    def next_place(self, name: str) -> int:
        """Of the file that is named next."""
        if self._places.get(name, -1) <= self._last:
            self._places[name] = max(self._places.values(), default=-1) + 1
        self._last = self._places[name]
        return self._last


def rank_by_file(batches: Iterable[SourceContent], place: int) -> Iterator[SourceContent]:
    """The same patches, ranked above those of all earlier files, and apart from their twins there."""
    for patches in batches:
        if isinstance(patches, Features) and place:
            rank = patches.rank + place * _RANKS_IN_A_FILE
            patches = replace(patches, key=patches.key + f"@{place}", attributes=patches.attributes | {"rank": rank})
        yield patches
