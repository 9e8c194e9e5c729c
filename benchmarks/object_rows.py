"""Rows that measure buildings, bridges and obstacles."""

import shutil

import osmium

from benchmarks import targets
from benchmarks.figures import Failed
from benchmarks.judges import audit_objects, shared, yardstick_s
from benchmarks.process import median, scenery_build
from benchmarks.regions import REGIONS
from benchmarks.workspace import BUILD, REPEATS, ingest_commands, new_project

_HONOLULU = ("--bounds", -157.875, 21.25, -157.75, 21.375)
_BUILD_WITH_OBJECTS = (*BUILD, "--format", "btg")


def honolulu(result):
    """Bucket 367569 from a filled store into an empty folder, `tile --format btg` with and without `--no-objects`:
    medians of three. The peer is osm2city of May 2021, whose time leaves out its database and its height look-ups."""
    folder = new_project("oahu", "honolulu")
    for command in (*ingest_commands(folder).values(), ("flatten", *_HONOLULU)):
        scenery_build(folder, *command)

    def tiled(*options):
        shutil.rmtree(folder / "scenery", ignore_errors=True)
        return scenery_build(folder, "tile", "--format", "btg", *_HONOLULU, *options)

    bare, whole = (median([tiled(*options) for _ in range(REPEATS)]) for options in (["--no-objects"], []))
    result.add(_scaled(targets.OBJECTS_ADD).at(whole.cpu_s - bare.cpu_s))
    figures = _audited(result, "oahu", folder, with_peer=True)
    result.add(targets.OBJECT_BYTES.at(figures["bytes"]))


def oahu(result):
    """All Oahu with objects, `build --format btg --no-verify` from raw files: the median of three."""
    folder, cost = _built("oahu")
    result.add(_scaled(targets.OAHU_WITH_OBJECTS).at(cost.cpu_s))
    _audited(result, "oahu", folder)


def liechtenstein(result):
    """Liechtenstein with objects, `build --format btg --no-verify` from raw files: the median of three."""
    folder, cost = _built("liechtenstein")
    result.detail("Run", "`build`", cost.columns())
    _audited(result, "liechtenstein", folder)


def _built(region):
    costs = [scenery_build(folder := new_project(region, "objects"), *_BUILD_WITH_OBJECTS) for _ in range(REPEATS)]
    return folder, median(costs)


def _scaled(figure):
    return figure.scaled(yardstick_s() / targets.RECORDED_YARDSTICK_S)


def _audited(result, region, folder, with_peer=False):
    (osm,) = REGIONS[region].paths(shared("data"), "osm")
    figures = audit_objects(folder / "scenery", osm)
    if figures["missing_files"]:
        raise Failed(f"{figures['missing_files']} files that Objects/ names are missing in {folder}.")
    result.add(*(figure.at(figures[key]) for key, figure in targets.object_targets(with_peer).items()))
    believable = audit_objects(folder / "scenery", _without_heights_of_zero(osm, folder / "believable.osm.pbf"))
    result.add(targets.HEIGHTS_ABOVE_ZERO.at(believable["tagged_heights_within_3_m"]))
    return figures


def _without_heights_of_zero(osm, copy):
    """The audit takes height=0 at its word, where mappers use it on the outline of a tower that is mapped in parts."""
    with osmium.SimpleWriter(copy, overwrite=True) as writer:
        for item in osmium.FileProcessor(osm):
            is_zero = item.tags.get("height") == "0"
            writer.add(item.replace(tags=[tag for tag in item.tags if tag.k != "height"]) if is_zero else item)
    return copy
