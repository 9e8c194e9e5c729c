"""Moves a bridge's end back where the embankment behind it would stand in the water, or on the road below.

Ways are mapped as lines with no width, so a bridge often ends, as drawn, right at the shore or the kerb.
"""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.bridges.crossings import Meetings, find_overpasses
from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.nearness import (
    beside_segments,
    left_of,
    metres_per_degree,
    offsets_m,
    unit_vectors,
)
from scenery_build.geometry.pairs import close_pairs
from scenery_build.model.roadways import LONGEST_STEP_M

_MOST_STEPS_BACK = 3
# An end is kept clear of the ways that its bridge crosses within this far along it, and by this much.
_CROSSED_WITHIN_M, _VERGE_M = 100.0, 1.0
# A step covers this share of its length past either end, and so the outside of a bend.
_PAST_END = 0.1


class Approaches(NamedTuple):
    """The steps on the ground that could become decks."""

    step: Ints
    start: Ints  # the node that it would leave from
    corners: Floats  # [left or right, row]: the road's edges at that node, in degrees


def find_approaches(spans: BridgeSpans) -> Approaches:
    """Those within a few steps of a bridge's end."""
    roads, reached = spans.roads, spans.is_end.copy()
    on_ground = roads.near_bridges[~roads.is_deck[roads.near_bridges]]
    ends = roads.ends[on_ground]
    for _ in range(_MOST_STEPS_BACK):
        row, end = np.nonzero(reached[ends])
        reached[ends[row]] = True
    step, start, stop = on_ground[row], ends[row, end], ends[row, 1 - end]
    at, half_width_m = roads.lonlat[start], spans.lines.width_m[roads.line[step], None] / 2
    leftward_deg = left_of(unit_vectors(offsets_m(at, roads.lonlat[stop]))) * half_width_m / metres_per_degree(at)
    return Approaches(step, start, np.stack([at + leftward_deg, at - leftward_deg]))


def with_ends_moved_back(spans: BridgeSpans, approaches: Approaches, levelled: Floats) -> BridgeSpans:
    """The same bridges, with as many steps of their approaches taken into the air as that needs.

    `levelled` is the shaped ground's, at each of the approaches' corners in turn.
    """
    lines, roads, (step, start, corners) = spans.lines, spans.roads, approaches
    # Water, an airfield and a patch keep their own heights, and would pull the embankment's corner down to them.
    is_sunk = (levelled.reshape(2, -1) == 1).any(axis=0)
    overpasses = find_overpasses(spans)
    row, under = _ways_under(spans, overpasses, step, corners)

    for _ in range(_MOST_STEPS_BACK):
        source, node, _ = spans.network.reach(overpasses.node, _CROSSED_WITHIN_M, spans.is_end)
        crossed = node * len(lines.key) + roads.line[overpasses.step][source]
        in_the_way = is_sunk.copy()
        in_the_way[row[np.isin(start[row] * len(lines.key) + under, crossed)]] = True
        is_deck, raised = spans.roads.is_deck.copy(), step[in_the_way & spans.is_end[start]]
        if is_deck[raised].all():
            break
        is_deck[raised] = True
        spans = BridgeSpans(lines, roads._replace(is_deck=is_deck))
    return spans


def _ways_under(spans: BridgeSpans, overpasses: Meetings, step: Ints, corners: Floats) -> tuple[Ints, Ints]:
    """Where a corner of one of these steps lies on another way that a bridge crosses: the step's row, and that way."""
    roads, half_width_m = spans.roads, spans.lines.width_m / 2
    is_crossed = np.bincount(roads.line[overpasses.step], minlength=len(half_width_m)) > 0
    below = roads.near_bridges[(is_crossed[roads.line] & ~roads.is_deck)[roads.near_bridges]]
    points = roads.points(below)
    reach_m = half_width_m[roads.line[below]] + _VERGE_M + _PAST_END * LONGEST_STEP_M
    other, row = close_pairs(points, corners.swapaxes(0, 1), reach_m)
    under = roads.line[below[other]]
    share, aside_m = beside_segments(corners[:, row], points[other, 0], points[other, 1])
    is_on = ((abs(share - 0.5) <= 0.5 + _PAST_END) & (aside_m < half_width_m[under] + _VERGE_M)).any(axis=0)
    is_on &= under != roads.line[step[row]]
    return row[is_on], under[is_on]
