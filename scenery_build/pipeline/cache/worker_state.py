"""A worker's connection to the store for one run, and what it keeps at hand between tasks."""

import os
import threading
from collections import OrderedDict, defaultdict
from functools import cache, cached_property
from typing import Any

from scenery_build.errors import SceneryError, StoreChangedError
from scenery_build.geometry.grid import Cell
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.cache.blocks import BlockCache
from scenery_build.pipeline.cache.coverage import Coverage, StoredStamp
from scenery_build.pipeline.cache.run_spec import RunSpec, program_digest
from scenery_build.pipeline.plan import WorkPlan
from scenery_build.store import open_store
from scenery_build.store.schema import RASTER_KINDS

_current = threading.local()


class WorkerState:
    def __init__(self, spec: RunSpec) -> None:
        if spec.program != program_digest():
            raise SceneryError("a worker runs another version of scenery-build. Install the same one everywhere.")
        self.spec, self.pid, self.store = spec, os.getpid(), open_store(spec.address)
        self.coverage = Coverage(self.store.coverage(), spec.keys)
        sources = self.store.sources()
        self.lattices = {kind: self.store.lattices(kind) for kind in RASTER_KINDS}
        self.priorities = {
            kind: {source.priority for source in sources if source.kind == kind} for kind in RASTER_KINDS
        }
        self.results: dict[str, OrderedDict[Cell | Sector, tuple[Any, StoredStamp]]] = defaultdict(OrderedDict)
        self.builder: object = None
        self.blocks = BlockCache(self.store)
        self.sectors = cache(self._sectors)
        self.water_squares_across = cache(lambda cell: self._plan.water_squares_across(cell))

    def require_same_sources(self) -> None:
        """Call it after reading and before keeping the result. Raises StoreChangedError."""
        if self.store.revision() != self.spec.revision:
            raise StoreChangedError(f"{self.store} kept changing while it was read. Run this again once ingest ends.")

    def _sectors(self, cell: Cell) -> list[Sector]:
        return self._plan.sectors(cell)

    @cached_property
    def _plan(self) -> WorkPlan:
        return WorkPlan(self.store, self.spec.settings.inland)


def worker_state(spec: RunSpec) -> WorkerState:
    """This thread's, which is made anew for each run and after a fork."""
    state: WorkerState | None = getattr(_current, "state", None)
    if state is None or state.spec.run != spec.run or state.pid != os.getpid():
        end_worker_state()
        state = _current.state = WorkerState(spec)
    return state


def end_worker_state() -> None:
    """A connection inherited through a fork is the parent's to close."""
    state: WorkerState | None = getattr(_current, "state", None)
    if state and state.pid == os.getpid():
        state.store.close()
    _current.state = None
