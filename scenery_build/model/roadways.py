"""What a sector's fitted roads and railways leave for the objects stage to build."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats
from scenery_build.geometry.grid import Box
from scenery_build.geometry.nearness import is_within
from scenery_build.geometry.tables import rows_of

# Of the road network, and so of a deck.
LONGEST_STEP_M = 30.0
# Decks that overlap with less than this between them are one roadway, as at a fork.
SAME_LEVEL_M = 2.5
# A bucket looks this far out for the decks that its parapets and piers must keep clear of.
DECK_MARGIN_M = 100.0


class Decks(NamedTuple):
    """Short lengths of bridge, each level from side to side but where it meets the ground."""

    key: Array = np.empty(0, object)  # of str, the way's
    material: Array = np.empty(0, object)  # of str
    # [deck, start or stop, left or right]: longitude, latitude and metres above sea level.
    corners: Floats = np.empty((0, 2, 2, 3))
    along_m: Floats = np.empty((0, 2))  # from the start of the way, to this length's start and stop
    abuts: Bools = np.empty((0, 2), bool)  # whether the bridge ends there

    @property
    def middles(self) -> Floats:
        """Longitude, latitude and height. The bucket that holds a deck's middle builds it whole."""
        return np.asarray(sum(self.corners[:, end, side] for end in (0, 1) for side in (0, 1)) / 4)

    def within(self, box: Box) -> "Decks":
        """Those whose middles are."""
        return rows_of(self, is_within(self.middles, box))


class LampSites(NamedTuple):
    """Where street lamps may stand."""

    key: Array = np.empty(0, object)  # of str, the road's
    lonlat: Floats = np.empty((0, 2))
    deck_m: Floats = np.empty(0)  # above sea level; NaN on the ground
    outward: Floats = np.empty((0, 2))  # east and north, from the road's middle to the lamp, as a unit vector
    is_mapped: Bools = np.empty(0, bool)  # the road is tagged as lit; else it has lamps only in a town

    def within(self, box: Box) -> "LampSites":
        """Those that stand in the box."""
        return rows_of(self, is_within(self.lonlat, box))
