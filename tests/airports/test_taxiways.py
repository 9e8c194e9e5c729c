import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from scenery_build.airports.equipment import add_customary_equipment
from scenery_build.model.airport import Intensity, Line, Origin, PavedArea, Stand, SurfaceKind
from scenery_build.model.features import Features
from scenery_build.settings.airport_sources import AirportSources, SourceChoice
from scenery_build.settings.airports import AirportSettings
from tests.support.airfields import Site

SITE = Site()


def mapped(**ways):
    lines = [shapely.LineString([SITE.degrees(*point) for point in points]) for points in ways.values()]
    return Features.of(lines, layer="taxiway", name=list(ways))


def rectangle(west, east, north):
    return PavedArea((SITE.nodes((west, 0), (east, 0), (east, north), (west, north)),), SurfaceKind.CONCRETE)


SKETCHED = SITE.airport(SITE.runway(), pavements=(rectangle(90, 110, 300),))
AS_LONG = mapped(B=[(0, 0), (0, 300)])


def paved_from(airport, osm, **choice):
    settings = AirportSettings(sources=AirportSources(of={"test": SourceChoice(**choice)}))
    laid = SITE.lay_out(airport, osm=osm, settings=settings)
    return [name for name, east in (("osm", 0), ("own", 100)) if str(laid.material(east, 100)).endswith("_tiedown")]


def test_osm_takes_the_place_of_a_sketch():
    assert paved_from(SKETCHED, AS_LONG) == ["osm"]
    assert paved_from(SKETCHED, AS_LONG, taxiways="own") == ["own"]


@pytest.mark.parametrize(
    ("airport", "osm"),
    [
        (SKETCHED, mapped(B=[(0, 0), (0, 150)])),
        (replace(SKETCHED, pavements=(*SKETCHED.pavements, rectangle(300, 500, 200))), AS_LONG),
        (replace(SKETCHED, stands=(Stand(*SITE.degrees(100, 250), 0),)), AS_LONG),
        (replace(SKETCHED, lines=(Line(SITE.nodes((100, 30), (100, 300), line=1)),)), AS_LONG),
    ],
    ids=["shorter taxiways", "an apron", "a stand", "painted lines"],
)
def test_osm_is_not_used_where_something_would_be_lost_unless_asked_for(airport, osm):
    assert paved_from(airport, osm) == ["own"]
    assert paved_from(airport, osm, taxiways="osm") == ["osm"]


@pytest.mark.parametrize(("runway_m", "taxiway_m"), [(18, 9), (45, 22.5), (90, 25)])
def test_a_taxiway_of_unknown_width_suits_its_runway(runway_m, taxiway_m):
    laid = SITE.lay_out(SITE.airport(SITE.runway(width_m=runway_m)), osm=AS_LONG)
    assert [laid.material(taxiway_m / 2 + off_m, 200) for off_m in (-0.5, 0.5)] == ["pa_tiedown", "Airport"]


def test_direction_signs_name_each_way_from_left_to_right():
    osm = mapped(A=[(-400, 300), (400, 300)], B=[(0, 0), (0, 300)], C=[(0, 300), (200, 500)])
    laid = SITE.lay_out(SITE.airport(SITE.runway()), osm=osm)
    signs = {sign.what: (*SITE.metres(sign.lon, sign.lat), sign.heading_deg) for sign in laid.furniture.placements}
    expected = {
        "{@Y,^l}A{@L}B{@Y}C{^ru}{@Y}A{^r}": (-17, 250, 0),
        "{@Y,^lu}C{@L}A{@Y}B{^r}": (-50, 317, 90),
        "{@Y,^l}B{@L}A{@Y}C{^rd}": (50, 283, 270),
        "{@Y,^ld}A{@Y,^lu}B{@L}C{@Y}A{^ru}": (68, 345, 225),
        "{@Y,^l}B": (-50, 37.5, 90),
        "{@Y}B{^r}": (50, 37.5, 270),
    }
    for text, (east, north, heading_deg) in expected.items():
        assert signs[text][:2] == pytest.approx((east, north), abs=3)
        assert (signs[text][2] - heading_deg + 1) % 360 < 2
        assert laid.material(*signs[text][:2]) in ("Airport", None)


def test_a_name_that_is_not_a_taxiways_letters_never_reaches_a_sign():
    osm = mapped(**{"A": [(-400, 300), (400, 300)], "x}\nOBJECT y": [(0, 0), (0, 300)]})
    texts = {sign.what for sign in SITE.lay_out(SITE.airport(SITE.runway()), osm=osm).furniture.placements}
    assert texts == {"{@R}27-09", "{@Y,^l}A{@Y}A{^r}"}


def test_customary_equipment_goes_only_where_the_source_could_not_have_listed_it():
    long, short = SITE.runway(), SITE.runway((0, 200), (900, 200))
    grass = SITE.runway((-1000, 400), (1000, 400), surface=SurfaceKind.GRASS)
    airport = add_customary_equipment(SITE.airport(long, short, grass, origin=Origin.OURAIRPORTS))
    assert airport.runways[1:] == (short, grass)
    assert airport.runways[0].edge_lights is Intensity.HIGH
    laid = SITE.lay_out(airport)
    assert [len(lamps) for lamps, _ in laid.lights("RWY_VASI_LIGHTS")] == [4, 4]
    assert len(laid.lights("RWY_SEQUENCED_LIGHTS")) == 2
    assert laid.material(-500, -25) == "pa_shoulder"
    assert add_customary_equipment(SITE.airport(long)).runways == (replace(long, shoulder=SurfaceKind.ASPHALT),)


@given(st.lists(st.lists(st.tuples(st.integers(-6, 6), st.integers(-1, 5)), min_size=2, max_size=5), max_size=6))
def test_no_sign_stands_on_any_tangle_of_taxiways(ways):
    ways = {name: [(70 * x, 70 * y) for x, y in way] for name, way in zip("ABCDEF", ways, strict=False)}
    laid = SITE.lay_out(SITE.airport(SITE.runway()), osm=mapped(Z=[(0, 0), (0, 350)], **ways))
    for sign in laid.furniture.placements:
        assert laid.material(*SITE.metres(sign.lon, sign.lat)) in ("Airport", None)
