"""Rows that build the made-up places of `dense_places`."""

import json

from benchmarks import targets
from benchmarks.figures import Figure
from benchmarks.judges import yardstick_s
from benchmarks.process import python, scenery_build
from benchmarks.workspace import BUILD, BUILD_BTG, emptied, ingest_commands, reported


def _new_place(place):
    folder = emptied(place)
    python("-m", "benchmarks.dense_places", "write", place, folder)
    return folder


def _tiled(result, place):
    """The cost of `tile`, after ingest."""
    folder = _new_place(place)
    for command in ingest_commands(folder).values():
        scenery_build(folder, *command)
    cost = scenery_build(folder, "tile", "--format", "btg", "--no-objects", "--jobs", 1)
    result.detail("Place", place, cost.columns())
    return cost


def dense_towns(result):
    """One made-up bucket at 50 N with 10 m land cover, and 8 km of street a km² (town), 26 km (city), or that with
    12,500 ponds and 100,000 buildings (densest). One `build --format btg --no-verify` of each, from raw files."""
    for place in ("town", "city", "densest"):
        folder = _new_place(place)
        built = reported(folder, *BUILD_BTG)
        result.detail("Place", place, built.cost.columns() | {"Triangles": built.report["counts"]["triangles"]})
        scenery_build(folder, *BUILD)
        shares = json.loads(python("-m", "benchmarks.dense_places", "shown", place, folder)[1])
        for name, share in shares.items():
            result.add(Figure(f"{name} shown, {place}", must=1, higher_is_better=True).at(share))
    time_limit = targets.DENSEST.scaled(yardstick_s() / targets.RECORDED_YARDSTICK_S)
    result.add(time_limit.at(built.cost.cpu_s), targets.DENSEST_MEMORY.at(built.cost.peak_mib))


def crowded_cell(result):
    """`tile` of one bucket after ingest, once each: in a cell of 160,000 ponds; with only the bucket's own 5,000;
    and on an island whose spiky coast has 200,000 vertices."""
    crowded, alone, spiky = (_tiled(result, place) for place in ("ponds-in-cell", "ponds-in-bucket", "spiky-coast"))
    result.add(
        targets.CROWDED_CELL.at(crowded.cpu_s / alone.cpu_s),
        targets.CROWDED_CELL_MEMORY.at(crowded.peak_mib / alone.peak_mib),
        targets.SPIKY_COAST_MEMORY.at(spiky.peak_mib),
    )


def long_river(result):
    """`tile` after ingest, once each, along a river area with no centre line that is 2, 8 and 20 cells long."""
    *_, middling, longest = (_tiled(result, f"river-{cells}") for cells in (2, 8, 20))
    result.add(targets.LONG_RIVER.at((longest.cpu_s / 20) / (middling.cpu_s / 8)))
