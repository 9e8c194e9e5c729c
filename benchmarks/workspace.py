"""Project folders under build/bench, and the builds that several rows share."""

import json
import shutil
import sysconfig
import tomllib
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from benchmarks.figures import Failed
from benchmarks.judges import shared
from benchmarks.process import ROOT, Cost, median, python, scenery_build
from benchmarks.regions import REGIONS

WORK = ROOT / "build" / "bench"
REPEATS = 3
BUILD = ("build", "--no-verify")
BUILD_BTG = (*BUILD, "--format", "btg")
BUILD_TERRAIN = (*BUILD_BTG, "--no-objects")
_FOLDER_SUFFIXES = {BUILD: "both", BUILD_BTG: "btg", BUILD_TERRAIN: "terrain"}
ALL_LAND_QUAD = ("--quad", "e060n40")


class Tiled(NamedTuple):
    cost: Cost
    report: dict


def emptied(name):
    folder = WORK / name
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def new_project(region, name):
    """A folder with only the region's project file: no store and no scenery."""
    for paths in REGIONS[region].sources.values():
        for path in paths:
            shared(f"data/{path}")
    return REGIONS[region].project(shared("data"), emptied(name)).parent


def new_demo(name):
    folder = emptied(name)
    python("-m", "scenery_build.demo", folder)
    return folder


def ingest_commands(folder):
    """The `ingest` commands that stand for a project file's sources, by kind."""
    sources = tomllib.loads((folder / "scenery.toml").read_text())["source"]
    return {source["kind"]: ("ingest", source["kind"], *source["paths"], *_legend_option(source)) for source in sources}


def _legend_option(source):
    return ("--legend", source["legend"]) if "legend" in source else ()


def reported(folder, *command):
    cost = scenery_build(folder, *command, "--report", "report.json")
    return Tiled(cost, json.loads((folder / "report.json").read_text()))


def warm_up():
    """Writes the bytecode and compiles the kernels."""
    # Some libraries ship files that are not meant to compile, and an installation may be read-only.
    with suppress(Failed):
        python("-m", "compileall", "-qq", ROOT / "scenery_build", sysconfig.get_path("purelib"))
    folder = new_demo("warm-up")
    scenery_build(folder, "build")
    scenery_build(folder, "preview", "scenery", "-o", "map.png", "--size", 256)
    python("-m", "benchmarks.api_calls", "calls", folder / "scenery")


@cache
def built(region, command):
    """The folder of a build from raw files and an empty store, and the median cost of such builds."""
    name = f"{region}-{_FOLDER_SUFFIXES[command]}"
    return WORK / name, median([scenery_build(new_project(region, name), *command) for _ in range(REPEATS)])


@cache
def _world_store():
    folder = new_project("world", "world-store")
    for command in ingest_commands(folder).values():
        scenery_build(folder, *command)
    return folder


def new_world(name):
    """A project whose store holds the world's data, and nothing derived from it."""
    return shutil.copytree(_world_store(), emptied(name), dirs_exist_ok=True)


@cache
def world_part(name, *options):
    """One `tile` of a part of the world, with both formats."""
    return reported(new_world(name), "tile", *options)


def all_land_quad():
    return world_part("all-land", *ALL_LAND_QUAD, "--jobs", 2)
