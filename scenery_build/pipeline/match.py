"""Stores what the other scenery has along our rim and in our buckets, before any bucket is built.

Our buckets are those that the folder will hold after the run. So one bucket rebuilt inside a finished region is not
joined to anything, and a region that grows has its old rim rebuilt. Scenes do not depend on the match, so they are made
first, and tell which buckets of the area get a tile.
"""

import logging
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import shapely

from scenery_build.errors import SettingsError, StoreError
from scenery_build.formats.scenery_roots import scenery_roots
from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.grid import WORLD, Bucket, Cell
from scenery_build.geometry.sides import SharedSide, rim_of
from scenery_build.ingest.match.inventory import AirportFile, digest_of_files, find_airport_files
from scenery_build.model.features import Layer
from scenery_build.model.joins import join_key
from scenery_build.model.records import AIRPORT
from scenery_build.model.sources import Source, SourceKind
from scenery_build.outputs.record import read_record, recorded_quads
from scenery_build.pipeline import steps, tiles
from scenery_build.pipeline.cache.codec import fingerprint
from scenery_build.pipeline.report import RunReport
from scenery_build.pipeline.run import BuildRun
from scenery_build.pipeline.scope import TileRequest
from scenery_build.runtime.code_digest import code_digest
from scenery_build.runtime.phrases import first_few
from scenery_build.store import Store

log = logging.getLogger(__name__)

SOURCE_NAME = "scenery"
_LISTED_SIDES = 6
# Land counts as going on past a side if it is still there this far beyond.
_BEYOND_DEG = 2e-5


def tile_over_other_scenery(run: BuildRun, request: TileRequest) -> None:
    """Builds the tiles, joined to whatever the request names or the store holds. What fails is in the run's report."""
    area_digest = None
    if request.match or _stored_match(run.store):
        area_digest = run.on_one_edition(lambda attempt: _update_match(attempt, request))

    def tile(attempt: BuildRun) -> None:
        _require_match_of(attempt.store, area_digest)
        tiles.tile(attempt, request)

    run.on_one_edition(tile)
    if run.report.counts["buckets built"] and not request.dry_run and WORLD not in request.area.boxes:
        _warn_of_open_rim(run, request)


def drop_match(store: Store) -> None:
    """For a project that no longer names any other scenery."""
    if _stored_match(store):
        store.remove(SourceKind.MATCH, SOURCE_NAME)
        log.info("Removed the match to other scenery, which the project does not name.")


def _stored_match(store: Store) -> Source | None:
    return next((source for source in store.sources() if source.kind == SourceKind.MATCH), None)


def _update_match(run: BuildRun, request: TileRequest) -> str:
    """Reads the request's folders, if it names any and anything has changed. Returns a digest of our buckets."""
    roots = scenery_roots(request.match)
    if request.out.resolve() in (root.resolve() for root in roots):
        raise SettingsError(f"{request.out} is both the scenery to write and the scenery to match. Give another --out.")
    ours = _our_buckets(run, request)
    area_digest = fingerprint(sorted(ours))
    if roots:
        with run.report.timing("ingest match"):
            airport_files = find_airport_files(roots, _airports_in(run.store, ours))
            depends_on = (
                code_digest("scenery_build.ingest.match.read"),
                run.settings.inland,
                run.store.coverage()[Layer.LAND],
            )
            own = f"{area_digest}-{fingerprint(depends_on, digest_of_files(roots, ours, airport_files))}"
            if not (stored := _stored_match(run.store)) or stored.fingerprint != own:
                _read(run, roots, ours, airport_files, Source(SourceKind.MATCH, SOURCE_NAME, own))
    return area_digest


def _require_match_of(store: Store, area_digest: str | None) -> None:
    """Raises StoreError if the stored match was read for other buckets, whose rim lies elsewhere."""
    if (stored := _stored_match(store)) and stored.fingerprint.partition("-")[0] != area_digest:
        raise StoreError(
            f"{store} holds a match that was read for another area or folder. Give --match again, "
            f"or drop it with `scenery-build ingest remove match {SOURCE_NAME}`."
        )


def _warn_of_open_rim(run: BuildRun, request: TileRequest) -> None:
    """Says where the folder's land ends at a side that is joined to nothing, and so may show a step or the sky."""
    held, land = _held_buckets(request.out), _LandAlongSides(run)
    area_cells = {cell for cell in {bucket.cell for bucket in held} if request.area.holds_whole(cell)}
    inner = {cell for cell in area_cells if all(request.area.holds_whole(c) for c, _ in cell.box.cells_touched())}
    rim = [(own, other) for own, other in rim_of({b for b in held if b.cell not in inner}) if other not in held]
    sides = [
        SharedSide.between(own, other)
        for own, other in rim
        if not request.area.holds(other) and land.share(own, other) and not _is_joined(run.store, own, other)
    ]
    if not sides:
        return
    middles = (side.places(side.length_m / 2) for side in sides)
    places = [f"{side.compass_name} at {lon:g} {lat:g}" for side, (lon, lat) in zip(sides, middles, strict=True)]
    remedy = (
        "The matched scenery has no tile there: fetch it, by flying there with TerraSync on, and build again."
        if _stored_match(run.store)
        else "Give --match with the scenery around it, so that the two meet without a step."
    )
    log.warning("Land ends at the rim of %s: %s. %s", request.out, first_few(places, _LISTED_SIDES), remedy)


class _LandAlongSides:
    """What our coastline has just beyond the sides of buckets."""

    def __init__(self, run: BuildRun) -> None:
        self._run, self._land_of = run, lru_cache(8)(self._read_land)

    def share(self, own: Bucket, other: Bucket) -> float:
        """How much of the side has land going on past it, from 0 to 1."""
        if self._run.settings.inland:
            return 1.0
        side = SharedSide.between(other, own)
        step_deg = side.inward * _BEYOND_DEG
        line = shapely.linestrings([side.box[:2], side.box[2:]])
        line = shapely.transform(line, lambda points: points + ((0, step_deg) if side.is_parallel else (step_deg, 0)))
        land = self._land_of(other.cell)
        on_land = shapely.union_all(shapely.intersection(land[shapely.intersects(land, line)], line))
        return float(round(on_land.length / line.length, 6))

    def _read_land(self, cell: Cell) -> Geometries:
        land = self._run.store.features([Layer.LAND], cell.box.grown(-_BEYOND_DEG, -_BEYOND_DEG)).geometry
        shapely.prepare(land)
        return land


def _our_buckets(run: BuildRun, request: TileRequest) -> set[Bucket]:
    """The scenes' own news is left for the run that builds from them to report."""
    sectors, quiet = run.sectors(request.area), replace(run, report=RunReport())
    scenes = steps.flatten(quiet, sectors)
    run.report.seconds |= quiet.report.seconds
    run.report.counts += quiet.report.counts
    failed = {sector.cell for sector in sectors if sector not in scenes}
    with_land = (Bucket.from_index(number) for _, summary in scenes.values() for number in summary.buckets)
    staying = {
        bucket for bucket in _held_buckets(request.out) if bucket.cell in failed or not request.area.holds(bucket)
    }
    return staying.union(filter(request.area.holds, with_land))


def _held_buckets(out: Path) -> set[Bucket]:
    return {Bucket.from_index(number) for quad in recorded_quads(out) for number in read_record(out, quad).buckets}


def _airports_in(store: Store, ours: Set[Bucket]) -> set[tuple[str, float, float]]:
    records = (record for cell in {bucket.cell for bucket in ours} for _, record in store.records(AIRPORT, cell.box))
    return {(record.ident, record.lon, record.lat) for record in records if Bucket.at(record.lon, record.lat) in ours}


def _is_joined(store: Store, own: Bucket, other: Bucket) -> bool:
    return join_key(own, other) in store.features([Layer.JOIN], SharedSide.between(own, other).box).key


def _read(
    run: BuildRun, roots: Sequence[Path], ours: Set[Bucket], airport_files: list[AirportFile], source: Source
) -> None:
    from scenery_build.formats.scenery_folders import SceneryFolders
    from scenery_build.ingest.match.read import read_match
    from scenery_build.ingest.report import Notes

    notes, land = Notes(), _LandAlongSides(run)
    # Asked before the store is written to, since a transaction cannot be read beside.
    with_sea = {pair for pair in rim_of(ours) if land.share(*pair) < 1}
    with run.store.replacing(source) as writer:
        for features in read_match(SceneryFolders(roots), ours, airport_files, with_sea, notes):
            writer.add([features])
        writer.source = replace(source, credit=notes.credit)
    label = ", ".join(map(str, roots))
    notes.log(label)
    log.info("%s: %s", label, notes)
    run.report.repair_counts.update(notes.repair_counts)
