"""The `build` command."""

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options
from scenery_build.cli.stage import StageOptions, open_run, stage_options
from scenery_build.cli.tile import OutputOptions, output_options, tile_and_summarise, tile_request
from scenery_build.errors import SceneryError, SettingsError
from scenery_build.geometry.grid import Area


@click.command()
@area_options
@output_options
@stage_options
@click.option("--no-verify", is_flag=True, help="Stop after the tiles are written.")
@pass_context
def build(
    context: Context,
    area: Area | None,
    output: OutputOptions,
    stage: StageOptions,
    no_verify: bool,
) -> None:
    """Do all that the project file names, from ingest to verify.

    What is unchanged since the last run is skipped.

    \b
    Example:
      scenery-build --config oahu.toml build
    """
    from scenery_build.cli.verify import check_folder, print_report
    from scenery_build.ingest.claims import settle_project
    from scenery_build.ingest.run import Ingester
    from scenery_build.pipeline.match import drop_match
    from scenery_build.settings.project import PROJECT_FILE

    if not context.project.sources:
        path = context.config or PROJECT_FILE
        if not path.exists():
            raise SettingsError(f"{path} is missing. `scenery-build init` or `scenery-build fetch` writes one.")
        raise SettingsError(f"{path} names no source. Add a [[source]] table to it, with a `kind` and its `paths`.")
    request = tile_request(context, area, output)
    with open_run(context, context.open_store(create=True), stage, output.no_objects) as run:
        ingester, reports = Ingester(run.store, stage.jobs), []
        for source in context.project.sources:
            with run.report.timing(f"ingest {source.kind}"):
                reports.append(report := ingester.ingest(source.kind, source.paths, source.options))
            run.report.errors += map(str, report.failures)
            for outcome in report.outcomes:
                click.echo(str(outcome))
                run.report.repair_counts.update(outcome.notes.repair_counts if outcome.notes else {})
        settle_project(run.store, context.config or PROJECT_FILE, reports)
        if not request.match:
            drop_match(run.store)
        tile_and_summarise(run, request)
        if not no_verify and run.report.counts["triangles"]:
            with run.report.timing("verify"):
                verdict = check_folder(context, request.out, request.area, stage.jobs, run.store, request.match)
            print_report(verdict)
            if not verdict.passed:
                raise SceneryError(f"{request.out} has the faults listed above.")
