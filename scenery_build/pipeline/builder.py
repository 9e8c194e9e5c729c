"""Runs the bucket stages and the writers for a sector's buckets, as far as what is on disk is out of date."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import shapely

from scenery_build.errors import StoreError
from scenery_build.geometry.grid import Bucket
from scenery_build.model.results import BucketSummary, Stamp
from scenery_build.model.sectors import Sector
from scenery_build.outputs.writer import EncodedBucket, OutputWriter, writer_module, writer_named
from scenery_build.pipeline.cache.codec import fingerprint
from scenery_build.pipeline.cache.reader import RecordingReader
from scenery_build.pipeline.cache.run_spec import RunSpec
from scenery_build.pipeline.cache.worker_state import WorkerState, worker_state
from scenery_build.pipeline.messages import BucketRequest, BucketResult
from scenery_build.pipeline.stages import BUCKET_STAGES
from scenery_build.runtime.code_digest import code_digest


class SectorBuilder:
    def __init__(self, worker: WorkerState, sector: Sector) -> None:
        known = [shapely.box(*part) for box in worker.spec.known_coast for part, _ in box.parts()]
        self.sector, self._known_coast = sector, shapely.union_all(known) if known else None
        self.readers = {name: RecordingReader(worker, name, stage.settings) for name, stage in BUCKET_STAGES.items()}

    def gather(self, stage: str, bucket: Bucket) -> Any:
        """All that a stage's result depends on in this bucket."""
        return BUCKET_STAGES[stage].module.gather(self.readers[stage], bucket)

    def build(self, request: BucketRequest, names: tuple[str, ...], dry_run: bool) -> BucketResult:
        """The output of those of the named writers whose fingerprints differ from what is on disk."""
        writers = _writers(names)
        bucket = Bucket.from_index(request.bucket)
        self._require_known_coast(bucket)
        gathered = {name: self.gather(name, bucket) for name in _stages_of(writers.values())}
        stale = {
            name: own for name, own in _fingerprints(gathered, writers).items() if own != request.on_disk.get(name)
        }
        if dry_run:
            return BucketResult(request.bucket, {name: (own, EncodedBucket({})) for name, own in stale.items()}, {})

        results: dict[str, Any] = {}
        summaries = {}
        for name in _stages_of(
            map(writers.__getitem__, stale), present=[name for name in gathered if gathered[name] is not None]
        ):
            module, needed = BUCKET_STAGES[name].module, map(results.get, BUCKET_STAGES[name].needs)
            results[name] = None if gathered[name] is None else module.build(gathered[name], *needed)
            if hasattr(module, "summarise"):
                summaries[name] = BucketSummary() if results[name] is None else module.summarise(results[name])
        encoded = {name: (own, writers[name].encode(bucket, results)) for name, own in stale.items()}
        return BucketResult(request.bucket, encoded, summaries)

    def stamps(self, writers: tuple[str, ...]) -> list[Stamp]:
        """Of all that has been read for these writers so far."""
        return [self.readers[name].stamp() for name in _stages_of(_writers(writers).values())]

    def _require_known_coast(self, bucket: Bucket) -> None:
        if self._known_coast and not self._known_coast.covers(shapely.box(*bucket.box.grown(-1e-6, -1e-6))):
            raise StoreError(
                "part of it lies outside the area that the coastline covers. Ingest more of it, or wider bounds."
            )


def builder_of(spec: RunSpec, sector: Sector) -> SectorBuilder:
    """The last one is kept, since a worker's tasks come sector by sector."""
    worker = worker_state(spec)
    if not (isinstance(worker.builder, SectorBuilder) and worker.builder.sector == sector):
        worker.builder = None
        worker.builder = SectorBuilder(worker, sector)
    return worker.builder


@cache
def _writers(names: tuple[str, ...]) -> dict[str, OutputWriter]:
    return {name: writer_named(name).beside(names) for name in names}


def _stages_of(writers: Iterable[OutputWriter], present: Iterable[str] = BUCKET_STAGES) -> list[str]:
    """Those that the writers take, and those that the `present` among them need, in their declared order."""
    names, present = {stage for writer in writers for stage in writer.stages}, set(present)
    for stage in reversed(BUCKET_STAGES.values()):
        names.update(stage.needs if stage.name in names & present else ())
    return [name for name in BUCKET_STAGES if name in names]


def _fingerprints(gathered: dict[str, Any], writers: dict[str, OutputWriter]) -> dict[str, str]:
    """For each writer that has output of its own in a bucket, of all that this depends on."""
    of_stage: dict[str, str] = {}
    for name, sources in gathered.items():
        stage = BUCKET_STAGES[name]
        needed = [of_stage[other] for other in stage.needs]
        of_stage[name] = "" if sources is None else fingerprint(code_digest(stage.module_name), sources, needed)
    return {
        name: fingerprint(code_digest(writer_module(name)), vars(writer), [of_stage[stage] for stage in writer.stages])
        for name, writer in writers.items()
        if writer.stages
    }
