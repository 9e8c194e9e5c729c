"""The size of the store, and `ingest` on two cores."""

import sqlite3
import zipfile
from contextlib import closing

from benchmarks import targets
from benchmarks.figures import NotMeasured
from benchmarks.judges import shared
from benchmarks.process import need_programs, python, scenery_build
from benchmarks.workspace import BUILD, WORK, built, emptied
from scenery_build.runtime.workers import all_cores

_OSM_COPIES = 34  # of 3.2 MB each
_DEM_COPIES = 40
_HGT_REGIONS = ("oahu", "sfbay", "andorra", "liechtenstein", "capecod")


def large_extract():
    """The path of a PBF of over 100 MB: shifted, renumbered copies of Oahu."""
    need_programs("osmium")
    copies = WORK / f"oahu-{_OSM_COPIES}-times-sorted.osm.pbf"
    if not copies.exists():
        python("-m", "benchmarks.osm_copies", shared("data/oahu/oahu.osm.pbf"), copies, _OSM_COPIES)
    return copies


def _bare_bytes(path):
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def store_size(result):
    """Oahu's GeoPackage after `build`; and for each region's `.hgt` files, the pages that `dem` takes in a new one."""
    result.add(targets.STORE_SIZE.at((built("oahu", BUILD)[0] / "scenery.gpkg").stat().st_size / 1e6))
    ratios = []
    for region in _HGT_REGIONS:
        files, folder = sorted(shared(f"data/{region}").glob("*.hgt*")), emptied("store-size")
        scenery_build(folder, "ingest", "dem", *files)
        with closing(sqlite3.connect(folder / "scenery.gpkg")) as store:
            (stored,) = store.execute("SELECT sum(pgsize) FROM dbstat WHERE name = 'dem'").fetchone()
        ratios.append(stored / sum(map(_bare_bytes, files)))
        result.detail("Region", region, {"Stored MB": stored / 1e6, "Over the bare files": ratios[-1]})
    result.add(targets.STORED_ELEVATION.at(max(ratios)))


def ingest_jobs(result):
    """Wall time of `ingest` into a new GeoPackage with one job and with two, once each.
    The files are a zipped one-second SRTM tile under 40 names, and 34 copies of Oahu in one PBF."""
    if all_cores() < 2:
        raise NotMeasured("this machine has one core.")
    with zipfile.ZipFile(shared("data/oahu/N21W158.hgt.zip")) as archive:
        heights, tiles = archive.read("N21W158.hgt"), emptied("ingest-tiles")
    for east in range(_DEM_COPIES):
        with zipfile.ZipFile(tiles / f"{east}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(f"N21E{east:03}.hgt", heights)
    for figure, kind, path in ((targets.INGEST_FILES, "dem", tiles), (targets.INGEST_PBF, "osm", large_extract())):
        costs = [scenery_build(emptied("ingest-jobs"), "ingest", kind, path, "--jobs", jobs) for jobs in (1, 2)]
        result.add(figure.at(costs[0].wall_s / costs[1].wall_s))
        for jobs, cost in enumerate(costs, 1):
            result.detail("Run", f"`ingest {kind} --jobs {jobs}`", cost.columns())
