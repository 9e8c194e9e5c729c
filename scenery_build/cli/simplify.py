"""The `simplify` command."""

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options
from scenery_build.cli.stage import StageOptions, open_run, stage_options
from scenery_build.geometry.grid import Area


@click.command()
@area_options
@stage_options
@pass_context
def simplify(context: Context, area: Area | None, stage: StageOptions) -> None:
    """Simplify paths, coast and land cover.

    It prints the points before and after. With no area it takes the project file's, or else all that the store holds.

    \b
    Example:
      scenery-build simplify --quad w160n20 --quality fine
    """
    from scenery_build.pipeline import steps

    with open_run(context, context.open_store(), stage) as run:
        run.on_one_edition(lambda attempt: steps.simplify(attempt, attempt.sectors(area or context.project.area)))
        for what in ("paths", "coast", "land cover"):
            before, after = run.report.points.get(what, (0, 0))
            click.echo(f"{what}: {before:,} points before, {after:,} after")
