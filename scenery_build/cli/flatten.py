"""The `flatten` command."""

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options
from scenery_build.cli.stage import StageOptions, open_run, stage_options
from scenery_build.geometry.grid import Area


@click.command()
@area_options
@stage_options
@pass_context
def flatten(context: Context, area: Area | None, stage: StageOptions) -> None:
    """Settle the heights of water, roads and airports.

    It simplifies first where needed. With no area it takes the project file's, or else all that the store holds.

    \b
    Example:
      scenery-build flatten --bounds 1.25 42.25 1.75 42.75 --inland
    """
    from scenery_build.pipeline import steps

    with open_run(context, context.open_store(), stage) as run:
        area = area or context.project.area
        stamps = run.on_one_edition(lambda attempt: steps.flatten(attempt, attempt.sectors(area)))
        buckets = sum(len(stamp.summary.buckets) for stamp in stamps.values())
        done = run.report.counts["pieces made by flatten"]
        click.echo(
            f"{done:,} sectors flattened, {len(stamps) - done:,} unchanged; they have {buckets:,} buckets with land"
        )
