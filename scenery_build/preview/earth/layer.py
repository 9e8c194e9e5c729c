"""Layers of features, and their styles and placemarks in KML."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import shapely

from scenery_build.formats import kml
from scenery_build.geometry.grid import Box


class KmlStyle(NamedTuple):
    name: str
    colour: kml.Colour
    width_px: float = 1  # of a line, an outline or a dot
    fill_opacity: float = 0


class KmlFeature(NamedTuple):
    name: str
    geometry: shapely.Geometry
    style: KmlStyle
    details: Mapping[str, object]
    region_box: Box  # the bucket or quad that it belongs to
    min_px: int  # a KMZ shows it once `region_box` is this large on the screen; 0 for always
    placing: kml.Placing = kml.Placing.ON_GROUND


class KmlLayer(NamedTuple):
    name: str
    features: list[KmlFeature]


def styles(features: Iterable[KmlFeature], dot_address: str) -> list[kml.Element]:
    """Each style that the features use, once."""
    return [
        kml.style(style.name, style.colour, width_px=style.width_px, fill_opacity=style.fill_opacity, icon=dot_address)
        for style in sorted({feature.style for feature in features})
    ]


def placemarks(features: Iterable[KmlFeature], *, regions: bool) -> list[kml.Element]:
    """With `regions`, each shows only from near enough."""
    return [
        kml.placemark(
            name, geometry, style.name, details, kml.Region(box, min_px) if regions and min_px else None, placing
        )
        for name, geometry, style, details, box, min_px, placing in features
    ]
