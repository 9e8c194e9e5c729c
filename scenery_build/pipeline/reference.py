"""What `verify` checks a folder against when the store that built it is at hand."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from scenery_build.geometry.grid import Bucket, Cell
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind
from scenery_build.outputs.record import read_record, recorded_quads
from scenery_build.pipeline.cache.coverage import Coverage
from scenery_build.pipeline.cache.run_spec import RunSpec
from scenery_build.pipeline.plan import WorkPlan
from scenery_build.settings.build import BuildSettings
from scenery_build.settings.project import Project
from scenery_build.settings.quality import Quality
from scenery_build.store import Store
from scenery_build.verify.reference import ReferencePosts

log = logging.getLogger(__name__)


@dataclass
class StoreReference:
    """Implements verify.reference.Reference."""

    expected: dict[Cell, list[int]]
    sectors: dict[Cell, list[tuple[Sector, RunSpec]]]
    reported_error_m: dict[int, float]  # of the buckets where the triangle budget binds

    def cells(self) -> Iterable[Cell]:
        return self.expected

    def buckets(self, cell: Cell) -> Iterable[Bucket]:
        return map(Bucket.from_index, self.expected[cell])

    def posts(self, bucket: Bucket) -> ReferencePosts | None:
        from scenery_build.mesh.bucket import GREATEST_SAG_M
        from scenery_build.mesh.posts import posts_of
        from scenery_build.mesh.snap_grid import SnapGrid
        from scenery_build.pipeline.builder import builder_of

        sector, spec = next(pair for pair in self.sectors[bucket.cell] if pair[0].holds(bucket))
        frame, max_error_m = SnapGrid.of(bucket), spec.settings.quality.max_error_m
        sources, grids = builder_of(spec, sector).gather("mesh", bucket), [np.empty((3, 0))]
        for posts in posts_of(frame, sources.fit()[1], max_error_m):
            grids.append(np.reshape([*np.meshgrid(frame.lon(posts.x), frame.lat(posts.y)), posts.height_m], (3, -1)))
        lon, lat, height_m = np.concatenate(grids, axis=1)
        if max_error_m < GREATEST_SAG_M:
            # Where it meets FlightGear's own sea, ours has to sag as that does.
            height_m[height_m == 0] = np.nan
        allowed_m = self.reported_error_m.get(bucket.number, max_error_m)
        return ReferencePosts(lon, lat, height_m, allowed_m, sources.dem, sources.rim_profiles)


def store_reference(store: Store, project: Project, folder: Path) -> StoreReference | None:
    """For the sectors that were built from what the store holds now; None if there are none."""
    has_coast = any(source.kind == SourceKind.COASTLINE for source in store.sources())
    plan, digests = WorkPlan(store, inland=False), store.coverage()
    reference, others = StoreReference({}, {}, {}), 0

    @cache
    def run_with(quality: Quality, inland: bool, objects: bool) -> tuple[RunSpec, Coverage]:
        spec = RunSpec.of(store, BuildSettings.of(project, quality=quality, inland=inland, with_objects=objects))
        return spec, Coverage(digests, spec.keys)

    for quad in recorded_quads(folder):
        record = read_record(folder, quad)
        failed = set(record.failed)
        for name, entry in record.sectors.items():
            if not (entry.inland or has_coast):
                continue
            spec, coverage = run_with(entry.quality, entry.inland, entry.with_objects)
            numbers = [*entry.current, *failed.intersection(entry.summary.buckets)]
            if coverage.changes(entry.stamp):
                others += 1
            elif numbers:
                cell = Bucket.from_index(numbers[0]).cell
                reference.expected.setdefault(cell, []).extend(numbers)
                reference.sectors.setdefault(cell, []).extend((s, spec) for s in plan.sectors(cell) if s.name == name)
                errors_m = {number: record.buckets[number].summaries["mesh"].error_m for number in entry.current}
                reference.reported_error_m |= {n: m for n, m in errors_m.items() if m and m > entry.quality.max_error_m}
    if others:
        log.warning(
            "%d sectors were built from other data or settings than %s has; their heights are not checked.",
            others,
            store,
        )
    return reference if reference.expected else None
