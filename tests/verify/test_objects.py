"""Each fault under Objects/ is made in a sound folder, and must be found."""

import json
import shutil

import numpy as np
import pytest
from shapely import Point, box

from scenery_build.formats.ac3d import Ac3dModel
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.verify.standing import mesh_soundings
from tests.support.cli import run
from tests.support.regions import Region


@pytest.fixture(scope="module")
def region(tmp_path_factory):
    region = Region(tmp_path_factory.mktemp("objects"), reach_m=1500)
    region.dem(100, per_degree=300)
    region.runway((-600, 0), (600, 0), 328)
    region.draw(
        ({"building": "house"}, box(0, 200, 12, 208)),
        ({"building": "hangar"}, box(100, 190, 150, 210)),
        ({"building": "yes", "min_height": "20", "height": "50"}, box(160, 400, 190, 410)),
        ({"man_made": "mast", "height": "37"}, Point(300, 200)),
    )
    region.tile()
    return region


@pytest.fixture
def listing(region, tmp_path):
    return next(shutil.copytree(region.out, tmp_path / "out").glob("Objects/*/*/*.stg"))


def faults(listing):
    report = json.loads(run("verify", listing.parents[3], "--no-store", "--json", "--jobs", 1, status=None).stdout)
    assert report["totals"]["object_tiles"] == 1
    return [(fault["kind"], fault["message"]) for fault in report["faults"]]


def move(listing, verb, *, north_m=0, up_m=0):
    rows = [line.split() for line in listing.read_text().splitlines()]
    assert verb in (row[0] for row in rows)
    for row in rows:
        if row[0] == verb:
            lat = 4 if verb == "BUILDING_LIST" else 3
            row[lat : lat + 2] = str(float(row[lat]) + north_m / 111_320), str(float(row[lat + 1]) + up_m)
    listing.write_text("".join(" ".join(row) + "\n" for row in rows))


@pytest.mark.parametrize("verb", ["BUILDING_LIST", "OBJECT_BUILDING_MESH_ROUGH", "OBJECT_STATIC"])
@pytest.mark.parametrize(
    ("kind", "by"), [("floating", {"up_m": 9}), ("buried", {"up_m": -14}), ("on-runway", {"north_m": -200})]
)
def test_an_object_out_of_place(listing, verb, kind, by):
    move(listing, verb, **by)
    assert {found for found, _ in faults(listing)} == {kind}


def test_what_is_sound_raised_on_purpose_or_someone_elses_is_no_fault(listing):
    assert not faults(listing)
    (listing.parent / "lights.txt").write_text("0 0 0 200 5000 1 1 1 1 1\n")
    with listing.open("a") as file:
        file.write("OBJECT_SHARED Models/Power/windturbine.xml 10.06 45.06 500 0\n")
        file.write("LIGHT_LIST lights.txt 10.06 45.06 500\nOBJECT_LIGHT flood 10.06 45.06 500 200 5000\n")
    assert not faults(listing)


@pytest.mark.parametrize("pattern", ["Objects/*/*/*.txt.gz", "Objects/*/*/*-buildings-1.ac", "Objects/*/*/*.btg.gz"])
def test_a_file_that_is_cut_short_or_missing(listing, pattern):
    path = next(listing.parents[3].glob(pattern))
    path.write_bytes(path.read_bytes()[:-30])
    assert [kind for kind, _ in faults(listing)] == ["unreadable"]
    path.unlink()
    assert [kind for kind, _ in faults(listing)] == ["missing-file"]


def test_a_missing_texture_or_list_is_named(listing):
    (listing.parent / "barn.xml").write_text("<PropertyList><path>barn.ac</path></PropertyList>")
    (listing.parent / "barn.ac").write_text('AC3Db\nOBJECT poly\ntexture "planks.png"\nkids 0\n')
    with listing.open("a") as file:
        file.write("OBJECT_STATIC barn.xml 10.06 45.07 100 0\n")
        file.write("OBJECT_INSTANCED Models/pole.ac poles.txt default 10.06 45.08 100\n")
    assert [(kind, message.split("'")[1]) for kind, message in faults(listing)] == [
        ("missing-file", "planks.png"),
        ("missing-file", "poles.txt"),
    ]


def test_honolulu_a_fin_too_thin_to_keep_its_underside_need_not_reach_the_ground():
    wall_m = np.array([(0, 0, 54), (0.3, 0.4, 54), (0.3, 0.4, 55), (0, 0, 55)])
    wall = Ac3dModel(wall_m, np.array([0, 4]), ())
    fin = Ac3dModel(np.concatenate([wall_m, wall_m[::-1]]), np.array([0, 4, 8]), ())
    assert [np.isfinite(mesh_soundings(model, ModelFrame(10, 45)).foot_m).sum() for model in (wall, fin)] == [2, 0]
