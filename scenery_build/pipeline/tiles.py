"""The `tile` step: picks the quads, checks before the run, and holds the scenery folder."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from scenery_build.geometry.grid import Area, Cell, Quad
from scenery_build.outputs.record import BUILD_FOLDER, recorded_quads
from scenery_build.pipeline import advice
from scenery_build.pipeline.group import QuadGroup
from scenery_build.pipeline.ownership import remove_stale_copies
from scenery_build.pipeline.run import BuildRun
from scenery_build.pipeline.scope import Scope, TileRequest
from scenery_build.runtime.files import locked
from scenery_build.runtime.phrases import first_few

log = logging.getLogger(__name__)

# Quads go through the stages in groups of about this many cells, which bounds memory and keeps the workers fed.
_CELLS_PER_GROUP = 600


def tile(run: BuildRun, request: TileRequest) -> None:
    """What fails is listed in the run's report."""
    cells = run.cells(request.area)
    own = run.plan.quads_of(request.shard, cells)
    others = {cell.quad for cell in cells} - own
    run.plan.check_elevation([cell for cell in cells if cell.quad in own])
    run.report.quads = sorted(quad.name for quad in own)
    run.report.area = request.area
    advice.warn_of_unknown_airports(run.store, request.area, run.settings.airports)
    waiting = f"Another run is writing to {request.out}; waiting for it to end."
    with nullcontext() if request.dry_run else locked(request.out / BUILD_FOLDER / "lock", waiting):
        recorded, scope = set(recorded_quads(request.out)), Scope(request)
        if not request.dry_run:
            new = own - recorded
            run.plan.check_space(request.out, [cell for cell in cells if cell.quad in new])
            run.editions.remember(own | others | recorded)
        remove_stale_copies(run, request, others & recorded)
        _build(run, request, scope, own | ({cell.quad for cell in request.area.cells()} & recorded) - others, cells)
        while beside := [cell for cell in scope.widen() if cell.quad not in others]:
            names = first_few([cell.name for cell in beside], 1)
            log.info("Checking the buckets beside the area, in %s, so that they still fit.", names)
            boxes = tuple(cell.box for cell in beside)
            _build(run, request, scope, {cell.quad for cell in beside}, run.plan.cells(Area(boxes=boxes)))
        scope.close()
    if run.report.counts["buckets built"] and not request.dry_run:
        advice.warn_of_what_is_left_out(run.store, request.area, run.settings.airports, request.out)


def _build(run: BuildRun, request: TileRequest, scope: Scope, quads: set[Quad], cells: Iterable[Cell]) -> None:
    by_quad: dict[Quad, list[Cell]] = {quad: [] for quad in sorted(quads)}
    for cell in cells:
        by_quad.get(cell.quad, []).append(cell)
    groups = list(_groups(by_quad))
    for number, group in enumerate(groups, 1):
        if len(groups) > 1:
            log.info("Part %d of %d: %s to %s", number, len(groups), min(group).name, max(group).name)
        QuadGroup(run, request, scope, group).build()


def _groups(by_quad: dict[Quad, list[Cell]]) -> Iterator[dict[Quad, list[Cell]]]:
    group: dict[Quad, list[Cell]] = {}
    for quad, cells in by_quad.items():
        group[quad] = cells
        if sum(map(len, group.values())) >= _CELLS_PER_GROUP:
            yield group
            group = {}
    if group:
        yield group
