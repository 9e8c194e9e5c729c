"""Writes the island's files, and the project file that builds them."""

import shlex
from pathlib import Path

from scenery_build.demo import dafif, island, layers, osm
from scenery_build.errors import OutputError
from scenery_build.runtime.files import write_atomically
from scenery_build.settings.project import PROJECT_FILE, Project

_FIRST_LINE = "# A made-up island, written by `python -m scenery_build.demo`.\n"
_PROJECT = f"""{_FIRST_LINE}
[area]
bounds = [-70.75, 30.375, -70.25, 30.625]

# FlightGear has no such airport, so it needs our record.
[airports.sources.of.{dafif.ICAO}]
simulator_record = true

[[source]]
kind = "dem"
paths = ["data/{layers.HGT_NAME}"]
credit = "Made up for the scenery-build demo"

[[source]]
kind = "coastline"
paths = ["data/land_polygons.shp"]
credit = "Made up for the scenery-build demo"

[[source]]
kind = "landcover"
paths = ["data/nlcd.tif"]
legend = "nlcd"
credit = "Made up for the scenery-build demo"

[[source]]
kind = "osm"
paths = ["data/island.osm"]
credit = "Made up for the scenery-build demo"

[[source]]
kind = "airports"
paths = ["data/DAFIFT"]
credit = "Made up for the scenery-build demo"
"""


def write_demo(folder: Path) -> Path:
    """Returns the project file's path. It replaces an earlier demo, but no other project."""
    project, data = folder / PROJECT_FILE, folder / "data"
    if project.exists() and not project.read_bytes().startswith(_FIRST_LINE.encode()):
        raise OutputError(f"{project} is another project's. Give the demo a folder of its own.")
    terrain = island.Terrain()
    layers.write_hgt(data / layers.HGT_NAME, terrain)
    layers.write_land_cover(data / "nlcd.tif", terrain)
    layers.write_land(data / "land_polygons.shp")
    osm.write_osm(data / "island.osm")
    dafif.write_dafif(data / "DAFIFT")
    write_atomically(project, _PROJECT.encode())
    return project


def flight_command(folder: Path) -> str:
    """The shell command that starts FlightGear on the island's runway."""
    scenery = folder.absolute() / Project().out
    options = [f"--fg-scenery={scenery}", f"--airport={dafif.ICAO}", f"--runway={dafif.RUNWAY}"]
    return shlex.join(["fgfs", *options, "--disable-terrasync", "--timeofday=noon"])
