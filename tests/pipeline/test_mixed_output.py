"""No way of running `tile` leaves a folder with stale, mixed or lost scenery."""

import shutil
import time

import pytest
from shapely import Point

from scenery_build.outputs.folder import QuadFolder
from scenery_build.pipeline.plan import WorkPlan
from tests.pipeline.test_incremental import built_count
from tests.support.cli import run
from tests.support.regions import Region, contents, hills


def lone_island(folder, lon, lat=45.06):
    region = Region(folder, lon, lat, reach_m=2000)
    region.land(Point(0, 0).buffer(1500))
    region.dem(30)
    region.runway((-400, 0), (400, 0), 100)
    return region


@pytest.mark.parametrize("other_lon", [10.6, 13.1])
@pytest.mark.parametrize("area", [(), ("--quad", "e010n40")])
def test_a_second_store_cannot_take_away_the_firsts_island(tmp_path, other_lon, area):
    first, second = lone_island(tmp_path / "first", 10.06), lone_island(tmp_path / "second", other_lon)
    first.tile()
    before = contents(first.out)
    message = second.tile(*area, out=first.out, status=1).stderr
    assert "e010n40" in message and "another store" in message and str(second.db) in message
    assert contents(first.out) == before


def test_stores_with_a_quad_each_share_a_folder(tmp_path):
    first, second = lone_island(tmp_path / "first", 10.06), lone_island(tmp_path / "second", 20.06)
    second.ingest("remove", "airports", "apt.dat")
    first.tile()
    before = contents(first.out)
    second.tile("--quad", "e010n40", "--quad", "e020n40", out=first.out)
    assert before.items() < contents(first.out).items()


@pytest.mark.parametrize("other_lon", [0.06, 20.06])
def test_a_second_stores_airport_cannot_overwrite_the_files_of_the_firsts_namesake(tmp_path, other_lon):
    first, second = lone_island(tmp_path / "first", 10.06), lone_island(tmp_path / "second", other_lon)
    first.tile()
    before = contents(first.out)
    for _ in range(2):
        message = second.tile(out=first.out, status=1).stderr
        assert "XTST: another store has built an airport of this identifier in e010n40" in message
        assert before.items() < contents(first.out).items()
    second.path("scenery.toml").write_text("[airports.sources.of.XTST]\nskip = true\n")
    run("--config", second.path("scenery.toml"), *second.arguments(out=first.out))
    assert before.items() < contents(first.out).items()


def test_a_new_store_of_the_same_place_takes_the_folder_over(island, make_island):
    island.tile()
    fresh = make_island("fresh")
    fresh.state["dem"] = 3
    fresh.ingest_all().tile(out=island.out)
    fresh.tile()
    assert contents(island.out) == contents(fresh.out)


def test_a_dem_replaced_during_a_run_and_put_back(island, make_island, during_run):
    other = make_island("other").ingest_all()
    other.dem(lambda x, y: hills(x, y) / 3)
    other.tile()
    during_run(lambda: island.dem(lambda x, y: hills(x, y) / 3))
    island.tile()
    assert contents(island.out) == contents(other.out)
    for region in (island, other):
        region.edit("dem", 0)
    island.tile()
    other.tile(out=other.path("clean"))
    assert contents(island.out) == contents(other.path("clean"))


def test_a_run_cut_short_on_data_that_is_then_put_back(island, monkeypatch):
    island.tile()
    before = contents(island.out)
    island.edit("dem", 4)
    with monkeypatch.context() as patch:
        patch.setattr(QuadFolder, "close", lambda _: None)
        island.tile()
    island.edit("dem", 0)
    island.tile()
    assert contents(island.out) == before


@pytest.mark.parametrize("only", ["btg", "quad"])
def test_a_format_that_was_not_asked_for_is_not_left_stale(island, tmp_path, only):
    island.tile()
    island.edit("patch", 40)
    island.tile("--format", only)
    assert island.height(2500, -900) == pytest.approx(100, abs=0.5)
    island.tile(out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


def test_a_format_whose_files_were_deleted_is_given_up(island, tmp_path):
    island.tile()
    shutil.rmtree(island.out / "Quads")
    island.tile("--format", "btg")
    island.tile("--format", "btg", out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


def test_one_bucket_at_another_quality_still_fits(island, tmp_path):
    island.tile()
    corner = (10.01, 40.01, 10.02, 40.02)
    assert built_count(island.tile("--quality", "fine", "--dry-run", bounds=corner)) == 4
    island.tile("--quality", "fine", bounds=corner)
    island.verify()
    island.tile("--quality", "fine", out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


def test_neighbours_are_mended_even_if_the_run_was_cut_short_before_them(island, tmp_path, monkeypatch):
    island.tile()
    corner = (10.01, 40.01, 10.02, 40.02)
    with monkeypatch.context() as patch:
        patch.setattr("scenery_build.pipeline.scope.Scope.widen", lambda _: press_ctrl_c())
        island.tile("--max-error", 3, bounds=corner, status=1)
    island.tile("--max-error", 3, bounds=corner)
    island.tile("--max-error", 3, out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.mark.parametrize("order", [(10.06, 20.06), (20.06, 10.06)])
def test_one_identifier_for_airports_in_two_quads(tmp_path, order):
    region = Region(tmp_path, 10.06, 45.06, reach_m=1000)
    region.land(*(Point(lon, 45.06).buffer(0.02) for lon in order), in_degrees=True)
    for lon in order:
        region.dem(30, name=f"{lon}.tif", box=(lon - 0.2, 44.9, lon + 0.3, 45.2))
        row = f"100 45 1 0 0.25 0 2 0 09 45.06 {lon - 0.005} 0 0 2 0 0 0 27 45.06 {lon + 0.005} 0 0 2 0 0 0"
        region.path(f"{lon}.dat").write_text(f"I\n1000 Version\n\n1 100 0 0 XTWO Twin\n{row}\n99\n")
        region.ingest("airports", region.path(f"{lon}.dat"))
        region.tile("--quad", f"e0{int(lon)}n40")
    both = "--quad", "e010n40", "--quad", "e020n40"
    region.tile(*both)
    region.tile(*both, out=tmp_path / "clean")
    assert contents(region.out) == contents(tmp_path / "clean")
    assert "<lon>10.05" in (region.out / "Airports/X/T/W/XTWO.threshold.xml").read_text()


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: bytes(len(content))], ids=["empty", "zeros"])
def test_files_that_a_power_cut_lost_are_made_again(island, monkeypatch, damage):
    island.tile()
    before = contents(island.out)
    for pattern in ("Terrain/e010n40/*/*.btg.gz", "Terrain/e000n40/*/*.stg", "Quads/e010n30.quad", "Models/*/*.xml"):
        path = next(island.out.glob(pattern))
        path.write_bytes(damage(path.read_bytes()))
    # The records reached the disk last, and then the machine was started again.
    for path in island.out.glob("Build/*.json"):
        path.touch()
    started_ns, clock = time.monotonic_ns(), time.monotonic_ns
    monkeypatch.setattr(time, "monotonic_ns", lambda: clock() - started_ns)
    island.tile()
    assert contents(island.out) == before


def test_a_quad_that_moves_to_another_shard_leaves_no_old_copy(island, tmp_path, monkeypatch):
    for number in (1, 2):
        island.tile("--shard", f"{number}/2", out=tmp_path / f"{number}")
    island.dem(lambda x, y: hills(x, y) / 3)
    quads_of = WorkPlan.quads_of
    monkeypatch.setattr(
        WorkPlan, "quads_of", lambda plan, s, cells: quads_of(plan, s._replace(number=s.of + 1 - s.number), cells)
    )
    for number in (1, 2):
        island.tile("--shard", f"{number}/2", out=tmp_path / f"{number}")
    for number in (1, 2):
        shutil.copytree(tmp_path / f"{number}", tmp_path / "merged", dirs_exist_ok=True)
    island.tile()
    assert contents(tmp_path / "merged") == contents(island.out)


def test_shards_that_share_a_folder_keep_one_anothers_quads(island, tmp_path):
    for number in (1, 2):
        island.tile("--shard", f"{number}/2")
    island.tile(out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


def test_an_unknown_format_in_the_project_file_is_named(tmp_path):
    (tmp_path / "scenery.toml").write_text('formats = ["btg", "obj"]')
    message = run("--config", tmp_path / "scenery.toml", "tile", "--world", status=1).stderr
    assert "scenery.toml" in message and "'obj'" in message and "btg, quad, ws3" in message
