"""Brings a few quads' output up to date: builds the buckets that are stale, and removes those that are gone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scenery_build.errors import WorkerError
from scenery_build.geometry.grid import Area, Bucket, Cell, Quad
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.finish import Finisher
from scenery_build.pipeline.messages import BucketsTask, Built, Failure, Wanted
from scenery_build.pipeline.output import QuadOutput
from scenery_build.pipeline.plan import Shard
from scenery_build.pipeline.stages import Run, flattened
from scenery_build.pipeline.stamps import Stamp

_WORK_PER_TASK = 1_500_000


@dataclass(frozen=True)
class Order:
    area: Area
    out: Path
    formats: tuple[str, ...] = ("btg", "quad")
    shard: Shard = Shard()  # noqa: RUF009
    dry_run: bool = False


class Group:
    def __init__(self, run: Run, order: Order, finisher: Finisher, cells: dict[Quad, list[Cell]]) -> None:
        self._run, self._order, self._finisher, self._report = run, order, finisher, run.report
        self._sectors = [s for some in cells.values() for cell in some for s in run.plan.sectors(cell, order.area)]
        self._outputs = {quad: QuadOutput(order.out, quad) for quad in cells}
        self._changes: dict[Sector, list[str]] = {}

    def build(self) -> None:
        stamps = self._stamps()
        with self._report.timing("tile"):
            self._remove_what_is_gone(stamps)
            tasks = [task for sector, stamp in stamps.items() for task in self._tasks(sector, stamp)]
            left = Counter(task.sector.cell.quad for task in tasks)
            for quad in [quad for quad in self._outputs if quad not in left]:
                self._finish(quad)
            if not tasks:
                return
            from scenery_build.pipeline.tasks import build_buckets

            with self._run.progress("Tile") as progress:
                for count, (task, results) in enumerate(self._run.workers.run(build_buckets, tasks), 1):
                    if isinstance(results, WorkerError):
                        results = [Failure(task.sector.cell, str(results), wanted.bucket) for wanted in task.buckets]
                    for wanted, result in zip(task.buckets, results, strict=True):
                        self._take(task.sector, wanted, result)
                    left[task.sector.cell.quad] -= 1
                    if not left[task.sector.cell.quad]:
                        self._finish(task.sector.cell.quad)
                    progress(count, len(tasks))

    def _stamps(self) -> dict[Sector, Stamp]:
        """From the output's record where that still holds, so that an unchanged sector needs no stored piece."""
        stamps = {}
        for sector in self._sectors:
            old = self._outputs[sector.cell.quad].record.sectors.get(sector.name)
            self._changes[sector] = self._run.coverage.changes(old, self._run.job.key) if old else ["sources"]
            if old and not self._changes[sector]:
                stamps[sector] = old
                self._report.add(old.summary)
        stamps |= flattened(self._run, [sector for sector in self._sectors if sector not in stamps])
        for sector, stamp in stamps.items():
            self._outputs[sector.cell.quad].record.sectors[sector.name] = stamp
        return {sector: stamps[sector] for sector in self._sectors if sector in stamps}

    def _remove_what_is_gone(self, stamps: dict[Sector, Stamp]) -> None:
        failed = {sector.cell for sector in self._sectors if sector not in stamps}
        current = {bucket for stamp in stamps.values() for bucket in stamp.summary.buckets}
        for quad, output in self._outputs.items():
            for number in sorted(output.record.buckets.keys() - current):
                bucket = Bucket.from_index(number)
                if bucket.cell not in failed and self._order.area.holds(bucket):
                    self._report.counts["buckets removed"] += 1
                    if self._order.dry_run:
                        self._report.would_do.append(f"remove {bucket.folder}/{number}: it has no land now")
                    else:
                        output.remove(number)
            cells = self._run.plan.cells(Area((quad,)))
            names = {sector.name for cell in cells for sector in self._run.plan.sectors(cell)}
            output.record.sectors = {name: stamp for name, stamp in output.record.sectors.items() if name in names}

    def _tasks(self, sector: Sector, stamp: Stamp) -> Iterator[BucketsTask]:
        order, output, scene = self._order, self._outputs[sector.cell.quad], stamp.fingerprint
        numbers = stamp.summary.buckets
        if not order.area.holds_whole(sector.cell):
            numbers = [number for number in numbers if order.area.holds(Bucket.from_index(number))]
        stale = []
        output.record.failed = [number for number in output.record.failed if number not in numbers]
        for wanted in (output.wanted(number, order.formats) for number in numbers):
            if set(wanted.formats).issuperset(order.formats) and output.record.buckets[wanted.bucket].scene == scene:
                self._count(output, wanted.bucket, "buckets unchanged")
            else:
                stale.append(wanted)
        size = max(1, _WORK_PER_TASK * len(stamp.summary.buckets) // self._run.plan.work(sector.cell))
        for start in range(0, len(stale), size):
            yield BucketsTask(self._run.job, sector, stale[start : start + size], order.formats, order.dry_run)

    def _take(self, sector: Sector, wanted: Wanted, result: Built | Failure) -> None:
        output = self._outputs[sector.cell.quad]
        if isinstance(result, Failure):
            self._report.failures.append(result)
            output.record.failed.append(wanted.bucket)
            self._report.counts["buckets failed"] += 1
        elif result.formats and self._order.dry_run:
            if result.fingerprint == wanted.fingerprint:
                why = f"its {' and '.join(result.formats)} output is missing"
            else:
                why = (
                    f"{', '.join(self._changes[sector] or ['sources'])} changed" if wanted.fingerprint else "it is new"
                )
            self._report.would_do.append(f"build {Bucket.from_index(result.bucket).folder}/{result.bucket}: {why}")
            self._report.counts["buckets built"] += 1
        else:
            output.take(result)
            self._count(output, result.bucket, "buckets built" if result.formats else "buckets unchanged")
            self._report.counts["bytes written"] += sum(map(len, result.files.values())) + len(result.quad_part)

    def _count(self, output: QuadOutput, bucket: int, how: str) -> None:
        entry, report = output.record.buckets[bucket], self._report
        report.counts[how] += 1
        report.counts["triangles"] += entry.triangles
        report.max_error_m = max(report.max_error_m, entry.error_m)
        if entry.error_m > self._run.choices.quality.max_error_m + 0.1:
            report.over_budget[bucket] = entry.error_m

    def _finish(self, quad: Quad) -> None:
        output = self._outputs.pop(quad)
        if not self._order.dry_run:
            self._finisher.finish(output, self._order.formats)
