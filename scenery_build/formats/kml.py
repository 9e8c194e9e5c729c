"""A small KML 2.2 writer. Each function escapes the text it is given and returns an element for another to hold."""

import html
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from itertools import pairwise
from typing import NamedTuple, NewType, TypeAlias

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Floats, Geometries, offsets_of
from scenery_build.geometry.grid import Box, wrapped_lon

Element = NewType("Element", str)
Colour: TypeAlias = tuple[int, int, int]  # red, green, blue

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Placing(Enum):
    """How a geometry's heights are read. The values are the elements that say so."""

    ON_GROUND = "<tessellate>1</tessellate>"  # it needs none
    EXTRUDED = "<extrude>1</extrude><altitudeMode>relativeToGround</altitudeMode>"  # over the ground, and joined to it
    ABOVE_SEA = "<altitudeMode>absolute</altitudeMode>"


class Region(NamedTuple):
    """What has a region is loaded and drawn only while its box is at least this many pixels across."""

    box: Box
    min_px: int


def document(name: str, children: Iterable[Element], *, description: str = "") -> bytes:
    """A whole file. Styles must come before the other children."""
    about = _text("description", _html(description)) if description else ""
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2">\n'
    return "".join([head, f"<Document>{_text('name', name)}{about}\n", *children, "</Document></kml>\n"]).encode()


def folder(name: str, children: Iterable[Element]) -> Element:
    """A named group, which can be hidden as one."""
    return Element(f"<Folder>{_text('name', name)}\n{''.join(children)}</Folder>\n")


def style(name: str, colour: Colour, *, width_px: float = 1, fill_opacity: float = 0, icon: str = "") -> Element:
    """For points, lines and polygons alike. `icon` is the address of a white picture, which takes the colour."""
    picture = f"<scale>{width_px / 10:g}</scale><Icon>{_text('href', icon)}</Icon>" if icon else ""
    return Element(
        f'<Style id="{_style_id(name)}"><IconStyle>{_colour(colour)}{picture}</IconStyle>'
        f"<LineStyle>{_colour(colour)}<width>{width_px:g}</width></LineStyle>"
        f"<PolyStyle>{_colour(colour, fill_opacity)}<outline>{int(width_px > 0)}</outline></PolyStyle>"
        # The default balloon would read the placemark's name as HTML.
        "<BalloonStyle><text>$[description]</text></BalloonStyle></Style>\n"
    )


def placemark(
    name: str,
    geometry: shapely.Geometry,
    style_name: str,
    details: Mapping[str, object],
    region: Region | None = None,
    placing: Placing = Placing.ON_GROUND,
) -> Element:
    """Any shapely geometry in degrees and metres. Its balloon shows the name and a table of the details."""
    rows = "".join(f"<tr><td>{_html(key)}</td><td>{_html(str(value))}</td></tr>" for key, value in details.items())
    balloon = f"<h3>{_html(name)}</h3><table>{rows}</table>"
    return Element(
        f"<Placemark>{_text('name', name)}<Snippet/>{_text('description', balloon)}"
        f"<styleUrl>#{_style_id(style_name)}</styleUrl>{_region(region)}{_geometry(geometry, placing)}</Placemark>\n"
    )


def ground_overlay(name: str, picture: str, box: Box, draw_order: int) -> Element:
    """The picture at an address, draped over a box. A higher `draw_order` lies on top."""
    return Element(
        f"<GroundOverlay>{_text('name', name)}<drawOrder>{draw_order}</drawOrder>"
        f"<Icon>{_text('href', picture)}</Icon><LatLonBox>{_sides(box)}</LatLonBox></GroundOverlay>\n"
    )


def screen_overlay(name: str, picture: str) -> Element:
    """A picture in the lower left of the window."""
    return Element(
        f"<ScreenOverlay>{_text('name', name)}<Icon>{_text('href', picture)}</Icon>"
        '<overlayXY x="0" y="0" xunits="fraction" yunits="fraction"/>'
        '<screenXY x="12" y="96" xunits="pixels" yunits="pixels"/></ScreenOverlay>\n'
    )


def network_link(name: str, address: str, region: Region | None = None) -> Element:
    """Loads another KML file, at once or when its region is in view."""
    refresh = "<viewRefreshMode>onRegion</viewRefreshMode>" if region else ""
    link = f"<Link>{_text('href', address)}{refresh}</Link>"
    return Element(f"<NetworkLink>{_text('name', name)}{_region(region)}{link}</NetworkLink>\n")


def _text(tag: str, text: str) -> str:
    legal = _NOT_IN_XML.sub("\ufffd", text)
    return f"<{tag}>{html.escape(legal, quote=False).replace(chr(13), '&#13;')}</{tag}>"


def _html(text: str) -> str:
    """Google Earth would expand $[...] in a balloon."""
    return html.escape(text).replace("$", "&#36;")


def _style_id(name: str) -> str:
    """An XML name, different for each text."""
    return "s-" + re.sub(r"[^A-Za-z0-9_]", lambda match: f"-{ord(match[0]):x}-", name)


def _colour(colour: Colour, opacity: float = 1) -> str:
    return f"<color>{bytes((round(opacity * 255), *colour[::-1])).hex()}</color>"


def _sides(box: Box) -> str:
    return "".join(f"<{side}>{getattr(box, side):.10g}</{side}>" for side in ("north", "south", "east", "west"))


def _region(region: Region | None) -> str:
    if region is None:
        return ""
    return (
        f"<Region><LatLonAltBox>{_sides(region.box)}</LatLonAltBox>"
        f"<Lod><minLodPixels>{region.min_px}</minLodPixels><maxLodPixels>-1</maxLodPixels></Lod></Region>"
    )


def _geometry(geometry: shapely.Geometry, placing: Placing) -> str:
    members = shapely.get_parts(geometry)
    members = members[~shapely.is_empty(members)]
    if geometry.geom_type == "GeometryCollection":
        parts = [_geometry(member, placing) for member in members]
    elif geometry.geom_type.endswith("Point"):
        tags = "" if placing is Placing.ON_GROUND else placing.value
        parts = [f"<Point>{tags}{point}</Point>" for point in _coordinates(members, placing)]
    elif geometry.geom_type.endswith("Polygon"):
        parts = _polygons(shapely.orient_polygons(members), placing)
    else:
        parts = [f"<LineString>{placing.value}{line}</LineString>" for line in _coordinates(members, placing)]
    return parts[0] if len(parts) == 1 else f"<MultiGeometry>{''.join(parts)}</MultiGeometry>"


def _polygons(polygons: Geometries, placing: Placing) -> list[str]:
    rings = _coordinates(shapely.get_rings(polygons), placing)
    outer = f"<Polygon>{placing.value}<outerBoundaryIs><LinearRing>%s</LinearRing></outerBoundaryIs>"
    inner = "<innerBoundaryIs><LinearRing>%s</LinearRing></innerBoundaryIs>"
    offsets = offsets_of(shapely.get_num_interior_rings(polygons) + 1).tolist()
    return [
        (outer + inner * (stop - start - 1) + "</Polygon>") % tuple(rings[start:stop])
        for start, stop in pairwise(offsets)
    ]


def _coordinates(geometries: Geometries, placing: Placing) -> list[str]:
    """An element for each point, line or ring, to a centimetre or so. KML has no longitudes past 180 degrees."""
    lon, lat, *height_m = shapely.get_coordinates(geometries, include_z=placing is not Placing.ON_GROUND).T
    columns = [_decimals(np.where(np.abs(lon) <= 180, lon, wrapped_lon(lon)), 7), _decimals(lat, 7)]
    letters = np.hstack([*columns, *(_decimals(values, 2) for values in height_m)])
    letters[:, -1] = ord(" ")
    text = letters[letters > 0].tobytes().decode()
    starts = offsets_of(np.count_nonzero(letters, axis=1))[offsets_of(shapely.get_num_coordinates(geometries))]
    return [f"<coordinates>{text[start : stop - 1]}</coordinates>" for start, stop in pairwise(starts.tolist())]


def _decimals(values: Floats, places: int) -> Array:
    """A row of ASCII for each number, with a comma after it and zero bytes for padding.

    Python's own formatting takes several times as long, which is most of the time of a large file.
    """
    units = np.rint(np.abs(values) * 10**places).astype(np.int64)
    count = max(len(str(units.max(initial=0))), places + 1)
    leading = units // 10 ** np.arange(count - 1, -1, -1)[:, None]
    digits = (leading - leading // 10 * 10).astype(np.uint8) + np.uint8(ord("0"))
    digits[: -places - 1] *= leading[: -places - 1] > 0
    sign, point, comma = (np.full((1, len(values)), ord(letter), np.uint8) for letter in "-.,")
    return np.concatenate([sign * (values < 0), digits[:-places], point, digits[-places:], comma]).T
