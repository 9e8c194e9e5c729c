"""The `tile` command."""

import functools
import logging
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import Command, area_options, match_option
from scenery_build.cli.stage import StageOptions, open_run, stage_options
from scenery_build.cli.verify import budget_notice
from scenery_build.errors import SettingsError
from scenery_build.geometry.grid import Area
from scenery_build.outputs import DEFAULT_FORMATS, FORMATS

if TYPE_CHECKING:
    from scenery_build.pipeline.run import BuildRun
    from scenery_build.pipeline.scope import TileRequest

log = logging.getLogger(__name__)


def _shard(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text or "1/1")
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not a shard such as 2/3, which count from 1.")
    return int(match[1]), int(match[2])


@dataclass(frozen=True)
class OutputOptions:
    out: Path | None
    formats: tuple[str, ...]
    no_objects: bool
    match: tuple[Path, ...]
    shard: tuple[int, int]


def output_options(command: Command) -> Command:
    """Adds the options of OutputOptions, and passes them on as `output`."""

    @click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Where to write. [default: scenery]",
    )
    @click.option(
        "--format",
        "formats",
        type=click.Choice(list(FORMATS)),
        multiple=True,
        help=f"What to write. Repeatable. [default: {' and '.join(DEFAULT_FORMATS)}]",
    )
    @click.option("--no-objects", is_flag=True, help="Build only terrain and airports.")
    @match_option
    @click.option("--shard", metavar="I/N", callback=_shard, help="Build the I-th of N shares of the quads.")
    @functools.wraps(command)
    def with_output(*arguments: Any, **options: Any) -> Any:
        output = OutputOptions(**{field.name: options.pop(field.name) for field in fields(OutputOptions)})
        return command(*arguments, output=output, **options)

    return with_output


@click.command()
@area_options
@output_options
@stage_options
@click.option("--dry-run", is_flag=True, help="Say what would be built and why, and write no scenery.")
@pass_context
def tile(context: Context, area: Area | None, output: OutputOptions, stage: StageOptions, dry_run: bool) -> None:
    """Build the scenery of an area.

    It simplifies and flattens first where needed, and builds only the buckets that are out of date.

    \b
    Example:
      scenery-build tile --quad w160n20 --out scenery
    """
    request = tile_request(context, area, output, dry_run)
    with open_run(context, context.open_store(), stage, output.no_objects) as run:
        tile_and_summarise(run, request)


def tile_request(context: Context, area: Area | None, output: OutputOptions, dry_run: bool = False) -> "TileRequest":
    """From the command line, and the project file where that is silent."""
    from scenery_build.pipeline.plan import Shard
    from scenery_build.pipeline.scope import TileRequest

    project = context.project
    if not (area := area or project.area):
        raise click.UsageError("Give an area: --quad NAME, --bounds W S E N or --world; or [area] in the project file.")
    if unknown := [name for name in project.formats or () if name not in FORMATS]:
        raise SettingsError(
            f"{context.config or 'scenery.toml'}: `formats` cannot hold {unknown[0]!r}. "
            f"The choices are {', '.join(FORMATS)}."
        )
    formats = output.formats or project.formats or DEFAULT_FORMATS
    return TileRequest(
        area, output.out or project.out, formats, Shard(*output.shard), dry_run, output.match or project.match
    )


def tile_and_summarise(run: "BuildRun", request: "TileRequest") -> None:
    """Builds the request, and prints what was built or, in a dry run, what would be."""
    from scenery_build.pipeline.match import tile_over_other_scenery

    tile_over_other_scenery(run, request)
    report, counts = run.report, run.report.counts
    for line in sorted(report.would_do):
        click.echo(line)
    for bucket, omissions in sorted(report.omissions.items()):
        log.warning("%s", budget_notice(bucket, omissions))
    built, removed = ("to build", "to remove") if request.dry_run else ("built", "removed")
    summary = f"{counts['buckets built']:,} buckets {built}, {counts['buckets unchanged']:,} unchanged"
    summary += f", {counts['buckets removed']:,} {removed}" * bool(counts["buckets removed"])
    summary += f", {counts['buckets failed']:,} failed" * bool(counts["buckets failed"])
    summary += f", {len(report.omissions):,} cut down to the budget" * bool(report.omissions)
    if counts["triangles"] and not request.dry_run:
        summary += f": {counts['triangles']:,} triangles within {report.max_error_m:.1f} m of the ground, "
        summary += (
            f"{counts['bytes written'] / 1e6:,.1f} MB written to {request.out} in {sum(report.seconds.values()):.1f} s"
        )
    click.echo(summary)
    if report.objects and not request.dry_run:
        click.echo(f"Objects: {', '.join(f'{count:,} {name}' for name, count in sorted(report.objects.items()))}")
    if (
        not (counts["buckets built"] or counts["buckets unchanged"] or report.failures or report.errors)
        and request.shard.of == 1
    ):
        log.warning("There is no land in that area. `scenery-build status` shows what the store covers.")
