import json
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from pyproj import Geod

from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import Placement
from tests.support.cli import run
from tests.support.tiles import base_file, grid_mesh, write_scenery

KEPT, DUG, SUNK, RAISED = (Bucket(west, 45.0) for west in (9.75, 10.0, 10.25, 11.0))
BUCKET_KM2 = Geod(ellps="WGS84").polygon_area_perimeter([10, 10.25, 10.25, 10], [45, 45, 45.125, 45.125])[0] / 1e6


def pit(lon, lat):
    return 100 - 40 * ((lon == 10.125) & (lat == 45.0625))


def flooded_in_the_west(lon, lat):
    return np.where(lon < 10.0625, "Lake", "Grassland")


@pytest.fixture
def folders(tmp_path):
    before = write_scenery(tmp_path / "a", grid_mesh(KEPT), grid_mesh(DUG), grid_mesh(SUNK, 7))
    after = write_scenery(
        tmp_path / "b", grid_mesh(KEPT), grid_mesh(DUG, pit, flooded_in_the_west), grid_mesh(RAISED, 20)
    )
    return before, after


def test_a_folder_equals_itself(folders):
    result = run("diff", folders[0], folders[0], "--max-buckets", 0, "--max-land", 0, "--max-height", 0)
    assert result.stdout.startswith("Buckets: 0 added, 0 removed, 0 changed, 3 unchanged.")


@pytest.mark.parametrize("jobs", [1, 2])
def test_buckets_land_and_heights(folders, jobs):
    found = json.loads(run("diff", *folders, "--json", "--jobs", jobs).stdout)
    dug, sunk, raised = found["buckets"]
    assert [(each["bucket"], each["status"], each["height_change_m"]) for each in found["buckets"]] == [
        (DUG.number, "changed", -40),
        (SUNK.number, "removed", -7),
        (RAISED.number, "added", 20),
    ]
    assert dug["height_change_at"] == [10.125, 45.0625] and 1 < dug["height_change_rms_m"] < 5
    assert dug["material_changes_km2"] == pytest.approx({"Grassland": -BUCKET_KM2 / 4, "Lake": BUCKET_KM2 / 4}, 1e-4)
    assert (sunk["land_after_km2"], raised["land_after_km2"]) == pytest.approx((0, BUCKET_KM2), 1e-4)
    assert found["land_change_km2"] == pytest.approx(2.25 * BUCKET_KM2, 1e-4)
    assert (found["unchanged"], found["height_change_m"]) == (1, 40)


def test_the_table_and_an_area(folders):
    line, summary = run("diff", *folders, "--bounds", 10, 45, 10.25, 45.1).stdout.splitlines()
    assert line.startswith(f"changed {DUG.folder}/{DUG.number}: land 273.")
    assert "height -40.00 m at 10.125000 45.062500" in line
    assert "1 changed, 0 unchanged" in summary


@pytest.mark.parametrize(("option", "over", "under"), [("buckets", 2, 3), ("land", 600, 620), ("height", 39.9, 40)])
def test_a_threshold_fails_the_run_and_the_map_is_still_written(folders, tmp_path, option, over, under):
    run("diff", *folders, f"--max-{option}", under, "--jobs", 1)
    failed = run("diff", *folders, f"--max-{option}", over, "--kml", tmp_path / "map.kml", "--jobs", 1, status=1)
    assert f"over --max-{option} {over}" in failed.stderr
    layers = ET.parse(tmp_path / "map.kml").findall(".//{*}Folder")
    assert [(layer.findtext("{*}name"), layer.findtext("{*}Placemark/{*}name")) for layer in layers] == [
        ("Added", str(RAISED.number)),
        ("Removed", str(SUNK.number)),
        ("Changed", str(DUG.number)),
    ]


def test_changes_to_placements_and_other_files_are_listed(tmp_path):
    mesh = grid_mesh(KEPT)
    before = write_scenery(tmp_path / "a", mesh)
    after = write_scenery(tmp_path / "b", replace(mesh, placements=(Placement("{@Y}A", 9.8, 45.1, 0, 0, 1),)))
    for root, files in (
        (before, {"same": "1", "edited": "1", "old": ""}),
        (after, {"same": "1", "edited": "2", "new": ""}),
    ):
        (root / "NavData/apt").mkdir(parents=True)
        for name, text in files.items():
            (root / "NavData/apt" / name).write_text(text)
    found = json.loads(run("diff", before, after, "--json").stdout)
    assert [(each["status"], each["height_change_m"]) for each in found["buckets"]] == [("changed", 0)]
    assert found["other_files"] == {
        "NavData/apt/edited": "changed",
        "NavData/apt/new": "added",
        "NavData/apt/old": "removed",
    }


def test_what_cannot_be_compared_is_an_error(folders, tmp_path):
    (tmp_path / "c/Quads").mkdir(parents=True)
    assert "no Terrain/" in run("diff", folders[0], tmp_path / "c", status=1).stderr
    base_file(folders[1], KEPT).write_bytes(b"")
    assert f"cannot compare {base_file(folders[1], KEPT)}" in run("diff", *folders, status=1).stderr
