from xml.etree import ElementTree

import pytest

from scenery_build.airports.fixtures import model_files, standalone_fixtures
from scenery_build.errors import SettingsError
from scenery_build.model.airport import Beacon, Navaid, NavaidKind, WaterRunway, Windsock
from scenery_build.settings.airports import AirportSettings, PlacedFixture
from tests.support.airfields import DEFAULTS, Site

SITE = Site()
RADAR = """
[models.radar]
file = "my radar.ac"
animators = [
    { part = "dish", motion = "spin", property = "/radar/rpm", scale = 2, max = 30, centre = [1, 2, 3] },
    { part = "dish", motion = "show", property = "/radar/down", scale = -2, offset = 1, min = 0 },
]
"""


def names(placements):
    return [placement.what.removeprefix("Models/scenery-build/").removesuffix(".xml") for placement in placements]


def with_table(tmp_path, text, **fields):
    (tmp_path / "my radar.ac").write_text('AC3Db\nOBJECT poly\nname "dish"\nkids 0\n')
    (tmp_path / "fixtures.toml").write_text(text)
    return AirportSettings(fixture_tables=(tmp_path / "fixtures.toml",), **fields)


def test_each_navaid_gets_one_model_and_none_stands_on_pavement():
    navaids = [
        Navaid(NavaidKind.LOCALISER, "ITS", "", *SITE.degrees(1300, 0), course_deg=90, airport="TEST", runway="09"),
        Navaid(NavaidKind.GLIDE_SLOPE, "ITS", "", *SITE.degrees(-700, 0), airport="TEST", runway="09"),
        Navaid(NavaidKind.LOCALISER, "IOT", "", *SITE.degrees(0, 3000), airport="ELSE", runway="09"),
        Navaid(NavaidKind.VOR, "TST", "", *SITE.degrees(0, 300)),
    ]
    airport = SITE.airport(
        SITE.runway(), windsocks=(Windsock(*SITE.degrees(0, 60), True),), beacons=(Beacon(*SITE.degrees(0, 90)),)
    )
    laid = SITE.lay_out(airport, navaids=navaids)
    assert names(laid.furniture.placements) == ["lit-windsock", "beacon", "localiser"]
    assert laid.furniture.placements[2][3:5] == pytest.approx((100, 90))
    for placement in laid.furniture.placements:
        assert abs(laid.plan.anchors - placement[1:3]).max(axis=1).min() < 1e-9
    assert names(standalone_fixtures(navaids, DEFAULTS)) == ["vor"]


def test_every_kind_of_navaid_has_a_model_that_ships():
    placements = standalone_fixtures([Navaid(kind, "X", "", 0, 0) for kind in NavaidKind], DEFAULTS)
    files = model_files(DEFAULTS)
    assert len(placements) == len(NavaidKind)
    for placement in placements:
        assert (
            files["Models/scenery-build/" + ElementTree.fromstring(files[placement.what]).findtext("path")][:4]
            == b"AC3D"
        )


def test_a_seaplane_base_has_buoys_along_both_sides():
    base = SITE.airport(water_runways=(WaterRunway(SITE.runway((-250, 0), (250, 0)).ends, 100, buoys=True),))
    places = [SITE.metres(buoy.lon, buoy.lat) for buoy in standalone_fixtures([], DEFAULTS, [base])]
    assert {(round(east), round(north)) for east, north in places} == {
        (e, n) for e in (-250, 0, 250) for n in (-50, 50)
    }


def test_a_users_model_is_copied_animated_and_placed(tmp_path):
    settings = with_table(
        tmp_path, RADAR + '[sites]\nvor = "radar"\nndb = ""', models=(PlacedFixture("radar", 1, 2, 30, 4),)
    )
    placements = standalone_fixtures(
        [Navaid(kind, "X", "", 0, 0) for kind in (NavaidKind.VOR, NavaidKind.NDB)], settings
    )
    assert [placement[1:5] for placement in placements] == [(0, 0, 0, 0), (1, 2, 4, 30)]
    files = model_files(settings)
    xml = ElementTree.fromstring(files[placements[0].what])
    assert files["Models/scenery-build/" + xml.findtext("path")] == (tmp_path / "my radar.ac").read_bytes()
    spin, show = xml.findall("animation")
    assert (spin.findtext("type"), spin.findtext("property"), spin.find("min-deg")) == ("spin", "/radar/rpm", None)
    tags = "factor", "max-deg", "center/x-m", "center/y-m", "axis/z"
    assert [float(spin.findtext(tag)) for tag in tags] == [2, 30, -2, 1, -1]
    assert float(show.findtext("condition/less-than-equals/value")) == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RADAR.replace('"dish"', '"dash"'), "has no object named 'dash'"),
        (RADAR.replace("my radar", "lost"), "cannot read .*lost.ac"),
        (RADAR.replace("models.radar", 'models."../radar"'), "fixtures.toml"),
        (RADAR.replace(", min = 0", ""), "`show` needs a `min` or a `max`"),
        ('[sites]\nvor = "radar"', "no fixture table defines the model 'radar'"),
        ("[models.radar]", "either `shapes` or a `file`"),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(SettingsError, match=message):
        model_files(with_table(tmp_path, text))
