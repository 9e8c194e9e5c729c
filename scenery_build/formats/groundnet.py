"""FlightGear's ground network file: where aircraft park, and the routes that they taxi on."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree import ElementTree

from scenery_build.formats.air_rows import one_line
from scenery_build.formats.airport_xml import xml_bytes
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.model.airport import Frequency, Stand

_FREQUENCY_TAGS = {"atis": "AWOS", "departure": "APPROACH"}  # the other services go by their own names


class TaxiNode(NamedTuple):
    lon: float
    lat: float
    on_runway: bool
    is_hold: bool  # aircraft wait here before they enter a runway


class Arc(NamedTuple):
    """One direction of a stretch, between the positions of two nodes."""

    begin: int
    end: int
    name: str


class Parking(NamedTuple):
    stand: Stand
    node: int | None  # where it joins the routes
    needs_push_back: bool


class GroundNetwork(NamedTuple):
    parkings: list[Parking]
    nodes: list[TaxiNode]
    arcs: list[Arc]


def groundnet_xml(network: GroundNetwork, frequencies: Iterable[Frequency]) -> bytes:
    """Return the file. Parkings and nodes share one series of indexes, the parkings first."""
    root, first_node = ElementTree.Element("groundnet"), len(network.parkings)
    ElementTree.SubElement(root, "version").text = "1"
    radios, parkings, nodes, arcs = (
        ElementTree.SubElement(root, tag) for tag in ("frequencies", "parkingList", "TaxiNodes", "TaxiWaySegments")
    )
    for service, khz in dict.fromkeys((frequency.service, frequency.khz) for frequency in frequencies):
        ElementTree.SubElement(radios, _FREQUENCY_TAGS.get(service, service.upper())).text = str(khz // 10)

    def add_arc(begin: int, end: int, name: str, is_push_back: bool) -> None:
        ends = {"begin": str(begin), "end": str(end)}
        ElementTree.SubElement(arcs, "arc", ends, isPushBackRoute=f"{is_push_back:d}", name=one_line(name))

    for index, (stand, node, needs_push_back) in enumerate(network.parkings):
        parking = ElementTree.SubElement(parkings, "Parking", _parking_attributes(index, stand))
        if node is not None:
            add_arc(index, first_node + node, stand.name, needs_push_back)
            add_arc(first_node + node, index, stand.name, needs_push_back)
            if needs_push_back:
                parking.set("pushBackRoute", str(first_node + node))
    pushed_to = {parking.node for parking in network.parkings if parking.needs_push_back}
    for number, (lon, lat, on_runway, is_hold) in enumerate(network.nodes):
        hold = "PushBack" if number in pushed_to else "normal" if is_hold else "none"
        place = {"index": str(first_node + number), **_position(lon, lat)}
        ElementTree.SubElement(nodes, "node", place, isOnRunway=f"{on_runway:d}", holdPointType=hold)
    for begin, end, name in network.arcs:
        add_arc(first_node + begin, first_node + end, name, is_push_back=False)
    return xml_bytes(root)


def groundnet_places(content: bytes, tag: str) -> list[tuple[float, float]]:
    """Return the longitude and latitude of each "Parking" or "node". Raises ValueError if the file is damaged."""
    try:
        found = list(ElementTree.fromstring(content).iter(tag))
        return [(_degrees(element.attrib["lon"]), _degrees(element.attrib["lat"])) for element in found]
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is no ground network: {error}") from None


def _parking_attributes(index: int, stand: Stand) -> dict[str, str]:
    return {
        "index": str(index),
        "type": stand.use,
        "name": one_line(stand.name),
        "number": "",
        **_position(stand.lon, stand.lat),
        "heading": f"{stand.heading_deg:.1f}",
        "radius": f"{stand.radius_m:g}",
        "airlineCodes": one_line(",".join(stand.airlines)),
    }


def _position(lon: float, lat: float) -> dict[str, str]:
    return {"lat": _degrees_and_minutes(lat, "NS"), "lon": _degrees_and_minutes(wrapped_lon(lon), "EW")}


def _degrees_and_minutes(degrees: float, hemispheres: str) -> str:
    whole, minutes = divmod(round(abs(degrees) * 60, 5), 60)
    return f"{hemispheres[degrees < 0]}{whole:.0f} {minutes:.5f}"


def _degrees(text: str) -> float:
    whole, minutes = text[1:].split()
    return (-1 if text[0] in "SW" else 1) * (float(whole) + float(minutes) / 60)
