"""Features on their way into KML."""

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
    look: KmlStyle
    details: Mapping[str, object]
    home: Box  # the bucket or quad that it belongs to
    min_px: int  # a KMZ shows it once `home` is this large on the screen; 0 for always


class KmlLayer(NamedTuple):
    name: str
    features: list[KmlFeature]


def styles(features: Iterable[KmlFeature], dot_address: str) -> list[kml.Element]:
    return [
        kml.style(look.name, look.colour, width_px=look.width_px, fill_opacity=look.fill_opacity, icon=dot_address)
        for look in sorted({feature.look for feature in features})
    ]


def placemarks(features: Iterable[KmlFeature], *, regions: bool) -> list[kml.Element]:
    return [
        kml.placemark(name, geometry, look.name, details, kml.Region(home, min_px) if regions and min_px else None)
        for name, geometry, look, details, home, min_px in features
    ]
