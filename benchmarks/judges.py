"""The real data and the independent tools, which lie outside the project in SCENERY_SHARED."""

import json
import os
from functools import cache
from pathlib import Path

from benchmarks.figures import Failed, NotMeasured
from benchmarks.process import ROOT, need_programs, python
from benchmarks.targets import RECORDED_YARDSTICK_S

SHARED = Path(os.environ.get("SCENERY_SHARED", ROOT.parent / "shared")).resolve()


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        raise NotMeasured(f"{path} is absent. SCENERY_SHARED names the folder of the data and the judges.")
    return path


@cache
def yardstick_s():
    """The CPU seconds of a fixed workload."""
    return float(python(shared("tools/cpu_yardstick.py"))[1])


def at_yardstick(figure):
    """A figure whose times were set on the machine of the recorded runs, as they would be on this one."""
    return figure.scaled(yardstick_s() / RECORDED_YARDSTICK_S)


def audit(scenery, *options):
    """The audit's figures, with a statistic under a key such as "dem_error_m.rms"."""
    figures = _figures("audit_scenery.py", scenery, *options)
    if figures["unreadable"]:
        raise Failed(f"SimGear cannot read {', '.join(figures['unreadable'])} in {scenery}.")
    return figures


def audit_objects(scenery, osm):
    """The figures of the audit of objects against an OSM file, keyed in the same way."""
    return _figures("audit_objects.py", scenery, "--osm", osm)


def _figures(tool, *arguments):
    need_programs("g++")
    if not Path("/usr/include/simgear").is_dir():
        raise NotMeasured("the audit needs libsimgear-dev.")
    figures = json.loads(python(shared(f"tools/{tool}"), *arguments)[1])
    spreads = {key: spread for key, spread in figures.items() if isinstance(spread, dict)}
    return figures | {f"{key}.{name}": value for key, spread in spreads.items() for name, value in spread.items()}
