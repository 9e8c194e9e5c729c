"""`scenery-build ingest`."""

from pathlib import Path
from typing import Any

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import Command, bounds_option, jobs_option
from scenery_build.geometry.grid import Box

_KINDS = ("osm", "coastline", "landcover", "dem", "airports", "patches", "models")

_priority_option = click.option(
    "--priority",
    type=click.IntRange(-1_000_000, 1_000_000),
    default=0,
    metavar="N",
    help="Where sources overlap, the higher wins, and then the finer or more detailed. [default: 0]",
)
_bounds_option = bounds_option("Store only what the tiles of this area need. [default: all of it]")


def _source_options(command: Command) -> Command:
    for add in (
        jobs_option,
        click.option("--name", help="Replace the source of this name, rather than the one from the same path."),
        click.option("--credit", metavar="TEXT", help="The credit that its licence asks for. [default: by file name]"),
        click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)),
    ):
        command = add(command)
    return command


def _placement_options(command: Command) -> Command:
    swap = click.option("--swap-axes", is_flag=True, help="The file has latitude or northing first.")
    crs = click.option("--crs", metavar="CRS", help="Its coordinate system, such as EPSG:32610. [default: the file's]")
    with_both: Command = crs(swap(command))
    return with_both


@click.group()
def ingest() -> None:
    """Read source files into the store.

    A PATH is a file, a folder, or a zip, tar, gzip or bzip2 archive. Ingesting the same path again replaces what it
    gave before. A bad file changes nothing, and the others are still read.
    """


@ingest.command()
@click.option("--rules", type=click.Path(path_type=Path), metavar="FILE", help="Your own table of tags and materials.")
@_placement_options
@_source_options
def osm(**arguments: Any) -> None:
    """Roads, water, land use and buildings, from PBF, XML or Geofabrik's shapefiles.

    Change files (.osc, .osc.gz) that follow an extract are applied to it, in order.

    \b
    Example:
      scenery-build ingest osm hawaii-latest.osm.pbf
      scenery-build ingest osm hawaii.osm.pbf 435.osc.gz 436.osc.gz
    """
    _run("osm", **arguments)


@ingest.command()
@click.option("--water", is_flag=True, help="The polygons are the sea, and the rest of their extent is land.")
@_bounds_option
@_placement_options
@_source_options
def coastline(**arguments: Any) -> None:
    """Land or water polygons.

    \b
    Example:
      scenery-build ingest coastline land-polygons-split-4326.zip
    """
    _run("coastline", **arguments)


@ingest.command()
@click.option(
    "--legend",
    metavar="NAME|FILE",
    help="nlcd, glcc, worldcover, corine, igbp or your own. [default: by file name, else nlcd]",
)
@_priority_option
@_bounds_option
@_placement_options
@_source_options
def landcover(**arguments: Any) -> None:
    """Rasters of land cover classes, or polygons with a material or a class.

    \b
    Example:
      scenery-build ingest landcover --legend worldcover downloads/worldcover/
      scenery-build ingest landcover my-woods.geojson
    """
    _run("landcover", **arguments)


@ingest.command()
@click.option(
    "--unit", type=click.Choice(["m", "ft"], case_sensitive=False), help="Of heights. [default: the file's, or m]"
)
@_priority_option
@_bounds_option
@_placement_options
@_source_options
def dem(**arguments: Any) -> None:
    """Elevation: SRTM, GeoTIFF and whatever else GDAL reads. Voids are filled.

    \b
    Example:
      scenery-build ingest dem N21W158.hgt.zip N21W159.hgt.zip
    """
    _run("dem", **arguments)


@ingest.command()
@_priority_option
@_bounds_option
@_source_options
def airports(**arguments: Any) -> None:
    """Airports and navaids, from apt.dat, nav.dat, DAFIF or OurAirports.

    \b
    Example:
      scenery-build ingest airports apt.dat.gz nav.dat.gz
    """
    _run("airports", **arguments)


@ingest.command()
@click.option("--on-ground", is_flag=True, help="Stand models on the ground, whatever height above the sea they have.")
@_source_options
def models(**arguments: Any) -> None:
    """Models to place, listed in STG files or CSV tables: your own with all their files, and FlightGear's shared ones.

    \b
    Example:
      scenery-build ingest models landmarks.csv
    """
    _run("models", **arguments)


@ingest.command()
@_placement_options
@_source_options
def patches(**arguments: Any) -> None:
    """Your own polygons with a `material` or a `height_m` property, as GeoJSON or a shapefile.

    \b
    Example:
      scenery-build ingest patches my-fixes.geojson
    """
    _run("patches", **arguments)


@ingest.command()
@click.argument("kind", type=click.Choice([*_KINDS, "match"]))
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@pass_context
def remove(context: Context, kind: str, sources: tuple[str, ...]) -> None:
    """Take sources out of the store, by the path that they came from or by their name in `status`.

    \b
    Example:
      scenery-build ingest remove dem N21W158.hgt.zip
    """
    from scenery_build.ingest import run
    from scenery_build.model.sources import SourceKind

    store = context.open_store()
    for source in sources:
        for name in run.remove(store, SourceKind(kind), source):
            click.echo(f"{name}: removed")


@pass_context
def _run(context: Context, /, kind: str, paths: tuple[Path, ...], bounds: tuple[Box, ...] = (), **options: Any) -> None:
    from scenery_build.ingest.claims import claim_by_hand
    from scenery_build.ingest.run import Ingester
    from scenery_build.model.sources import SourceKind
    from scenery_build.settings.sources import IngestOptions

    options["bounds"] = bounds[0].sides() if bounds else None
    store, jobs = context.open_store(create=True), options.pop("jobs")
    report = Ingester(store, jobs).ingest(SourceKind(kind), paths, IngestOptions(**options))
    claim_by_hand(store, report)
    for outcome in report.outcomes:
        click.echo(outcome)
    report.raise_failures()
