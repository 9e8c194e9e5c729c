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
@click.option("--name", help="Write one archive for pilots, NAME.zip, with a note on installing it.")
@click.option("--with-quad-files", is_flag=True, help="With --name: pack Quads/ too, which FlightGear does not read.")
@jobs_option
@pass_context
def package(
    context: Context,
    folder: Path,
    area: Area | None,
    out: Path,
    name: str | None,
    with_quad_files: bool,
    jobs: int | None,
) -> None:
    """Pack scenery as zip archives, with your own files, checksums and credits.

    Without --name, each quad gets an archive. The same scenery always gives the same bytes. An area selects the whole
    quads that it touches.

    \b
    Example:
      scenery-build package scenery --name oahu -o downloads
    """
    from scenery_build.release.packs import package_named, package_quads

    if name is not None:
        archives = [package_named(folder, out, name, area=area, with_quad_files=with_quad_files)]
    else:
        with progress_bar("Packing", quiet=context.quiet) as progress:
            archives = package_quads(folder, out, area=area, jobs=jobs, progress=progress)
    for archive in archives:
        click.echo(f"{archive.path}: {archive.files:,} files, {archive.size_bytes / 1e6:,.1f} MB")
