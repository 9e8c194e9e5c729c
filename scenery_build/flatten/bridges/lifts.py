"""How far bridges and their approaches must rise to clear what lies under them.

Each node that is too low lifts the network around it like a tent, whose sides fall at the approaches' grade.
"""

import numpy as np

from scenery_build.flatten.bridges.crossings import Meetings, StreamCrossings, find_overlaps, find_overpasses
from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.network import Network, Reached
from scenery_build.model.features import Layer
from scenery_build.model.roadways import SAME_LEVEL_M
from scenery_build.model.scene import Heights
from scenery_build.settings.structures import BridgeRules

# At the gentlest grade allowed, this keeps a lift within the margin of a sector's roads.
_GREATEST_LIFT_M = 20.0
# A stream that needs more is put in a culvert: its profile is then further off than the road's.
_GREATEST_STREAM_LIFT_M = 4.0
# Each round settles one more level of an interchange.
_ROUNDS = 5
# A bridge that is longer than twice this is a viaduct, and rises until a road could run under it.
_VIADUCT_FROM_M = 40.0
# A deck does not dip between two high points that are nearer than twice this.
_DIP_M = 120.0
_NEGLIGIBLE_M = 0.05


def least_lifts_m(
    spans: BridgeSpans, height_m: Floats, ground: Heights, streams: StreamCrossings, rules: BridgeRules
) -> Floats:
    """What each node needs to be clear of the land and water under it, and for its deck not to be too steep."""
    # Water, an airfield and a patch cannot be dug away under a deck.
    ground_m, is_level = ground.height_m, ground.levelled == 1
    viaduct_m = np.clip((spans.to_end_m - _VIADUCT_FROM_M) * rules.road_grade, 0, rules.over_road_m)
    lift_m = np.fmin(viaduct_m, ground_m + viaduct_m - height_m)
    lift_m = np.where(is_level & ~spans.is_end, np.fmax(lift_m, ground_m + rules.over_water_m - height_m), lift_m)
    lift_m[spans.on_ground] = 0

    source, node, distance_m = spans.from_ends
    np.fmax.at(lift_m, node, height_m[spans.ends[source]] - rules.steepest_grade * distance_m - height_m[node])
    node = spans.roads.ends[streams.step]
    over_stream_m = streams.water_m[:, None] + rules.over_water_m - height_m[node]
    np.fmax.at(lift_m, node, np.minimum(over_stream_m, _GREATEST_STREAM_LIFT_M))
    return lift_m


def fit_lifts_m(spans: BridgeSpans, height_m: Floats, least_m: Floats, rules: BridgeRules) -> Floats:
    """The metres to add to every node of the network: at least `least_m`, and enough for each overpass."""
    roads = spans.roads
    is_railway = spans.lines.of_layer(Layer.RAILWAY)[roads.line]
    # Lengths in this network are the metres by which a lift falls off along a step.
    grade = np.where(is_railway, rules.railway_grade, rules.road_grade)
    falls = Network.of(len(height_m), roads.ends, roads.length_m * grade)
    overpasses = find_overpasses(spans)
    overlaps = find_overlaps(spans, overpasses)
    clearance_m = np.where(is_railway[overpasses.step], rules.over_railway_m, rules.over_road_m)

    def surface_m(meetings: Meetings, lift_m: Floats) -> Floats:
        start_m, stop_m = (height_m[ends] + lift_m[ends] for ends in roads.ends[meetings.step].T)
        return np.asarray(start_m + meetings.share * (stop_m - start_m))

    lift_m, along_decks = _tents_m(falls, least_m), spans.network.reach(spans.nodes, _DIP_M, spans.is_end)
    for _ in range(_ROUNDS):
        before_m = lift_m
        need_m = surface_m(overpasses, lift_m) + clearance_m - height_m[overpasses.node]
        lift_m = np.maximum(lift_m, _overpass_tents_m(falls, spans, overpasses, need_m, rules))
        wanted_m = _without_dips_m(spans, along_decks, lift_m)
        # Of two decks that overlap, the lower comes up to the other.
        need_m = surface_m(overlaps, lift_m) - height_m[overlaps.node]
        np.fmax.at(wanted_m, overlaps.node, np.where(need_m - lift_m[overlaps.node] < SAME_LEVEL_M, need_m, 0))
        lift_m = np.maximum(lift_m, _tents_m(falls, np.where(wanted_m > lift_m + _NEGLIGIBLE_M, wanted_m, 0)))
        if np.array_equal(lift_m, before_m):
            break
    return lift_m


def _tents_m(falls: Network, need_m: Floats) -> Floats:
    poles = np.flatnonzero(need_m > _NEGLIGIBLE_M)
    pole_m = np.minimum(need_m[poles], _GREATEST_LIFT_M)
    source, node, fall_m = falls.reach(poles, pole_m)
    lift_m = np.zeros(len(need_m))
    np.maximum.at(lift_m, node, pole_m[source] - fall_m)
    return lift_m


def _overpass_tents_m(
    falls: Network, spans: BridgeSpans, overpasses: Meetings, need_m: Floats, rules: BridgeRules
) -> Floats:
    """A tent that would lift the very road that it is to clear, by a short link, is made steeper, and then lower."""
    pole_m = np.clip(np.nan_to_num(need_m), 0, _GREATEST_LIFT_M)
    source, node, fall_m = falls.reach(overpasses.node, pole_m)
    room_m = np.repeat(pole_m[:, None], 2, axis=1)
    row, end = np.nonzero(node[:, None] == spans.roads.ends[overpasses.step].take(source, axis=0))
    room_m[source[row], end] = fall_m[row]
    room_m = np.maximum(room_m[:, 0] + overpasses.share * (room_m[:, 1] - room_m[:, 0]), 1e-3)
    steepening = np.clip(pole_m / room_m, 1, max(rules.steepest_grade / rules.road_grade, 1))
    lift_m = np.zeros(len(spans.is_end))
    np.maximum.at(lift_m, node, np.minimum(pole_m, steepening * room_m)[source] - steepening[source] * fall_m)
    return lift_m


def _without_dips_m(spans: BridgeSpans, along_decks: Reached, lift_m: Floats) -> Floats:
    """A morphological closing along the decks, which leaves their ends as they are."""
    source, node, _ = along_decks
    highest_m, closed_m = lift_m.copy(), np.zeros(len(lift_m))
    np.maximum.at(highest_m, spans.nodes[source], lift_m[node])
    highest_m[spans.ends], closed_m[spans.nodes] = lift_m[spans.ends], np.inf
    np.minimum.at(closed_m, spans.nodes[source], highest_m[node])
    return closed_m
