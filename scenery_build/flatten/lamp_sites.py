"""Where lamps may stand along the roads, on either side in turn."""

import numpy as np

from scenery_build.flatten.road_network import RoadNetwork
from scenery_build.geometry.arrays import Floats, rows_between
from scenery_build.geometry.nearness import left_of, metres_per_degree, offsets_m, unit_vectors
from scenery_build.model.features import Layer
from scenery_build.model.roadways import LampSites
from scenery_build.settings.structures import LampRules
from scenery_build.simplify.lines import Lines

_UNLIT = ["no", "disused"]


def lamp_sites(lines: Lines, roads: RoadNetwork, height_m: Floats, rules: LampRules) -> LampSites:
    """On roads that are tagged as lit, and on main roads with no such tag. `height_m` is of the network's nodes."""
    lit = np.array(lines.lit, object)
    is_main = np.array([known.rank >= rules.main_road_rank for known in lines.classes], bool)[lines.class_number]
    is_mapped = (lit != "") & ~np.isin(lit, _UNLIT)
    steps = np.flatnonzero((lines.of_layer(Layer.ROAD) & (is_mapped | (is_main & (lit == ""))))[roads.line])

    # Lamp n of a way stands n and a half spaces from its start.
    first, stop = np.ceil(roads.along_m[steps] / rules.spacing_m - 0.5).astype(np.int64).T
    row, number = rows_between(first, stop)
    step = steps[row]
    start_m, stop_m = roads.along_m[step].T
    share = (((number + 0.5) * rules.spacing_m - start_m) / (stop_m - start_m))[:, None]

    line = roads.line[step]
    start, end = (np.column_stack([roads.lonlat[node], height_m[node]]) for node in roads.ends[step].T)
    middle = start + share * (end - start)
    outward = left_of(unit_vectors(offsets_m(start, end))) * (1 - 2 * (number % 2))[:, None]
    lonlat = middle[:, :2] + outward * (lines.width_m[line] / 2)[:, None] / metres_per_degree(middle)
    deck_m = np.where(roads.is_deck[step], middle[:, 2], np.nan)
    return LampSites(np.array(lines.key, object)[line], lonlat, deck_m, outward, is_mapped[line])
