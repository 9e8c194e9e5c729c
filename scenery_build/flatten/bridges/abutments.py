"""Moves a bridge's end back where the embankment behind it would stand in the water, or on the road below.

Ways are mapped as lines with no width, so a bridge often ends, as drawn, right at the shore or the kerb.
"""

import numpy as np

from scenery_build.flatten.bridges.crossings import find_overpasses
from scenery_build.flatten.bridges.spans import BridgeSpans, GroundAt
from scenery_build.flatten.road_network import RoadNetwork
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.nearness import (
    beside_segments,
    close_pairs,
    left_of,
    metres_per_degree,
    offsets_m,
    unit_vectors,
)
from scenery_build.model.roadways import LONGEST_STEP_M
from scenery_build.simplify.lines import Lines

_MOST_STEPS_BACK = 3
# An end is kept clear of the ways that its bridge crosses within this far along it, and by this much.
_CROSSED_WITHIN_M, _VERGE_M = 100.0, 1.0


def bridge_spans(lines: Lines, roads: RoadNetwork, ground: GroundAt) -> BridgeSpans:
    """The bridges of a network, with as many steps of their approaches taken into the air as that needs."""
    spans, seen = BridgeSpans(lines, roads), np.zeros(len(roads.lonlat), bool)
    for _ in range(_MOST_STEPS_BACK):
        step, end = np.nonzero((spans.is_end & ~seen)[roads.ends] & ~spans.roads.is_deck[:, None])
        if not len(step):
            break
        start, stop = roads.ends[step, end], roads.ends[step, 1 - end]
        at = roads.lonlat[start]
        leftward_m = (
            left_of(unit_vectors(offsets_m(at, roads.lonlat[stop]))) * lines.width_m[roads.line[step], None] / 2
        )
        corners = at + np.array([-1, 1])[:, None, None] * leftward_m / metres_per_degree(at)
        is_deck, seen = spans.roads.is_deck.copy(), seen | spans.is_end
        is_deck[step[(ground(corners[..., 0], corners[..., 1]).levelled == 1).any(axis=0)]] = True
        is_deck[step[_on_crossed_way(spans, step, start, corners)]] = True
        spans = BridgeSpans(lines, roads._replace(is_deck=is_deck))
    return spans


def _on_crossed_way(spans: BridgeSpans, step: Ints, start: Ints, corners: Floats) -> Ints:
    """Of steps that start at a bridge's end, the rows of those with a corner there on a way that the bridge crosses."""
    roads, half_width_m, lines = spans.roads, spans.lines.width_m / 2, len(spans.lines.key)
    overpasses = find_overpasses(spans)
    source, node, _ = spans.network.reach(overpasses.node, _CROSSED_WITHIN_M, spans.is_end)
    crossed_line = roads.line[overpasses.step]

    below = np.flatnonzero(np.isin(roads.line, crossed_line) & ~roads.is_deck)
    points = roads.lonlat[roads.ends[below]]
    reach_m = 2 * half_width_m[roads.line].max() + _VERGE_M + LONGEST_STEP_M
    row, other = close_pairs(roads.lonlat[start], points.mean(axis=1), reach_m)
    under = roads.line[below[other]]
    is_crossed = np.isin(start[row] * lines + under, node * lines + crossed_line[source])
    share, aside_m = beside_segments(corners[:, row], points[other, 0], points[other, 1])
    is_on = (abs(share - 0.5) <= 0.6) & (aside_m < half_width_m[under] + _VERGE_M)
    return np.asarray(row[is_crossed & is_on.any(axis=0) & (under != roads.line[step[row]])])
