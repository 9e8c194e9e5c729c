"""`scenery-build preview`."""

import math
from pathlib import Path
from typing import Any

import click

from scenery_build.cli.options import area_options, scenery_argument
from scenery_build.geometry.grid import BUCKET_NUMBER_LIMIT, Area, Bucket

_OPTIONS_BY_SUFFIX = {
    ".png": {"size", "texture"},
    ".kml": {"faults"},
    ".kmz": {"faults"},
    ".glb": {"max_triangles"},
    ".html": {"max_triangles", "faults"},
}


def _bucket(_context: click.Context, _option: click.Parameter, number: int | None) -> Bucket | None:
    if number is None:
        return None
    bucket = Bucket.from_index(number % BUCKET_NUMBER_LIMIT)
    if Bucket.at(*bucket.centre).number != number:
        raise click.BadParameter(f"{number} is not a bucket's number; give the name of its .stg file, such as 367568")
    return bucket


@click.command(short_help="Draw scenery as a map, KML, a 3D model or a 3D viewer.")
@scenery_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Its suffix picks the kind of preview.",
)
@area_options
@click.option("--bucket", type=int, metavar="NUMBER", callback=_bucket, help="One bucket, such as 367568.")
@click.option("--title", help="[default: the folder's name and the area]")
@click.option(
    "--size", type=click.IntRange(64, 8192), metavar="PIXELS", help=".png: the map's longer side. [default: 2000]"
)
@click.option(
    "--texture",
    type=click.FloatRange(0.01, 1e6),
    metavar="METRES",
    help=".png: not a map but a georeferenced ground texture, with pixels of this size.",
)
@click.option(
    "--max-triangles",
    type=click.IntRange(1000, 20_000_000),
    metavar="N",
    help=".glb, .html: take the finest level of detail within about this many. [default: 5000000, 2000000]",
)
@click.option(
    "--faults/--no-faults",
    default=None,
    help=".kml, .kmz, .html: run verify and mark what it finds. [default: if the area is small]",
)
def preview(
    folder: Path, output: Path, area: Area | None, bucket: Bucket | None, title: str | None, **given: Any
) -> None:
    """Draw the scenery in DIR, or an area of it, from its quad files. Prints the files that it writes.

    \b
      .png        a shaded map with a legend, or ground textures
      .kml .kmz   coast, roads, water, land cover and airports for Google Earth
      .glb        the mesh, for Blender and game engines
      .html       a 3D viewer that works offline

    \b
    Example:
      scenery-build preview scenery -o map.png
      scenery-build preview scenery -o honolulu.html --bounds -158 21.25 -157.75 21.375
    """
    given = {name: value for name, value in given.items() if value is not None}
    suffix = output.suffix.lower()
    if suffix not in _OPTIONS_BY_SUFFIX:
        raise click.BadParameter(f"{output.name} must end in one of {', '.join(_OPTIONS_BY_SUFFIX)}", param_hint="-o")
    if misplaced := sorted(given.keys() - _OPTIONS_BY_SUFFIX[suffix]):
        raise click.UsageError(f"--{misplaced[0].replace('_', '-')} does not apply to a {suffix} file.")
    if {"size", "texture"} <= given.keys():
        raise click.UsageError("--size is for a map and --texture for a ground texture; give one.")
    if math.isnan(given.get("texture", 1)):
        raise click.BadParameter("give a number of metres", param_hint="--texture")
    if bucket:
        area = Area(area.quads, (*area.boxes, bucket.box)) if area else Area(boxes=(bucket.box,))

    from scenery_build.preview.run import write_preview

    for path in write_preview(folder, output, area, title=title, **given):
        click.echo(path)
