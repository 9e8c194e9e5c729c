"""Tells a quad that this store built from one that another did.

A quad's record holds a digest of the data that it was built from, and the store remembers each such digest that it has
had. So the record does not depend on which store it was, and a copy of the store, of either kind, is as good.
"""

from collections.abc import Iterable

from scenery_build.geometry.grid import Cell, Quad
from scenery_build.pipeline.cache.coverage import Coverage
from scenery_build.store import Store

_STORED_AS = "editions"


class Editions:
    def __init__(self, store: Store, coverage: Coverage) -> None:
        self._store, self._coverage = store, coverage
        self._past = {Quad(*corner): text.decode().split() for corner, text in store.stamps(_STORED_AS).items()}

    def current(self, quad: Quad) -> str:
        """The digest of what the store holds under the quad now."""
        return self._coverage.edition(quad.box.grown(-0.5, -0.5))

    def is_foreign(self, quad: Quad, edition: str) -> bool:
        """Whether another store is known to have built a quad whose record has this edition."""
        return bool(edition) and edition != self.current(quad) and edition not in self._past.get(quad, ())

    def remember(self, quads: Iterable[Quad]) -> None:
        """Call it before a record is written with the current edition."""
        for quad in quads:
            past = self._past.setdefault(quad, [])
            if (edition := self.current(quad)) not in past:
                past.append(edition)
                self._store.put_result(_STORED_AS, Cell(*quad), " ".join(past).encode(), b"")
