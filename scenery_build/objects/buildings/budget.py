"""Keeps a bucket's buildings within what FlightGear can draw, giving up the least conspicuous first."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.model.sources import Repair


class Allowance(NamedTuple):
    """A block is in the list, in a mesh, or in neither."""

    is_listed: Bools
    is_meshed: Bools
    repairs: list[Repair]


def allowance(
    building: Ints, volume_m3: Floats, triangles: Ints, is_raised: Bools, max_buildings: int, max_triangles: int,
    place: str,
) -> Allowance:  # fmt: skip
    """Return where each block goes. `triangles` is what it needs in a mesh, or 0 if it belongs in the list.

    A building's blocks fare alike. Past `max_triangles` those on the ground become boxes and raised ones go.
    """
    building = np.unique(building, return_inverse=True)[1]
    largest_first = np.argsort(-np.bincount(building, volume_m3), kind="stable")
    rank = np.argsort(largest_first)[building]
    is_kept = rank < max_buildings
    is_meshed = is_kept & (triangles > 0) & (np.cumsum(np.bincount(rank, triangles))[rank] <= max_triangles)
    repairs = [
        Repair("building-budget", place, f"{count:,} {what}; raise `object_rules.{setting}` to keep them")
        for losers, what, setting in (
            (~is_kept, "of the smallest buildings are left out", "max_buildings"),
            (is_kept & (triangles > 0) & ~is_meshed, "shaped buildings are drawn as boxes", "max_mesh_triangles"),
        )
        if (count := len(np.unique(building[losers])))
    ]
    return Allowance(is_kept & ~is_meshed & ~is_raised, is_meshed, repairs)
