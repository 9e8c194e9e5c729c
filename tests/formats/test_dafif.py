import itertools

import pytest
from msgspec.structs import replace

from scenery_build.errors import InputError
from scenery_build.geometry.courses import leg
from scenery_build.ingest.finding import find_files
from scenery_build.ingest.report import Notes
from scenery_build.model.airport import Frequency, RunwayEnd
from tests.support import air_samples as samples
from tests.support.air_samples import DAFIF_TABLES, FIXED_AIRPORTS, airports_in, navaids_in, read, rows_of
from tests.support.shared import shared

FULL_SET = {"FILE0": FIXED_AIRPORTS, "FILE2": samples.fixed_navaid()}


def test_the_tables(tmp_path):
    rows = read(tmp_path, DAFIF_TABLES)
    tern = airports_in(rows)["XTRN"]
    (runway,) = tern.runways
    assert (tern.name, tern.aliases) == ('TERN "FIELD', ("TRN", "US00001"))
    assert tern.frequencies == (Frequency("tower", 118_300, "TWR"),)
    assert (runway.width_m, runway.surface, runway.edge_lights, runway.centre_lights) == (45.72, "concrete", "high", 1)
    assert runway.ends == (
        RunwayEnd("09", -120.009, 40.5, 100.584, approach_lights="malsf", touchdown_lights=True, indicator="papi-left"),
        RunwayEnd("27", -119.991, 40.5, 97.6884, displaced_m=91.44, reil="one-way", indicator="vasi"),
    )
    slope, localiser, tacan, vor = navaids_in(rows)
    assert (localiser.airport, localiser.runway, localiser.course_deg) == ("XTRN", "09", 90)
    assert (slope.ident, slope.khz, slope.course_deg, slope.slope_deg) == ("ITRN", 110_300, 90, 3)
    assert (vor.khz, vor.variation_deg, tacan.kind, tacan.khz) == (115_800, 14, "tacan", 115_800)


@pytest.mark.parametrize("line_end", ["", "\r\n"])
def test_the_fixed_width_form_says_the_same(tmp_path, line_end):
    folded = {
        name: "".join(t[at : at + 142] + line_end for at in range(0, len(t), 142)) for name, t in FULL_SET.items()
    }
    fixed, tabbed = read(tmp_path, folded), read(tmp_path, DAFIF_TABLES)
    assert airports_in(fixed)["XTRN"] == replace(airports_in(tabbed)["XTRN"], name="TERN FIELD")
    assert navaids_in(fixed) == navaids_in(tabbed)


def test_a_heliport(tmp_path):
    heliport = airports_in(read(tmp_path, {"FILE1": samples.FIXED_HELIPORTS}))["XTRN"]
    (pad,) = heliport.helipads
    assert heliport.kind == "heliport"
    assert (pad.designator, pad.lat, pad.length_m, pad.edge_lights) == ("H2", 40.50027778, 30.48, True)


def test_changes_apply_in_order_of_cycle_whatever_the_order_of_ingest(tmp_path):
    june, july = {"cycle": "200506"}, {"cycle": "200507"}
    sets = [
        read(tmp_path, FULL_SET),
        read(tmp_path, {"june": samples.fixed_runway("D", **june) + samples.fixed_runway(ids="28 10 ", **june)}),
        read(tmp_path, {"july": samples.fixed_tower("M", megahertz="119.1", **july)}),
        read(tmp_path, {"ils": samples.fixed_ils("Z", "M", frequency="109500M", **july)}),
    ]
    gone = read(tmp_path, {"navaids": samples.fixed_navaid("D", **june)})
    for order in itertools.permutations(sets):
        rows = [*itertools.chain(*order), *gone]
        tern = airports_in(rows)["XTRN"]
        assert [end.designator for runway in tern.runways for end in runway.ends] == ["10", "28"]
        assert [frequency.khz for frequency in tern.frequencies] == [119_100]
        assert [(n.kind, n.khz) for n in navaids_in(rows)] == [("glide-slope", 109_500), ("localiser", 109_500)]


def test_a_deleted_airport_is_gone_until_a_later_full_set_has_it(tmp_path):
    deletion = read(tmp_path, {"change": samples.fixed_airport("D", "200506")})
    assert not airports_in(read(tmp_path, FULL_SET) + deletion)
    assert airports_in(read(tmp_path, {"later": FIXED_AIRPORTS.replace("200505", "200507")}) + deletion)["XTRN"].runways


@pytest.mark.parametrize(
    ("right", "wrong", "code"),
    [
        ("W119592760", "E119592760", "ends-contradict-length"),
        ("090.0", "270.0", "ends-contradict-heading"),
        ("N4030", "S4030", "far-from-airport"),
        ("N40300000\tW119592760", "U\tU", "no-position"),
    ],
)
def test_a_runway_that_contradicts_itself_is_rejected_by_name(tmp_path, right, wrong, code):
    notes = Notes()
    rows = read(tmp_path, {**DAFIF_TABLES, "RWY.TXT": DAFIF_TABLES["RWY.TXT"].replace(right, wrong)}, notes)
    assert not airports_in(rows)["XTRN"].runways
    assert [(repair.code, repair.where) for repair in notes.repairs] == [(code, "XTRN 09/27")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FIXED_AIRPORTS[:500], "cut short in record 4"),
        (FIXED_AIRPORTS[:284], "record 2: its second half is missing"),
        (FIXED_AIRPORTS[:430] + FIXED_AIRPORTS[431:], "record 5: this is not a DAFIF record"),
    ],
    ids=["cut in a record", "cut between halves", "a byte lost"],
)
def test_a_damaged_file_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, {"FILE0": content})


def test_the_cycle_of_june_2005():
    notes = Notes()
    folder = shared("data/airports/dafif-0506/TRANSALL")
    airports = airports_in(rows_of(find_files([folder], [])[folder], notes))
    ends = {end.designator: end for runway in airports["KHYA"].runways for end in runway.ends}
    assert {name: round(end.height_m / 0.3048, 1) for name, end in ends.items()} == {
        "06": 44.5,
        "24": 39.3,
        "15": 54.2,
        "33": 42.7,
    }
    assert (ends["24"].approach_lights, ends["06"].indicator, ends["33"].indicator) == ("malsr", "papi-left", "vasi")
    assert leg(ends["06"], ends["24"]).length_m == pytest.approx(5425 * 0.3048, abs=2)
    assert "HDCH" not in airports
    assert notes.repair_counts["ends-contradict-length"] == 2
