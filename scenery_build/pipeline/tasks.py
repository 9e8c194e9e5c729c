"""The work that a worker does. One failure is reported, and does not stop the rest."""

import logging

import numpy as np

from scenery_build.errors import MissingElevationError, SceneryError, StoreChangedError, raise_any_interrupt
from scenery_build.geometry.grid import Cell
from scenery_build.geometry.segments import near
from scenery_build.pipeline.builder import builder_of
from scenery_build.pipeline.cache.coverage import StoredStamp
from scenery_build.pipeline.cache.reader import stage_result
from scenery_build.pipeline.cache.worker_state import worker_state
from scenery_build.pipeline.messages import BucketsResult, BucketsTask, Failure, StagesTask
from scenery_build.pipeline.stages import BUCKET_STAGES, STORED_STAGES
from scenery_build.runtime.kernels import scipy_hidden

log = logging.getLogger(__name__)
# Importing the stages, and numba's setting itself up at the first kernel, are paid here once and not by each fork.
_ = [stage.module for stage in BUCKET_STAGES.values()]
with scipy_hidden():
    near(np.empty((0, 4)), 0.0, 0.0, 0.0, 0.0)


def run_stages(task: StagesTask) -> list[StoredStamp | Failure]:
    """One for each request. Raises StoreChangedError."""
    results: list[StoredStamp | Failure] = []
    for request in task.requests:
        try:
            results.append(stage_result(worker_state(task.spec), STORED_STAGES[request.stage], request.place)[1])
        except Exception as error:
            results.append(_failure(request.cell, None, error))
    return results


def build_buckets(task: BucketsTask) -> BucketsResult:
    """Raises StoreChangedError."""
    done = BucketsResult([], [])
    try:
        builder = builder_of(task.spec, task.sector)
        for request in task.requests:
            try:
                done.results.append(builder.build(request, task.writers, task.dry_run))
            except Exception as error:
                done.results.append(_failure(task.sector.cell, request.bucket, error))
        worker_state(task.spec).require_same_sources()
    except Exception as error:
        return BucketsResult([_failure(task.sector.cell, request.bucket, error) for request in task.requests], [])
    return done._replace(stamps=builder.stamps(task.writers))


def _failure(cell: Cell, bucket: int | None, error: Exception) -> Failure:
    raise_any_interrupt(error)
    if isinstance(error, StoreChangedError):
        raise error
    log.debug("In %s:", cell.name, exc_info=error)
    message = (
        str(error) if isinstance(error, SceneryError) else f"a fault in scenery-build, {error!r}. Please report it."
    )
    return Failure(cell, message, bucket, isinstance(error, MissingElevationError))
