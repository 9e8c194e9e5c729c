"""Where a deck passes over another way or a stream, and where two decks run into one another."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.nearness import beside_segments, crossing_shares
from scenery_build.geometry.pairs import close_pairs


class Meetings(NamedTuple):
    """A row for each node of a deck that has to do with a place on another step."""

    node: Ints
    step: Ints
    share: Floats  # of the way along that step


class StreamCrossings(NamedTuple):
    step: Ints  # of a deck
    water_m: Floats  # above sea level


def find_overpasses(spans: BridgeSpans) -> Meetings:
    """Both nodes of each step of a deck that crosses over a way with which it has no node there.

    Of two decks the higher `layer` is on top; in one layer, the lesser road.
    """
    roads, lines = spans.roads, spans.lines
    own, other = close_pairs(roads.points(spans.steps), roads.points(roads.near_bridges))
    own, other = spans.steps[own], roads.near_bridges[other]
    (start, stop), (other_start, other_stop) = roads.ends[own].T, roads.ends[other].T
    apart = (start != other_start) & (start != other_stop) & (stop != other_start) & (stop != other_stop)
    own, other = own[apart], other[apart]
    _, share = crossing_shares(*roads.points(own).swapaxes(0, 1), *roads.points(other).swapaxes(0, 1))
    rank = np.array([known.rank for known in lines.classes], np.int64)[lines.class_number]
    # Lines come in order of their ids, and a line's steps in order along it, so the last word is the same anywhere.
    stacking = np.argsort(np.lexsort([-rank[roads.line[spans.steps]], lines.osm_layer[roads.line[spans.steps]]]))
    level = np.full(len(roads.line), -1)
    level[spans.steps] = stacking
    over = ~np.isnan(share) & (level[own] > level[other])
    return Meetings(roads.ends[own[over]].ravel(), np.repeat(other[over], 2), np.repeat(share[over], 2))


def find_overlaps(spans: BridgeSpans, overpasses: Meetings) -> Meetings:
    """The nodes at which a deck overlaps that of another way, as at a fork. Ways that cross do not count."""
    roads = spans.roads
    nodes, line = roads.ends[spans.steps].ravel(), np.repeat(roads.line[spans.steps], 2)
    points, width_m = roads.points(spans.steps), spans.lines.width_m
    step, row = close_pairs(points, points.reshape(-1, 1, 2), (width_m[line[::2]] + width_m[line].max()) / 2)
    is_other = line[row] != line[2 * step]
    step, row = step[is_other], row[is_other]
    share, aside_m = beside_segments(roads.lonlat[nodes[row]], points[step, 0], points[step, 1])
    node, line, step = nodes[row], line[row], spans.steps[step]
    other = roads.line[step]
    overlaps = (abs(share - 0.5) <= 0.5) & (aside_m < (width_m[line] + width_m[other]) / 2)

    def pair(first: Ints, second: Ints) -> Ints:
        return np.asarray(np.minimum(first, second) * len(width_m) + np.maximum(first, second))

    passing = np.isin(node * len(width_m) + other, overpasses.node * len(width_m) + roads.line[overpasses.step])
    overlaps &= ~np.isin(pair(line, other), pair(line[passing], other[passing]))
    return Meetings(node[overlaps], step[overlaps], share[overlaps])


def find_stream_crossings(spans: BridgeSpans, streams: Ribbons) -> StreamCrossings:
    """A row for each time that a stream's centre line passes under a deck's."""
    points, water = spans.roads.points(spans.steps), streams.ends.reshape(-1, 2, 2)
    own, other = close_pairs(points, water)
    _, share = crossing_shares(points[own, 0], points[own, 1], water[other, 0], water[other, 1])
    water_m = streams.start_m[other] + share * (streams.stop_m - streams.start_m)[other]
    return StreamCrossings(spans.steps[own][~np.isnan(water_m)], water_m[~np.isnan(water_m)])
