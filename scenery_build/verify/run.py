"""Checks a scenery folder: cell by cell in the workers, and the seams between cells as their results come in."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scenery_build.formats.scenery_folders import SceneryFolders
from scenery_build.geometry.grid import ROWS_PER_DEGREE, Area, Bucket, Cell
from scenery_build.runtime.progress import Advance
from scenery_build.runtime.workers import results_in_order
from scenery_build.verify.faces import check_faces
from scenery_build.verify.frontier import Frontier
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.join import check_joins
from scenery_build.verify.listing import listed_buckets, listed_cells, require_scenery, stg_name
from scenery_build.verify.objects import check_objects
from scenery_build.verify.omissions import recorded_omissions
from scenery_build.verify.quads import check_quad_files
from scenery_build.verify.reference import Reference
from scenery_build.verify.report import FaultKind, VerifyReport
from scenery_build.verify.rim import OTHER_TILE, OUR_TILE, SEA, UNJUDGED, TileMap
from scenery_build.verify.seams import NO_SEAMS, Seams, join_seams, seams_of
from scenery_build.verify.tile import LoadedTile, load_tile
from scenery_build.verify.ws3 import check_ws3

BATCH_TRIANGLES = 30_000
# With fewer cells than this, each row of buckets is a task of its own, so that all cores have work.
FEW_CELLS = 16


class _Task(NamedTuple):
    cell: Cell
    rows: range
    expected: bool  # the reference has something to say of this cell


class _Outcome(NamedTuple):
    report: VerifyReport
    states: dict[Bucket, int]
    joined_to: set[Bucket]  # other scenery's buckets beside them
    seams: Seams


def verify_folder(
    folder: Path,
    *,
    jobs: int | None = None,
    reference: Reference | None = None,
    area: Area | None = None,
    progress: Advance | None = None,
    match: Sequence[Path] = (),
) -> VerifyReport:
    """With an area, only its buckets are read, and their borders with the rest are not judged.

    `match` names other scenery that the folder is laid over, and to which its rim must be joined.
    """
    require_scenery(folder)
    others = SceneryFolders(match)
    judged: set[Bucket] = set()
    report = VerifyReport()
    tasks = _tasks(listed_cells(folder, report), reference, area)
    tiles = _tile_map(area)
    frontier = Frontier(tiles, report)
    outcomes = results_in_order(functools.partial(_check, folder, reference, area), tasks, jobs, progress)
    south = None
    for outcome, task in zip(outcomes, tasks, strict=True):
        if south not in (None, task.cell.south):
            frontier.settle(task.cell.south)
        south = task.cell.south
        report.absorb(outcome.report)
        for bucket, state in outcome.states.items():
            tiles.mark(bucket.box, state)
        for bucket in outcome.joined_to:
            tiles.mark_other_scenery(bucket)
        if match:
            judged.update(bucket for bucket, state in outcome.states.items() if state != UNJUDGED)
        frontier.add(outcome.seams)
    frontier.settle(math.inf)
    if judged:
        check_joins(SceneryFolders([folder]), others, judged, report)
    check_objects(folder, area, jobs, report)
    check_ws3(folder, area, jobs, report)
    check_quad_files(folder, area, jobs, report)
    report.omissions = recorded_omissions(folder, area)
    report.faults.sort()
    report.doubts.sort()
    return report


def _tasks(cells: set[Cell], reference: Reference | None, area: Area | None) -> list[_Task]:
    expected = set(reference.cells()) if reference else set()
    cells = (cells | expected).intersection(area.cells()) if area else cells | expected
    step = 1 if len(cells) < FEW_CELLS and not reference else ROWS_PER_DEGREE
    return [
        _Task(cell, range(row, row + step), cell in expected)
        for cell in sorted(cells, key=lambda cell: (cell.south, cell.west))
        for row in range(0, ROWS_PER_DEGREE, step)
    ]


def _tile_map(area: Area | None) -> TileMap:
    tiles = TileMap(UNJUDGED if area else SEA)
    if area:
        for quad in area.quads:
            for cell in quad.cells():
                tiles.mark(cell.box, SEA)
        for box in area.boxes:
            for part, _ in box.parts():
                tiles.mark(part, SEA)
    return tiles


def _check(root: Path, reference: Reference | None, area: Area | None, task: _Task) -> _Outcome:
    def in_task(bucket: Bucket) -> bool:
        row = round((bucket.south - task.cell.south) * ROWS_PER_DEGREE)
        return row in task.rows and (area is None or area.holds(bucket))

    report, seams = VerifyReport(), NO_SEAMS
    states: dict[Bucket, int] = {}
    joined_to: set[Bucket] = set()
    expected = set(filter(in_task, reference.buckets(task.cell))) if reference and task.expected else set()
    # Of the tasks that share a cell, the first reports its stray files.
    buckets = filter(in_task, listed_buckets(root, task.cell, report if 0 in task.rows else VerifyReport()))
    for ground in _in_batches((load_tile(root, bucket, report) for bucket in buckets), states, joined_to):
        report.totals.update(tiles=len(ground.buckets), triangles=len(ground.triangles))
        seams = join_seams([seams, seams_of(ground, check_faces(ground, report))], report)
        if reference and expected:
            from scenery_build.verify.heights import check_heights  # it loads numba

            check_heights(ground, reference, expected, report)
    for bucket in sorted(expected - states.keys()):
        report.add(FaultKind.MISSING_TILE, *bucket.centre, stg_name(bucket), "there is land here, but no tile")
    return _Outcome(report, states, joined_to, seams)


def _in_batches(
    tiles: Iterable[LoadedTile], states: dict[Bucket, int], joined_to: set[Bucket]
) -> Iterator[GroundTriangles]:
    """The ground of the tiles that loaded. Notes the joins and the state of each bucket not left to the sea."""
    batch, triangles = [], 0
    for tile in tiles:
        if not tile.whole:
            states[tile.bucket] = UNJUDGED
        elif tile.files:
            states[tile.bucket] = OUR_TILE if tile.ours else OTHER_TILE
            joined_to.update(tile.joined_to)
            batch.append(tile)
            triangles += sum(len(surface.triangles) for file in tile.files for surface in file.btg.surfaces)
        if triangles >= BATCH_TRIANGLES:
            yield GroundTriangles.of(batch)
            batch, triangles = [], 0
    if batch:
        yield GroundTriangles.of(batch)
