"""Fits a road network's bridges: straight from end to end, lifted clear, and set down on the shaped ground."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.bridges.crossings import find_stream_crossings
from scenery_build.flatten.bridges.decks import bed_edges, beds_under, lay_decks
from scenery_build.flatten.bridges.lifts import fit_lifts_m, least_lifts_m
from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.ribbons import NO_RIBBONS, Ribbons
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.tables import rows_of
from scenery_build.model.layout import HeightsAt
from scenery_build.model.roadways import Decks
from scenery_build.model.scene import GroundAt, Heights
from scenery_build.settings.structures import BridgeRules
from scenery_build.simplify.bridges import BRIDGE_REACH_M

# Where the shaped ground does not keep to the road's profile at a bridge's end, the deck makes that up over this far.
_SETTLING_M = 80.0
# A stream that comes this near a deck is put in a culvert.
_LEAST_OVER_STREAM_M = 0.5


class FittedBridges(NamedTuple):
    decks: Decks
    earthworks: Ribbons  # keep the ground below the decks, and bring it up to their loose ends
    folds: Floats  # (n, 4) degrees: edges that hold the mesh to the ground under the low decks
    over_drowned_streams: Ribbons  # the decks under which a stream has no room


NO_BRIDGES = FittedBridges(Decks(), NO_RIBBONS, np.empty((0, 4)), NO_RIBBONS)


def with_chords_m(spans: BridgeSpans, ground_m: Floats, dem: HeightsAt) -> Floats:
    """The ground at each node, but for those in the air, which lie straight between their bridge's ends.

    It takes the ends as they are mapped and reads the DEM alone, since one may lie beyond where the sector knows what
    shapes the ground.
    """
    chord_m = spans.interpolate(dem(*spans.roads.lonlat[spans.ends].T), ground_m, BRIDGE_REACH_M)
    return np.where(spans.is_end | spans.on_ground, ground_m, chord_m)


def lifted_m(spans: BridgeSpans, height_m: Floats, ground: Heights, streams: Ribbons, rules: BridgeRules) -> Floats:
    """The heights of the nodes, with the bridges and their approaches raised. `ground` is under each node."""
    least_m = least_lifts_m(spans, height_m, ground, find_stream_crossings(spans, streams), rules)
    return height_m + fit_lifts_m(spans, height_m, least_m, rules)


def set_down(
    spans: BridgeSpans, height_m: Floats, ground: GroundAt, streams: Ribbons, max_error_m: float
) -> tuple[Floats, FittedBridges]:
    """The nodes' heights once the decks meet `ground`, which the roads have shaped; and the decks with heights."""
    decks = lay_decks(spans, height_m)
    under = ground(decks.corners[..., 0], decks.corners[..., 1])
    nodes, miss_m = spans.roads.ends[spans.steps], np.full(len(height_m), np.nan)
    np.fmax.at(miss_m, nodes, under.height_m.mean(axis=2) - height_m[nodes])
    miss_m = np.where(spans.on_ground, miss_m, 0.0)[spans.ends]
    height_m = (height_m + spans.interpolate(miss_m, np.zeros(len(height_m)), _SETTLING_M)).round(2)

    decks.corners[..., 2] = height_m[nodes][..., None]
    beds, known = beds_under(spans, decks, under.height_m), ~np.isnan(height_m[nodes].sum(axis=1))
    is_low = known & (beds.headroom_m < max_error_m) & (under.levelled < 1).any(axis=(1, 2))
    crossings = find_stream_crossings(spans, streams)
    drowned = crossings.water_m > height_m[spans.roads.ends[crossings.step]].min(axis=1) - _LEAST_OVER_STREAM_M

    centres = np.dstack([spans.roads.lonlat[nodes], beds.height_m])
    half_width_m = spans.lines.width_m[spans.roads.line[spans.steps]] / 2
    ribbons = Ribbons.between(centres[:, 0], centres[:, 1], half_width_m, Precedence.BED)
    return height_m, FittedBridges(
        rows_of(decks, known),
        ribbons.take(beds.is_shaped & known),
        bed_edges(spans, decks, beds, under.height_m, is_low),
        ribbons.take(np.isin(spans.steps, crossings.step[drowned])),
    )
