from xml.etree import ElementTree

import pytest

from scenery_build.formats.air_rows import Rejections
from scenery_build.formats.apt_dat import read_apt_dat
from scenery_build.formats.nav_dat import read_nav_dat
from scenery_build.settings.airport_sources import SourceChoice
from tests.support.air_samples import (
    APT_DAT,
    DAFIF_TABLES,
    NAV_DAT,
    OURAIRPORTS,
    RUNWAY_ROW,
    airports_in,
    flightgears,
    navdata_of,
    read,
)

APT, NAV, THRESHOLDS = "NavData/apt/w130n40.dat", "NavData/nav/w130n40.dat", "Airports/X/T/R/XTRN.threshold.xml"
CROSSING = "100 45 1 0 0 0 0 0 18 40.505 -120 0 0 1 0 0 0 36 40.495 -120 0 0 1 0 0 0\n101 "
ONLY_DAFIF = {"layout": ("dafif",)}


@pytest.fixture
def dafif(tmp_path):
    return read(tmp_path, DAFIF_TABLES)


@pytest.fixture
def ourairports(tmp_path):
    """It has FlightGear's runway 09/27 as 10/28."""
    return read(tmp_path, OURAIRPORTS)


def written(files):
    return {a.ident: a for a in read_apt_dat(files[APT].decode().splitlines(), APT, Rejections())}


def numbers(airport):
    return [end.designator for runway in airport.runways for end in runway.ends]


def ils_parts(files):
    navaids = read_nav_dat(files[NAV].decode().splitlines(), NAV, Rejections())
    return [navaid for navaid in navaids if navaid.airport]


def properties(content, tag):
    return [{child.tag: child.text for child in found} for found in ElementTree.fromstring(content).iter(tag)]


def test_an_airport_that_flightgear_lacks_is_written(tmp_path, dafif):
    files = navdata_of(dafif + flightgears(tmp_path, f"1 0 0 0 XFAR Far\n{RUNWAY_ROW.replace('40.5', '45')}\n99"))
    assert [(end.designator, end.lon) for end in written(files)["XTRN"].runways[0].ends] == [
        ("09", -120.009),
        ("27", -119.991),
    ]
    assert properties(files[THRESHOLDS], "threshold")[1] == {
        "lon": "-119.99100000",
        "lat": "40.50000000",
        "rwy": "27",
        "hdg-deg": "270.006",
        "displ-m": "91.44",
        "stopw-m": "0.00",
    }


def test_flightgears_record_is_filled_out_and_never_made_poorer(tmp_path, dafif):
    stock = flightgears(tmp_path, APT_DAT.replace("101 ", CROSSING).replace("-119.991", "-119.992"))
    ours, theirs = written(navdata_of(dafif + stock, **ONLY_DAFIF))["XTRN"], airports_in(stock)["XTRN"]
    assert [runway.ends[1].lon for runway in ours.runways] == [-119.991, -120]
    assert {frequency.khz for frequency in ours.frequencies} == {frequency.khz for frequency in theirs.frequencies}
    for part in ("tower", "helipads", "water_runways"):
        assert getattr(ours, part) == getattr(theirs, part)


def test_the_grass_strip_beside_the_runway_at_cannes_is_kept(tmp_path, dafif):
    grass = "100 30 3 0 0 0 0 0 09L 40.5005 -120.005 0 0 1 0 0 0 27R 40.5005 -119.995 0 0 1 0 0 0\n101 "
    stock = flightgears(
        tmp_path, APT_DAT.replace("101 ", grass).replace(" 9 40", " 8 40").replace(" 27 ", " 26 "), NAV_DAT
    )
    assert numbers(written(navdata_of(dafif + stock, **ONLY_DAFIF))["XTRN"])[::2] == ["09", "09L"]


def test_another_airport_of_the_same_identifier_is_left_alone(tmp_path, dafif):
    stock = flightgears(tmp_path, APT_DAT.replace(" 40.", " 30."))
    files = navdata_of(dafif + [row for row in stock if row[1].ident != "XTRN"])
    assert "TRN" in written(files) and "XTRN" not in written(files) and THRESHOLDS not in files


def test_without_flightgears_data_only_thresholds_move_unless_the_user_says(tmp_path, dafif, caplog):
    assert APT not in navdata_of(dafif) and THRESHOLDS in navdata_of(dafif)
    assert "for XTRN. Set `flightgear_data`" in caplog.text
    assert APT in navdata_of(dafif, of={"XTRN": SourceChoice(simulator_record=True)})
    assert APT in navdata_of(read(tmp_path, {"long": f"1 0 0 0 US-0001 Farm\n{RUNWAY_ROW}\n99"}))
    whole = read(tmp_path, {"whole": APT_DAT})
    assert APT in navdata_of(whole) and APT not in navdata_of(whole, of={"XTRN": SourceChoice(simulator_record=False)})


@pytest.mark.parametrize(
    "nav_dat",
    [
        NAV_DAT,
        NAV_DAT.replace("4 40.50000000", "4 40.50400000").replace(" 90.000", " 78.000"),
        NAV_DAT.replace("4 40.50000000", "14 40.5"),
        NAV_DAT.replace("XTRN 09", "XTRN 08").replace("4 40.50000000", "4 40.50400000"),
    ],
    ids=["in line", "offset", "no localiser", "a number that is older still"],
)
def test_every_part_of_an_ils_follows_its_renumbered_runway(tmp_path, ourairports, nav_dat):
    files = navdata_of(ourairports + flightgears(tmp_path, APT_DAT, nav_dat), ground_m=152.4)
    assert numbers(written(files)["XTRN"]) == ["10", "28"]
    parts = [part for part in ils_parts(files) if part.kind != "dme"]
    assert len(parts) == nav_dat.count("\n4 ") + 2
    assert {(part.airport, part.runway) for part in parts} == {("XTRN", "10")}
    assert [part.elevation_m for part in parts if part.kind == "glide-slope"] == [152.4]


def test_a_localiser_a_degree_out_is_aimed_along_the_runway(tmp_path, ourairports):
    files = navdata_of(ourairports + flightgears(tmp_path, APT_DAT, NAV_DAT.replace("90.000", "91.000")))
    (ils,) = properties(files["Airports/X/T/R/XTRN.ils.xml"], "ils")
    assert (ils["rwy"], ils["nav-id"], round(float(ils["hdg-deg"]))) == ("10", "ITRN", 90)


def test_without_flightgears_navaids_its_runway_numbers_stay(tmp_path, ourairports, caplog):
    files = navdata_of(ourairports + flightgears(tmp_path, APT_DAT))
    assert numbers(written(files)["XTRN"]) == ["09", "27"]
    assert "keeps its old runway numbers, and with them any ILS, at XTRN" in caplog.text


def test_a_magnetic_ils_with_no_runway_is_left_to_flightgear(dafif):
    files = navdata_of([row for row in dafif if row[1].topic == "navaid"])
    assert [navaid.kind for navaid in read_nav_dat(files[NAV].decode().splitlines(), NAV, Rejections())] == [
        "vor",
        "tacan",
    ]


def test_a_frequency_under_118_mhz_is_in_no_record(tmp_path):
    files = navdata_of(read(tmp_path, {"apt": APT_DAT.replace("50 11967", "50 11580")}))
    assert [frequency.khz for frequency in written(files)["XTRN"].frequencies] == [118_300]
    assert b"11580" not in files["Airports/X/T/R/XTRN.groundnet.xml"]


def test_the_tower_is_written_above_the_field(tmp_path):
    (tower,) = properties(navdata_of(read(tmp_path, {"apt": APT_DAT}))["Airports/X/T/R/XTRN.twr.xml"], "twr")
    assert tower == {"lon": "-120.00000000", "lat": "40.50400000", "elev-m": "30.48"}


def test_a_users_text_stays_text(tmp_path):
    odd = APT_DAT.replace(" 9 40.5", " <&\x01> 40.5").replace("Gate 2", '"<Gate\x01&').replace("XOLD", "../../X")
    files = navdata_of(read(tmp_path, {"apt": odd}))
    assert all(path.startswith(("NavData/", "Airports/X/T/R/")) for path in files)
    assert properties(files[THRESHOLDS], "threshold")[0]["rwy"] == "<&_>"
    parkings = ElementTree.fromstring(files["Airports/X/T/R/XTRN.groundnet.xml"]).iter("Parking")
    assert '"<Gate &' in [parking.get("name") for parking in parkings]
