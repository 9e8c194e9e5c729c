"""Rows that measure buildings, bridges and obstacles."""

import shutil

import osmium

from benchmarks import targets
from benchmarks.figures import Failed
from benchmarks.judges import at_yardstick, audit_objects, shared
from benchmarks.process import median, scenery_build
from benchmarks.regions import REGIONS
from benchmarks.workspace import BUILD_BTG, REPEATS, built, ingest_commands, new_project

_HONOLULU = ("--bounds", -157.875, 21.25, -157.75, 21.375)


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
    result.add(at_yardstick(targets.OBJECTS_ADD).at(whole.cpu_s - bare.cpu_s))
    figures = _audited(result, "oahu", folder, with_peer=True)
    result.add(targets.OBJECT_BYTES.at(figures["bytes"]))


def oahu(result):
    """All Oahu with objects, `build --format btg --no-verify` from raw files: the median of three."""
    folder, cost = built("oahu", BUILD_BTG)
    result.add(at_yardstick(targets.OAHU_WITH_OBJECTS).at(cost.cpu_s))
    _audited(result, "oahu", folder)


def liechtenstein(result):
    """Liechtenstein with objects, `build --format btg --no-verify` from raw files: the median of three."""
    folder, cost = built("liechtenstein", BUILD_BTG)
    result.detail("Run", "`build`", cost.columns())
    _audited(result, "liechtenstein", folder)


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
