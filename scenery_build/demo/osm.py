"""What people have built on the island, and its inland water, as OpenStreetMap XML."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import shapely

from scenery_build.demo import island
from scenery_build.demo.dafif import RUNWAY_LENGTH_M
from scenery_build.geometry.arrays import Floats
from scenery_build.runtime.files import write_atomically

Way = tuple[shapely.Geometry, dict[str, str]]

_BLOCK_M = 170
_HALF_BRIDGE_M = 35


def write_osm(path: Path) -> None:
    node_ids: dict[tuple[str, str], str] = {}
    ways = []
    for way_id, (line, tags) in enumerate(_ways(), 1):
        way = ElementTree.Element("way", id=str(way_id), version="1")
        for lon, lat in island.in_degrees(shapely.get_coordinates(line)).tolist():
            ElementTree.SubElement(
                way, "nd", ref=node_ids.setdefault((f"{lon:.7f}", f"{lat:.7f}"), str(len(node_ids) + 1))
            )
        way.extend(ElementTree.Element("tag", k=key, v=value) for key, value in tags.items())
        ways.append(way)
    root = ElementTree.Element("osm", version="0.6", generator="scenery-build demo")
    root.extend(
        ElementTree.Element("node", id=id_, version="1", lon=lon, lat=lat) for (lon, lat), id_ in node_ids.items()
    )
    root.extend(ways)
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _ways() -> Iterator[Way]:
    yield island.lake().exterior, {"natural": "water", "water": "lake", "name": "Mirror Lake"}
    yield island.river(), {"waterway": "river", "name": "Slow River"}
    yield from _airport()
    roads, crossing = list(_roads()), island.river().buffer(_HALF_BRIDGE_M)
    for line, tags in roads:
        # Subtracting the other roads leaves this one whole, with a node at each junction.
        others = shapely.union_all([other for other, _ in roads if other is not line])
        pieces = line.difference(others)
        yield from ((piece, tags) for piece in shapely.get_parts(pieces.difference(crossing)) if not piece.is_empty)
        if tags.get("highway") != "residential":
            spans = shapely.get_parts(pieces.intersection(crossing))
            yield from ((span, tags | {"bridge": "yes", "layer": "1"}) for span in spans if not span.is_empty)


def _roads() -> Iterator[Way]:
    ring = island.coast_loop(0.87, 10)
    yield shapely.LineString(ring), {"highway": "primary", "name": "Coast Road"}

    def on_ring(x: float, y: float) -> Floats:
        return np.asarray(ring[np.hypot(*(ring - (x, y)).T).argmin()])

    climb = np.linspace(0, 1, 240)[:, None]
    foot, top = on_ring(-300, -5_500), island.SUMMIT + np.array([-300, -500])
    bends = np.c_[520 * np.sin(climb * 34) * np.sin(np.pi * climb**2), np.zeros_like(climb)]
    yield shapely.LineString(foot + (top - foot) * climb + bends), {"highway": "secondary", "name": "Summit Road"}
    apron = island.AIRPORT + np.array([300, -330])
    yield shapely.LineString([on_ring(apron[0], -5_500), apron]), {"highway": "tertiary", "name": "Airport Road"}
    x = np.linspace(-1_500, 5_400, 70)
    yield shapely.LineString(np.c_[x, -3_330 + (x - 2_200) ** 2 * (x - 1_200) / 6e7]), {"railway": "rail"}
    yield from _streets()


def _streets() -> Iterator[Way]:
    town = shapely.Point(island.TOWN).buffer(island.TOWN_RADIUS_M).intersection(island.land()[0].buffer(-120))
    reach_m = island.TOWN_RADIUS_M
    east, north = np.array([0.97, 0.24]), np.array([-0.24, 0.97])
    for step in range(-(reach_m // _BLOCK_M), reach_m // _BLOCK_M + 1):
        for along, across in ((east, north), (north, east)):
            middle = island.TOWN + step * _BLOCK_M * across
            street = shapely.LineString([middle - reach_m * along, middle + reach_m * along]).intersection(town)
            if not street.is_empty:
                yield street, {"highway": "residential" if step else "secondary"}


def _airport() -> Iterator[Way]:
    def placed(*points: tuple[float, float]) -> shapely.LineString:
        return shapely.LineString(island.AIRPORT + points)

    end, beside = RUNWAY_LENGTH_M / 2 - 20, -150
    corners = [(-end, 0), (-end, beside), (0, beside), (end, beside), (end, 0)]
    yield placed(*corners), {"aeroway": "taxiway", "ref": "A"}
    yield placed((0, 0), (0, beside)), {"aeroway": "taxiway", "ref": "B"}
    yield placed((100, beside), (500, beside), (500, -300), (100, -300), (100, beside)), {"aeroway": "apron"}
