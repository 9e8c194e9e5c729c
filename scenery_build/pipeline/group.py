"""Brings a few quads' output up to date: builds the buckets that are stale, and removes those that are gone."""

from collections import Counter
from collections.abc import Iterator

from scenery_build.errors import WorkerError
from scenery_build.geometry.grid import Area, Bucket, Cell, Quad
from scenery_build.model.sectors import Sector
from scenery_build.outputs.folder import QuadFolder
from scenery_build.outputs.record import SectorEntry
from scenery_build.outputs.writer import WRITER_NAMES, writer_named, writers_of
from scenery_build.pipeline import steps
from scenery_build.pipeline.cache.run_spec import writer_key_name
from scenery_build.pipeline.finish import finish_quad
from scenery_build.pipeline.messages import BucketRequest, BucketResult, BucketsResult, BucketsTask, Failure
from scenery_build.pipeline.ownership import refusal
from scenery_build.pipeline.run import BuildRun
from scenery_build.pipeline.scope import Scope, TileRequest

_WORK_PER_TASK = 1_500_000


class QuadGroup:
    def __init__(self, run: BuildRun, request: TileRequest, scope: Scope, cells: dict[Quad, list[Cell]]) -> None:
        """`cells` are those of this round that may have land; a quad that has lost all its land has none."""
        self._run, self._request, self._scope, self._report = run, request, scope, run.report
        self._folders: dict[Quad, QuadFolder] = {}
        self._writers: dict[Quad, tuple[str, ...]] = {}
        for quad in cells:
            folder = QuadFolder(request.out, quad)
            if (cells[quad] and not scope.is_widened) or not run.editions.is_foreign(quad, folder.record.edition):
                # A format that the folder has is kept up to date, asked for or not, so that none is ever stale.
                wanted = folder.writers_in_use().union(writers_of(request.formats))
                self._folders[quad], self._writers[quad] = folder, tuple(filter(wanted.__contains__, WRITER_NAMES))
        area = None if scope.is_widened else request.area
        self._sectors = [s for quad in self._folders for cell in cells[quad] for s in run.plan.sectors(cell, area)]
        self._changes: dict[Sector, list[str]] = {}

    def build(self) -> None:
        """Does it all. What fails is listed in the run's report."""
        entries = self._sector_entries()
        with self._report.timing("tile"):
            for quad, folder in list(self._folders.items()):
                if reason := refusal(self._run, self._request, folder, entries):
                    self._report.errors.append(reason)
                    del self._folders[quad]
                else:
                    self._update_record(folder, entries)
            entries = {sector: entry for sector, entry in entries.items() if sector.cell.quad in self._folders}
            self._run_tasks([task for sector, entry in entries.items() for task in self._tasks(sector, entry)])

    def _sector_entries(self) -> dict[Sector, SectorEntry]:
        """From the folder's record where that still holds, so that an unchanged sector needs no stored result."""
        run, settings, entries = self._run, self._run.settings, {}
        makers = {quad: set(map(writer_key_name, names)) for quad, names in self._writers.items()}
        all_writers = set(map(writer_key_name, WRITER_NAMES))
        for sector in self._sectors:
            old = self._folders[sector.cell.quad].record.sectors.get(sector.name)
            self._changes[sector] = run.coverage.changes(old.stamp) if old else ["sources"]
            if old and not self._changes[sector] and all_writers & {*old.stamp.makers} == makers[sector.cell.quad]:
                entries[sector] = old
                self._report.add(old.summary, is_new=False)
        for sector, (stamp, summary) in steps.flatten(run, [s for s in self._sectors if s not in entries]).items():
            stamp = run.coverage.merge(stamp, run.coverage.stamp(makers[sector.cell.quad], {}))
            entries[sector] = SectorEntry(stamp, summary, settings.quality, settings.inland, settings.with_objects, [])
        return {sector: entries[sector] for sector in self._sectors if sector in entries}

    def _update_record(self, folder: QuadFolder, entries: dict[Sector, SectorEntry]) -> None:
        """Enters the quad's sectors, and removes its buckets that have no land now."""
        record, plan = folder.record, self._run.plan
        own = {sector: entries.get(sector) for sector in self._sectors if sector.cell.quad == folder.quad}
        record.sectors |= {sector.name: entry for sector, entry in own.items() if entry}
        names = {sector.name for cell in plan.cells(Area((folder.quad,))) for sector in plan.sectors(cell)}
        record.sectors = {name: entry for name, entry in record.sectors.items() if name in names}
        folder.forget_other_writers(self._writers[folder.quad])
        self._scope.add(map(Bucket.from_index, folder.damaged_buckets()))

        failed_cells = {sector.cell for sector, entry in own.items() if not entry}
        with_land = {number for entry in own.values() if entry for number in entry.summary.buckets}
        for bucket in map(Bucket.from_index, sorted({*record.buckets, *record.failed} - with_land)):
            if bucket.cell not in failed_cells and self._scope.covers(bucket, record.buckets):
                record.failed = [number for number in record.failed if number != bucket.number]
                if bucket.number in record.buckets:
                    self._remove(folder, bucket)

    def _remove(self, folder: QuadFolder, bucket: Bucket) -> None:
        self._report.counts["buckets removed"] += 1
        self._scope.before_changing(bucket)
        if self._request.dry_run:
            self._report.would_do.append(f"remove {bucket.folder}/{bucket.number}: it has no land now")
        else:
            folder.remove_bucket(bucket.number)

    def _tasks(self, sector: Sector, entry: SectorEntry) -> Iterator[BucketsTask]:
        folder, writers, numbers = (
            self._folders[sector.cell.quad],
            self._writers[sector.cell.quad],
            entry.summary.buckets,
        )
        if not self._scope.covers_whole(sector.cell):
            numbers = [n for n in numbers if self._scope.covers(Bucket.from_index(n), folder.record.buckets)]
        folder.record.failed = [number for number in folder.record.failed if number not in numbers]
        needed, current, stale = {name for name in writers if writer_named(name).stages}, set(entry.current), []
        for number in numbers:
            on_disk = folder.fingerprints(number)
            if number in current and on_disk.keys() >= needed:
                self._count(folder, number, "buckets unchanged")
            else:
                current.discard(number)
                stale.append(BucketRequest(number, on_disk))
        entry.current = sorted(current)
        size = max(1, _WORK_PER_TASK * len(entry.summary.buckets) // self._run.plan.work(sector.cell))
        for start in range(0, len(stale), size):
            yield BucketsTask(
                self._run.workers_spec, sector, stale[start : start + size], writers, self._request.dry_run
            )

    def _run_tasks(self, tasks: list[BucketsTask]) -> None:
        """Each quad is finished as soon as its last task is."""
        left = Counter(task.sector.cell.quad for task in tasks)
        for quad in [quad for quad in self._folders if quad not in left]:
            self._finish(quad)
        if not tasks:
            return
        from scenery_build.pipeline.tasks import build_buckets

        with self._run.progress("Tile") as progress:
            for count, (task, done) in enumerate(self._run.workers.run(build_buckets, tasks), 1):
                sector, quad = task.sector, task.sector.cell.quad
                if isinstance(done, WorkerError):
                    done = BucketsResult([Failure(sector.cell, str(done), each.bucket) for each in task.requests], [])
                entry = self._folders[quad].record.sectors[sector.name]
                entry.stamp = self._run.coverage.merge(entry.stamp, *done.stamps)
                for result in done.results:
                    self._take(sector, result)
                entry.current = sorted(
                    [*entry.current, *(r.bucket for r in done.results if isinstance(r, BucketResult))]
                )
                left[quad] -= 1
                if not left[quad]:
                    self._finish(quad)
                progress(count, len(tasks))

    def _take(self, sector: Sector, result: BucketResult | Failure) -> None:
        folder, report = self._folders[sector.cell.quad], self._report
        if isinstance(result, Failure):
            report.failures.append(result)
            report.counts["buckets failed"] += 1
            folder.record.failed += [] if result.bucket is None else [result.bucket]
        elif not result.encoded:
            self._count(folder, result.bucket, "buckets unchanged")
        else:
            bucket = Bucket.from_index(result.bucket)
            self._scope.before_changing(bucket)
            if self._request.dry_run:
                report.would_do.append(f"build {bucket.folder}/{result.bucket}: {self._reason(sector, result)}")
                report.counts["buckets built"] += 1
            else:
                report.counts["bytes written"] += folder.write_bucket(result.bucket, result.encoded, result.summaries)
                self._count(folder, result.bucket, "buckets built")

    def _reason(self, sector: Sector, result: BucketResult) -> str:
        folder = self._folders[sector.cell.quad]
        if result.bucket not in folder.record.buckets:
            return "it is new"
        if result.encoded.keys() & folder.fingerprints(result.bucket).keys():
            return f"{', '.join(self._changes[sector] or ['sources'])} changed"
        return f"its {' and '.join(result.encoded)} output is missing or damaged"

    def _count(self, folder: QuadFolder, bucket: int, how: str) -> None:
        self._report.counts[how] += 1
        for summary in folder.record.buckets[bucket].summaries.values():
            self._report.add_bucket(
                bucket, summary, self._run.settings.quality.max_error_m, is_new=how == "buckets built"
            )

    def _finish(self, quad: Quad) -> None:
        folder = self._folders.pop(quad)
        if not self._request.dry_run:
            finish_quad(self._run, folder, self._writers[quad])
