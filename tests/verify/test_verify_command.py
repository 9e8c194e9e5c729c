"""The command, the faults of single files, and the checks against source data."""

import gzip
import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

from scenery_build.formats.quad import encode_bucket, write_quad
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.model.mesh import LightGroup, Placement
from scenery_build.verify import report
from scenery_build.verify.reference import ReferencePosts
from scenery_build.verify.run import verify_folder
from tests.support.btg_bytes import POINTS, TRIANGLES, btg_bytes
from tests.support.cli import run
from tests.support.shared import audit
from tests.support.tiles import base_file, grid_mesh, stg_file, write_scenery

BUCKETS = list(Box(9.75, 44.875, 10.25, 45.125).buckets())
BUCKET = BUCKETS[0]
BASE = f"{BUCKET.folder}/{BUCKET.number}.btg.gz"


def slope(lon, lat):
    return 500 + (lon - 10) * 400 + (lat - 45) * 900


@pytest.fixture
def scenery(tmp_path):
    return write_scenery(tmp_path / "scenery", *(grid_mesh(bucket, slope) for bucket in BUCKETS))


def faults_of(folder, *options):
    return json.loads(run("verify", folder, "--no-store", "--json", "--jobs", 1, *options, status=1).stdout)["faults"]


def only_fault(folder, kind, words):
    [fault] = faults_of(folder)
    assert fault["kind"] == kind and words in fault["message"]
    return fault


def append(path, line):
    path.write_text(f"{path.read_text()}{line}\n")


def test_sound_scenery_passes_where_there_is_no_store(scenery, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("verify", scenery).stdout == "Checked 4 tiles, 512 triangles, no heights against a store. No faults.\n"
    assert [path.name for path in tmp_path.iterdir()] == ["scenery"]


def test_a_fault_is_printed_with_its_position_and_file(scenery):
    write_scenery(scenery, grid_mesh(BUCKET, slope, "grassland"))
    assert run("verify", scenery, "--no-store", status=1).stdout.splitlines() == [
        f"material at 9.750000 44.875000, {BASE}: FlightGear has no material 'grassland', and draws it white",
        "Checked 4 tiles, 512 triangles, no heights against a store. Faults: 1 material.",
    ]


@pytest.mark.parametrize("wrong", [-0.5, np.nan])
def test_a_texture_coordinate_that_flightgear_cannot_look_up(scenery, wrong):
    for material in ("pa_tiedown", "Grassland"):
        mesh = grid_mesh(BUCKET, slope, material)
        mesh.parts[0].texture_uv[10, 1] = wrong
        write_scenery(scenery, mesh)
        assert verify_folder(scenery, jobs=1).passed == (material == "pa_tiedown")
    fault = only_fault(scenery, "texture", "Grassland")
    assert (fault["lon"], fault["lat"]) == pytest.approx((9.75 + 0.25 / 8, 44.875 + 0.125 / 8), abs=1e-5)


def test_jobs_do_not_change_the_report(scenery):
    write_scenery(scenery, grid_mesh(BUCKET, lambda lon, lat: slope(lon, lat) + 1, "Lake"))
    faults = faults_of(scenery)
    assert {fault["kind"] for fault in faults} == {"crack", "lake"}
    assert faults_of(scenery, "--jobs", 2) == faults


def test_faults_past_the_limit_are_counted(scenery, monkeypatch):
    monkeypatch.setattr(report, "MAX_LISTED", 2)
    for _ in range(5):
        append(stg_file(scenery, BUCKET), "OBJEKT x")
    assert (
        "Faults: 5 stg. 3 of them are not listed." in run("verify", scenery, "--no-store", "--jobs", 1, status=1).stdout
    )


@pytest.mark.parametrize("folder", ["absent", "scenery/Terrain"])
def test_a_folder_without_scenery_does_not_pass(scenery, tmp_path, folder):
    assert "Terrain/" in run("verify", tmp_path / folder, status=1).stderr


def test_an_area_without_scenery_does_not_pass(scenery):
    assert "no tile" in run("verify", scenery, "--no-store", "--quad", "w160n20", status=1).stderr


@pytest.mark.parametrize(
    ("damage", "kind", "words"),
    [
        (lambda content: content[:-30], "unreadable", "ends early"),
        (lambda content: gzip.compress(b"<html>"), "unreadable", "not a BTG file"),
        (lambda content: btg_bytes(7, [(TRIANGLES, {0: b"Rock"}, [[0, 0, 1, 1, 9, 2]])]), "index", "vertex 9"),
    ],
)
def test_a_damaged_tile_is_one_fault_with_no_cracks_around_it(scenery, damage, kind, words):
    (scenery / BASE).write_bytes(damage((scenery / BASE).read_bytes()))
    fault = only_fault(scenery, kind, words)
    assert (fault["lon"], fault["lat"], fault["file"]) == (*BUCKET.centre, BASE)


def test_missing_files(scenery):
    base_file(scenery, BUCKET).rename(scenery / "kept")
    only_fault(scenery, "missing-file", f"'{BUCKET.number}.btg', which is not there")
    (scenery / "kept").rename(base_file(scenery, BUCKET))
    stg_file(scenery, BUCKET).unlink()
    only_fault(scenery, "missing-file", f"no {BUCKET.number}.stg")


def test_only_our_own_shared_models_must_be_in_the_folder(scenery):
    write_scenery(scenery, replace(grid_mesh(BUCKET, slope), placements=(Placement("Models/a.xml", 9.8, 44.9, 0, 0),)))
    assert only_fault(scenery, "missing-file", "Models/a.xml")["lon"] == 9.8
    ours = stg_file(scenery, BUCKET).read_text()
    stg_file(scenery, BUCKET).write_text(ours.partition("\n")[2])
    run("verify", scenery, "--no-store")
    stg_file(scenery, BUCKET).write_text(ours)
    (scenery / "Models").mkdir()
    (scenery / "Models/a.xml").write_text("<PropertyList/>")
    run("verify", scenery, "--no-store")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("OBJECT {}.btg", "no OBJECT_BASE"),
        ("", "no OBJECT_BASE"),
        ("OBJECT_BASE {0}.btg\nOBJECT_BASE {0}.btg", "named twice"),
        ("OBJECT_BASE {}.btg\nOBJECT_SIGN x 1", "line 2"),
    ],
)
def test_faults_of_an_stg(scenery, text, words):
    stg_file(scenery, BUCKET).write_text(text.format(BUCKET.number))
    only_fault(scenery, "stg", words)


def test_what_flightgear_would_never_read_or_draw_in_its_place(scenery):
    stray = scenery / BUCKET.folder / "942050.stg"
    stray.touch()
    only_fault(scenery, "misplaced", "no bucket of this folder")
    (scenery / "Terrain/e000n40/w123n37").mkdir()
    stray = stray.rename(scenery / "Terrain/e000n40/w123n37/942050.stg")
    only_fault(scenery, "misplaced", "belongs at Terrain/w130n30/w123n37")
    stray.unlink()
    write_scenery(scenery, replace(grid_mesh(Bucket(20, 10)), bucket=Bucket(20, 11)))
    only_fault(scenery, "misplaced", "128 of its triangles")


def test_lights_that_are_never_drawn(scenery):
    mesh = grid_mesh(BUCKET, slope)
    papi = LightGroup("RWY_VASI_LIGHTS", to_ecef([9.8, 9.81, 9.82], 44.9, 400.0), np.full((3, 3), 0.577))
    write_scenery(scenery, replace(mesh, parts=(replace(mesh.parts[0], lights=(papi,)),)))
    only_fault(scenery, "lights", "a group of 3")
    write_scenery(scenery, mesh)
    (scenery / BUCKET.folder / "X.btg").write_bytes(btg_bytes(7, [(POINTS, {0: b"RWY_RED_LIGHTS"}, [[1]])]))
    append(stg_file(scenery, BUCKET), "OBJECT X.btg")
    only_fault(scenery, "lights", "no triangles")


def test_quad_files_must_load(tmp_path):
    path = tmp_path / "Quads/e000n40.quad"
    write_quad(path, BUCKET.cell.quad, [(BUCKET, encode_bucket(grid_mesh(BUCKET)))], [], [], [])
    assert "1 quad files" in run("verify", tmp_path, "--no-store").stdout
    content = bytearray(path.read_bytes())
    content[1000] ^= 1
    path.write_bytes(content)
    assert only_fault(tmp_path, "unreadable", "checksum")["file"] == "Quads/e000n40.quad"


@dataclass
class Survey:
    """Source data that says the ground is `slope`, but for a knoll at one post."""

    land: list
    knoll_m: float = 0

    def cells(self):
        return {bucket.cell for bucket in self.land}

    def buckets(self, cell):
        return [bucket for bucket in self.land if bucket.cell == cell]

    def posts(self, bucket):
        west, south, east, north = bucket.box
        lon, lat = (axis.ravel() for axis in np.meshgrid(np.linspace(west, east, 21), np.linspace(south, north, 11)))
        knoll = np.isclose(lon, 10.1) & np.isclose(lat, 45.05)
        return ReferencePosts(lon, lat, slope(lon, lat) + knoll * self.knoll_m, 3.0)


def test_heights_are_held_to_the_allowed_error(scenery):
    found = verify_folder(scenery, jobs=1, reference=Survey(BUCKETS, knoll_m=2.7))
    assert found.passed and found.totals["posts"] == 4 * 21 * 11
    [fault] = verify_folder(scenery, jobs=2, reference=Survey(BUCKETS, knoll_m=3.5)).faults
    assert fault[:3] == ("height", 10.1, 45.05) and "m below the source data; 1 posts" in fault.message


def test_the_sag_of_a_long_flat_face_counts(tmp_path):
    write_scenery(tmp_path, grid_mesh(BUCKET, slope, columns=1, rows=1))
    [fault] = verify_folder(tmp_path, jobs=1, reference=Survey([BUCKET])).faults
    assert fault[:3] == ("height", *BUCKET.centre)
    assert float(fault.message.split()[3]) == pytest.approx(24_150**2 / (8 * 6_378_000), abs=0.15)  # the diagonal's


def test_land_without_a_tile_is_found_even_in_a_cell_with_no_folder(scenery):
    absent = [Bucket(9.5, 45), Bucket(30, 30)]
    faults = verify_folder(scenery, jobs=1, reference=Survey(BUCKETS + absent)).faults
    assert [fault[:3] for fault in faults] == [("missing-tile", *bucket.centre) for bucket in absent]


def test_open_edges_are_those_that_the_audit_counts(scenery):
    write_scenery(scenery, grid_mesh(BUCKET, slope, columns=5, rows=3))
    assert verify_folder(scenery, jobs=1).totals["open_edges"] == audit(scenery)["open_edges"] == 24
