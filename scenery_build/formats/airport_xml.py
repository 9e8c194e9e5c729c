"""The files under Airports/ that move the simulator's runway ends, localisers and towers."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from xml.etree import ElementTree

from scenery_build.formats.air_rows import one_word
from scenery_build.geometry.courses import leg
from scenery_build.model.airport import Navaid, Runway, Tower


def xml_path(ident: str, kind: str) -> str | None:
    """Return the path from the scenery's root; None if FlightGear cannot look it up, or it is no safe file name."""
    return f"Airports/{'/'.join(ident[:3])}/{ident}.{kind}.xml" if re.fullmatch(r"[\w-]{3,32}", ident, re.A) else None


def threshold_xml(runways: Iterable[Runway]) -> bytes:
    """Return the file that puts the simulator's runway ends on these."""
    return _document(
        "threshold",
        (
            [
                {
                    "lon": f"{end.lon:.8f}",
                    "lat": f"{end.lat:.8f}",
                    "rwy": end.designator,
                    "hdg-deg": f"{leg(end, far_end).course_deg:.3f}",
                    "displ-m": f"{end.displaced_m:.2f}",
                    "stopw-m": f"{end.stopway_m:.2f}",
                }
                for end, far_end in (runway.ends, runway.ends[::-1])
            ]
            for runway in runways
        ),
    )


def ils_xml(localisers: Iterable[Navaid]) -> bytes:
    """Return the file that puts the simulator's localisers on these."""
    by_runway = groupby(sorted(localisers, key=lambda navaid: navaid.runway), key=lambda navaid: navaid.runway)
    return _document("ils", ([_localiser(navaid) for navaid in navaids] for _, navaids in by_runway))


def tower_xml(tower: Tower) -> bytes:
    """Return the file that sets the tower view, whose height counts from the field."""
    root = ElementTree.Element("PropertyList")
    place = {"lon": f"{tower.lon:.8f}", "lat": f"{tower.lat:.8f}", "elev-m": f"{tower.above_ground_m:.2f}"}
    _add_properties(ElementTree.SubElement(ElementTree.SubElement(root, "tower"), "twr"), place)
    return _document_bytes(root)


def _document_bytes(root: ElementTree.Element) -> bytes:
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True)) + b"\n"


def _localiser(navaid: Navaid) -> dict[str, str]:
    return {
        "lon": f"{navaid.lon:.8f}",
        "lat": f"{navaid.lat:.8f}",
        "rwy": navaid.runway,
        "hdg-deg": f"{navaid.course_deg or 0:.3f}",
        "elev-m": f"{navaid.elevation_m or 0:.2f}",
        "nav-id": navaid.ident,
    }


def _document(tag: str, runways: Iterable[list[dict[str, str]]]) -> bytes:
    root = ElementTree.Element("PropertyList")
    for members in runways:
        runway = ElementTree.SubElement(root, "runway")
        for properties in members:
            _add_properties(ElementTree.SubElement(runway, tag), properties)
    return _document_bytes(root)


def _add_properties(parent: ElementTree.Element, properties: Mapping[str, str]) -> None:
    for name, text in properties.items():
        ElementTree.SubElement(parent, name).text = one_word(text)
