"""Which parts of a road network are in the air, and how a value at the ends of a bridge is carried along it."""

import numpy as np

from scenery_build.flatten.road_network import RoadNetwork
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.network import Network
from scenery_build.simplify.lines import Lines

# Nothing asks how far a node is from an end beyond this.
_FAR_FROM_END_M = 400.0


class BridgeSpans:
    """A bridge ends where it meets a way on the ground, and where nothing else goes on, as at a tunnel's mouth."""

    def __init__(self, lines: Lines, roads: RoadNetwork) -> None:
        self.lines, self.roads, count = lines, roads, len(roads.lonlat)
        self.steps: Ints = np.flatnonzero(roads.is_deck)
        self.network = Network.of(count, roads.ends[self.steps], roads.length_m[self.steps])
        decks_at = np.diff(self.network.offsets)
        self.nodes: Ints = np.flatnonzero(decks_at)
        self.on_ground: Bools = (np.bincount(roads.ends.ravel(), minlength=count) > decks_at) | roads.meets_distant_way
        self.is_end: Bools = (decks_at == 1) | (self.on_ground & (decks_at > 0))
        self.ends: Ints = np.flatnonzero(self.is_end)
        self.from_ends = self.network.reach(self.ends, _FAR_FROM_END_M, self.is_end)
        self.to_end_m: Floats = np.full(count, _FAR_FROM_END_M)
        np.minimum.at(self.to_end_m, self.from_ends.node, self.from_ends.distance)

    def interpolate(self, at_ends: Floats, elsewhere: Floats, reach_m: float) -> Floats:
        """A value for every node: straight from end to end of a bridge, and `elsewhere` as the ends pass out of reach.

        The ends are weighed by the inverse of their distances along the decks. One whose value is NaN does not count.
        """
        known = ~np.isnan(at_ends)
        source, node, distance_m = self.network.reach(self.ends[known], reach_m, self.is_end)
        distance_m = np.maximum(distance_m, 1e-6)
        weight = (1 - (distance_m / reach_m) ** 4) / distance_m
        nearest_m = np.full(len(elsewhere), reach_m)
        np.minimum.at(nearest_m, node, distance_m)
        own_weight = np.where(np.isnan(elsewhere), 0.0, (nearest_m / reach_m) ** 4 / nearest_m)
        total = np.bincount(node, weight * at_ends[known][source], len(elsewhere)) + own_weight * np.nan_to_num(
            elsewhere
        )
        weights = np.bincount(node, weight, len(elsewhere)) + own_weight
        return np.asarray(np.divide(total, weights, out=np.full(len(total), np.nan), where=weights > 0))
