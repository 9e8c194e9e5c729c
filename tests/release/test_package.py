import hashlib
import os
import shutil
import zipfile

import msgspec
import pytest

from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.outputs.journal import Journal
from scenery_build.outputs.record import QuadRecord, record_path
from scenery_build.runtime.files import write_atomically
from tests.support.cli import run
from tests.support.tiles import grid_mesh, write_scenery

WEST, EAST = Bucket(9.75, 45.0), Bucket(10.0, 45.0)
OWN_FILES = ["Quads/e000n40.quad", "NavData/apt/e000n40.dat.gz", "Airports/L/I/M/LIME.ils.xml", "Models/mât.xml"]


def record(folder, quad, files, failed=()):
    content = QuadRecord(files=files, credits=["© OpenStreetMap contributors"], failed=failed)
    write_atomically(record_path(folder, Quad.named(quad)), msgspec.json.encode(content))


@pytest.fixture
def scenery(tmp_path):
    folder = write_scenery(tmp_path / "scenery", grid_mesh(WEST), grid_mesh(EAST))
    for name in [*OWN_FILES, f"{WEST.folder}/.1.stg.77.partial", "notes.txt"]:
        write_atomically(folder / name, name.encode())
    record(folder, "e000n40", OWN_FILES)
    record(folder, "e010n40", ["Models/mât.xml"])
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def assert_sums_hold(listing, folder):
    lines = [line.split("  ") for line in listing.read_text().splitlines()]
    assert all(hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest for digest, name in lines)
    return [name for _, name in lines]


def test_an_archive_holds_its_quad_with_checksums_and_credits(scenery, tmp_path):
    out, unpacked = tmp_path / "out", tmp_path / "unpacked"
    assert run("package", scenery, "-o", out, "--jobs", 1).stdout.startswith(f"{out / 'e000n40.zip'}: 7 files")
    assert assert_sums_hold(out / "e000n40.zip.sha256", out) == ["e000n40.zip"]
    with zipfile.ZipFile(out / "e000n40.zip") as archive:
        archive.extractall(unpacked)
        *members, sums = archive.namelist()
    own = sorted([*OWN_FILES, "notes.txt", f"{WEST.folder}/{WEST.number}.btg.gz", f"{WEST.folder}/{WEST.number}.stg"])
    assert members == assert_sums_hold(unpacked / sums, unpacked) == [*own, "Credits/e000n40.txt"]
    assert all((unpacked / name).read_bytes() == (scenery / name).read_bytes() for name in own)
    assert "© OpenStreetMap contributors" in (unpacked / "Credits/e000n40.txt").read_text()


MAKERS_FILES = [
    "README.txt",
    "Airports/X/T/S/XTST.groundnet.xml",
    "Objects/e000n40/e009n45/1.stg",
    "Objects/w010n40/w001n45/a lighthouse.ac",
    "vpb/e000n40/e009n45/ws_e009n45.osgb",
]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_makers_own_files_are_packed_but_not_the_project_file(scenery, tmp_path):
    for name in [*MAKERS_FILES, "scenery.toml"]:
        write_atomically(scenery / name, name.encode())
    assert "scenery.toml is left out" in run("package", scenery, "-o", scenery / "out", "--jobs", 1).stderr
    run("package", scenery, "-o", scenery / "out", "--name", "po-valley")
    west, east, whole = (members(scenery / f"out/{name}.zip") for name in ("e000n40", "e010n40", "po-valley"))
    assert all(west[name] == whole[f"po-valley/{name}"] == name.encode() for name in MAKERS_FILES)
    assert not [name for name in east if "e000n40" in name]
    assert not [name for name in (*west, *whole) if name.endswith((".toml", ".zip", ".json", ".partial"))]


def test_a_named_pack_is_one_folder_with_credits_and_a_note_and_no_quad_file_unless_asked(scenery, tmp_path):
    write_atomically(scenery / "Credits/po.txt", b"Tower model by its maker\n")
    run("package", scenery, "-o", tmp_path, "--name", "po")
    shutil.unpack_archive(tmp_path / "po.zip", tmp_path / "pilot")
    pack = tmp_path / "pilot/po"
    names = assert_sums_hold(pack / "Checksums/po.sha256", pack)
    assert {f"{bucket.folder}/{bucket.number}.stg" for bucket in (WEST, EAST)} < set(names)
    assert "--fg-scenery=/path/to/po " in (pack / "Install-po.txt").read_text()
    assert all(words in (pack / "Credits/po.txt").read_text() for words in ("Tower model", "OpenStreetMap"))
    assert not (pack / "Quads").exists()
    run("package", scenery, "-o", tmp_path, "--name", "po", "--with-quad-files")
    assert "po/Quads/e000n40.quad" in members(tmp_path / "po.zip")
    assert "cannot name a pack" in run("package", scenery, "-o", tmp_path, "--name", "../po", status=1).stderr


def test_two_packs_in_one_quad_can_even_be_merged(tmp_path):
    names = []
    for name, bucket in (("west", Bucket(9.5, 45.0)), ("east", WEST)):
        folder = write_scenery(tmp_path / name, grid_mesh(bucket))
        write_atomically(folder / "NavData/apt/e000n40.dat", name.encode())
        record(folder, "e000n40", ["NavData/apt/e000n40.dat"])
        run("package", folder, "-o", tmp_path, "--name", name)
        names.append({path.removeprefix(f"{name}/") for path in members(tmp_path / f"{name}.zip")})
    assert "NavData/apt/e000n40-west.dat" in names[0] and names[0].isdisjoint(names[1])


def test_the_bytes_do_not_depend_on_dates_modes_place_or_jobs(scenery, tmp_path):
    copy = shutil.copytree(scenery, tmp_path / "copy")
    for path in copy.rglob("*.*"):
        os.utime(path, (1e9, 1e9))
        path.chmod(0o700)
    run("package", scenery, "-o", tmp_path / "one", "--jobs", 1)
    run("package", copy, "-o", tmp_path / "two", "--jobs", 2)
    assert len(contents(tmp_path / "one")) == 4
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_an_area_picks_quads_and_what_a_killed_run_left_is_cleared(scenery, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / ".e000n40.zip.123.partial").touch()
    run("package", scenery, "-o", tmp_path / "out", "--bounds", 11, 41, 12, 42)
    assert sorted(contents(tmp_path / "out")) == ["e010n40.zip", "e010n40.zip.sha256"]
    assert "nothing of w160n20" in run("package", scenery, "--quad", "w160n20", "-o", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda folder: (folder / "Build/e010n40.json").unlink(), "lists files and credits"),
        (lambda folder: (folder / "Build/e010n40.json").write_text("{"), "is damaged"),
        (lambda folder: (folder / "Build/e010n40.json").write_text("{}"), "is damaged"),
        (lambda folder: record(folder, "e010n40", ["../scenery/notes.txt"]), "not a path inside"),
        (lambda folder: record(folder, "e010n40", ["Models/gone.xml"]), "gone.xml is missing"),
        (lambda folder: record(folder, "e010n40", [], failed=[EAST.number]), "failed to build"),
        (lambda folder: Journal(folder, EAST.cell.quad).path.touch(), "cut short"),
    ],
)
def test_nothing_is_written_from_a_folder_that_is_not_whole(scenery, tmp_path, damage, words):
    damage(scenery)
    message = run("package", scenery, "-o", tmp_path / "out", status=1).stderr
    assert words in message and "`tile` again for e010n40" in message
    assert not (tmp_path / "out").exists()


def test_no_copy_of_a_project_file_and_no_earlier_pack_is_packed_from_any_depth(scenery):
    for name in ("scenery.toml~", "scenery.toml.bak", "work/Scenery.TOML", "Objects/e000n40/a.gpkg-wal", "work/a.txt"):
        write_atomically(scenery / name, b"secret" if name != "work/a.txt" else b"public")
    for _ in range(2):
        run("package", scenery, "-o", scenery / "work/packs", "--name", "po")
    packed = members(scenery / "work/packs/po.zip")
    assert [name for name in packed if "work/" in name] == ["po/work/a.txt"]
    assert b"secret" not in packed.values()


def test_a_path_that_the_system_refuses_is_named_without_a_traceback():
    assert "xx: File name too long. Check the path" in run("package", "x" * 300, status=1).stderr
