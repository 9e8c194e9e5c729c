import gzip
import zipfile

import pytest

from scenery_build.airports.merge import change_keys
from scenery_build.errors import InputError
from scenery_build.geometry.grid import Box
from scenery_build.ingest.report import Notes
from scenery_build.store import open_store
from tests.support import air_samples as samples
from tests.support.air_samples import APT_DAT, DAFIF_TABLES, NAV_DAT, OURAIRPORTS, airports_in, navaids_in, read
from tests.support.cli import run

AROUND = Box(-121, 40, -119, 42)
SAMPLES = {"apt": {"apt.dat": APT_DAT}, "nav": {"nav.dat": NAV_DAT}, "dafif": DAFIF_TABLES, "ours": OURAIRPORTS}
HABITS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "title and empty rows": lambda text: "My airports\n\n" + text.replace("\n", "\n\n"),
    "lower-case header": lambda text: text.partition("\n")[0].lower() + "\n" + text.partition("\n")[2],
}


def result(folder, contents):
    rows = read(folder, contents)
    return airports_in(rows), navaids_in(rows)


def stored(db):
    with open_store(str(db)) as store:
        rows = store.records("airport", AROUND)
        return airports_in(rows + store.records_named("airport", change_keys(rows))), len(store.sources())


def test_an_archive_of_everything_is_told_apart_by_content(tmp_path):
    contents = [APT_DAT, NAV_DAT, *DAFIF_TABLES.values(), *OURAIRPORTS.values(), "A read-me"]
    with zipfile.ZipFile(tmp_path / "données.zip", "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"in here/{number}.gz", gzip.compress(content.encode()))
    run("--db", tmp_path / "s.gpkg", "ingest", "airports", tmp_path / "données.zip")
    airports, source_count = stored(tmp_path / "s.gpkg")
    assert (list(airports), source_count) == (["XHEL", "XOLD", "XTRN"], 6)
    assert airports["XTRN"].pavements and airports["XTRN"].runways[0].ends[0].height_m == 100.584


@pytest.mark.parametrize("order", [("full", "change"), ("change", "full")])
def test_a_change_with_no_position_finds_its_airport(tmp_path, order):
    (tmp_path / "full").write_text(samples.FIXED_AIRPORTS)
    (tmp_path / "change").write_text(samples.fixed_tower("M", "200506", "119.1"))
    for name in order:
        run("--db", tmp_path / "s.gpkg", "ingest", "airports", tmp_path / name)
    assert [frequency.khz for frequency in stored(tmp_path / "s.gpkg")[0]["XTRN"].frequencies] == [119_100]


def test_the_command_names_a_runway_that_lost_a_minus_sign(tmp_path):
    read(tmp_path / "in", {**DAFIF_TABLES, "RWY.TXT": DAFIF_TABLES["RWY.TXT"].replace("W1195", "E1195")})
    output = run("--db", tmp_path / "s.gpkg", "ingest", "airports", tmp_path / "in").output
    assert "XTRN 09/27 is left out" in output and "1 ends-contradict-length" in output


def test_a_cut_file_leaves_the_store_as_it_was(tmp_path):
    path, command = tmp_path / "apt.dat", ("--db", tmp_path / "s.gpkg", "ingest", "airports")
    path.write_text(APT_DAT)
    run(*command, path)
    before = stored(tmp_path / "s.gpkg")
    path.write_text(APT_DAT.replace("XTRN", "XNEW")[:-40])
    assert "cut short" in run(*command, path, status=1).output
    assert stored(tmp_path / "s.gpkg") == before


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_files_as_people_save_them(tmp_path, sample, habit):
    saved = {name: HABITS[habit](text) for name, text in SAMPLES[sample].items()}
    assert result(tmp_path, saved) == result(tmp_path, SAMPLES[sample])


def test_semicolons_and_decimal_commas(tmp_path):
    saved = OURAIRPORTS["runways.csv"].replace(",", ";").replace(".", ",")
    assert result(tmp_path, {**OURAIRPORTS, "runways.csv": "sep=;\n" + saved}) == result(tmp_path, OURAIRPORTS)


def test_codes_that_a_data_frame_saved_with_a_point(tmp_path):
    saved = DAFIF_TABLES["RWY.TXT"].replace("\t14\t", "\t14.0\t").replace("\t09\t", "\t9.0\t")
    assert result(tmp_path, {**DAFIF_TABLES, "RWY.TXT": saved}) == result(tmp_path, DAFIF_TABLES)


def test_what_may_be_thousands_is_not_guessed(tmp_path):
    notes = Notes()
    read(tmp_path, {**OURAIRPORTS, "runways.csv": OURAIRPORTS["runways.csv"].replace("5000", '"5,000"')}, notes)
    assert any("thousands separator" in repair.detail for repair in notes.repairs)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"runways.csv": OURAIRPORTS["runways.csv"]}, r"needs its table of airports, airports\.csv"),
        ({"ARPT.TXT": DAFIF_TABLES["ARPT.TXT"].encode("utf-16")}, "UTF-16 text. Save it as UTF-8"),
        ({"airports.csv": OURAIRPORTS["airports.csv"][:-12]}, "line 4: the file is cut short"),
        ({"airports.csv": OURAIRPORTS["airports.csv"].replace('"', "")}, "line 2: it has 10 cells under 9"),
        ({"RWY.TXT": DAFIF_TABLES["RWY.TXT"].replace("LENGTH", "SIZE")}, "lacks the column LENGTH"),
        ({"notes.txt": "Hello"}, r"is not apt\.dat, nav\.dat, DAFIF or an OurAirports table"),
        ({"nothing": ""}, "is empty"),
        ({"apt.dat": APT_DAT.replace("101 ", f"{samples.RUNWAY_ROW}\n" * 200 + "101 ")}, "limit of 200 runways"),
    ],
)
def test_the_message_names_the_cause(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, contents)


def test_lost_letters_and_missing_runways_are_reported(tmp_path):
    notes = Notes()
    read(tmp_path, {"airports.csv": OURAIRPORTS["airports.csv"].encode("cp1252")}, notes)
    assert ["Save it as UTF-8" in warning for warning in notes.warnings] == [True, False]
    assert "table of runways" in notes.warnings[1]


def test_an_airport_over_the_antimeridian_has_a_small_box(tmp_path):
    row = samples.RUNWAY_ROW.replace("-120.009", "179.99").replace("-119.991", "-179.98")
    ((_, record),) = read(tmp_path, {"apt.dat": f"1 0 0 0 XFJI Fiji\n{row}\n99"})
    assert (record.lon, record.box.west, record.box.east) == pytest.approx((-179.995, -180.01, -179.98))
