"""What a pilot over the island looks out for: a wind farm and its power line, a mast, a lighthouse and a jetty."""

from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.demo import island
from scenery_build.demo.island import Mapped

WIND_FARM = np.array([5_000.0, -1_200.0])
_TURBINE = {"power": "generator", "generator:source": "wind"}


def landmarks() -> Iterator[Mapped]:
    """In metres from the island's middle."""
    for row in range(2):
        for number in range(4):
            place = WIND_FARM + row * np.array([450, 150]) + number * np.array([-60, 380])
            yield shapely.Point(place), _TURBINE | ({"height": "150"} if row else {})
    to_town = shapely.LineString([WIND_FARM - (200, 150), island.TOWN + np.array([1_250, 500])])
    yield to_town.segmentize(280), {"power": "line"}
    yield shapely.Point(island.SUMMIT), {"man_made": "mast", "height": "110"}
    yield shapely.Point(island.ISLET + np.array([520, 0])), {"man_made": "lighthouse"}
    coast = island.land()[0].exterior
    landing = np.array(coast.interpolate(coast.project(shapely.Point(island.TOWN))).coords[0])
    yield shapely.LineString(landing + np.array([(0, 15), (0, -120), (50, -120)])), {"man_made": "pier", "width": "6"}
