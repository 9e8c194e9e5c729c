"""Where a deck passes over another way or a stream, and where two decks run into one another."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.nearness import beside_segments, close_pairs, crossing_shares
from scenery_build.geometry.thinning import lengths_m, stations
from scenery_build.model.roadways import LONGEST_STEP_M

# The middles of a deck's step and another that it meets lie within this.
_MEETING_M = LONGEST_STEP_M + 2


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
    starts, stops = (roads.lonlat.take(node, axis=0) for node in roads.ends.T)
    middles = (starts + stops) / 2
    own, other = close_pairs(middles[spans.steps], middles, _MEETING_M)
    own = spans.steps[own]
    _, share = crossing_shares(starts[own], stops[own], starts[other], stops[other])
    apart = (roads.ends[own, :, None] != roads.ends[other, None, :]).all(axis=(1, 2))
    rank = np.array([known.rank for known in lines.classes], np.int64)[lines.class_number]
    # Lines come in order of their ids, and a line's steps in order along it, so the last word is the same anywhere.
    stacking = np.argsort(np.lexsort([-rank[roads.line[spans.steps]], lines.osm_layer[roads.line[spans.steps]]]))
    level = np.full(len(roads.line), -1)
    level[spans.steps] = stacking
    over = ~np.isnan(share) & apart & (level[own] > level[other])
    return Meetings(roads.ends[own[over]].ravel(), np.repeat(other[over], 2), np.repeat(share[over], 2))


def find_overlaps(spans: BridgeSpans, overpasses: Meetings) -> Meetings:
    """The nodes at which a deck overlaps that of another way, as at a fork. Ways that cross do not count."""
    roads = spans.roads
    nodes, line = roads.ends[spans.steps].ravel(), np.repeat(roads.line[spans.steps], 2)
    points, width_m = roads.lonlat[roads.ends[spans.steps]], spans.lines.width_m
    row, step = close_pairs(roads.lonlat[nodes], points.mean(axis=1), width_m[line].max() + LONGEST_STEP_M / 2)
    share, aside_m = beside_segments(roads.lonlat[nodes[row]], points[step, 0], points[step, 1])
    node, line, step = nodes[row], line[row], spans.steps[step]
    other = roads.line[step]
    overlaps = (abs(share - 0.5) <= 0.5) & (aside_m < (width_m[line] + width_m[other]) / 2) & (line != other)

    def pair(first: Ints, second: Ints) -> Ints:
        return np.asarray(np.minimum(first, second) * len(width_m) + np.maximum(first, second))

    passing = np.isin(node * len(width_m) + other, overpasses.node * len(width_m) + roads.line[overpasses.step])
    overlaps &= ~np.isin(pair(line, other), pair(line[passing], other[passing]))
    return Meetings(node[overlaps], step[overlaps], share[overlaps])


def find_stream_crossings(spans: BridgeSpans, streams: Ribbons) -> StreamCrossings:
    """A row for each time that a stream's centre line passes under a deck's."""
    starts, stops = (
        np.column_stack([streams.ends[:, :2], streams.start_m]),
        np.column_stack([streams.ends[:, 2:], streams.stop_m]),
    )
    length_m = lengths_m(streams.ends)
    water, segment = stations(starts, stops, np.floor(length_m / LONGEST_STEP_M).astype(np.int64) + 1)
    inner = np.flatnonzero(segment[1:] == segment[:-1])
    points = spans.roads.lonlat[spans.roads.ends[spans.steps]]
    own, other = close_pairs(points.mean(axis=1), (water[inner] + water[inner + 1]) / 2, _MEETING_M)
    start, stop = water[inner[other]], water[inner[other] + 1]
    _, share = crossing_shares(points[own, 0], points[own, 1], start[:, :2], stop[:, :2])
    water_m = start[:, 2] + share * (stop[:, 2] - start[:, 2])
    return StreamCrossings(spans.steps[own][~np.isnan(water_m)], water_m[~np.isnan(water_m)])
