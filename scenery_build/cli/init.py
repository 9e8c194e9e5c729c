"""The `init` command."""

import os

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options
from scenery_build.errors import OutputError
from scenery_build.geometry.grid import Area
from scenery_build.runtime.files import write_atomically


@click.command()
@area_options
@pass_context
def init(context: Context, area: Area | None) -> None:
    """Write a commented project file.

    It is scenery.toml, or the file that --config names. An existing file is never replaced.

    \b
    Example:
      scenery-build init --quad w160n20
    """
    from scenery_build.settings.project import PROJECT_FILE
    from scenery_build.settings.template import project_text

    path = context.config or PROJECT_FILE
    if os.path.lexists(path):
        raise OutputError(f"{path} exists already. Edit it, or name another file with --config.")
    write_atomically(path, project_text(area).encode())
    click.echo(f"Wrote {click.format_filename(path)}. Name your sources in it, then run `scenery-build build`.")
