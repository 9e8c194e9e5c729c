"""Keeps a run from taking away what another store, or another shard, has written to the folder."""

from collections.abc import Collection, Mapping

from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.sectors import Sector
from scenery_build.outputs.folder import QuadFolder
from scenery_build.outputs.record import SectorEntry, read_record
from scenery_build.pipeline.finish import finish_quad
from scenery_build.pipeline.run import BuildRun
from scenery_build.pipeline.scope import TileRequest


def refusal(run: BuildRun, request: TileRequest, folder: QuadFolder, sectors: Mapping[Sector, SectorEntry]) -> str:
    """Why this store may not write to a quad; empty if it may. It takes over another's only by building all of it."""
    quad, record = folder.quad, folder.record
    if record.edition and not run.editions.is_foreign(quad, record.edition):
        return ""
    own = {sector: set(entry.summary.buckets) for sector, entry in sectors.items() if sector.cell.quad == quad}
    for bucket in map(Bucket.from_index, record.buckets):
        has_land = all(bucket.number in numbers for sector, numbers in own.items() if sector.holds(bucket))
        can_build = has_land and run.plan.has_dem(bucket.cell)
        if not can_build or (record.edition and not request.area.holds(bucket)):
            remedy = "Build the whole of that quad" if can_build else "Ingest the sources of both into one store"
            return (
                f"{quad.name} in {folder.out} was built from another store than {run.store}, and this run would lose "
                f"part of it, such as {bucket.folder}/{bucket.number}. {remedy}, or give another --out."
            )
    return ""


def remove_stale_copies(run: BuildRun, request: TileRequest, quads: Collection[Quad]) -> None:
    """Of quads that are now another shard's, which would overwrite the new ones when the folders are merged."""
    for quad in sorted(quads):
        record = read_record(request.out, quad)
        stamps = [entry.stamp for entry in record.sectors.values()]
        stamps += [entry.stamp for entry in record.products.values() if entry.stamp]
        is_current = (record.edition, record.credits) == (run.editions.current(quad), run.credits)
        if run.editions.is_foreign(quad, record.edition) or (is_current and not any(map(run.coverage.changes, stamps))):
            continue
        run.report.counts["buckets removed"] += len(record.buckets)
        if request.dry_run:
            run.report.would_do.append(f"remove {quad.name}: it is out of date, and is another shard's now")
            continue
        folder = QuadFolder(request.out, quad)
        for number in list(folder.record.buckets):
            folder.remove_bucket(number)
        finish_quad(run, folder, ())
