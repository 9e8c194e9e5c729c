"""The layers of objects: buildings and obstacles extruded from the ground, and bridge decks at their height."""

from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.formats.kml import Placing
from scenery_build.geometry.arrays import Floats
from scenery_build.model.objects import Footprints
from scenery_build.preview.earth.layer import KmlFeature, KmlLayer, KmlStyle
from scenery_build.preview.labels import material_label
from scenery_build.preview.objects import BUILDING_COLOUR, OBSTACLE_COLOUR, tallest_footprints, upness
from scenery_build.preview.selection import Selection
from scenery_build.query import Tile
from scenery_build.settings.materials import material_colour

MAX_BUILDING_CORNERS = 1_000_000

_BUILDING = KmlStyle("building", BUILDING_COLOUR, 0, 1)
_OBSTACLE = KmlStyle("obstacle", OBSTACLE_COLOUR, 4)
_SHOWN_FROM_PX = 1024  # of the bucket
_LEAST_DECK_UPNESS = 0.7  # the cosine of its slope


def object_layers(selection: Selection) -> tuple[list[KmlLayer], set[str]]:
    """The layers, and words for what is left out of them for size."""
    if not selection.is_small:
        return [], {"objects"}
    tiles = list(selection.tiles())
    footprints, lost = tallest_footprints(tiles, MAX_BUILDING_CORNERS)
    layers = [
        KmlLayer(
            "Buildings", [one for pair in zip(tiles, footprints, strict=True) for one in _buildings(selection, *pair)]
        ),
        KmlLayer("Bridges", [feature for tile in tiles for feature in _decks(tile)]),
        KmlLayer("Obstacles", [feature for tile in tiles for feature in _obstacles(tile)]),
    ]
    return layers, {f"the {lost:,} lowest buildings"} if lost else set()


def _buildings(selection: Selection, tile: Tile, footprints: Footprints) -> Iterator[KmlFeature]:
    """One feature for each kind. Heights are over the ground, since Google Earth's own differs from ours."""
    if not len(footprints.key):
        return
    middles = shapely.get_coordinates(shapely.centroid(footprints.outline))
    # A building that hangs out over the sea has no ground under its middle.
    heights_m: Floats = footprints.top_m - np.nan_to_num(selection.scenery.elevation(*middles.T))
    roofs = shapely.force_3d(footprints.outline, np.maximum(heights_m, 0))
    for kind in sorted(set(footprints.kind)):
        rows = footprints.kind == kind
        details = {
            "Bucket": tile.bucket.number,
            "Count": f"{rows.sum():,}",
            "Tallest": f"{heights_m[rows].max():.0f} m",
        }
        geometry = shapely.multipolygons(roofs[rows])
        yield KmlFeature(kind, geometry, _BUILDING, details, tile.bucket.box, _SHOWN_FROM_PX, Placing.EXTRUDED)


def _decks(tile: Tile) -> Iterator[KmlFeature]:
    solids = tile.solids()
    for material, triangles in solids.bins.items():
        corners_m = solids.positions_m[triangles]
        decks_m = corners_m[upness(corners_m) > _LEAST_DECK_UPNESS]
        if len(decks_m):
            geometry = shapely.multipolygons(shapely.polygons(np.stack(tile.geodetic(decks_m), axis=-1)))
            style = KmlStyle(f"{material} deck", material_colour(material), 0, 1)
            details = {"Bucket": tile.bucket.number}
            yield KmlFeature(material, geometry, style, details, tile.bucket.box, _SHOWN_FROM_PX, Placing.ABOVE_SEA)


def _obstacles(tile: Tile) -> Iterator[KmlFeature]:
    for key, kind, lon, lat, base_m, top_m, lit in zip(*tile.obstacles(), strict=True):
        details = {
            "Source": key,
            "Height": f"{top_m - base_m:.0f} m",
            "Top": f"{top_m:,.0f} m",
            "Lit": "yes" if lit else "no",
        }
        tip = shapely.Point(lon, lat, top_m - base_m)
        yield KmlFeature(
            material_label(kind), tip, _OBSTACLE, details, tile.bucket.box, _SHOWN_FROM_PX, Placing.EXTRUDED
        )
