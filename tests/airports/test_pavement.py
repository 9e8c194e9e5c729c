import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.airports.curves import TOLERANCE_M, curve_segments
from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.plan import plan_airport
from scenery_build.model.airport import (
    Helipad,
    Markings,
    Navaid,
    NavaidKind,
    Node,
    PavedArea,
    SurfaceKind,
    WaterRunway,
)
from scenery_build.model.features import Features
from scenery_build.settings.materials import known_materials
from tests.support.airfields import DEFAULTS, NO_OSM, Site

SITE = Site()
PRECISION = {"markings": Markings.PRECISION}


@pytest.mark.parametrize("site", [SITE, Site(180, -16.8), Site(-179.999, 70)])
def test_designators_read_the_right_way_up_from_each_approach(site):
    laid = site.lay_out(site.airport(site.runway(names=("09L", "27R"), near=PRECISION, far=PRECISION)))
    # Landing eastward, the pilot's left is north.
    assert [laid.material(-925, 1), laid.material(-900, 10), laid.material(-900, -10)] == ["pa_L", "pa_0l", "pa_9r"]
    assert [laid.material(925, 1), laid.material(900, -10), laid.material(900, 10)] == ["pa_R", "pa_2l", "pa_7r"]
    for side in (-1, 1):
        material, uv = laid.showing(side * 994, -side * 18)
        assert material == "pa_threshold"
        assert uv == pytest.approx([0.1, 0.1], abs=0.02)
        assert laid.material(side * 650, 1) == "pa_aim"


def test_stopway_and_displaced_threshold_lead_up_to_the_threshold():
    laid = SITE.lay_out(SITE.airport(SITE.runway(near={"stopway_m": 90, "displaced_m": 174})))
    shown = [laid.material(east, 1) for east in (-1095, -1050, -900, -840, -820)]
    assert shown == ["Airport", "pa_stopway", "pa_dspl_thresh", "pa_dspl_arrows", "pa_threshold"]
    assert laid.showing(-999.9, 1)[1][1] == pytest.approx(0.5, abs=0.01)
    assert laid.showing(-850.1, 1)[1][1] == pytest.approx(3, abs=0.01)


def test_unstated_markings_follow_the_glide_slope():
    slope = Navaid(NavaidKind.GLIDE_SLOPE, "ITS", "", *SITE.degrees(-700, 120), airport="TEST", runway="09")
    laid = SITE.lay_out(SITE.airport(SITE.runway()), navaids=[slope])
    assert (laid.material(-880, 1), laid.material(880, 1)) == ("pa_tz_three", "pa_centerline")


@given(
    length=st.floats(20, 5000),
    heading=st.floats(0, 6.28),
    width=st.floats(3, 90),
    number=st.integers(0, 40),
    letter=st.sampled_from(["", "L", "C", "W"]),
    markings=st.sampled_from(Markings),
    surface=st.sampled_from(SurfaceKind),
    displaced=st.sampled_from([0, 10, 25, 300]),
    stopway=st.sampled_from([0, 7, 200]),
)
def test_sections_cover_any_runway_exactly_once(
    length, heading, width, number, letter, markings, surface, displaced, stopway
):
    end = {"markings": markings, "displaced_m": displaced, "stopway_m": stopway}
    stop = length * np.sin(heading), length * np.cos(heading)
    runway = SITE.runway((0, 0), stop, (f"{number:02d}{letter}", "NE"), end, end, width_m=width, surface=surface)
    plan = plan_airport(SITE.airport(runway), [], NO_OSM, DEFAULTS)
    outlines = [pavement.outline for pavement in plan.pavements[1:]]
    assert {pavement.material for pavement in plan.pavements} <= known_materials()
    assert shapely.coverage_is_valid(outlines)
    whole = shapely.coverage_union_all(outlines)
    assert whole.geom_type == "Polygon"
    assert whole.area * plan.frame.metres_per_degree.prod() == pytest.approx(width * (length + 2 * stopway), rel=1e-3)
    assert plan.field.covers(whole)
    assert whole.distance(shapely.Point(plan.origin)) < 1e-9


def test_the_precision_runway_shows_at_a_crossing_and_shoulders_lie_under_both():
    main = SITE.runway(near=PRECISION, shoulder=SurfaceKind.ASPHALT)
    cross = SITE.runway((0, -1500), (0, 1500), ("36", "18"), surface=SurfaceKind.CONCRETE)
    laid = SITE.lay_out(SITE.airport(main, cross))
    assert [laid.material(*at) for at in ((1, 1), (1, 28), (100, 28))] == ["pa_rest", "pc_rest", "pa_shoulder"]
    assert [laid.showing(100, north)[1][0] for north in (28, -28)] == pytest.approx([0.5, 0.5], abs=0.02)


def test_aprons_keep_their_holes_their_order_and_both_lobes():
    def square(half):
        return SITE.nodes((-half, 300 - half), (half, 300 - half), (half, 300 + half), (-half, 300 + half))

    bow_tie = SITE.nodes((300, 200), (500, 400), (500, 200), (300, 400))
    areas = (
        PavedArea((square(50), square(20)), SurfaceKind.CONCRETE),
        PavedArea((square(100),), SurfaceKind.ASPHALT),
        PavedArea((bow_tie,), SurfaceKind.GRAVEL),
        PavedArea((bow_tie[:2],), SurfaceKind.DIRT),
    )
    laid = SITE.lay_out(SITE.airport(SITE.runway(), pavements=areas))
    shown = [laid.material(east, 300) for east in (0, 30, 70, 320, 480)]
    assert shown == ["pa_tiedown", "pc_tiedown", "pa_tiedown", "Gravel", "Gravel"]


@given(st.lists(st.floats(-80, 80), min_size=4, max_size=4), st.booleans())
def test_curves_are_flattened_within_the_tolerance(numbers, cubic):
    frame = AirportFrame(0, 0)
    start, stop, leaving, arriving = np.array([[0, 0], [100, 0], numbers[:2], numbers[2:]]) + np.array(
        [[0], [0], [200], [-200]]
    )
    nodes = [
        Node(*frame.degrees(start), tuple(frame.degrees(leaving))),
        Node(*frame.degrees(stop), tuple(frame.degrees(2 * stop - arriving)) if cubic else None),
    ]
    t = np.linspace(0, 1, 200)[:, None]
    s = 1 - t
    if cubic:
        curve = s**3 * start + 3 * s * s * t * leaving + 3 * s * t * t * arriving + t**3 * stop
    else:
        curve = s * s * start + 2 * s * t * leaving + t * t * stop
    segments = curve_segments(frame, [(nodes, False)])
    chords = shapely.linestrings([*segments.start, segments.stop[-1]])
    assert shapely.distance(chords, shapely.points(curve)).max() <= TOLERANCE_M * 1.5


def test_only_osm_taxiways_that_lead_to_the_runway_are_paved():
    def line(*points):
        return shapely.LineString([SITE.degrees(*point) for point in points])

    apron = shapely.Polygon(line((-100, 400), (100, 400), (100, 500), (-100, 500)).coords)
    shapes = [line((0, 0), (0, 200)), line((0, 200), (0, 400)), apron, line((500, 900), (900, 900))]
    osm = Features.of(shapes, layer=["taxiway", "taxiway", "apron", "taxiway"], width_m=[15, 15, 0, 15])
    laid = SITE.lay_out(SITE.airport(SITE.runway()), osm=osm)
    shown = [laid.material(*at) for at in ((6, 300), (10, 300), (80, 450), (700, 900))]
    assert shown == ["pa_tiedown", "Airport", "pa_tiedown", None]


def test_the_field_is_tight_but_takes_in_the_infield():
    laid = SITE.lay_out(SITE.airport(SITE.runway(), SITE.runway((-1000, 200), (1000, 200), ("09L", "27R"))))
    assert laid.in_field([0, 0, 0, 1060], [100, -65, -80, 0]).tolist() == [True, True, False, False]


def test_a_helipad_is_one_whole_picture():
    pad = Helipad("H1", SITE.lon, SITE.lat, 90, 20, 10, SurfaceKind.ASPHALT)
    material, uv = SITE.lay_out(SITE.airport(helipads=(pad,))).showing(8, 4)
    assert material == "pa_heli"
    assert uv == pytest.approx([0.1, 0.9], abs=0.01)


def test_a_water_runway_is_never_paved():
    lane = WaterRunway(SITE.runway((-1000, 500), (1000, 500)).ends, 100)
    assert plan_airport(SITE.airport(water_runways=(lane,)), [], NO_OSM, DEFAULTS) is None
    assert not SITE.lay_out(SITE.airport(SITE.runway(), water_runways=(lane,))).in_field(0, 500)


def test_an_airport_at_the_pole_is_left_out_by_name(caplog):
    pole = Site(0, -89.999)
    assert plan_airport(pole.airport(pole.runway()), [], NO_OSM, DEFAULTS) is None
    assert "TEST is left out" in caplog.text
