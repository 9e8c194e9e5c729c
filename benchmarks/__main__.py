"""`python -m benchmarks [ROW...]`: prints Markdown, saves build/bench/ROW.json, and exits 1 on a missed must."""

import dataclasses
import inspect
import json
import os
import platform
import sys
import time

import click

from benchmarks import (
    command_rows,
    density_rows,
    markdown,
    object_rows,
    postgis_rows,
    region_rows,
    scale_rows,
    store_rows,
    ws3_rows,
)
from benchmarks.figures import Failed, NotMeasured, Result
from benchmarks.workspace import WORK, warm_up
from scenery_build.runtime.workers import all_cores

# A row's docstring is printed as its method.
ROWS = {
    "oahu": region_rows.region,
    "sfbay": region_rows.region,
    "andorra": region_rows.region,
    "honolulu": object_rows.honolulu,
    "oahu-objects": object_rows.oahu,
    "liechtenstein": object_rows.liechtenstein,
    "join": region_rows.join,
    "quad-file": region_rows.quad_file,
    "ws3": ws3_rows.ws3,
    "rerun": region_rows.rerun,
    "all-land": scale_rows.all_land,
    "jobs": scale_rows.jobs,
    "ten-times": scale_rows.ten_times,
    "dense-towns": density_rows.dense_towns,
    "crowded-cell": density_rows.crowded_cell,
    "long-river": density_rows.long_river,
    "store-size": store_rows.store_size,
    "ingest-jobs": store_rows.ingest_jobs,
    "osm2pgsql": postgis_rows.osm2pgsql,
    "help": command_rows.help_text,
    "open-quad": command_rows.open_quad,
    "heights": command_rows.heights,
    "commands": command_rows.commands,
    "untuned": region_rows.untuned,
    "cold": region_rows.cold,
    "world": scale_rows.world,
}


def measured(name):
    result = Result(name, inspect.getdoc(ROWS[name]))
    start, load = time.perf_counter(), os.getloadavg()[0]
    try:
        ROWS[name](result)
    except NotMeasured as reason:
        result.not_measured = str(reason)
    except Failed as failure:
        result.failure = str(failure)
    result.notes.append(f"The row took {time.perf_counter() - start:,.0f} s, from a load average of {load:.1f}.")
    return result


def save(result):
    document = dataclasses.asdict(result) | {f"missed_{limit}s": result.missed(limit) for limit in ("must", "aim")}
    (WORK / f"{result.name}.json").write_text(json.dumps(document, indent=1) + "\n")


@click.command(epilog=f"Rows: {', '.join(ROWS)}.")
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
def main(rows):
    """Measure speed and quality against the targets. With no ROW, all of them; the last, world, is by far the longest.

    SCENERY_SHARED names the data and the judges [default: ../shared]. With TERRAGEAR_PREFIX, TerraGear runs too.
    """
    machine = f"{platform.machine()}, {all_cores()} cores, Python {platform.python_version()}"
    click.echo(f"# Benchmarks\n\n{machine}. CPU seconds are user and system time of all processes, start-up included.")
    click.echo("A ratio above 1 is in our favour.\n")
    try:
        warm_up()
    except Failed as failure:
        raise click.ClickException(str(failure)) from failure
    results = []
    for name in rows or ROWS:
        results.append(measured(name))
        save(results[-1])
        click.echo(markdown.section(results[-1]))
    click.echo(markdown.summary(results))
    sys.exit(any(result.failure or result.missed("must") for result in results))


if __name__ == "__main__":
    main()
