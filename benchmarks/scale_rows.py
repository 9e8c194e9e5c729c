"""Rows that tile large areas from the world's data, at draft quality, in both formats and after ingest."""

import itertools

from benchmarks import targets
from benchmarks.figures import Figure, NotMeasured
from benchmarks.process import scenery_build
from benchmarks.workspace import ALL_LAND_QUAD, all_land_quad, new_world, reported, world_part
from scenery_build.runtime.workers import all_cores

_LONG_RUN_S = 20
_TENTH_OF_THE_QUAD = ("--bounds", 65, 40, 66, 50)
_ONE_BUCKET = ("--bounds", 65, 45, 65.25, 45.125)
_WORLD = ("--world",)


def _add_run(result, label, tiled):
    counts = tiled.report["counts"]
    sizes = {"Buckets": counts["buckets built"], "Triangles": counts["triangles"], "Bytes": counts["bytes written"]}
    result.detail("Run", label, tiled.cost.columns() | sizes)


def _add_stages(result, tiled):
    for stage, wall_s in tiled.report["seconds"].items():
        result.detail("Run", f"- {stage}", {"Wall s": wall_s})


def all_land(result):
    """`tile --quad e060n40 --quality draft --jobs 2` from the world's data, both formats, after ingest: one run."""
    tiled = all_land_quad()
    result.add(targets.ALL_LAND.at(tiled.cost.wall_s))
    _add_run(result, "`tile`", tiled)
    _add_stages(result, tiled)


def jobs(result):
    """Wall time of `tile --quality draft` on the all-land quad, widened eastward until one job takes 20 s."""
    if all_cores() < 2:
        raise NotMeasured("this machine has one core.")
    area = ALL_LAND_QUAD
    for east in itertools.count(80, 10):
        one = world_part("one-job", *area, "--jobs", 1)
        if one.cost.wall_s >= _LONG_RUN_S:
            break
        area = ("--bounds", 60, 40, east, 50)
    two = all_land_quad() if area == ALL_LAND_QUAD else world_part("two-jobs", *area, "--jobs", 2)
    result.add(targets.TWO_JOBS.at(one.cost.wall_s / two.cost.wall_s))
    _add_run(result, "One job", one)
    _add_run(result, "Two jobs", two)


def ten_times(result):
    """CPU time of the all-land quad against a strip of it one degree wide, with two jobs and start-up included.
    The same memory is taken to mean within a tenth."""
    small, large = world_part("tenth", *_TENTH_OF_THE_QUAD, "--jobs", 2), all_land_quad()
    least = world_part("one-bucket", *_ONE_BUCKET, "--jobs", 2)
    small_s, large_s, start_up_s = small.cost.cpu_s, large.cost.cpu_s, least.cost.cpu_s
    result.add(
        targets.TEN_TIMES.at(large_s / small_s),
        Figure("The same, each less the time of one bucket").at((large_s - start_up_s) / (small_s - start_up_s)),
        targets.TEN_TIMES_MEMORY.at(large.cost.peak_mib / small.cost.peak_mib),
    )
    _add_run(result, "One bucket", least)
    _add_run(result, "The strip", small)
    _add_run(result, "The quad", large)


def world(result):
    """`tile --world --quality draft` in both formats after ingest, then the same again, its map and `verify`."""
    folder, command = new_world("world"), ("tile", *_WORLD, "--quality", "draft")
    result.notes.append("The scenery and its map, world.png, are kept in build/bench/world.")
    tiled = reported(folder, *command)
    result.add(targets.WORLD.at(tiled.cost.wall_s / 60), targets.WORLD_MEMORY.at(tiled.cost.peak_mib))
    _add_run(result, "`tile`", tiled)
    _add_stages(result, tiled)

    again = scenery_build(folder, *command)
    result.add(targets.WORLD_RERUN.at(again.wall_s))
    result.detail("Run", "`tile` again", again.columns())
    result.detail("Run", "`preview`", scenery_build(folder, "preview", "scenery", *_WORLD, "-o", "world.png").columns())
    # Last, as a fault that it finds ends the row.
    verified = scenery_build(folder, "verify", "scenery", *_WORLD)
    result.add(Figure("`verify`, which passed, wall minutes").at(verified.wall_s / 60))
    result.detail("Run", "`verify`", verified.columns())
