import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.errors import InputError
from scenery_build.formats.air_rows import MAX_LINE_CHARACTERS, Rejections, text_lines
from scenery_build.formats.apt_dat import read, read_apt_dat
from scenery_build.formats.apt_dat.write import apt_dat_text
from scenery_build.geometry.courses import Place, leg, moved
from scenery_build.model.airport import Airport, Frequency, Node, Runway, RunwayEnd, SurfaceKind
from tests.support.air_samples import APT_DAT, RUNWAY_ROW
from tests.support.shared import shared


def parsed(text, rejections=None):
    lines = text_lines(io.BytesIO(text if isinstance(text, bytes) else text.encode()), "apt.dat")
    return list(read_apt_dat(lines, "apt.dat", rejections or Rejections()))


def test_a_runway_of_version_1200():
    tern = parsed(APT_DAT)[0]
    (runway,) = tern.runways
    assert (tern.ident, tern.name, tern.aliases, tern.elevation_m) == ("XTRN", "Tern Field", ("TRN",), 100.584)
    assert (runway.surface, runway.shoulder, runway.shoulder_width_m) == ("asphalt", "concrete", 5)
    assert (runway.edge_lights, runway.centre_lights, runway.distance_signs) == ("high", True, True)
    assert runway.ends == (
        RunwayEnd("09", -120.009, 40.5, None, 100, 60, "precision", "alsf-2", True),
        RunwayEnd("27", -119.991, 40.5, markings="visual", approach_lights="odals", reil="one-way"),
    )


def test_outlines_keep_their_holes_curves_paint_and_lights():
    tern = parsed(APT_DAT)[0]
    outline, hole = tern.pavements[1].rings
    assert outline[:2] == (Node(-120.003, 40.503, None, 3, 102), Node(-120.001, 40.503, (-120.0005, 40.503), 0, 102))
    assert (len(outline), len(hole), hole[-1].line) == (3, 3, 53)
    assert [(line.name, line.closed, len(line.nodes)) for line in tern.lines] == [("Centre line", False, 2)]
    assert len(tern.boundaries[0].rings[0]) == 3


def test_furniture_and_frequencies():
    tern = parsed(APT_DAT)[0]
    assert (tern.signs[0].text, tern.signs[0].size) == ("{@L}A{@R}09-27", 2)
    assert (tern.indicators[0].kind, tern.indicators[0].runway) == ("papi-left", "09")
    assert (tern.tower.above_ground_m, tern.windsocks[0].lit, len(tern.beacons)) == (30.48, True, 1)
    assert [stand.name for stand in tern.stands] == ["Stand 1", "Gate 2"]
    assert tern.frequencies == (Frequency("atis", 119_675, "ATIS"), Frequency("tower", 118_300, "TERN TWR"))
    exact = parsed(APT_DAT.replace("50 11967", "1054 118305 TWR\n50 11967"))[0]
    assert exact.frequencies == (Frequency("tower", 118_305, "TWR"),)


def test_rectangles_of_version_810():
    tern, old = parsed(APT_DAT)
    near, far = old.runways[0].ends
    assert leg(near, far) == pytest.approx((20, 1524), abs=0.01)
    assert (near.designator, near.displaced_m, near.stopway_m) == ("02L", 149.352, 60.96)
    assert (near.indicator, near.touchdown_lights, near.approach_lights) == ("papi-left", True, "alsf-1")
    assert (far.designator, far.displaced_m, far.indicator, far.reil) == ("20R", 304.8, "vasi", "one-way")
    assert (old.helipads[0].designator, old.helipads[0].surface) == ("H1", "concrete")
    (ring,) = tern.pavements[0].rings
    sides = [(round(leg(node, ring[(at + 1) % 4]).length_m, 2), node.light) for at, node in enumerate(ring)]
    assert sides == [(304.8, 102), (15.24, 0)] * 2


@pytest.mark.parametrize(
    ("right", "wrong", "code", "name"),
    [
        ("40.5 -119.991", "40.5 119.991", "impossible-length", "XTRN 9/27"),
        ("-120.009 100", "-120.009 1900", "threshold-past-end", "XTRN 9/27"),
        ("111 40.503 -120.003", "111 40.503 120.003", "far-from-airport", "XTRN row 110"),
        ("102 H1 40.502 -120.0", "102 H1 40.502 120.0", "far-from-airport", "XTRN H1"),
        ("19 40.501", "19 nan", "unreadable-row", "XTRN row 19"),
        ("0 2 {@L}A{@R}09-27", "0", "unreadable-row", "XTRN row 20"),
        ("XOLD", "XTRN", "repeated-identifier", "XTRN"),
    ],
)
def test_a_wrong_row_is_left_out_by_name_and_its_airport_stays_put(right, wrong, code, name):
    rejections = Rejections()
    tern = parsed(APT_DAT.replace(right, wrong), rejections)[0]
    assert [(row.code, row.where) for row in rejections.rows] == [(code, name)]
    assert leg(tern, Place(-120, 40.5)).length_m < 1500


def test_a_runway_whose_surface_is_water_is_never_paved():
    tern = parsed(APT_DAT.replace("45.00 24", "45.00 13"))[0]
    assert (len(tern.runways), len(tern.water_runways)) == (0, 2)


def test_joined_files_read_as_one():
    assert [a.ident for a in parsed(APT_DAT + APT_DAT.replace("X", "Y"))] == ["XTRN", "XOLD", "YTRN", "YOLD"]


def test_limits_and_a_file_cut_short(monkeypatch):
    with pytest.raises(InputError, match=r"apt\.dat is cut short"):
        parsed(APT_DAT[:-3])
    with pytest.raises(InputError, match="line 2: it is over the limit"):
        parsed("I\n" + "x" * (MAX_LINE_CHARACTERS + 1))
    monkeypatch.setattr(read, "MAX_ROWS_PER_AIRPORT", 10)
    with pytest.raises(InputError, match="line 4: this airport is over the limit"):
        parsed(APT_DAT)


def test_all_that_flightgear_reads_of_oahu_survives_writing():
    originals = parsed(shared("data/oahu/apt.dat").read_bytes())
    copies = parsed(apt_dat_text(originals, "test"))
    assert len(originals) == 18 and all(airport.stock for airport in originals)
    for original, copy in zip(originals, copies, strict=True):
        for part in ("name", "runways", "water_runways", "helipads", "tower", "frequencies"):
            assert getattr(copy, part) == getattr(original, part)
        assert [area.rings for area in copy.pavements] == [area.rings for area in original.pavements]


@given(st.floats(-180, 180), st.floats(-90, 90), st.floats(0, 360), st.floats(50, 6000), st.text(max_size=20))
def test_a_runway_anywhere_under_any_name_reads_back(lon, lat, course_deg, length_m, name):
    start = Place(round(lon, 8), round(lat, 8))
    ends = RunwayEnd("09", *start), RunwayEnd("27", *moved(start, course_deg, length_m))
    airport = Airport("XTRN", f"{name}\n{RUNWAY_ROW}", lon, lat, runways=(Runway(ends, 30, SurfaceKind.GRAVEL),))
    (copy,) = parsed(apt_dat_text([airport], name))
    assert [(end.lon, end.lat) for runway in copy.runways for end in runway.ends] == [(e.lon, e.lat) for e in ends]
    assert leg(copy, start).length_m == pytest.approx(length_m / 2, abs=0.1)


@pytest.mark.parametrize("code, system", [(2, "sals"), (3, "ssalf")])
def test_of_the_short_approach_systems_of_version_810_only_the_second_has_flashers(code, system):
    row = f"10 40.5 -120.0 09x 90.0 5000 0.0000 0.0000 100 12{code}121 1 0 1 0.25 0"
    (airport,) = parsed(f"I\n810 Version\n1 100 0 0 XOLD Old\n{row}\n99\n")
    assert airport.runways[0].ends[0].approach_lights == system
