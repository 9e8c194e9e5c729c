import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.errors import InputError
from scenery_build.formats.stg import MAX_STG_LINES, StgEntry, decode_stg, placing_line, read_stg, signed_stg
from scenery_build.model.mesh import Placement

TEXT = """# by hand
OBJECT_BASE 942050.btg

\tOBJECT  KSFO.btg  # an airport
OBJECT_SHARED_AGL Models/mât.ac -122.4 37.6 0 90 1 2 3
BUILDING_LIST list.txt OSM_Building -1.2e2 +37. .5"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_entries_and_their_lines(line_end):
    assert decode_stg(TEXT.replace("\n", line_end).encode(), "a") == (
        False,
        [
            StgEntry(2, "OBJECT_BASE", "942050.btg", None),
            StgEntry(4, "OBJECT", "KSFO.btg", None),
            StgEntry(5, "OBJECT_SHARED_AGL", "Models/mât.ac", (-122.4, 37.6), 0, "90 1 2 3"),
            StgEntry(6, "BUILDING_LIST", "list.txt", (-120, 37), 0.5),
        ],
        [],
        (),
    )


def test_the_verbs_of_2024_1_are_known():
    text = """TREE_LIST trees.txt.gz DeciduousBroadCover 9.5 47.1 450
LIGHT_LIST lights.txt 9.5 47.1 451
OBJECT_LIGHT flood 9.5 47.1 452 200 5000 1 1 1 1 1 0 0 1 360 360 -1 0 0 0
OBJECT_INSTANCED Models/pole.ac poles.txt default 9.5 47.1 453
LINE_FEATURE_LIST roads.txt.gz Road
COASTLINE_LIST coast.txt"""
    stg = decode_stg(text.encode(), "a")
    assert not stg.bad_lines
    assert [(entry.position, entry.height_m) for entry in stg.entries[:4]] == [((9.5, 47.1), 450 + n) for n in range(4)]
    assert (stg.entries[3].instances, stg.entries[4].position) == ("poles.txt", None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("object_base 1.btg", "does not know the verb 'object_base'"),
        ("\ufeffOBJECT_BASE 1.btg", "byte order mark"),
        ("OBJECT #1.btg", "names no file"),
        ("OBJECT_STATIC a.ac 1,5 2,5 3", "decimal point"),
        ("OBJECT_STATIC my tower.ac 1 2 3", "needs a longitude"),
        ("OBJECT_STATIC a.ac nan 2 3", "needs a longitude"),
        ("OBJECT_STATIC a.ac " + "1" * 100_000 + "x 2 3", "needs a longitude"),
        ("OBJECT_SIGN {@Y}A 37.6 -122.4 3 0 1", "longitude comes first"),
    ],
    ids=lambda text: text[:30],
)
def test_a_line_that_flightgear_cannot_use_is_named_and_the_rest_count(line, message):
    stg = decode_stg(f"{line}\nOBJECT a.btg".encode(), "a")
    [(number, problem)] = stg.bad_lines
    assert number == 1 and message in problem
    assert stg.entries == [StgEntry(2, "OBJECT", "a.btg", None)]


@given(st.text(min_size=1), st.floats(-180, 179.9), st.floats(-90, 90))
def test_any_sign_text_stays_one_field(text, lon, lat):
    stg = decode_stg(
        signed_stg(["OBJECT_BASE 1.btg", placing_line(Placement(text, lon, lat, 5, 10, sign_size=1))]), "a"
    )
    assert stg.ours and not stg.bad_lines
    _, sign = stg.entries
    assert len(sign.name) == len(text) and sign.position == pytest.approx((lon, lat), abs=1e-7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode("utf-16"), "not plain text"),
        (TEXT.replace("\n", "\r").encode(), "carriage returns"),
        (b"\n" * (MAX_STG_LINES + 1), "over the limit"),
    ],
    ids=["utf-16", "old line ends", "too long"],
)
def test_what_is_not_an_stg_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        decode_stg(content, "a")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*1\.stg"):
        read_stg(tmp_path / "1.stg")
