"""Rows that build a real region from its raw files."""

import os

from benchmarks import targets
from benchmarks.figures import Failed, Figure, NotMeasured
from benchmarks.judges import at_yardstick, audit, shared
from benchmarks.peer import measured_figures, recorded_figures
from benchmarks.process import median, scenery_build, total
from benchmarks.regions import REGIONS
from benchmarks.workspace import (
    BUILD,
    BUILD_BTG,
    BUILD_TERRAIN,
    REPEATS,
    built,
    emptied,
    ingest_commands,
    new_project,
    reported,
)
from scenery_build.runtime.flightgear import find_scenery_folders

_UNTUNED = ("capecod", "portland", "sfbay-full")
_FOUR_BUCKETS = ("--bounds", -158, 21.25, -157.75, 21.5)


def region(result):
    """`build --format btg --no-verify --no-objects` from raw files and an empty store, with default jobs: the median
    of three. The quality is the independent audit's."""
    name = result.name
    folder, cost = built(name, BUILD_TERRAIN)
    result.detail("Run", "`build`", cost.columns())
    _by_stage(name, result)
    ours = vars(cost)
    figures, origin = recorded_figures(name)
    try:
        ours = ours | audit(folder / "scenery", *REGIONS[name].audit_options(shared("data")))
        if os.environ.get("TERRAGEAR_PREFIX"):
            figures, origin = measured_figures(name, result)
    finally:
        result.notes.append(origin)
        measured = (figure.at(ours.get(key)) for key, figure in figures.items())
        result.add(*(figure for figure in measured if figure.ours is not None or figure.must is not None))
    if absent := [figure.label for figure in result.figures if figure.ours is None]:
        raise Failed(f"The audit found nothing to measure for: {'; '.join(absent)}.")


def _by_stage(name, result):
    cost, report = reported(new_project(name, f"{name}-stages"), *BUILD_TERRAIN, "--jobs", 1)
    result.detail("Run", "`build --jobs 1`", cost.columns())
    for stage, wall_s in report["seconds"].items():
        result.detail("Run", f"- {stage}", {"Wall s": wall_s})
    result.detail("Run", "- start-up and the rest", {"Wall s": cost.wall_s - sum(report["seconds"].values())})

    folder = new_project(name, f"{name}-stages")
    commands = {f"ingest {kind}": command for kind, command in ingest_commands(folder).items()}
    commands["tile"] = ("tile", "--format", "btg", "--no-objects")
    costs = {label: scenery_build(folder, *command) for label, command in commands.items()}
    result.detail("Run", "Separate commands", total(costs.values()).columns())
    for label, cost in costs.items():
        result.detail("Run", f"- `{label}`", cost.columns())


def join(result):
    """Four buckets of Oahu with `--no-objects`, one build each without and with `--match` to FlightGear's own Hawaii.
    The step is the independent audit's, 2 cm to either side of the rim."""
    stock = next((root for root in find_scenery_folders() if (root / "Terrain/w160n20/w158n21").is_dir()), None)
    if not stock:
        raise NotMeasured("FlightGear's own scenery of Oahu is not installed.")
    for label, options in (("Alone", ()), ("With `--match`", ("--match", stock))):
        folder = new_project("oahu", "join")
        cost = scenery_build(folder, *BUILD_TERRAIN, *_FOUR_BUCKETS, *options)
        figures = audit(folder / "scenery", "--beside", stock)
        result.detail("Run", label, cost.columns() | {"Step, max, m": figures["join_step_m.max"]})
    result.add(targets.JOIN_STEP.at(figures["join_step_m.max"]), targets.JOIN_OPEN_EDGES.at(figures["open_edges"]))


def quad_file(result):
    """Oahu and its objects from raw files with both formats, against BTGs alone: medians of three."""
    (_, btg), (folder, both) = built("oahu", BUILD_BTG), built("oahu", BUILD)
    result.add(targets.QUAD_FILE.at(100 * (both.cpu_s / btg.cpu_s - 1)))
    result.add(Figure("Quad file bytes").at(sum(path.stat().st_size for path in folder.glob("scenery/Quads/*.quad"))))
    result.detail("Run", "BTGs", btg.columns())
    result.detail("Run", "BTGs and quad file", both.columns())


def rerun(result):
    """Oahu again with nothing changed, both formats, `--no-verify`: medians of three."""
    folder, _ = built("oahu", BUILD)
    build, tile = (median(scenery_build(folder, *command) for _ in range(REPEATS)) for command in (BUILD, ["tile"]))
    result.add(targets.OAHU_RERUN.at(build.wall_s), Figure("Wall seconds of `tile`").at(tile.wall_s))


def untuned(result):
    """Regions that nothing was tuned to, one `build --format btg --no-verify` each. The DEM error is against the
    region's first DEM."""
    for name in _UNTUNED:
        folder = new_project(name, name)
        cost = scenery_build(folder, *BUILD_BTG)
        figures = vars(cost) | audit(folder / "scenery", "--dem", REGIONS[name].paths(shared("data"), "dem")[0])
        for key, label in targets.LABELS.items():
            if key in figures:
                result.detail("", label, {name: figures[key]})


def cold(result):
    """Oahu and its objects, `build --format btg --no-verify --jobs 8`, with an empty kernel cache, as on the first run
    after an install. Bytecode is warm."""
    empty_cache = str(emptied("cold-kernels"))
    cost = scenery_build(new_project("oahu", "cold"), *BUILD_BTG, "--jobs", 8, XDG_CACHE_HOME=empty_cache)
    result.add(at_yardstick(targets.COLD).at(cost.cpu_s))
    result.detail("Run", "First", cost.columns())
    result.detail("Run", "Later, with default jobs: median of three", built("oahu", BUILD_BTG)[1].columns())
