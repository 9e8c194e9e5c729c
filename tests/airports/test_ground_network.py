from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scenery_build.formats.groundnet import GroundNetwork, TaxiNode, groundnet_places, groundnet_xml
from scenery_build.model.features import Features
from tests.airports.test_navdata import written
from tests.support.air_samples import RUNWAY_ROW, navdata_of, read
from tests.support.airfields import Site

SITE = Site(-120.0, 40.5)
GROUNDNET = "Airports/X/T/R/XTRN.groundnet.xml"
APRON = shapely.box(-200, 300, 200, 450)
MAPPED = [
    ("taxiway", "A", "", shapely.LineString([(-700, 0), (-700, 200), (700, 200), (700, 0)])),
    ("taxilane", "B", "", shapely.LineString([(0, 210), (0, 330)])),  # it stops short of A
    ("taxiway_area", "", "", shapely.box(300, 190, 400, 260)),
    ("apron", "", "", APRON),
    ("stand", "7", "parking_position", shapely.LineString([(50, 420), (50, 340)])),  # drawn from the nose wheel
    ("stand", "7", "gate", shapely.Point(50, 452)),
    ("stand", "9", "gate", shapely.Point(-100, 452)),
    ("stand", "X", "parking_position", shapely.Point(600, 600)),  # off the pavement
]


def osm(*more):
    layers, names, kinds, shapes = map(list, zip(*MAPPED, strict=True))
    shapes = shapely.transform(shapes, lambda metres: np.column_stack(SITE.degrees(*metres.T)))
    return Features.joined([Features.of(shapes, layer=layers, name=names, ref=names, kind=kinds), *more])


def matched(kind, content):
    return Features.of([shapely.Point(-120, 40.5)], layer="airport_file", name="XTRN", kind=kind, content=content)


def lat_lon(east, north):
    return "{1:.8f} {0:.8f}".format(*SITE.degrees(east, north))


@pytest.fixture
def files_of(tmp_path):
    def make(*rows, features=None):
        text = "\n".join(
            ["I\n1000 further modified by the FlightGear team\n1 330 0 0 XTRN Tern", RUNWAY_ROW, *rows, "99"]
        )
        return navdata_of(read(tmp_path, {"apt": text}), features=features)

    return make


def parsed(content):
    """Parkings and nodes by index, each with its place in metres; and the arcs."""
    root = ElementTree.fromstring(content)
    found = {}
    for tag in ("Parking", "node"):
        places = [SITE.metres(*place) for place in groundnet_places(content, tag)]
        found[tag] = {int(e.get("index")): e.attrib | {"at": at} for e, at in zip(root.iter(tag), places, strict=True)}
    return found["Parking"], found["node"], [(int(arc.get("begin")), int(arc.get("end"))) for arc in root.iter("arc")]


def test_osms_stands_lead_to_the_runway_over_the_pavement_that_the_map_shows(files_of):
    files = files_of(features=osm())
    parkings, nodes, arcs = parsed(files[GROUNDNET])
    seven, nine = parkings.values()
    assert (seven["name"], nine["name"], seven["type"]) == ("7", "9", "gate")
    assert (*seven["at"], float(seven["heading"]) % 360) == pytest.approx((50, 408, 0), abs=0.2)
    assert nodes[int(seven["pushBackRoute"])]["holdPointType"] == "PushBack"

    places = {index: each["at"] for index, each in (parkings | nodes).items()}
    assert sorted(places) == list(range(len(places))) and len(set(arcs)) == len(arcs)
    graph = coo_array((np.ones(len(arcs)), np.transpose(arcs)), shape=(len(places),) * 2)
    assert connected_components(graph, connection="strong")[0] == 1
    holds = sorted(node["at"] for node in nodes.values() if node["holdPointType"] == "normal")
    assert np.ravel(holds) == pytest.approx([-700, 74, 700, 74], abs=1.5)
    assert {node["isOnRunway"] == "1" for node in nodes.values() if abs(node["at"][1]) < 20} == {True}

    rings = [
        [(node.lon, node.lat) for node in ring] for area in written(files)["XTRN"].pavements for ring in area.rings
    ]
    shown = shapely.Polygon(np.column_stack(SITE.metres(*np.transpose(rings[0]))))
    assert shapely.contains_xy(shown, [0, 350, 100], [260, 250, 400]).all() and not shown.contains(
        shapely.Point(100, 260)
    )
    ways = shapely.linestrings([[places[begin], places[end]] for begin, end in arcs])
    assert shapely.covers(shapely.union(shown, shapely.box(-770, -23, 770, 23)).buffer(1), ways).all()


PUBLISHED = [
    f"1300 {lat_lon(0, 400)} 180 gate jets|heavy Gate 1",
    "1301 D cargo fdx ups",
    f"15 {lat_lon(-700, 0)} 90 Runway 09",
    *(f"1201 {lat_lon(0, north)} both {number} n" for number, north in enumerate((0, 80, 300, 999))),
    "1202 0 1 twoway taxiway_E B",
    "1204 departure 09,27",
    "1202 2 1 oneway taxiway_E B",
]


def test_apt_dats_own_stands_and_routes_come_before_all_others(files_of):
    theirs = files_of(features=osm())[GROUNDNET]
    parkings, nodes, arcs = parsed(files_of(*PUBLISHED, features=osm(matched("groundnet", theirs)))[GROUNDNET])
    (gate,) = parkings.values()
    assert [gate[key] for key in ("name", "type", "radius", "airlineCodes")] == ["Gate 1", "cargo", "26", "FDX,UPS"]
    assert "pushBackRoute" not in gate
    north = {index: round(each["at"][1]) for index, each in (parkings | nodes).items()}
    assert sorted((north[a], north[b]) for a, b in arcs) == [(0, 80), (80, 0), (300, 80), (300, 400), (400, 300)]
    assert [north[index] for index, node in nodes.items() if node["holdPointType"] == "normal"] == [80]


@pytest.mark.parametrize(("north", "is_kept"), [(400, True), (600, False)])
def test_the_matched_scenerys_network_is_kept_if_it_lies_on_our_pavement(files_of, north, is_kept):
    theirs = groundnet_xml(GroundNetwork([], [TaxiNode(*SITE.degrees(0, north), False, False)], []), ())
    files = files_of(features=osm(matched("groundnet", theirs), matched("twr", b"<a/>"), matched("rwyuse", b"<b/>")))
    assert (files[GROUNDNET] == theirs) is is_kept
    assert [files[GROUNDNET.replace("groundnet", kind)] for kind in ("twr", "rwyuse")] == [b"<a/>", b"<b/>"]


def test_a_damaged_network_is_passed_over_and_none_is_written_with_nowhere_to_park(files_of):
    assert b"Parking" in files_of(features=osm(matched("groundnet", b"<groundnet><node")))[GROUNDNET]
    assert GROUNDNET not in files_of(f"15 {lat_lon(-700, 0)} 90 Runway 09")


def test_a_heliport_has_its_stands_and_no_routes(tmp_path):
    text = f"17 0 0 0 XTRN Pad\n102 H1 {lat_lon(0, 0)} 0 9 9 1 0 0 0 0\n15 {lat_lon(0, 30)} 0\n99"
    parkings, nodes, arcs = parsed(navdata_of(read(tmp_path, {"apt": text}))[GROUNDNET])
    assert ([parking["name"] for parking in parkings.values()], nodes, arcs) == (["Stand 1"], {}, [])


def test_painted_centre_lines_are_followed(files_of):
    corners = [(-20, 0), (20, 0), (20, 400), (-20, 400)]
    pavement = ["110 1 0 0 Taxiway", *(f"{113 if at == corners[-1] else 111} {lat_lon(*at)}" for at in corners)]
    line = ["120 Centre", f"111 {lat_lon(0, 30)} 51", f"115 {lat_lon(0, 350)}"]
    _, nodes, _ = parsed(files_of(*pavement, *line, f"15 {lat_lon(0, 390)} 0 Ramp")[GROUNDNET])
    along = sorted(round(node["at"][1]) for node in nodes.values() if abs(node["at"][0]) < 2)
    assert (along[0], along[-1]) == (0, 350)


@given(st.floats(-180, 179.999), st.floats(-90, 90))
def test_a_position_survives_degrees_and_minutes(lon, lat):
    content = groundnet_xml(GroundNetwork([], [TaxiNode(lon, lat, False, False)], []), ())
    assert groundnet_places(content, "node") == [pytest.approx((lon, lat), abs=1e-7)]
    assert b" 60." not in content
