"""Keeps a bucket's buildings within what FlightGear can draw, giving up the least conspicuous first."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.model.sources import Repair


class Allowance(NamedTuple):
    """A block is in the list, in a mesh, or in neither."""

    is_listed: Bools
    is_meshed: Bools
    counts: dict[str, int]  # of what was given up
    repairs: list[Repair]


def allowance(
    building: Ints,
    volume_m3: Floats,
    triangles: Ints,
    is_raised: Bools,
    max_buildings: int,
    max_triangles: int,
    place: str,
) -> Allowance:
    """Return where each block goes. `triangles` is what it needs in a mesh, or 0 if it belongs in the list.

    A building's blocks fare alike. Past `max_triangles` those on the ground become boxes and raised ones go.
    """
    building = np.unique(building, return_inverse=True)[1]
    largest_first = np.argsort(-np.bincount(building, volume_m3), kind="stable")
    rank = np.argsort(largest_first)[building]
    is_kept = rank < max_buildings
    is_meshed = is_kept & (triangles > 0) & (np.cumsum(np.bincount(rank, triangles))[rank] <= max_triangles)
    is_listed, counts, repairs = is_kept & ~is_meshed & ~is_raised, {}, []
    is_drawn = np.isin(building, building[is_listed | is_meshed])
    for losers, name, setting in (
        (~is_kept, "small buildings given up", "max_buildings"),
        (is_kept & ~is_drawn, "raised buildings given up", "max_mesh_triangles"),
        (is_drawn & (triangles > 0) & ~is_meshed, "buildings reduced to boxes", "max_mesh_triangles"),
    ):
        if count := len(np.unique(building[losers])):
            counts[name] = count
            repairs.append(Repair("object-budget", place, f"{count:,} {name}; raise `object_rules.{setting}`"))
    return Allowance(is_listed, is_meshed, counts, repairs)
