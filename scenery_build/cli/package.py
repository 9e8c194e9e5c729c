"""The `package` command."""

from pathlib import Path

import click

from scenery_build.cli.bar import progress_bar
from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options, jobs_option, scenery_argument
from scenery_build.geometry.grid import Area


@click.command()
@scenery_argument
@area_options
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="packages",
    show_default=True,
    help="The folder for the archives.",
)
@jobs_option
@pass_context
def package(context: Context, folder: Path, area: Area | None, out: Path, jobs: int | None) -> None:
    """Write a zip archive of each quad, with checksums and credits.

    The same scenery always gives the same bytes. An area selects the whole quads that it touches.

    \b
    Example:
      scenery-build package scenery --quad w160n20 -o downloads
    """
    from scenery_build.release.archive import package_quads

    with progress_bar("Packing", quiet=context.quiet) as progress:
        archives = package_quads(folder, out, area=area, jobs=jobs, progress=progress)
    for archive in archives:
        click.echo(f"{archive.path}: {archive.files:,} files, {archive.size_bytes / 1e6:,.1f} MB")
