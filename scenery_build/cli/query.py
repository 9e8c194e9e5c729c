"""`scenery-build query`."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenery_build.cli.options import Command, json_option, scenery_argument

if TYPE_CHECKING:
    from scenery_build.query import Scenery
    from scenery_build.query.answers import Answer


class _Number(click.ParamType):  # type: ignore[type-arg]
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = click.FLOAT.convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a finite number.", param, ctx)
        return number


_NUMBER = _Number()
_near_option = click.option("--near", nargs=2, type=_NUMBER, metavar="LON LAT", help="Sort by distance from here.")
_radius_option = click.option(
    "--radius", "radius_km", type=_NUMBER, metavar="KM", help="Only those within this distance of --near."
)
_bounds_option = click.option("--bounds", nargs=4, type=_NUMBER, metavar="W S E N", help="Only this area, in degrees.")


@click.group(subcommand_metavar="QUESTION [ARGS]...")
@scenery_argument
def query(folder: Path) -> None:
    """Ask about heights, materials, buildings, obstacles, airports and navaids.

    DIR is a scenery folder or one quad file. Positions are degrees, longitude first.

    \b
    Example:
      scenery-build query scenery elevation -157.92 21.32
      scenery-build query scenery airports --near -157.92 21.32 --radius 30
    """


def _question(**settings: Any) -> Callable[[Callable[..., "Answer"]], Command]:
    """Makes a subcommand of a function that takes the scenery and returns an answer."""

    def register(ask: Callable[..., "Answer"]) -> Command:
        @query.command(context_settings=settings)
        @json_option
        @click.pass_context
        @functools.wraps(ask)
        def command(context: click.Context, /, as_json: bool, **options: Any) -> None:
            from scenery_build.query import open_scenery

            assert context.parent is not None
            try:
                answer = ask(open_scenery(context.parent.params["folder"]), **options)
            except ValueError as error:
                raise click.UsageError(str(error)) from error
            click.echo(answer.json() if as_json else answer.table())

        return command

    return register


@_question()
def info(scenery: "Scenery") -> "Answer":
    """List the quads, with their buckets and triangles. The JSON adds the credits."""
    from scenery_build.query import answers

    return answers.info(scenery)


# Click would take a negative number for an option.
@_question(ignore_unknown_options=True)
@click.argument("degrees", nargs=-1, required=True, type=_NUMBER, metavar="LON LAT [LON LAT]...")
def elevation(scenery: "Scenery", degrees: tuple[float, ...]) -> "Answer":
    """Give the height in metres and the material at each position.

    Both are empty where no bucket is stored: on the open sea, and on land that was not built.
    """
    from scenery_build.query import answers

    if len(degrees) % 2:
        raise click.UsageError("Give a longitude and a latitude for each position.")
    return answers.elevation(scenery, degrees[::2], degrees[1::2])


@_question()
@click.argument("words", nargs=-1, metavar="[KEYWORD]...")
@_near_option
@_radius_option
def airports(
    scenery: "Scenery", words: tuple[str, ...], near: tuple[float, float] | None, radius_km: float | None
) -> "Answer":
    """Find airports by identifier, name or distance."""
    from scenery_build.query import answers

    return answers.airports(scenery, " ".join(words), near, _reach_km(near, radius_km))


def _reach_km(near: tuple[float, float] | None, radius_km: float | None) -> float:
    if radius_km is not None and near is None:
        raise click.UsageError("--radius needs --near LON LAT.")
    return math.inf if radius_km is None else radius_km


@_question()
@_bounds_option
def footprints(scenery: "Scenery", bounds: tuple[float, float, float, float] | None) -> "Answer":
    """List buildings with their heights. The JSON is GeoJSON.

    Base and top are metres above sea level. A building that is mapped in parts has a row for each.
    """
    from scenery_build.query import answers

    return answers.footprints(scenery, bounds)


@_question()
@_near_option
@_radius_option
@_bounds_option
def obstacles(
    scenery: "Scenery",
    near: tuple[float, float] | None,
    radius_km: float | None,
    bounds: tuple[float, float, float, float] | None,
) -> "Answer":
    """Find masts, pylons, turbines and tall buildings.

    Base and top are metres above sea level.
    """
    from scenery_build.query import answers

    if near and bounds:
        raise click.UsageError("Give either --near or --bounds.")
    return answers.obstacles(scenery, near, _reach_km(near, radius_km), bounds)


@_question()
@_near_option
@click.option("--frequency", type=_NUMBER, help="108 to 118 MHz, or else kHz. With --near, gives the nearest station.")
def navaids(scenery: "Scenery", near: tuple[float, float] | None, frequency: float | None) -> "Answer":
    """List navaids, or find the nearest on a frequency."""
    from scenery_build.query import answers

    return answers.navaids(scenery, near, frequency)


@_question()
@click.argument("material")
@_bounds_option
@click.option("--level", type=int, default=0, show_default=True, help="The level of detail, from 0 (finest) to 2.")
def outlines(
    scenery: "Scenery", material: str, bounds: tuple[float, float, float, float] | None, level: int
) -> "Answer":
    """List the polygons of a material. The JSON is GeoJSON."""
    from scenery_build.query import answers

    return answers.outlines(scenery, material, bounds, level)


@_question()
@click.argument("material")
@click.option("--density", "per_km2", type=_NUMBER, required=True, metavar="N", help="Points per square kilometre.")
@_bounds_option
@click.option("--seed", type=int, default=0, show_default=True, help="A seed always gives the same points.")
def scatter(
    scenery: "Scenery", material: str, per_km2: float, bounds: tuple[float, float, float, float] | None, seed: int
) -> "Answer":
    """Give random points on a material, for trees and buildings."""
    from scenery_build.query import answers

    return answers.scatter(scenery, material, per_km2, bounds, seed)
