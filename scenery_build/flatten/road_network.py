"""Roads and railways as one network of short steps, on the ground and on bridges."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.stations import Stations, stations_along
from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import Box
from scenery_build.geometry.nearness import is_within, may_be_near
from scenery_build.geometry.tables import concatenated
from scenery_build.model.features import Layer
from scenery_build.model.roadways import LONGEST_STEP_M
from scenery_build.simplify.bridges import BRIDGE_REACH_M
from scenery_build.simplify.lines import Lines, place_keys

# Closer than on the ground, so that no stream or lake slips between two of a deck's stations.
_DECK_STATION_M = 15.0
# A bridge's end may move back by three steps, and a wide deck there may meet a step that starts this far off.
_NEAR_BRIDGE_M = 6 * LONGEST_STEP_M


class RoadNetwork(NamedTuple):
    """Stations at one place are one node. Nodes are in order of place, and so the same in any sector."""

    lonlat: Floats  # of each node
    meets_distant_way: Bools  # of each node: a way on the ground has a point there, too far off to have stations
    # Of each step from one station to the next, those that are mapped on the ground first:
    ends: Ints  # [step, start or stop]: its nodes
    along_m: Floats  # [step, start or stop]: from the start of its line
    length_m: Floats
    line: Ints
    segment: Ints  # the same for the steps of one straight stretch
    is_deck: Bools
    near_bridges: Ints  # the steps that a deck may meet, wherever its ends are moved
    # The stations of what is mapped on the ground, and the node of each.
    stations: Stations
    station_node: Ints

    def points(self, steps: Ints) -> Floats:
        """Return the longitudes and latitudes of these steps, [step, start or stop]."""
        return self.lonlat.take(self.ends[steps], axis=0)

    def stations_on_ground(self) -> Stations:
        """With a segment broken wherever a step of it has become a deck."""
        stops = np.flatnonzero(np.diff(self.stations.segment) == 0) + 1
        breaks = np.bincount(stops[self.is_deck[: len(stops)]], minlength=len(self.station_node))
        return self.stations._replace(segment=self.stations.segment + np.cumsum(breaks))


def road_network(lines: Lines, box: Box) -> RoadNetwork:
    """What lies on the ground near the box, and the bridges as far as they bear on it."""
    is_road = ~lines.of_layer(Layer.WATERWAY)
    on_ground = stations_along(lines, is_road & ~lines.off_ground, box, LONGEST_STEP_M)
    # The shortest bridge still has a station between its ends, under which the ground can fall away.
    in_air = stations_along(lines, is_road & lines.bridge, box.grown_m(BRIDGE_REACH_M), _DECK_STATION_M, fewest_steps=2)
    in_air = in_air._replace(segment=in_air.segment + len(on_ground.segment))
    at = concatenated([on_ground, in_air])
    places, first, node = np.unique(place_keys(at.lonlat), return_index=True, return_inverse=True)
    distant = np.bincount(node[: len(on_ground.line)], minlength=len(places)) == 0
    is_far = (is_road & ~lines.off_ground)[lines.line] & ~is_within(lines.lonlat, box)
    distant[distant] = np.isin(places[distant], place_keys(lines.lonlat[is_far]))
    steps = np.flatnonzero(at.segment[1:] == at.segment[:-1])
    pairs = np.column_stack([steps, steps + 1])
    length_m = np.maximum(at.along_m[steps + 1] - at.along_m[steps], 0.1)
    near_bridges = np.flatnonzero(may_be_near(at.lonlat, in_air.lonlat, _NEAR_BRIDGE_M)[steps])
    return RoadNetwork(
        at.lonlat.take(first, axis=0), distant, node[pairs], at.along_m[pairs], length_m, at.line[steps],
        at.segment[steps], lines.bridge[at.line[steps]], near_bridges, on_ground, node[: len(on_ground.line)],
    )  # fmt: skip
