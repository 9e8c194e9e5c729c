"""Writes the files beside it, with release 0.1.0: `python -m tests.store.version_1.make PATH/TO/ITS/scenery-build`.

They hold a made-up island, a plane that rises eastward, and must never be written by a later release.
"""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import shapely

from tests.support.ingesting import Workshop
from tests.support.postgis import running_server, server_programs

HERE = Path(__file__).parent


def sources(shop):
    heights = np.tile(np.arange(100, 160, dtype=np.int16), (60, 1))
    heights[30, 30] = -32768
    corners = [(7.03, 46.03), (7.035, 46.03), (7.035, 46.035), (7.03, 46.035)]
    nodes = dict(enumerate([*corners, (7.02, 46.02), (7.03, 46.02), (7.04, 46.02)], 1))
    ways = {
        1: ([5, 6], {"highway": "primary", "name": "Côte Road"}),
        2: ([6, 7], {"highway": "primary", "bridge": "yes"}),
        3: ([1, 2, 3, 4, 1], {"natural": "water"}),
        4: ([5, 6, 1, 5], {"landuse": "reservoir", "covered": "yes"}),
    }
    north, west = 46 + 59.5 / 1200, 7 - 0.5 / 1200
    yield "dem", shop.raster("dem.tif", heights, west, north, 1 / 1200, nodata=-32768)
    yield "landcover", shop.raster("cover.tif", np.full((60, 60), 42, np.uint8), west, north, 1 / 1200)
    yield "coastline", shop.shapefile("land.shp", [shapely.box(7.005, 46.005, 7.045, 46.045)])
    yield "osm", shop.osm("island.osm", nodes, ways)
    yield "patches", shop.geojson("patch.geojson", (shapely.box(7.01, 46.035, 7.015, 46.04), {"height_m": 130}))


def main(command):
    with tempfile.TemporaryDirectory() as folder, running_server() as server, server.database() as url:
        for address in ("scenery.gpkg", url):
            for kind, path in sources(Workshop(Path(folder))):
                ingest = "ingest", kind, "--name", path.name, path
                subprocess.run([command, "--db", address, *ingest], cwd=folder, check=True)
            subprocess.run([command, "--db", address, "tile", "--quad", "e000n40"], cwd=folder, check=True)
        dump = [server_programs() / "pg_dump", "--schema=scenery", "--inserts", "--no-owner", url]
        statements = re.sub(rb"(?m)^\\.*\n", b"", subprocess.check_output(dump))  # psql's own commands
        (HERE / "postgis.sql.gz").write_bytes(gzip.compress(statements, mtime=0))
        (HERE / "scenery.gpkg.gz").write_bytes(gzip.compress(Path(folder, "scenery.gpkg").read_bytes(), mtime=0))
        (quad,) = Path(folder, "scenery", "Quads").iterdir()
        (HERE / quad.name).write_bytes(quad.read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
