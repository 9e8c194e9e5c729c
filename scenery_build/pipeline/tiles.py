"""The `tile` stage: picks the quads, checks before the run, and holds the output folder."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext

from scenery_build.geometry.grid import Cell, Quad
from scenery_build.pipeline.finish import Finisher
from scenery_build.pipeline.group import Group, Order
from scenery_build.pipeline.record import BUILD_FOLDER, recorded_quads
from scenery_build.pipeline.stages import Run
from scenery_build.runtime.files import locked

log = logging.getLogger(__name__)

# Quads go through the stages in groups of about this many cells, which bounds memory and keeps the workers fed.
_CELLS_PER_GROUP = 600


def tile(run: Run, order: Order) -> None:
    """What fails is listed in the run's report."""
    finisher, cells = Finisher(run), run.plan.cells(order.area)
    by_quad: dict[Quad, list[Cell]] = defaultdict(list)
    own = run.plan.quads_of(order.shard, cells)
    for cell in cells:
        if cell.quad in own:
            by_quad[cell.quad].append(cell)
    run.plan.check_elevation([cell for some in by_quad.values() for cell in some])
    waiting = f"Another run is writing to {order.out}; waiting for it to end."
    with nullcontext() if order.dry_run else locked(order.out / BUILD_FOLDER / "lock", waiting):
        recorded = recorded_quads(order.out)
        if not order.dry_run:
            run.plan.check_space(order.out, [cell for quad in own.difference(recorded) for cell in by_quad[quad]])
        emptied = {cell.quad for cell in order.area.cells()}.intersection(recorded) - {cell.quad for cell in cells}
        run.report.quads = sorted(quad.name for quad in own)
        if others := sorted({cell.quad for cell in cells}.intersection(recorded) - own):
            log.warning("%s also holds other shards' quads, such as %s.", order.out, others[0].name)
        groups = list(_groups({quad: by_quad[quad] for quad in sorted(own | emptied)}))
        for number, group in enumerate(groups, 1):
            if len(groups) > 1:
                log.info("Part %d of %d: %s to %s", number, len(groups), min(group).name, max(group).name)
            Group(run, order, finisher, group).build()


def _groups(by_quad: dict[Quad, list[Cell]]) -> Iterator[dict[Quad, list[Cell]]]:
    group: dict[Quad, list[Cell]] = {}
    for quad, cells in by_quad.items():
        group[quad] = cells
        if sum(map(len, group.values())) >= _CELLS_PER_GROUP:
            yield group
            group = {}
    if group:
        yield group
