"""The work that a worker does. One failure is reported, and does not stop the rest."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely

from scenery_build.errors import MissingElevationError, SceneryError, StoreError, raise_any_interrupt
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.ground import BucketGround
from scenery_build.formats.terrain import bucket_files
from scenery_build.geometry.grid import Bucket, Cell
from scenery_build.geometry.segments import near
from scenery_build.mesh.bucket import mesh_bucket
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.codec import fingerprint
from scenery_build.pipeline.job import Job
from scenery_build.pipeline.messages import BucketsTask, Built, Failure, PiecesTask, Wanted
from scenery_build.pipeline.reader import RecordingReader, stamped_piece
from scenery_build.pipeline.session import Session, session_of
from scenery_build.pipeline.stamps import Stamp
from scenery_build.scene.paths import clipped_paths
from scenery_build.scene.sector import sector_scene
from scenery_build.simplify.outlines import outlines
from scenery_build.simplify.shores import shores

log = logging.getLogger(__name__)
_MAKERS: dict[str, Callable[..., object]] = {make.__name__: make for make in (shores, outlines, sector_scene)}
# numba sets itself up when the first kernel is called. Done here, that is paid once and not by each forked worker.
near(np.empty((0, 4)), 0.0, 0.0, 0.0, 0.0)


def make_pieces(task: PiecesTask) -> list[Stamp | Failure]:
    results: list[Stamp | Failure] = []
    for request in task.requests:
        try:
            results.append(stamped_piece(session_of(task.job), _MAKERS[request.piece], request.place)[1])  # type: ignore[type-var]
        except Exception as error:
            results.append(_failure(request.cell, None, error))
    return results


def build_buckets(task: BucketsTask) -> list[Built | Failure]:
    results: list[Built | Failure] = []
    for wanted in task.buckets:
        try:
            results.append(builder_of(task.job, task.sector).build(wanted, task.formats, task.dry_run))
        except Exception as error:
            results.append(_failure(task.sector.cell, wanted.bucket, error))
    return results


def _failure(cell: Cell, bucket: int | None, error: Exception) -> Failure:
    raise_any_interrupt(error)
    log.debug("In %s:", cell.name, exc_info=error)
    message = (
        str(error) if isinstance(error, SceneryError) else f"a fault in scenery-build, {error!r}. Please report it."
    )
    return Failure(cell, message, bucket, isinstance(error, MissingElevationError))


def builder_of(job: Job, sector: Sector) -> "SectorBuilder":
    """The last one is kept, since a worker's tasks come sector by sector."""
    session = session_of(job)
    if not (isinstance(session.builder, SectorBuilder) and session.builder.sector == sector):
        session.builder = None
        session.builder = SectorBuilder(session, sector)
    return session.builder


class SectorBuilder:
    def __init__(self, session: Session, sector: Sector) -> None:
        self._job, self.sector = session.job, sector
        self.scene, stamp = stamped_piece(session, sector_scene, sector)
        self._scene_fingerprint = stamp.fingerprint
        self._elevation = DemMosaic(RecordingReader(session))

    def ground(self, bucket: Bucket) -> BucketGround:
        return BucketGround(self._elevation, self.scene.shaping, bucket.box)

    def build(self, wanted: Wanted, formats: tuple[str, ...], dry_run: bool) -> Built:
        bucket, quality = Bucket.from_index(wanted.bucket), self._job.choices.quality
        self._require_known_coast(bucket)
        scene, ground = self.scene.of_bucket(bucket), self.ground(bucket)
        paths = self.scene.paths.within(bucket.box)
        own = fingerprint(
            self._job.program, quality.max_error_m, quality.max_triangles, scene, ground.dem, ground.shaping, paths
        )
        formats = tuple(name for name in formats if own != wanted.fingerprint or name not in wanted.formats)
        built = Built(wanted.bucket, own, self._scene_fingerprint, formats)
        if dry_run or not formats:
            return built

        mesh = mesh_bucket(scene, ground, quality)
        built.triangles, built.error_m = sum(len(part.triangles) for part in mesh.parts), round(mesh.error_m, 2)
        if "btg" in formats:
            built.files = bucket_files(mesh)
        if "quad" in formats:
            from scenery_build.formats.quad import encode_bucket

            built.quad_part = encode_bucket(replace(mesh, paths=clipped_paths(paths, bucket)))
        return built

    def _require_known_coast(self, bucket: Bucket) -> None:
        if known := self._job.known_coast:
            covered = shapely.union_all([shapely.box(*part) for box in known for part, _ in box.parts()])
            if not covered.covers(shapely.box(*bucket.box.grown(-1e-6, -1e-6))):
                raise StoreError(
                    "part of it lies outside the area that the coastline covers. Ingest more of it, or wider bounds."
                )
