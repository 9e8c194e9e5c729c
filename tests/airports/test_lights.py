import numpy as np
import pytest

from scenery_build.errors import SettingsError
from scenery_build.formats.apt_dat.codes import APPROACH_LIGHTS
from scenery_build.model.airport import Indicator, IndicatorKind, Intensity, Line, Markings
from scenery_build.settings.airports import AirportSettings
from tests.support.airfields import Site

SITE = Site()


def lit(near=(), **fields):
    return SITE.lay_out(SITE.airport(SITE.runway(near=near, **fields)))


def seen_from_the_west(laid, material):
    ((places, beams),) = laid.lights(material)
    return places[beams[:, 0] < -0.99]


def test_a_landing_pilot_sees_red_green_white_yellow_and_red():
    laid = lit({"displaced_m": 200, "markings": Markings.PRECISION}, edge_lights=Intensity.HIGH)
    red, green, white, yellow = (
        seen_from_the_west(laid, f"RWY_{colour}_LIGHTS")[:, 0] for colour in ("RED", "GREEN", "WHITE", "YELLOW")
    )
    assert green == pytest.approx(-800, abs=0.1)
    assert -800 < white.min() < white.max() < 400 < yellow.min() < yellow.max() < 1000
    assert (red.min() < -800) and ((red < -800) | (red > 999)).all() and red.max() > 999


def test_centre_line_lights_turn_red_toward_the_far_end():
    laid = lit(centre_lights=True)
    red, white = (seen_from_the_west(laid, f"RWY_{colour}_MEDIUM_LIGHTS")[:, 0] for colour in ("RED", "WHITE"))
    assert (red.min(), white.max()) == pytest.approx((100, 700), abs=31)


def test_a_closed_runway_is_dark_where_it_crosses_an_open_one():
    closed = SITE.runway(near={"approach_lights": "malsr"}, edge_lights=Intensity.HIGH, closed=True)
    laid = SITE.lay_out(SITE.airport(closed, SITE.runway((0, -500), (0, 500), ("36", "18"))))
    assert not laid.furniture.lights
    assert (laid.material(50, 0), laid.in_field(500, 0)) == ("pa_tiedown", False)


@pytest.mark.parametrize("name", sorted(set(filter(None, APPROACH_LIGHTS.values()))))
def test_every_approach_system_lies_before_the_threshold_and_flashes_toward_it(name):
    laid = lit({"approach_lights": name})
    places = np.concatenate([laid.located(group.positions_m) for group in laid.furniture.lights])
    assert -1950 < places[:, 0].min() < -1400 and places[:, 0].max() < -999
    assert places[:, 1].mean() == pytest.approx(0, abs=0.3)
    flashers = laid.lights("RWY_SEQUENCED_LIGHTS") + laid.lights("RWY_ODALS_LIGHTS")
    assert len(flashers) == (name not in ("mals", "sals", "calvert"))
    for lamps, _ in flashers:
        assert (np.diff(lamps[:, 0]) < 0.01).all() and len(lamps) <= 28


def test_approach_lights_cross_a_valley_level_and_climb_a_hill():
    def dem(east, north):
        return np.select([east < -1600, east < -1250], [120.0, 60.0], 100.0)

    laid = SITE.lay_out(SITE.airport(SITE.runway(near={"approach_lights": "alsf-2"})), dem)
    ((places, _),) = laid.lights("RWY_SEQUENCED_LIGHTS")
    assert places[:, 2] == pytest.approx(np.where(places[:, 0] < -1600, 120.3, 100.3), abs=0.1)


@pytest.mark.parametrize(("kind", "side"), [(IndicatorKind.PAPI_LEFT, 1), (IndicatorKind.PAPI_RIGHT, -1)])
def test_a_papi_starts_with_the_lamp_nearest_the_runway(kind, side):
    ((places, beams),) = lit({"indicator": kind}).lights("RWY_VASI_LIGHTS")
    assert places[:, 1] * side == pytest.approx([37.5, 46.5, 55.5, 64.5], abs=0.1)
    assert (beams[:, 0] < -0.99).all()


def test_hyannis_an_unplaced_indicator_steps_off_a_crossing_runway():
    cross = SITE.runway((-700, -500), (-700, 500), ("36", "18"))
    airport = SITE.airport(SITE.runway(near={"indicator": IndicatorKind.PAPI_LEFT}), cross)
    ((places, _),) = SITE.lay_out(airport).lights("RWY_VASI_LIGHTS")
    assert places[:, 0] == pytest.approx(-650, abs=0.1)


def test_a_placed_vasi_replaces_the_unplaced_one_and_starts_with_the_near_bar():
    vasi = Indicator(*SITE.degrees(-600, 50), IndicatorKind.VASI, 90, runway="09")
    airport = SITE.airport(SITE.runway(near={"indicator": IndicatorKind.VASI}), indicators=(vasi,))
    ((places, _),) = SITE.lay_out(airport).lights("RWY_VASI_LIGHTS")
    assert places[:, 0] == pytest.approx([-705] * 3 + [-495] * 3, abs=0.1)


def test_taxiway_lights_are_spaced_evenly_round_a_corner():
    line = Line(SITE.nodes((0, 100), (0, 160), (40, 160), light=102))
    ((places, beams),) = SITE.lay_out(SITE.airport(SITE.runway(), lines=(line,))).lights("RWY_BLUE_TAXIWAY_LIGHTS")
    assert places[:, :2] == pytest.approx(np.array([[0, 112.5], [0, 137.5], [2.5, 160], [27.5, 160]]), abs=0.05)
    assert beams[:, 2] == pytest.approx(1)


def with_table(tmp_path, text, name="mine"):
    (tmp_path / "lights.toml").write_text(text)
    settings = AirportSettings(light_tables=(tmp_path / "lights.toml",), approach_lights={"TEST 27": name})
    return SITE.lay_out(SITE.airport(SITE.runway()), settings=settings)


def test_a_new_system_needs_only_a_table(tmp_path):
    laid = with_table(
        tmp_path, '[[systems.mine.rows]]\nmaterial = "RWY_RED_LIGHTS"\nout_m = 50\nbars = 2\nright_m = [8]'
    )
    assert laid.lights("RWY_RED_LIGHTS")[0][0][:, :2] == pytest.approx(np.array([[1050, 8], [1080, 8]]), abs=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[systems.mine.rows]]\nmaterial = "RWY_PINK_LIGHTS"', r"lights.toml.*RWY_PINK_LIGHTS"),
        ('[[systems.mine.rows]]\nmaterial = "RWY_VASI_LIGHTS"\nbars = 3', "4, 6 or 12 lamps"),
        (
            '[[systems.other.rows]]\nmaterial = "RWY_RED_LIGHTS"',
            "TEST 27 the system 'mine', which no light table defines",
        ),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(SettingsError, match=message):
        with_table(tmp_path, text)


def test_a_system_for_a_runway_that_the_airport_lacks_is_refused():
    with pytest.raises(SettingsError, match="names TEST 9, but its runways are 09, 27"):
        SITE.lay_out(SITE.airport(SITE.runway()), settings=AirportSettings(approach_lights={"TEST 9": "malsr"}))


def test_alsf_1_has_its_red_bars_beside_a_white_centre_line():
    laid = lit({"approach_lights": "alsf-1"}, edge_lights=Intensity.NONE)
    red, white = (seen_from_the_west(laid, f"RWY_{colour}_LIGHTS") for colour in ("RED", "WHITE"))
    pre_threshold, terminating = abs(red[red[:, 0] > -1045, 1]), abs(red[red[:, 0] < -1045, 1])
    assert len(pre_threshold) == 10 and 22.5 <= pre_threshold.min() <= 24
    assert len(terminating) == 6 and terminating.max() == pytest.approx(7.5, abs=0.2)
    assert white[:, 0].max() == pytest.approx(-1030.5, abs=0.5)
