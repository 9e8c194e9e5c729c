"""Brings `simplify` and `flatten` up to date for some sectors."""

import logging
from dataclasses import dataclass, field
from functools import cache, cached_property

from scenery_build.errors import WorkerError
from scenery_build.geometry.grid import Area
from scenery_build.model.records import AIRPORT
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.job import Choices, Job
from scenery_build.pipeline.messages import Failure, PiecesTask, Request, piece_key
from scenery_build.pipeline.plan import WorkPlan
from scenery_build.pipeline.report import RunReport
from scenery_build.pipeline.stamps import Coverage, Stamp
from scenery_build.runtime.progress import Progress
from scenery_build.runtime.workers import Workers
from scenery_build.store import Store

log = logging.getLogger(__name__)

# Light cells go to a worker together, up to this much work, so that sending them costs little.
_WORK_PER_TASK = 10_000_000


@dataclass
class Run:
    store: Store
    choices: Choices
    workers: Workers
    progress: Progress
    report: RunReport = field(default_factory=RunReport)

    @cached_property
    def job(self) -> Job:
        named = {key.partition(" ")[0] for key in self.choices.airports.approach_lights}
        for ident in sorted(named - {record.ident for _, record in self.store.records_named(AIRPORT, named)}):
            log.warning("`airports.approach_lights` names %s, but %s holds no such airport.", ident, self.store)
        return Job.of(self.store, self.choices)

    @cached_property
    def plan(self) -> WorkPlan:
        return WorkPlan(self.store, self.choices.inland)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.store.coverage())

    def sectors(self, area: Area | None) -> list[Sector]:
        return [sector for cell in self.plan.cells(area) for sector in self.plan.sectors(cell, area)]


def simplified(run: Run, sectors: list[Sector]) -> list[Sector]:
    """Those that did not fail."""
    requests = [r for sector in sectors for r in (Request("shores", sector.cell), Request("outlines", sector))]
    done = _up_to_date(run, "simplify", list(dict.fromkeys(requests)))
    return [sector for sector in sectors if ("shores", sector.cell) in done and ("outlines", sector) in done]


def flattened(run: Run, sectors: list[Sector]) -> dict[Sector, Stamp]:
    """The stamp of each sector's scene, but for those that failed."""
    requests = {sector: Request("sector_scene", sector) for sector in simplified(run, sectors)}
    done = _up_to_date(run, "flatten", list(requests.values()))
    return {sector: done[request] for sector, request in requests.items() if request in done}


def _up_to_date(run: Run, stage: str, requests: list[Request]) -> dict[Request, Stamp]:
    job, done = run.job, {}
    with run.report.timing(stage):
        stored = cache(run.store.stamps)
        for request in requests:
            name, cell = piece_key(*request)
            if cell in stored(name) and (stamp := run.coverage.current(stored(name)[cell], job.key)):
                done[request] = stamp
        if tasks := _tasks(run, [request for request in requests if request not in done]):
            from scenery_build.pipeline.tasks import make_pieces

            with run.progress(stage.capitalize()) as progress:
                for count, (task, results) in enumerate(run.workers.run(make_pieces, tasks), 1):
                    if isinstance(results, WorkerError):
                        results = [Failure(request.cell, str(results)) for request in task.requests]
                    for request, result in zip(task.requests, results, strict=True):
                        if isinstance(result, Failure):
                            run.report.failures.append(result)
                        else:
                            done[request] = result
                            run.report.counts[f"pieces made by {stage}"] += 1
                    progress(count, len(tasks))
    for request in requests:
        if request in done:
            run.report.add(done[request].summary)
    return done


def _tasks(run: Run, requests: list[Request]) -> list[PiecesTask]:
    tasks: list[PiecesTask] = []
    work = 0
    for request in requests:
        own = run.plan.work(request.cell)
        if not tasks or work + own > _WORK_PER_TASK:
            tasks.append(PiecesTask(run.job, []))
            work = 0
        tasks[-1].requests.append(request)
        work += own
    return tasks
