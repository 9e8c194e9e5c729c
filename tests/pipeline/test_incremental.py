"""A rerun builds only what changed, and ends in the bytes of a clean build."""

import json
import re
import shutil

import pytest
from shapely import Point

from scenery_build.pipeline import plan
from tests.support.cli import run
from tests.support.regions import Region, contents


def built_count(result):
    return int(re.match(r"(\d+) buckets", result.stdout.splitlines()[-1])[1])


def test_an_unchanged_rerun_touches_nothing(island):
    assert built_count(island.tile()) == 4
    times = {path: path.stat().st_mtime_ns for path in island.out.rglob("*") if path.is_file() and path.name != "lock"}
    island.ingest_all()
    assert built_count(island.tile()) == 0
    assert times == {path: path.stat().st_mtime_ns for path in times}


def test_an_edit_rebuilds_only_its_own_bucket_and_a_dry_run_says_so_first(island):
    assert "it is new" in island.tile("--dry-run").stdout
    assert not island.out.exists()
    island.tile()
    before = contents(island.out)
    island.edit("patch", 5)
    assert re.findall(r"build Terrain/(\w+)/.*: (.*)", island.tile("--dry-run").stdout) == [
        ("e010n30", "patch changed")
    ]
    assert contents(island.out) == before
    assert built_count(island.tile()) == 1


def test_what_is_gone_is_removed_and_other_files_are_not(island, make_island):
    island.tile()
    strangers = [island.out / "Terrain/e000n30/e009n39/notes.txt", island.out / "Models/own.xml"]
    for path in strangers:
        path.write_text("mine")
    clean = make_island("clean")
    for region in (island, clean):
        region.ingest_all().land(Point(2000, 2000).buffer(1500))
        region.ingest("remove", "airports", "apt.dat")
        region.ingest("remove", "patches", "patch.geojson")
    assert "3 removed" in island.tile().stdout
    clean.tile()
    assert all(path.read_text() == "mine" for path in strangers)
    assert contents(island.out, ignoring=[path.relative_to(island.out).as_posix() for path in strangers]) == contents(
        clean.out
    )


@pytest.mark.parametrize(
    "lost", ["Terrain/e010n40/*/*.btg.gz", "Quads/e010n40.quad", "Models/*/*.xml", "Build/e010n40.json"]
)
def test_a_lost_file_is_made_again(island, lost):
    island.tile()
    before = contents(island.out)
    next(island.out.glob(lost)).unlink()
    assert built_count(island.tile()) <= 1
    assert contents(island.out) == before


def test_a_damaged_quad_file_is_made_again(island):
    island.tile()
    before, path = contents(island.out), island.out / "Quads/e010n40.quad"
    path.write_bytes(path.read_bytes()[:-100])
    island.tile()
    assert contents(island.out) == before


def test_one_format_and_then_the_other_equal_both_at_once(island, tmp_path):
    island.tile("--format", "btg")
    assert not (island.out / "Quads").exists()
    island.edit("dem", 2)
    island.tile("--format", "quad")
    island.tile("--format", "btg")
    island.tile(out=tmp_path / "both")
    assert contents(island.out, ignoring=["Build"]) == contents(tmp_path / "both", ignoring=["Build"])


def test_shards_merge_by_copying(island, tmp_path):
    counts = [built_count(island.tile("--shard", f"{number}/3", out=tmp_path / f"{number}")) for number in (1, 2, 3)]
    for number in (1, 2, 3):
        shutil.copytree(tmp_path / f"{number}", tmp_path / "merged", dirs_exist_ok=True)
    island.tile()
    assert sorted(counts) == [1, 1, 2]
    assert contents(tmp_path / "merged") == contents(island.out)


def test_the_report_gives_timings_counts_and_failures(island, tmp_path):
    island.dem(50, box=island.bounds._replace(north=39.98))
    island.tile("--report", tmp_path / "report.json", status=1)
    report = json.loads((tmp_path / "report.json").read_text())
    assert not report["succeeded"]
    assert report["seconds"].keys() == {"simplify", "flatten", "tile"}
    assert report["counts"]["buckets failed"] == len(report["failures"]) > 0
    assert all("no DEM" in failure["message"] for failure in report["failures"])


def test_a_store_without_a_coastline_is_refused(make_island):
    island = make_island()
    island.edit("dem", 0)
    assert "--inland" in run("--db", island.db, "tile", "--quad", "e010n40", status=1).stderr


@pytest.mark.parametrize(
    "options", [(), ("--quad", "w158n21"), ("--bounds", 1, 2, 3, 2), ("--world", "--shard", "4/3")]
)
def test_bad_usage_exits_2(options, tmp_path):
    assert "Error" in run("--db", tmp_path / "none.gpkg", "tile", *options, status=2).stderr


def test_a_new_dem_is_noticed_where_nothing_else_reads_it(tmp_path):
    region = Region(tmp_path)
    for height_m in (100, 200):
        region.dem(height_m)
        region.tile()
        assert region.height(0, 0) == pytest.approx(height_m, abs=1)


def test_splitting_dense_cells_into_sectors_changes_no_scenery(make_island, monkeypatch):
    whole, split = make_island("whole", lon=10.25, lat=40.125), make_island("split", lon=10.25, lat=40.125)
    whole.ingest_all().tile()
    monkeypatch.setattr(plan, "_SECTOR_VERTICES", 1)
    split.ingest_all().built()
    assert "e010n40/8-1-1" in (split.out / "Build/e010n40.json").read_text()
    assert contents(split.out, ignoring=["Build"]) == contents(whole.out, ignoring=["Build"])


def test_a_quad_file_keeps_its_other_buckets_when_the_record_is_lost(tmp_path):
    region = Region(tmp_path, 10.25, 45.125)
    region.dem(100)
    region.tile()
    shutil.rmtree(region.out / "Build")
    region.tile(bounds=region.bounds._replace(east=10.24, north=45.12))
    assert region.height([-1000, 1000], [-1000, 1000]) == pytest.approx(100, abs=1)


def test_renaming_one_of_two_equal_rasters_is_noticed(tmp_path):
    region = Region(tmp_path)
    region.dem(100, name="a.tif")
    region.dem(200, name="b.tif")
    region.tile()
    region.ingest("remove", "dem", region.path("a.tif"))
    region.dem(100, name="c.tif")
    region.tile()
    assert region.height(0, 0) == pytest.approx(200, abs=1)


def test_approach_lights_for_an_unknown_airport_get_a_warning(island, monkeypatch):
    island.path("scenery.toml").write_text('[airports]\napproach_lights = { "XTST 09" = "mals", "XTYP 09" = "mals" }')
    monkeypatch.chdir(island.folder)
    warnings = island.tile("--dry-run").stderr
    assert warnings.count("names XTYP") == 1 and "XTST" not in warnings


def test_verify_holds_each_quad_to_the_quality_that_it_was_built_with(island):
    def checked_posts():
        result = run("--db", island.db, "verify", island.out, "--json", "--jobs", 1, status=None)
        assert "not checked" not in result.stderr
        assert "height" not in json.loads(result.stdout)["counts"]
        return json.loads(result.stdout)["totals"]["posts"]

    island.tile()
    posts = checked_posts()
    island.tile("--max-error", 30, bounds=(10, 40, 10.1, 40.1))
    assert checked_posts() == pytest.approx(posts, rel=0.01)
