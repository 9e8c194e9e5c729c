"""`ingest osm` beside osm2pgsql."""

from benchmarks import targets
from benchmarks.figures import Figure, NotMeasured
from benchmarks.process import need_programs, run, scenery_build
from benchmarks.store_rows import large_extract
from benchmarks.workspace import emptied


def postgis_server():
    """A throw-away server on loopback, as a context manager."""
    from tests.support import postgis

    if postgis.server_programs() is None:
        raise NotMeasured(f"{postgis.ABSENT}.")
    return postgis.running_server()


def osm2pgsql(result):
    """`ingest osm` and osm2pgsql, with its default style and in degrees, each once into a new PostGIS database.
    The file is shifted, renumbered copies of Oahu. The server does not sync, and its CPU time is not counted."""
    need_programs("osm2pgsql")
    copies = large_extract()
    with postgis_server() as server:
        with server.database() as url:
            ours = scenery_build(emptied("osm2pgsql"), "--db", url, "ingest", "osm", copies)
        with server.database() as url:
            theirs, _ = run("osm2pgsql", "--latlong", "--database", url, copies)
    result.add(
        targets.OSM2PGSQL.at(ours.wall_s / theirs.wall_s),
        Figure("Wall seconds", peer=theirs.wall_s).at(ours.wall_s),
        Figure("CPU seconds of the client", peer=theirs.cpu_s).at(ours.cpu_s),
        Figure(targets.LABELS["peak_mib"], peer=theirs.peak_mib).at(ours.peak_mib),
        Figure("File size, MB").at(copies.stat().st_size / 1e6),
    )
