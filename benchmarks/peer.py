"""TerraGear's figures for a region: from a run beside ours, or else as recorded."""

import json
import os
import shutil
from dataclasses import replace

from benchmarks import targets
from benchmarks.figures import Failed
from benchmarks.judges import at_yardstick, audit, shared, yardstick_s
from benchmarks.process import need_programs, run
from benchmarks.regions import REGIONS
from benchmarks.workspace import emptied

_FLAGS = {
    "coastline": ["--land"],
    "landcover": ["--landcover"],
    "osm": ["--roads", "--areas"],
    "airports": ["--apt"],
}
_TIMEOUT_S = 4 * 3600
_TRUSTED_DEM_ERROR = 2  # times the recorded one


def recorded_figures(name):
    """The region's figures, with the peer's values and the limits but not yet ours, and a note on their origin."""
    figures = {key: targets.region_target(name, key) for key in targets.LABELS}
    note = (
        "TerraGear's figures are the recorded ones; set TERRAGEAR_PREFIX to run it. Its times, and the limits on ours, "
        f"are scaled by the yardstick: {yardstick_s()} s here, {targets.RECORDED_YARDSTICK_S} s where it was recorded."
    )
    return {key: at_yardstick(figure) if key in targets.TIMES else figure for key, figure in figures.items()}, note


def measured_figures(name, result):
    """The same, from a run of TerraGear, whose details go to the result."""
    figures, _ = recorded_figures(name)
    measured = _measured(name, result)
    error_m, recorded_m = measured["dem_error_m.rms"], figures["dem_error_m.rms"].peer
    if error_m > _TRUSTED_DEM_ERROR * recorded_m:
        raise Failed(
            f"TerraGear's heights are {error_m} m RMS from the DEM, and were {recorded_m} m when recorded. "
            'At 37ecd8a, hgtchop swaps the bytes of only a part of a 3" file.'
        )
    for key, figure in figures.items():
        if figure.peer is not None:
            result.detail("TerraGear", figure.label, {"This run": measured[key], "Recorded, scaled": figure.peer})
            if key in targets.TIMES:
                figure = figure.scaled(measured[key] / figure.peer)
        figures[key] = replace(figure, peer=measured.get(key))
    return figures, "TerraGear ran once, with one thread. The limits on our times keep their ratio to its times."


def _bare_hgt_files(paths, folder):
    """Only these go to hgtchop. Any other file goes to gdalchop, which turns voids into pits down to 0 m."""
    for path in paths:
        (shutil.unpack_archive if path.endswith(".zip") else shutil.copy)(path, folder)
    return sorted(folder.rglob("*.hgt"))


def _measured(name, result):
    need_programs("gdalwarp", "ogr2ogr", "/usr/bin/time", os.path.expandvars("$TERRAGEAR_PREFIX/bin/tg-construct"))
    region, data, folder = REGIONS[name], shared("data"), emptied(f"{name}-terragear")
    options = ["--dem", *_bare_hgt_files(region.paths(data, "dem"), emptied(f"{name}-hgt"))]
    options += [
        word for kind in _FLAGS for path in region.paths(data, kind) for flag in _FLAGS[kind] for word in (flag, path)
    ]
    options += ["--land", "all"] * ("coastline" not in region.sources)
    options += ["--timeout", _TIMEOUT_S, *region.terragear_options]
    run(shared("tools/terragear/run.py"), "--out", folder, "--bounds", *region.bounds, *options)
    timings = json.loads((folder / "result.json").read_text())
    for stage, cost in timings["stages"].items():
        result.detail("TerraGear's stages", stage, {"CPU s": cost["cpu_s"], "Peak MiB": cost["peak_mib"]})
    return audit(folder, "--bounds", *region.bounds, *region.audit_options(data)) | timings["total"]
