"""What people have built on the island, and its inland water, as OpenStreetMap XML."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import shapely

from scenery_build.demo import island, town
from scenery_build.demo.dafif import RUNWAY_LENGTH_M
from scenery_build.demo.island import Mapped
from scenery_build.demo.landmarks import landmarks
from scenery_build.geometry.arrays import Floats
from scenery_build.runtime.files import write_atomically

_HALF_BRIDGE_M = 35


def write_osm(path: Path) -> None:
    """Points in one place are one node, so that roads meet."""
    nodes: dict[tuple[str, str], ElementTree.Element] = {}
    ways: list[ElementTree.Element] = []
    for shape, tags in _everything():
        places = [(f"{x:.7f}", f"{y:.7f}") for x, y in island.in_degrees(shapely.get_coordinates(shape)).tolist()]
        for lon, lat in places:
            if (lon, lat) not in nodes:
                nodes[lon, lat] = ElementTree.Element("node", id=str(len(nodes) + 1), version="1", lon=lon, lat=lat)
        tagged = nodes[places[0]]
        if len(places) > 1:
            ways.append(tagged := ElementTree.Element("way", id=str(len(ways) + 1), version="1"))
            tagged.extend(ElementTree.Element("nd", ref=nodes[place].attrib["id"]) for place in places)
        tagged.extend(ElementTree.Element("tag", k=key, v=value) for key, value in tags.items())
    root = ElementTree.Element("osm", version="0.6", generator="scenery-build demo")
    root.extend([*nodes.values(), *ways])
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _everything() -> Iterator[Mapped]:
    yield island.lake().exterior, {"natural": "water", "water": "lake", "name": "Mirror Lake"}
    yield island.river(), {"waterway": "river", "name": "Slow River"}
    yield from _airport()
    yield from landmarks()
    roads, river = list(_roads()), island.river().buffer(_HALF_BRIDGE_M)
    yield from town.buildings(shapely.union_all([river, *(line.buffer(10) for line, _ in roads)]))
    strait = shapely.Point(island.ISLET).buffer(4_000).difference(shapely.union_all(island.land()).buffer(-40))
    crossing = river.union(strait)
    for line, tags in roads:
        # Subtracting the other roads leaves this one whole, with a node at each junction.
        others = shapely.union_all([other for other, _ in roads if other is not line])
        pieces = line.difference(others)
        yield from ((piece, tags) for piece in shapely.get_parts(pieces.difference(crossing)) if not piece.is_empty)
        if tags.get("highway") != "residential":
            spans = shapely.get_parts(pieces.intersection(crossing))
            yield from ((span, tags | {"bridge": "yes", "layer": "1"}) for span in spans if not span.is_empty)


def _roads() -> Iterator[Mapped]:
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
    landing = island.ISLET - (450, 330)
    yield (
        shapely.LineString([on_ring(*landing), landing]),
        {"highway": "secondary", "name": "Islet Bridge", "lit": "yes"},
    )
    x = np.linspace(-1_500, 5_400, 70)
    yield shapely.LineString(np.c_[x, -3_330 + (x - 2_200) ** 2 * (x - 1_200) / 6e7]), {"railway": "rail"}
    yield from town.streets()


def _airport() -> Iterator[Mapped]:
    def placed(*points: tuple[float, float]) -> shapely.LineString:
        return shapely.LineString(island.AIRPORT + points)

    end, beside = RUNWAY_LENGTH_M / 2 - 20, -150
    corners = [(-end, 0), (-end, beside), (0, beside), (end, beside), (end, 0)]
    yield placed(*corners), {"aeroway": "taxiway", "ref": "A"}
    yield placed((0, 0), (0, beside)), {"aeroway": "taxiway", "ref": "B"}
    yield placed((170, -315), (260, -315), (260, -345), (170, -345), (170, -315)), {"building": "terminal"}
    yield placed((400, -312), (450, -312), (450, -352), (400, -352), (400, -312)), {"building": "hangar"}
    yield placed((100, beside), (500, beside), (500, -300), (100, -300), (100, beside)), {"aeroway": "apron"}
