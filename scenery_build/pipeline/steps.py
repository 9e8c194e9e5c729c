"""Brings the stored stages up to date for some sectors, in the two steps that users know by name."""

from functools import cache

from scenery_build.errors import WorkerError
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.cache.coverage import StoredStamp, result_key
from scenery_build.pipeline.messages import Failure, StageRequest, StagesTask
from scenery_build.pipeline.run import BuildRun

# Light cells go to a worker together, up to this much work, so that sending them costs little.
_WORK_PER_TASK = 10_000_000


def simplify(run: BuildRun, sectors: list[Sector]) -> list[Sector]:
    """Returns those that did not fail."""
    needs = {sector: (StageRequest("shores", sector.cell), StageRequest("outlines", sector)) for sector in sectors}
    done = _update(run, "simplify", list(dict.fromkeys(request for own in needs.values() for request in own)))
    return [sector for sector, own in needs.items() if all(request in done for request in own)]


def flatten(run: BuildRun, sectors: list[Sector]) -> dict[Sector, StoredStamp]:
    """Returns the stamp of each sector's scene, but for those that failed."""
    requests = {sector: StageRequest("scene", sector) for sector in simplify(run, sectors)}
    # Scenes read their neighbours' water, and workers side by side would each make it. A scene reports what fails here.
    squares = dict.fromkeys(map(run.plan.water_square_of, requests))
    _run_stale(run, "flatten", [StageRequest("water", square) for square in squares], "Water")
    done = _update(run, "flatten", list(requests.values()))
    return {sector: done[request] for sector, request in requests.items() if request in done}


def _update(run: BuildRun, step: str, requests: list[StageRequest]) -> dict[StageRequest, StoredStamp]:
    """Returns the stamps of those that did not fail, and tells the run's report of all."""
    done, made = _run_stale(run, step, requests, step.capitalize())
    for request, result in made:
        if isinstance(result, Failure):
            run.report.failures.append(result)
        else:
            done[request] = result
            run.report.counts[f"pieces made by {step}"] += 1
    for request in requests:
        if request in done:
            run.report.add(done[request].summary)
    return done


def _run_stale(
    run: BuildRun, step: str, requests: list[StageRequest], label: str
) -> tuple[dict[StageRequest, StoredStamp], list[tuple[StageRequest, StoredStamp | Failure]]]:
    """Returns the stamps of those that were up to date, and the outcome of each of the others."""
    current, made = {}, list[tuple[StageRequest, StoredStamp | Failure]]()
    with run.report.timing(step):
        stored = cache(run.store.stamps)
        for request in requests:
            name, cell = result_key(*request)
            if cell in stored(name) and (stamp := run.coverage.current(stored(name)[cell])):
                current[request] = stamp
        if tasks := _tasks(run, [request for request in requests if request not in current]):
            from scenery_build.pipeline.tasks import run_stages

            with run.progress(label) as progress:
                for count, (task, results) in enumerate(run.workers.run(run_stages, tasks), 1):
                    if isinstance(results, WorkerError):
                        results = [Failure(request.cell, str(results)) for request in task.requests]
                    made += zip(task.requests, results, strict=True)
                    progress(count, len(tasks))
    return current, made


def _tasks(run: BuildRun, requests: list[StageRequest]) -> list[StagesTask]:
    tasks: list[StagesTask] = []
    work = 0
    for request in requests:
        own = run.plan.work(request.cell)
        if not tasks or work + own > _WORK_PER_TASK:
            tasks.append(StagesTask(run.workers_spec, []))
            work = 0
        tasks[-1].requests.append(request)
        work += own
    return tasks
