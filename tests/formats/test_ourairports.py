import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.formats.air_tables import Cells
from scenery_build.formats.ourairports.runways import landing_area
from scenery_build.geometry.courses import Place, leg, moved
from scenery_build.geometry.grid import turn_deg
from scenery_build.ingest.report import Notes
from scenery_build.model.airport import Airport
from scenery_build.settings.airport_codes import airport_codes
from tests.support.air_samples import OURAIRPORTS, airports_in, navaids_in, read


def test_the_four_tables(tmp_path):
    notes = Notes()
    rows = read(tmp_path, OURAIRPORTS, notes)
    clinic, tern = airports_in(rows).values()
    assert (tern.name, tern.aliases, tern.runways[0].surface) == ("Tern Field, Upper", ("TRN",), "asphalt")
    assert [(end.height_m, end.displaced_m) for end in tern.runways[0].ends] == [(99.9744, 0), (96.9264, 91.44)]
    assert [(f.service, f.khz) for f in tern.frequencies] == [("approach", 124_350), ("departure", 124_350)]
    assert (clinic.name, clinic.helipads[0].lon, clinic.helipads[0].width_m) == ("Clínica", -120.2, 12.192)
    assert [(n.kind, n.khz) for n in navaids_in(rows)] == [("ndb", 251), ("tacan", 115_800), ("vor", 115_800)]
    assert notes.repair_counts == {"closed": 1}


def test_a_lost_minus_sign_is_rejected_by_name_and_water_is_never_paved(tmp_path):
    notes, damaged = Notes(), OURAIRPORTS["runways.csv"].replace("-119.9911", "119.9911")
    tern = airports_in(read(tmp_path, {**OURAIRPORTS, "runways.csv": damaged}, notes))["XTRN"]
    assert ("ends-contradict-length", "XTRN 10/28") in [(repair.code, repair.where) for repair in notes.repairs]
    assert not tern.runways
    assert [end.designator for lane in tern.water_runways for end in lane.ends] == ["18W", "36W"]


@pytest.mark.parametrize(
    ("description", "surface"),
    {"TURF-GRVL-F": "grass", "Grooved asp": "asphalt", "GRE": "dirt", "unpaved": "dirt", "U": "unknown"}.items(),
)
def test_surfaces_in_free_text(description, surface):
    assert airport_codes().surface(description) == surface


@given(st.floats(100, 179), st.floats(-60, 60), st.floats(0, 180), st.floats(800, 3500))
def test_three_decimal_longitudes_are_mended_from_length_and_heading(lon, lat, course_deg, length_m):
    start = Place(lon, lat)
    ends = {"LE_": start, "HE_": moved(start, course_deg, length_m)}
    cells = Cells(LENGTH_FT=f"{length_m / 0.3048:.0f}", LE_HEADING_DEGT=f"{course_deg:.1f}")
    for prefix, end in ends.items():
        cells |= {f"{prefix}LONGITUDE_DEG": f"{end.lon:.3f}", f"{prefix}LATITUDE_DEG": f"{end.lat:.4f}"}
    mended = leg(*landing_area(cells, Airport("X", "", lon, lat), []).ends)
    assert mended.length_m == pytest.approx(length_m, abs=15)
    assert abs(turn_deg(mended.course_deg, course_deg)) < 0.8
