"""Options that several commands share, each defined and checked once."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from scenery_build.geometry.grid import WORLD, Area, Box, Quad

Command = Callable[..., Any]

scenery_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="Processes to use. [default: all cores, or fewer for a small job]"
)
match_option = click.option(
    "--match",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Other scenery that ours is laid over, such as TerraSync. Repeatable, in FlightGear's order.",
)


def _quads(_context: click.Context, _option: click.Parameter, names: tuple[str, ...]) -> tuple[Quad, ...]:
    try:
        return tuple(map(Quad.named, names))
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _bounds(_context: click.Context, _option: click.Parameter, sides: tuple[float, ...] | None) -> tuple[Box, ...]:
    try:
        return (Box.checked(*sides),) if sides else ()
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def bounds_option(help_text: str) -> Callable[[Command], Command]:
    """Adds --bounds, whose value is a tuple of one checked box, or of none."""
    return click.option("--bounds", nargs=4, type=float, metavar="W S E N", callback=_bounds, help=help_text)


def area_options(command: Command) -> Command:
    """Adds --quad, --bounds and --world, and passes them on as `area`: None if none was given."""

    @click.option("--quad", multiple=True, metavar="NAME", callback=_quads, help="A quad, such as w160n20. Repeatable.")
    @bounds_option("An area, in degrees.")
    @click.option("--world", is_flag=True, help="The whole globe.")
    @functools.wraps(command)
    def with_area(*arguments: Any, quad: tuple[Quad, ...], bounds: tuple[Box, ...], world: bool, **options: Any) -> Any:
        boxes = (WORLD,) if world else bounds
        return command(*arguments, area=Area(quad, boxes) if quad or boxes else None, **options)

    return with_area
