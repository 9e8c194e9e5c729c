"""Fitted bridges as lengths of deck, and what keeps the ground from showing through them."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.geometry.arrays import Bools, Floats, offsets_of, rows_between
from scenery_build.geometry.nearness import left_of, metres_per_degree, offsets_m, unit_vectors
from scenery_build.geometry.pairs import close_pairs
from scenery_build.geometry.segments import joining
from scenery_build.geometry.thinning import kept_in_profile, line_ends
from scenery_build.model.roadways import Decks

# The cosines of the sharpest bends at which a deck's end is cut to fit a road on the ground, and another deck.
_SHARPEST_ONTO_GROUND, _SHARPEST_ONTO_DECK = 0.7, -0.5
# From a bridge's end, the ground falls away under the deck at this grade until it is this far below.
_GAP_GRADE, _GAP_M = 0.25, 1.5
# An edge that strayed farther from a road under it would raise a ridge there.
_ON_ROAD_M = 0.15
_WIDE_ROAD_M = 12.0


class Beds(NamedTuple):
    """The ground under each length of deck."""

    is_shaped: Bools  # it has to be dug away, or banked up to an end that no road leads to
    height_m: Floats  # [deck, start or stop], once shaped
    headroom_m: Floats  # the least, before that


def lay_decks(spans: BridgeSpans, height_m: Floats) -> Decks:
    """One for each step in the air, from the heights of the network's nodes."""
    roads, lines = spans.roads, spans.lines
    nodes, line = roads.ends[spans.steps], roads.line[spans.steps]
    centres = roads.points(spans.steps)
    leftward_deg = _leftward(spans) * (lines.width_m[line] / 2)[:, None, None] / metres_per_degree(centres)
    corners = np.empty((len(line), 2, 2, 3))
    corners[..., :2] = np.stack([centres + leftward_deg, centres - leftward_deg], axis=2)
    corners[..., 2] = height_m[nodes][..., None]
    materials = np.array([known.material for known in lines.classes], object)[lines.class_number[line]]
    return Decks(np.array(lines.key, object)[line], materials, corners, roads.along_m[spans.steps], spans.is_end[nodes])


def _leftward(spans: BridgeSpans) -> Floats:
    """[deck, start or stop]: east and north to its left edge, in half widths, to fit the straightest way on."""
    roads = spans.roads
    has_deck = np.diff(spans.network.offsets) > 0
    touching = np.flatnonzero(has_deck[roads.ends[:, 0]] | has_deck[roads.ends[:, 1]])
    node, points = roads.ends[touching].ravel(), roads.points(touching)
    leaving = unit_vectors(offsets_m(points, points[:, ::-1])).reshape(-1, 2)
    is_deck = np.repeat(roads.is_deck[touching], 2)

    # Pair each end of a deck with every end at its node, and keep the most opposite.
    own, order = np.flatnonzero(is_deck), np.argsort(node, kind="stable")
    first, stop = (np.searchsorted(node[order], node[own], side) for side in ("left", "right"))
    row, found = rows_between(first, stop)
    other = order[found]
    straightness = -(leaving[own[row]] * leaving[other]).sum(axis=1)
    best = np.lexsort([-straightness, row])[offsets_of(stop - first)[:-1]]
    mate, cosine = other[best], straightness[best, None]

    mitred = (leaving[own] - leaving[mate]) / np.maximum(1 + cosine, 1e-3)
    onto_deck, onto_ground = is_deck[mate, None] & (cosine > _SHARPEST_ONTO_DECK), cosine > _SHARPEST_ONTO_GROUND
    inward = np.where(onto_deck, mitred, np.where(onto_ground, -leaving[mate], leaving[own]))
    return np.asarray(left_of(inward).reshape(-1, 2, 2) * np.array([1.0, -1.0])[:, None])


def beds_under(spans: BridgeSpans, decks: Decks, ground_m: Floats) -> Beds:
    """From the ground's heights at the decks' corners."""
    deck_m = decks.corners[..., 0, 2]
    nodes = spans.roads.ends[spans.steps]
    highest_m = deck_m - np.minimum(spans.to_end_m[nodes] * _GAP_GRADE, _GAP_M)
    is_shaped = np.where(decks.abuts, ~spans.on_ground[nodes], ground_m.max(axis=2) > highest_m).any(axis=1)
    height_m = np.where(decks.abuts, deck_m, np.fmin(ground_m.mean(axis=2), highest_m))
    return Beds(np.asarray(is_shaped), height_m, (deck_m - ground_m.max(axis=2)).min(axis=1))


def bed_edges(spans: BridgeSpans, decks: Decks, beds: Beds, ground_m: Floats, wanted: Bools) -> Floats:
    """Segments under both edges of the wanted decks, as few as keep a mesh through their ends well below the decks.

    `ground_m` is under the decks' corners, before the beds shape it. Where a road lies there, they keep close to that.
    """
    rows, steps = np.flatnonzero(wanted), spans.steps[wanted]
    starts_run = (np.diff(rows, prepend=-2) > 1) | (np.diff(spans.roads.segment[steps], prepend=-1) != 0)
    run, along_m = np.repeat(np.cumsum(starts_run), 2), decks.along_m[rows].ravel()
    shaped_m = np.where(beds.is_shaped[:, None, None], beds.height_m[..., None], ground_m)
    on_road = _meets_road(spans, decks.corners[rows].swapaxes(1, 2).reshape(-1, 2, 3)).reshape(-1, 2)
    edges, ones = [], np.ones(len(run))
    for side in range(2):
        points, bed_m = decks.corners[rows, :, side].reshape(-1, 3), shaped_m[rows, :, side].ravel()
        keep = kept_in_profile(along_m, ones, bed_m, np.fmax((points[:, 2] - bed_m) / 2, 0.1), line_ends(run))
        tolerance_m = np.where(on_road[:, side], _ON_ROAD_M, np.inf).repeat(2)
        keep = kept_in_profile(along_m, ones, ground_m[rows, :, side].ravel(), tolerance_m, keep)
        edges.append(joining(points[keep, :2], run[keep])[0])
    return np.concatenate(edges)


def _meets_road(spans: BridgeSpans, segments: Floats) -> Bools:
    """Whether each segment, [row, start or stop], may cross or run along a way on the ground."""
    roads, meets = spans.roads, np.zeros(len(segments), bool)
    below = roads.near_bridges[~roads.is_deck[roads.near_bridges]]
    meets[close_pairs(segments, roads.points(below), _WIDE_ROAD_M / 2)[0]] = True
    return meets
