"""The row that measures World Scenery 3.0."""

from benchmarks.figures import Figure
from benchmarks.process import median, scenery_build
from benchmarks.workspace import BUILD, REPEATS, new_project

_OVER_BTG = Figure("CPU time over that of `--format btg`", must=1.2, aim=0.7)


def ws3(result):
    """Oahu's terrain from raw files, `build --no-verify --no-objects` with `--format ws3` alone and with `--format btg`
    alone: medians of three, taken in turn."""
    costs, folders = {"btg": [], "ws3": []}, {}
    for _ in range(REPEATS):
        for name, own in costs.items():
            folders[name] = new_project("oahu", f"only-{name}")
            own.append(scenery_build(folders[name], *BUILD, "--no-objects", "--format", name))
    for name, own in costs.items():
        size = sum(path.stat().st_size for path in folders[name].glob("scenery/**/*") if path.is_file())
        result.detail("Run", f"`--format {name}`", median(own).columns() | {"Bytes": size})
    result.add(_OVER_BTG.at(median(costs["ws3"]).cpu_s / median(costs["btg"]).cpu_s))
