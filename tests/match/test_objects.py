"""The other scenery's models in our buckets are kept, with their files, on our ground."""

import json

import pytest
from shapely import box

from scenery_build import open_scenery
from scenery_build.formats.stg import read_stg
from scenery_build.geometry.grid import WORLD, Bucket
from scenery_build.model.features import Layer
from scenery_build.store import open_store
from tests.support.neighbours import BOX_MODEL, place, their_scenery
from tests.support.regions import Region
from tests.support.tiles import disown, grid_mesh, write_scenery

BUCKET = Bucket(10, 45)
OBJECTS = f"Objects/e010n40/e010n45/{BUCKET.number}.stg"


@pytest.fixture
def region(tmp_path):
    region = Region(tmp_path)
    region.dem(300, per_degree=300)
    return region


@pytest.fixture
def theirs(tmp_path):
    return their_scenery(tmp_path / "theirs", [BUCKET], 280.0)


def write_model(folder, name):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.xml").write_text(f"<PropertyList><path>{name}.ac</path></PropertyList>")
    (folder / f"{name}.ac").write_text(BOX_MODEL)
    (folder / "roof.png").write_bytes(b"picture")


def lines_by_name(region):
    return {entry.name: entry for entry in read_stg(region.out / OBJECTS).entries}


def test_models_keep_their_files_their_angles_and_their_height_over_the_ground(region, theirs):
    write_model(place(theirs, BUCKET, "OBJECT_STATIC hall.xml 10.06 45.06 280.0 90 1.5 -2"), "hall")
    write_model(place(theirs, BUCKET, "OBJECT_STATIC shed.ac 10.07 45.06 281 0", kind="Terrain"), "shed")
    write_model(theirs / "Models/Towers", "mast")
    place(theirs, BUCKET, "OBJECT_SHARED Models/Towers/mast.xml 10.08 45.06 230 180")
    place(theirs, BUCKET, "OBJECT_SHARED_AGL Models/Weather/in-the-simulator.ac 10.09 45.06 2 0")
    place(theirs, BUCKET, "OBJECT_SHARED Models/astray.ac 10.2501 45.06 280 0")
    (theirs / BUCKET.folder / ".dirindex").touch()
    region.built("--match", theirs)

    lines, scenery = lines_by_name(region), open_scenery(region.out)
    over_ground_m = {
        "hall.xml": 0,
        "shed.ac": 1,
        "Models/Towers/mast.xml": -50,
        "Models/Weather/in-the-simulator.ac": 2,
    }
    for name, wanted_m in over_ground_m.items():
        assert lines[name].height_m - scenery.elevation(*lines[name].position) == pytest.approx(wanted_m, abs=0.2)
    assert lines["hall.xml"].angles == "90 1.5 -2"
    assert lines["Models/astray.ac"].position == (10.2501, 45.06)
    beside = {path.name for path in (region.out / OBJECTS).parent.iterdir()}
    assert beside >= {"hall.xml", "hall.ac", "shed.ac", "roof.png"}
    assert {path.name for path in (region.out / "Models/Towers").iterdir()} == {"mast.xml", "mast.ac", "roof.png"}
    assert any(
        "FlightGear" in credit for credit in json.loads((region.out / "Build/e010n40.json").read_text())["credits"]
    )


def test_what_cannot_be_kept_is_counted_and_nothing_outside_their_folders_is_copied(region, theirs, tmp_path):
    (tmp_path / "private.ac").write_text(BOX_MODEL)
    place(
        theirs,
        BUCKET,
        "OBJECT_STATIC missing.ac 10.06 45.06 280 0",
        "OBJECT_STATIC ../../../../private.ac 10.06 45.06 280 0",
        "BUILDING_LIST houses.txt OSMBuildings 10.06 45.06 280",
        "OBJECT_SHARED Models/kept.ac 10.06 45.06 280 0",
    )
    place(theirs, BUCKET, "OBJECT_SIGN {@L}A 10.06 45.06 280 0 2", kind="Terrain")
    said = region.tile("--match", theirs).output
    assert "2 model-left-out" in said
    assert "1 meshes and lists left out" in said
    assert "1 airport signs" in said
    assert list(lines_by_name(region)) == ["Models/kept.ac"]
    assert not list(region.out.rglob("private*"))


def test_our_buildings_give_way_under_a_hand_made_one_and_nowhere_else(region, theirs):
    # Turned by 90 degrees, the model runs 60 m east from its origin.
    write_model(place(theirs, BUCKET, "OBJECT_STATIC hall.xml 10.06 45.06 280 90"), "hall")
    house = {"building": "house"}
    region.draw((house, box(40, -5, 55, 5)), (house, box(60, -5, 75, 5)), (house, box(-5, -55, 5, -40)))
    region.tile("--match", theirs)
    assert sorted(open_scenery(region.out).tile(BUCKET).footprints().key) == ["way/2", "way/3"]


def test_our_mast_gives_way_to_theirs(region, theirs):
    place(theirs, BUCKET, "OBJECT_SHARED Models/Communications/radio-medium.xml 10.06 45.06 200 0")
    mast = {"man_made": "mast", "height": "80"}
    region.draw((mast, box(2, 2, 6, 6)), (mast, box(502, 2, 506, 6)))
    region.tile("--match", theirs)
    assert list(open_scenery(region.out).tile(BUCKET).obstacles().key) == ["way/2"]


def test_a_ship_floats_on_our_sea_however_theirs_sags(region, tmp_path):
    theirs = disown(write_scenery(tmp_path / "theirs", grid_mesh(BUCKET, 0.0, "Ocean", 1, 1)))
    place(theirs, BUCKET, "OBJECT_SHARED Models/ship.ac 10.125 45.0625 0 0")
    region.land(box(-500, -500, 500, 500))
    region.tile("--match", theirs)
    assert lines_by_name(region)["Models/ship.ac"].height_m == pytest.approx(0, abs=0.3)


def test_a_folder_of_objects_alone_adds_to_the_next_and_a_tile_hides_what_lies_under_it(region, theirs, tmp_path):
    place(tmp_path / "landmarks", BUCKET, "OBJECT_SHARED Models/first.ac 10.06 45.06 285 0")
    place(theirs, BUCKET, "OBJECT_SHARED Models/second.ac 10.06 45.06 280 0")
    place(their_scenery(tmp_path / "under", [BUCKET]), BUCKET, "OBJECT_SHARED Models/hidden.ac 10.06 45.06 280 0")
    region.tile("--match", tmp_path / "landmarks", "--match", theirs, "--match", tmp_path / "under")
    lines = lines_by_name(region)
    assert set(lines) == {"Models/first.ac", "Models/second.ac"}
    assert lines["Models/first.ac"].height_m - lines["Models/second.ac"].height_m == pytest.approx(5)


def test_their_files_about_our_airports_are_stored(region, theirs):
    region.runway((-500, 0), (500, 0), 984)
    for name in ("X/T/S/XTST.groundnet.xml", "X/T/S/XTST.threshold.xml", "X/F/A/XFAR.groundnet.xml"):
        (theirs / "Airports" / name).parent.mkdir(parents=True, exist_ok=True)
        (theirs / "Airports" / name).write_bytes(b"<groundnet/>")
    region.tile("--match", theirs)
    with open_store(region.db) as store:
        files = store.features([Layer.AIRPORT_FILE], WORLD)
    assert list(zip(files.name, files.kind, files.content, strict=True)) == [("XTST", "groundnet", b"<groundnet/>")]
