"""The `scenery-build` command."""

import atexit
import gc
import importlib
import logging
import os
from pathlib import Path
from typing import Any

import click

from scenery_build import __version__
from scenery_build.cli.context import Context
from scenery_build.cli.passwords import without_stray_passwords
from scenery_build.errors import SceneryError, raise_any_interrupt

# Each is the function of that name in the module of that name.
COMMANDS = (
    "init",
    "fetch",
    "build",
    "ingest",
    "simplify",
    "flatten",
    "tile",
    "verify",
    "preview",
    "query",
    "status",
    "diff",
    "package",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"scenery_build.cli.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, without_stray_passwords(args, COMMANDS))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            raise_any_interrupt(error)
            if isinstance(error, SceneryError):
                raise click.ClickException(str(error)) from error
            # pathlib raises even for asking about a path that is too long, or that lies in a closed folder.
            if isinstance(error, OSError) and error.filename:
                message = f"cannot use {error.filename}: {error.strerror}. Check the path and its permissions."
                raise click.ClickException(message) from error
            raise


def _collect_garbage_seldom() -> None:
    """The libraries make a great many objects that live to the end, and looking them over for garbage is slow."""

    def after_start_up(*_: object) -> None:
        gc.set_threshold(100_000)
        gc.callbacks.remove(after_start_up)

    if gc.get_threshold()[0] < 100_000:
        gc.set_threshold(500_000)
        gc.callbacks.append(after_start_up)
        atexit.register(gc.freeze)


@click.group("scenery-build", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--db",
    metavar="STORE",
    envvar="SCENERY_DB",
    help="A GeoPackage path or a postgresql:// URL. [default: $SCENERY_DB, the project file's, or scenery.gpkg]",
)
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The project file. [default: scenery.toml, if there is one]",
)
@click.option("-v", "--verbose", is_flag=True, help="Log each step and each repair.")
@click.option("-q", "--quiet", is_flag=True, help="Log errors only, and show no progress.")
@click.version_option(__version__)
@click.pass_context
def main(ctx: click.Context, db: str | None, config: Path | None, verbose: bool, quiet: bool) -> None:
    """Compile raw map data into FlightGear scenery.

    \b
    Example:
      scenery-build ingest dem N21W158.hgt.zip
      scenery-build ingest coastline land_polygons.shp
      scenery-build tile --quad w160n20
    """
    if verbose and quiet:
        raise click.UsageError("-v and -q contradict each other; give one.")
    # Work is spread over processes, so a BLAS thread pool would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _collect_garbage_seldom()
    logging.basicConfig(format="%(message)s", force=True)
    logging.getLogger("scenery_build").setLevel(logging.DEBUG if verbose else logging.ERROR if quiet else logging.INFO)
    ctx.obj = Context(db, config, quiet)
