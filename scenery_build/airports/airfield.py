"""A plan, with what the later steps need of the layout in metres."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.runways import Strip
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.geometry.shapes import pairs_within
from scenery_build.model.airport import PavedArea
from scenery_build.model.layout import AirportPlan, Pavement


class Taxiway(NamedTuple):
    """A taxiway's name, which may be empty, and its centre line in metres."""

    name: str
    centre_line: shapely.Geometry


@dataclass(frozen=True)
class Airfield(AirportPlan):
    """Its own fields are in metres, in its `frame`."""

    strips: tuple[Strip, ...]
    areas: tuple[Pavement, ...]  # taxiways and aprons
    taxiways: tuple[Taxiway, ...]
    given: tuple[PavedArea, ...]  # the source's own areas, unless OSM's have taken their place

    @property
    def frame(self) -> AirportFrame:
        return AirportFrame(*self.origin)

    def is_paved(self, points_m: Floats, within_m: float) -> Bools:
        """Return whether each of (n, 2) points lies within a distance of a runway, taxiway or apron."""
        outlines = [*(strip.outline() for strip in self.strips), *(area.outline for area in self.areas)]
        near, _ = pairs_within(shapely.points(points_m), shapely.STRtree(outlines), within_m)
        return np.isin(np.arange(len(points_m)), near)
