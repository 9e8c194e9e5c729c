"""FlightGear's ground network file: where aircraft park, and the routes that they taxi on."""

from collections.abc import Iterable
from functools import cache
from html import escape
from itertools import permutations
from typing import NamedTuple
from xml.etree import ElementTree

from scenery_build.formats.air_rows import one_line
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.model.airport import Frequency, Stand

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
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
    """Return the file. Parkings and nodes share one series of indexes, the parkings first.

    It is written as text, since ElementTree takes longer than making the network does.
    """
    first_node, quote = len(network.parkings), cache(lambda text: f'"{escape(one_line(text))}"')

    def arc(begin: int, end: int, name: str, is_push_back: bool = False) -> str:
        return f'<arc begin="{begin}" end="{end}" isPushBackRoute="{is_push_back:d}" name={quote(name)}/>'

    channels = dict.fromkeys((_FREQUENCY_TAGS.get(f.service, f.service.upper()), f.khz // 10) for f in frequencies)
    parkings, nodes, arcs = [], [], []
    for index, (stand, node, needs_push_back) in enumerate(network.parkings):
        push_back = ""
        if node is not None:
            arcs += [arc(a, b, stand.name, needs_push_back) for a, b in permutations((index, first_node + node))]
            push_back = f' pushBackRoute="{first_node + node}"' if needs_push_back else ""
        parkings.append(
            f'<Parking index="{index}" type={quote(stand.use)} name={quote(stand.name)} number="" '
            f'{_position(stand.lon, stand.lat)} heading="{stand.heading_deg:.1f}" radius="{stand.radius_m:g}" '
            f"airlineCodes={quote(','.join(stand.airlines))}{push_back}/>"
        )
    pushed_to = {parking.node for parking in network.parkings if parking.needs_push_back}
    for number, (lon, lat, on_runway, is_hold) in enumerate(network.nodes):
        hold = "PushBack" if number in pushed_to else "normal" if is_hold else "none"
        place = f'index="{first_node + number}" {_position(lon, lat)}'
        nodes.append(f'<node {place} isOnRunway="{on_runway:d}" holdPointType="{hold}"/>')
    sections = {
        "frequencies": [f"<{tag}>{tens_of_khz}</{tag}>" for tag, tens_of_khz in channels],
        "parkingList": parkings,
        "TaxiNodes": nodes,
        "TaxiWaySegments": arcs
        + [arc(first_node + begin, first_node + end, name) for begin, end, name in network.arcs],
    }
    body = "".join("\n    ".join([f"  <{tag}>", *lines]) + f"\n  </{tag}>\n" for tag, lines in sections.items())
    return f"{_DECLARATION}\n<groundnet>\n  <version>1</version>\n{body}</groundnet>\n".encode()


def groundnet_places(content: bytes, tag: str) -> list[tuple[float, float]]:
    """Return the longitude and latitude of each "Parking" or "node". Raises ValueError if the file is damaged."""
    try:
        found = list(ElementTree.fromstring(content).iter(tag))
        return [(_degrees(element.attrib["lon"]), _degrees(element.attrib["lat"])) for element in found]
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is no ground network: {error}") from None


def _position(lon: float, lat: float) -> str:
    return f'lat="{_degrees_and_minutes(lat, "NS")}" lon="{_degrees_and_minutes(wrapped_lon(lon), "EW")}"'


def _degrees_and_minutes(degrees: float, hemispheres: str) -> str:
    whole, minutes = divmod(round(abs(degrees) * 60, 5), 60)
    return f"{hemispheres[degrees < 0]}{whole:.0f} {minutes:.5f}"


def _degrees(text: str) -> float:
    whole, minutes = text[1:].split()
    return (-1 if text[0] in "SW" else 1) * (float(whole) + float(minutes) / 60)
