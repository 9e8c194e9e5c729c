"""Questions answered from quad files alone. docs/python-api.md is the manual."""

from scenery_build.formats.quad.objects import Solids
from scenery_build.formats.quad.tile import Tile
from scenery_build.model.objects import Footprints, Obstacles
from scenery_build.query.ground import Ground
from scenery_build.query.objects import Obstacle
from scenery_build.query.overview import Catalogue, Overview
from scenery_build.query.places import Nearby
from scenery_build.query.scenery import Scenery, open_quad, open_scenery

__all__ = [
    "Catalogue",
    "Footprints",
    "Ground",
    "Nearby",
    "Obstacle",
    "Obstacles",
    "Overview",
    "Scenery",
    "Solids",
    "Tile",
    "open_quad",
    "open_scenery",
]
