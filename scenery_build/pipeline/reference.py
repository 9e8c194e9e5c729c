"""What `verify` checks a folder against when the store that built it is at hand."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from scenery_build.geometry.grid import Bucket, Cell, Quad
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind
from scenery_build.pipeline.job import Choices, Job
from scenery_build.pipeline.plan import WorkPlan
from scenery_build.pipeline.record import read_record, recorded_quads
from scenery_build.pipeline.stamps import Coverage
from scenery_build.settings.airports import AirportSettings
from scenery_build.store import Store
from scenery_build.verify.reference import ReferencePosts

log = logging.getLogger(__name__)


@dataclass
class StoreReference:
    """Implements verify.reference.Reference."""

    jobs: dict[Quad, Job]
    expected: dict[Cell, list[int]]
    sectors: dict[Cell, list[Sector]]
    reported_error_m: dict[int, float]  # of the buckets where the triangle budget binds

    def cells(self) -> Iterable[Cell]:
        return self.expected

    def buckets(self, cell: Cell) -> Iterable[Bucket]:
        return map(Bucket.from_index, self.expected[cell])

    def posts(self, bucket: Bucket) -> ReferencePosts | None:
        from scenery_build.mesh.bucket import GREATEST_SAG_M
        from scenery_build.mesh.posts import posts_of
        from scenery_build.mesh.snap_grid import SnapGrid
        from scenery_build.pipeline.tasks import builder_of

        sector = next(sector for sector in self.sectors[bucket.cell] if sector.holds(bucket))
        job = self.jobs[bucket.cell.quad]
        frame, max_error_m = SnapGrid.of(bucket), job.choices.quality.max_error_m
        grids = [np.empty((3, 0))]
        for posts in posts_of(frame, builder_of(job, sector).ground(bucket), max_error_m):
            grids.append(np.reshape([*np.meshgrid(frame.lon(posts.x), frame.lat(posts.y)), posts.height_m], (3, -1)))
        lon, lat, height_m = np.concatenate(grids, axis=1)
        if max_error_m < GREATEST_SAG_M:
            # Where it meets FlightGear's own sea, ours has to sag as that does.
            height_m[height_m == 0] = np.nan
        return ReferencePosts(lon, lat, height_m, self.reported_error_m.get(bucket.number, max_error_m))


def store_reference(store: Store, airports: AirportSettings, folder: Path) -> StoreReference | None:
    """For the cells that were built from what the store holds now; None if there are none."""
    has_coast = any(source.kind == SourceKind.COASTLINE for source in store.sources())
    plan = WorkPlan(store, inland=False)
    coverage, reference, others = Coverage(store.coverage()), StoreReference({}, {}, {}, {}), 0
    job_of = cache(lambda quality, inland: Job.of(store, Choices(quality, airports, inland)))
    for quad in recorded_quads(folder):
        record = read_record(folder, quad)
        if not record.quality or not (record.inland or has_coast):
            continue
        job = reference.jobs[quad] = job_of(record.quality, record.inland)
        asked_for = {*record.buckets, *record.failed}
        for stamp in record.sectors.values():
            if coverage.changes(stamp, job.key):
                others += 1
            elif asked := [number for number in stamp.summary.buckets if number in asked_for]:
                cell = Bucket.from_index(asked[0]).cell
                reference.expected.setdefault(cell, []).extend(asked)
                reference.sectors[cell] = plan.sectors(cell)
        limit_m = record.quality.max_error_m
        reference.reported_error_m |= {
            n: entry.error_m for n, entry in record.buckets.items() if entry.error_m > limit_m
        }
    if others:
        log.warning(
            "%d sectors were built from other data or settings than %s has; their heights are not checked.",
            others,
            store,
        )
    return reference if reference.expected else None
