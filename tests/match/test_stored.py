"""The match is an input like any other: stored, and the cause of no more work than it has to be."""

import shutil
import tomllib

import pytest

from scenery_build.geometry.grid import Box, Bucket
from tests.support.cli import run
from tests.support.neighbours import BOX_MODEL, around, place, rolling, their_scenery
from tests.support.regions import Region, contents, hills
from tests.support.tiles import base_file

NINE = Box(10, 45, 10.75, 45.375)


@pytest.fixture
def region(tmp_path):
    region = Region(tmp_path, 10.375, 45.1875, reach_m=12_000)
    region.dem(hills, per_degree=120)
    return region


@pytest.fixture
def theirs(tmp_path):
    return their_scenery(tmp_path / "theirs", around(*NINE.buckets()))


def tiles_of(folder):
    return contents(folder, ignoring=["Build"])


def test_a_region_grown_or_rebuilt_a_bucket_at_a_time_equals_a_clean_build(region, theirs, tmp_path):
    region.tile("--match", theirs, bounds=NINE, out=tmp_path / "clean")
    for bounds in (Bucket(10, 45).box, Bucket(10.25, 45.125).box, NINE):
        region.tile("--match", theirs, bounds=bounds)
    assert tiles_of(region.out) == tiles_of(tmp_path / "clean")
    base_file(region.out, Bucket(10.25, 45.125)).unlink()
    assert "1 buckets built" in region.tile("--match", theirs, bounds=Bucket(10.25, 45.125).box).output
    assert tiles_of(region.out) == tiles_of(tmp_path / "clean")


def test_a_changed_neighbour_rebuilds_only_the_bucket_beside_it_and_the_store_is_enough(region, theirs, tmp_path):
    base_file(theirs, Bucket(10.25, 45.125)).write_bytes(b"never opened: it is hidden, and has no models")
    region.tile("--match", theirs, bounds=NINE)
    said = region.tile("--match", theirs, bounds=NINE).output
    assert "0 buckets built" in said
    assert "sides joined" not in said

    their_scenery(theirs, [Bucket(10.75, 45.125)], lambda lon, lat: rolling(lon, lat) + 9 * (abs(lat - 45.1875) < 0.02))
    assert "1 buckets built, 8 unchanged" in region.tile("--match", theirs, bounds=NINE).output
    shutil.rmtree(theirs)
    region.tile(bounds=NINE, out=tmp_path / "again", jobs=2)
    assert tiles_of(region.out) == tiles_of(tmp_path / "again")

    refusal = region.tile(bounds=Bucket(10, 45).box, out=tmp_path / "other", status=1).output
    assert "Give --match again" in refusal
    run("--db", region.db, "ingest", "remove", "match", "scenery")
    region.tile(bounds=Bucket(10, 45).box, out=tmp_path / "other")


def test_a_match_taken_out_of_the_project_file_leaves_no_trace(region, theirs, tmp_path):
    place(theirs, Bucket(10, 45), "OBJECT_SHARED Models/mast.ac 10.1 45.1 260 0")
    (theirs / "Models").mkdir()
    (theirs / "Models/mast.ac").write_text("AC3Db\n")
    project = tmp_path / "scenery.toml"
    text = "inland = true\n[area]\nbounds = [10, 45, 10.25, 45.125]\n"
    text += f'[[source]]\nkind = "dem"\npaths = ["{region.path("dem.tif")}"]\n'
    built = []
    for line in ("", 'match = ["theirs"]\n', ""):
        project.write_text(line + text)
        run("--config", project, "build", "--jobs", 1)
        built.append(tiles_of(tmp_path / "scenery"))
    assert built[0] == built[2]
    assert "Models/mast.ac" in built[1]


def test_bad_folders_are_refused_by_name(region, theirs, tmp_path):
    assert "is not a folder" in region.tile("--match", tmp_path / "absent", status=1).output
    (tmp_path / "data/Scenery").mkdir(parents=True)
    assert f"Give {tmp_path / 'data/Scenery'}" in region.tile("--match", tmp_path / "data", status=1).output
    assert "both the scenery to write" in region.tile("--match", theirs, out=theirs, status=1).output
    damaged = base_file(theirs, Bucket(10.75, 45))
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert f"{damaged} is damaged" in region.tile("--match", theirs, status=1).output
    assert not region.tiles()


def test_init_names_the_scenery_of_the_flightgear_that_it_finds(tmp_path, monkeypatch):
    terrasync = their_scenery(tmp_path / "home/TerraSync", [Bucket(10, 45)])
    monkeypatch.setenv("FG_HOME", str(terrasync.parent))
    run("--config", tmp_path / "scenery.toml", "init", "--quad", "e010n40")
    assert tomllib.loads((tmp_path / "scenery.toml").read_text())["match"][0] == str(terrasync)


def test_postgis_gives_the_embedded_stores_bytes(region, theirs, tmp_path, postgis_url):
    (place(theirs, Bucket(10, 45), "OBJECT_STATIC hall.ac 10.1 45.1 260 0") / "hall.ac").write_text(BOX_MODEL)
    region.tile("--match", theirs, bounds=Bucket(10, 45).box)
    region.db = postgis_url
    region.dem(hills, per_degree=120)
    region.tile("--match", theirs, bounds=Bucket(10, 45).box, out=tmp_path / "remote")
    assert tiles_of(region.out) == tiles_of(tmp_path / "remote")
    assert list(region.out.rglob("hall.ac"))
