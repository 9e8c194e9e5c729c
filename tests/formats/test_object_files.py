"""AC3D meshes and building lists."""

import gzip
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.errors import InputError
from scenery_build.formats.ac3d import decode_ac3d, encode_ac3d
from scenery_build.formats.building_list import decode_building_list, encode_building_list
from scenery_build.formats.decimals import decimal_lines
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.geometry.arrays import offsets_of
from scenery_build.model.objects import ListedBuildings

NESTED = b"""AC3Db
OBJECT world
kids 2
OBJECT group
rot 0 0 -1 0 1 0 1 0 0
loc 10 0 0
kids 1
OBJECT poly
name "wall"
texture "my wall.png"
loc 0 5 0
numvert 3
1 0 0
0 1 0
0 0 1
numsurf 2
SURF 0x22
refs 3
0 0 0
1 0 0
2 0 0
SURF 0x30
mat 0
refs 3
0 0 0
1 0 0
2 0 0
kids 0
OBJECT light
kids 0
"""


@given(st.lists(st.integers(3, 9), max_size=8), st.integers(0, 99))
def test_a_mesh_comes_back_to_within_its_rounding(sizes, seed):
    random, offsets = np.random.default_rng(seed), offsets_of(np.array(sizes, int))
    points_m, uv = random.uniform(-9000, 9000, (offsets[-1], 3)), random.uniform(-20, 20, (offsets[-1], 2))
    model = decode_ac3d(encode_ac3d(points_m, uv, offsets, "a b.png"), "a.ac")
    assert model.offsets.tolist() == offsets.tolist() and model.textures == ("a b.png",)
    assert model.points_m == pytest.approx(points_m, abs=0.0501)


def test_corners_in_one_place_share_a_vertex_and_a_face_with_no_area_goes():
    points_m = np.array([[0, 0, 0], [1, 0, 0], [1.01, 0, 0], [0, 2, 3], [0, 0, 0], [0.01, 0, 0], [1, 0, 0]], float)
    text = encode_ac3d(points_m, np.full((7, 2), 0.25), np.array([0, 4, 7]), "t.png").decode()
    assert "numvert 3\n0 0 0\n0 3 -2\n1 0 0\nnumsurf 1\nSURF 0\nmat 0\nrefs 3\n0 .25 .25\n2 .25 .25\n1 .25" in text


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_object_moves_with_its_parents_and_lines_are_no_faces(line_end):
    model = decode_ac3d(NESTED.replace(b"\n", line_end), "a.ac")
    assert model.points_m.tolist() == [[10, 1, 5], [10, 0, 6], [11, 0, 5]] and model.textures == ("my wall.png",)


@pytest.mark.parametrize(
    "content", [b"", NESTED[:200], NESTED.replace(b"2 0 0", b"7 0 0"), NESTED.replace(b"1 0 0\n0 1", b"nan 0 0\n0 1")]
)
def test_a_damaged_mesh_is_refused_by_name(content):
    with pytest.raises(InputError, match=r"a\.ac is"):
        decode_ac3d(content, "a.ac")


def houses(lon, lat):
    columns = 400.0, 0.0, 0, 12.0, 8.0, 5.5, 2.0, 2, 2, 1, 4
    return ListedBuildings(np.array(lon), np.array(lat), *(np.full(len(lon), value) for value in columns))


@given(st.floats(-179, 179), st.floats(-85, 85))
def test_a_list_comes_back_and_is_in_flightgears_frame(lon, lat):
    listed, frame = houses([lon + 0.1, lon + 0.1001], [lat - 0.05, lat - 0.05]), ModelFrame(lon, lat)
    content = encode_building_list(listed, frame)
    south_m, east_m, up_m, bearing_deg, *_ = map(float, gzip.decompress(content).split())
    assert south_m == pytest.approx(5550, abs=60) and east_m > 0 and 380 < up_m < 398 and 0 <= bearing_deg < 360
    back = decode_building_list(content, "a", frame)
    assert back.lat == pytest.approx(listed.lat, abs=1e-6) and back.floor_m == pytest.approx(400, abs=0.01)
    assert np.cos(np.radians(back.bearing_deg)) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(back[4:], listed[4:])


def test_a_house_alone_in_its_square_gets_a_buried_companion():
    content = encode_building_list(houses([7, 7.001, 7.1], [47, 47.001, 47.1]), ModelFrame(7, 47))
    *_, alone, companion = rows = np.loadtxt(gzip.decompress(content).decode().splitlines())
    assert len(rows) == 4 and (companion[:2] == alone[:2]).all() and companion[2] < alone[2] - 30
    with pytest.raises(InputError, match="a is not a building list"):
        decode_building_list(content[:-20], "a", ModelFrame(7, 47))


@given(st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(-2, 2)), max_size=6), st.integers(0, 4))
def test_decimals_read_back_as_rounded_and_have_no_needless_zero(rows, decimals):
    rows = np.reshape(rows, (-1, 2))
    lines = [line.split(" ") for line in decimal_lines(rows, (decimals, 3)).decode().splitlines()]
    assert np.array(lines, float).tolist() == [[x.round(decimals), y.round(3)] for x, y in rows]
    assert not any(re.search(r"\.\d*0$|\.$|^-?0.|^-0", word) for line in lines for word in line)
