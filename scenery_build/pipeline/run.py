"""What the steps of one run share."""

import logging
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from scenery_build.errors import StoreChangedError
from scenery_build.geometry.grid import Area, Cell
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.cache.coverage import Coverage
from scenery_build.pipeline.cache.editions import Editions
from scenery_build.pipeline.cache.run_spec import RunSpec
from scenery_build.pipeline.plan import WorkPlan
from scenery_build.pipeline.report import RunReport
from scenery_build.runtime.progress import Progress
from scenery_build.runtime.workers import Workers
from scenery_build.settings.build import BuildSettings
from scenery_build.store import Store
from scenery_build.store.address import server_address

log = logging.getLogger(__name__)

Result = TypeVar("Result")
_ATTEMPTS = 5
# About a second. Each worker spends a third of that on loading its own kernels and raster blocks.
_WORK_PER_WORKER = 8_000_000


@dataclass
class BuildRun:
    store: Store
    settings: BuildSettings
    workers: Workers
    progress: Progress
    report: RunReport = field(default_factory=RunReport)

    def on_one_edition(self, work: Callable[["BuildRun"], Result]) -> Result:
        """Does the work, and begins again if a source changes meanwhile, so that its output never mixes two."""
        attempts_left = _ATTEMPTS
        while True:
            attempt = replace(self, report=deepcopy(self.report))
            try:
                attempt.spec  # noqa: B018 - it notes the store's revision, before anything else is read
                return work(attempt)
            except StoreChangedError:
                if not (attempts_left := attempts_left - 1):
                    raise
                log.warning("A source changed while %s was being read. Starting again.", self.store)
                attempt.report = self.report
            finally:
                self.report = attempt.report

    @cached_property
    def spec(self) -> RunSpec:
        """The run as this process sees it. Raises StoreError if land cannot be told from sea."""
        return RunSpec.of(self.store, self.settings)

    @cached_property
    def workers_spec(self) -> RunSpec:
        """With no password, if that would cross the network in the clear."""
        server = server_address(self.store.address)
        if not (server and server.secrets) or self.workers.is_private:
            return self.spec
        log.warning("The scheduler is not at a tls:// address, so workers must find the password in ~/.pgpass.")
        return replace(self.spec, address=server.url)

    @cached_property
    def plan(self) -> WorkPlan:
        """Where the store has anything to build, and how much."""
        return WorkPlan(self.store, self.settings.inland)

    @cached_property
    def coverage(self) -> Coverage:
        """Tells which stamps still hold."""
        return Coverage(self.store.coverage(), self.spec.keys)

    @cached_property
    def editions(self) -> Editions:
        """Tells this store's quads from another's."""
        return Editions(self.store, self.coverage)

    @cached_property
    def credits(self) -> list[str]:
        """Of all the store's sources, sorted, and each once."""
        return sorted({source.credit for source in self.store.sources() if source.credit})

    def sectors(self, area: Area | None) -> list[Sector]:
        """Those that may have land, in the area or anywhere."""
        return [sector for cell in self.cells(area) for sector in self.plan.sectors(cell, area)]

    def cells(self, area: Area | None) -> list[Cell]:
        """Those that may have land, in the area or anywhere. No more workers will start than these can repay."""
        cells = self.plan.cells(area)
        self.workers.use_at_most(sum(map(self.plan.work, cells)) // _WORK_PER_WORKER)
        return cells
