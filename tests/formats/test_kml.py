import html
from xml.etree import ElementTree

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.formats import kml

POINT = shapely.Point(1, 2)


def parsed(*elements, **options):
    return ElementTree.fromstring(kml.document("test", elements, **options))


def rings(element, path):
    return [np.array([pair.split(",") for pair in found.text.split()], float) for found in element.findall(path)]


@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("<>&\"'\r\n$[]")))
def test_any_text_comes_back_as_it_went_in(text):
    root = parsed(kml.style(text, (0, 0, 0)), kml.placemark(text, POINT, text, {"key": text}))
    assert root.findtext(".//{*}Placemark/{*}name") == text
    cell = root.findtext(".//{*}description").split("<td>")[2].removesuffix("</td></tr></table>")
    assert html.unescape(cell) == text
    assert not {"<", "$"} & set(cell)
    style_id = root.find(".//{*}Style").get("id")
    assert root.findtext(".//{*}styleUrl") == f"#{style_id}"
    assert ElementTree.fromstring(f"<{style_id}/>").tag == style_id


def test_characters_that_xml_cannot_hold_are_replaced():
    root = parsed(kml.folder("a\x00b\ud800", []))
    assert root.findtext(".//{*}Folder/{*}name") == "a\ufffdb\ufffd"


def test_colours_are_written_alpha_first_and_red_last():
    root = parsed(kml.style("s", (0x11, 0x22, 0x33), fill_opacity=0.2))
    assert root.findtext(".//{*}LineStyle/{*}color") == "ff332211"
    assert root.findtext(".//{*}PolyStyle/{*}color") == "33332211"


def test_each_polygon_keeps_its_own_holes_and_runs_counter_clockwise():
    holed = shapely.box(0, 0, 3, 3, ccw=False) - shapely.box(1, 1, 2, 2)
    root = parsed(kml.placemark("p", shapely.MultiPolygon([holed, shapely.box(5, 5, 6, 6, ccw=False)]), "s", {}))
    found = [
        shapely.Polygon(*rings(one, "{*}outerBoundaryIs//{*}coordinates"), rings(one, "{*}innerBoundaryIs/*/*"))
        for one in root.findall(".//{*}Polygon")
    ]
    assert [(polygon.area, polygon.exterior.is_ccw) for polygon in found] == [(8, True), (1, True)]


def test_longitudes_past_the_antimeridian_are_brought_back():
    root = parsed(kml.placemark("p", shapely.LineString([(179.5, 0), (180, 1), (180.5, 2)]), "s", {}))
    assert rings(root, ".//{*}coordinates")[0][:, 0].tolist() == [179.5, 180, -179.5]


@given(st.lists(st.tuples(st.floats(-180, 180), st.floats(-90, 90), st.floats(-500, 9000)), min_size=2, max_size=6))
def test_coordinates_come_back_to_a_centimetre(points):
    root = parsed(kml.placemark("p", shapely.LineString(points), "s", {}, placing=kml.Placing.ABOVE_SEA))
    assert root.findtext(".//{*}altitudeMode") == "absolute"
    assert (np.abs(rings(root, ".//{*}coordinates")[0] - points) <= (0.51e-7, 0.51e-7, 0.0051)).all()
