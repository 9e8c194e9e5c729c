"""What `simplify`, `flatten`, `tile` and `build` share."""

import functools
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenery_build.cli.bar import progress_bar
from scenery_build.cli.context import Context
from scenery_build.cli.options import Command, jobs_option
from scenery_build.runtime.files import write_atomically

if TYPE_CHECKING:
    from scenery_build.pipeline.report import RunReport
    from scenery_build.pipeline.run import BuildRun
    from scenery_build.settings.quality import Preset
    from scenery_build.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StageOptions:
    quality: "Preset | None"
    max_error: float | None
    inland: bool
    jobs: int | None
    scheduler: str | None
    report: Path | None


def stage_options(command: Command) -> Command:
    """Adds the options of StageOptions, and passes them on as `stage`."""

    @click.option("--quality", type=click.Choice(["draft", "normal", "fine"]), help="A preset. [default: normal]")
    @click.option(
        "--max-error",
        type=click.FloatRange(0.25, 10_000),
        metavar="METRES",
        help="How far the mesh may be from the shaped ground at a DEM post. [default: the preset's]",
    )
    @click.option("--inland", is_flag=True, help="There is no coastline: everything is land.")
    @jobs_option
    @click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    @click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Write a JSON report of the run.")
    @functools.wraps(command)
    def with_stage(*arguments: Any, **options: Any) -> Any:
        stage = StageOptions(**{field.name: options.pop(field.name) for field in fields(StageOptions)})
        if stage.max_error != stage.max_error:
            raise click.BadParameter("nan is not a distance.", param_hint="--max-error")
        return command(*arguments, stage=stage, **options)

    return with_stage


@contextmanager
def open_run(context: Context, store: "Store", stage: StageOptions, no_objects: bool = False) -> Iterator["BuildRun"]:
    """When the block ends: logs the repairs, writes the report, and exits 1 if anything failed."""
    from msgspec.structs import replace

    from scenery_build.errors import SceneryError
    from scenery_build.pipeline.cache.worker_state import end_worker_state
    from scenery_build.pipeline.run import BuildRun
    from scenery_build.runtime.workers import Workers
    from scenery_build.settings.build import BuildSettings

    project = context.project
    given = {"preset": stage.quality, "max_error_m": stage.max_error}
    quality = replace(project.quality, **{name: value for name, value in given.items() if value}).resolved()
    inland, with_objects = stage.inland or project.inland, project.with_objects and not no_objects
    settings = BuildSettings.of(project, quality=quality, inland=inland, with_objects=with_objects)
    with Workers(stage.jobs, stage.scheduler, _load_kernels) as workers:
        run = BuildRun(store, settings, workers, functools.partial(progress_bar, quiet=context.quiet))
        try:
            yield run
        except SceneryError as error:
            run.report.errors.append(str(error))
        finally:
            end_worker_state()
    _log_repairs(run.report)
    if stage.report:
        write_atomically(stage.report, json.dumps(run.report.as_json(), indent=2).encode() + b"\n")
    run.report.raise_failures()


def _load_kernels() -> None:
    from scenery_build.runtime.kernels import load_kernels

    load_kernels()


def _log_repairs(report: "RunReport") -> None:
    """One line for each kind that this run made, so that hundreds of one cannot hide another. -v lists them all."""
    if log.isEnabledFor(logging.DEBUG):
        for code, where, detail, _ in sorted(report.repairs):
            log.debug("%s at %s: %s", code, where, detail)
        return
    for code, repairs in groupby(sorted(report.new_repairs()), lambda repair: repair.code):
        first, *others = repairs
        more = f" (and {len(others):,} more of this kind; -v or --report lists them)" if others else ""
        log.warning("%s at %s: %s%s", code, first.where, first.detail, more)
