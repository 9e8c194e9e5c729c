"""The `tile` command."""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import Command, area_options
from scenery_build.cli.stage import StageOptions, running, stage_options
from scenery_build.geometry.grid import Area

if TYPE_CHECKING:
    from scenery_build.pipeline.group import Order
    from scenery_build.pipeline.stages import Run

log = logging.getLogger(__name__)


def _shard(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text or "1/1")
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not a shard such as 2/3, which count from 1.")
    return int(match[1]), int(match[2])


def output_options(command: Command) -> Command:
    out = click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Where to write. [default: scenery]",
    )
    only = click.option("--format", "only", type=click.Choice(["btg", "quad"]), help="Write one. [default: both]")
    shard = click.option("--shard", metavar="I/N", callback=_shard, help="Build the I-th of N shares of the quads.")
    return out(only(shard(command)))


@click.command()
@area_options
@output_options
@stage_options
@click.option("--dry-run", is_flag=True, help="Say what would be built and why, and write no scenery.")
@pass_context
def tile(
    context: Context,
    area: Area | None,
    out: Path | None,
    only: str | None,
    shard: tuple[int, int],
    stage: StageOptions,
    dry_run: bool,
) -> None:
    """Build the scenery of an area.

    It simplifies and flattens first where needed, and builds only the buckets that are out of date.

    \b
    Example:
      scenery-build tile --quad w160n20 --out scenery
    """
    order = order_of(context, area, out, only, shard, dry_run)
    with running(context, context.open_store(), stage) as run:
        tile_and_summarise(run, order)


def order_of(
    context: Context,
    area: Area | None,
    out: Path | None,
    only: str | None,
    shard: tuple[int, int],
    dry_run: bool = False,
) -> "Order":
    from scenery_build.pipeline.group import Order
    from scenery_build.pipeline.plan import Shard

    project = context.project
    if not (area := area or project.area):
        raise click.UsageError("Give an area: --quad NAME, --bounds W S E N or --world; or [area] in the project file.")
    return Order(area, out or project.out, (only,) if only else project.formats, Shard(*shard), dry_run)


def tile_and_summarise(run: "Run", order: "Order") -> None:
    from scenery_build.pipeline import tiles

    tiles.tile(run, order)
    report, counts = run.report, run.report.counts
    for line in sorted(report.would_do):
        click.echo(line)
    for bucket, error_m in sorted(report.over_budget.items()):
        log.warning("Bucket %d met its triangle budget at an error of %.1f m.", bucket, error_m)
    built, removed = ("to build", "to remove") if order.dry_run else ("built", "removed")
    summary = f"{counts['buckets built']:,} buckets {built}, {counts['buckets unchanged']:,} unchanged"
    summary += f", {counts['buckets removed']:,} {removed}" * bool(counts["buckets removed"])
    summary += f", {counts['buckets failed']:,} failed" * bool(counts["buckets failed"])
    if counts["triangles"] and not order.dry_run:
        summary += f": {counts['triangles']:,} triangles within {report.max_error_m:.1f} m of the ground, "
        summary += (
            f"{counts['bytes written'] / 1e6:,.1f} MB written to {order.out} in {sum(report.seconds.values()):.1f} s"
        )
    click.echo(summary)
    if not (counts["buckets built"] or counts["buckets unchanged"] or report.failures) and order.shard.of == 1:
        log.warning("There is no land in that area. `scenery-build status` shows what the store covers.")
