"""Our rim takes the other scenery's vertices, and our ground, water and roads blend to them."""

import shutil
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, Point, box

from scenery_build import open_scenery
from scenery_build.flatten.rim_blend import BLEND_M, RimProfile, pull_of_rim
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.geometry.sides import SharedSide
from scenery_build.model.joins import Join
from scenery_build.model.mesh import BucketMesh
from tests.support.cli import run
from tests.support.neighbours import around, assert_same_border_vertices, rolling, their_scenery, with_airport
from tests.support.regions import Region, hills
from tests.support.shared import audit
from tests.support.tiles import disown, grid_mesh, lattice, part_of, write_scenery

ROAD, LAKE = {"highway": "primary"}, {"natural": "water", "water": "lake"}


def verify_laid_over(region, theirs):
    """Ours and the rest of theirs in one folder have no crack, as the check of any scenery finds."""
    both = shutil.copytree(theirs, region.out.with_name("both"))
    shutil.copytree(region.out / "Terrain", both / "Terrain", dirs_exist_ok=True)
    assert "crack" not in run("verify", both, "--jobs", 1, status=None).output


def built_on(region, theirs, *buckets):
    for bucket in buckets:
        region.tile("--match", theirs, bounds=bucket.box)
    assert "No faults" in run("--db", region.db, "verify", region.out, "--match", theirs, "--jobs", 1).output


@pytest.mark.parametrize(
    ("lon", "lat", "left_out"),
    [
        (10.25, 45.125, (10.3, 45.2)),
        (10.25, 22.0, (10.3, 21.9)),
        (10.5, 62.0, (10.6, 62.1)),
        (180.0, -17.0, (179.9, -17.1)),
    ],
)
def test_three_buckets_round_a_corner_with_a_lake_and_a_road_on_it_have_exactly_their_vertices(
    tmp_path, lon, lat, left_out
):
    region = Region(tmp_path, lon, lat)
    region.dem(hills, per_degree=300)
    # OSM has no area across 180 degrees.
    lake = Point(0, 0).buffer(700) & box(0 if lon == 180 else -700, -700, 700, 700)
    region.draw((LAKE, lake), (ROAD, LineString([(-2000, 900), (2500, 1100), (1500, -2500)])))
    ours = sorted(set(region.bounds.buckets()) - {Bucket.at(*left_out)})
    theirs = their_scenery(tmp_path / "theirs", around(*ours))
    built_on(region, theirs, *ours)
    assert_same_border_vertices(region.out, theirs, ours)
    verify_laid_over(region, theirs)
    assert np.ptp(region.vertices("Lake")[2]) < 0.01


def test_without_a_match_tile_says_where_land_ends_and_verify_finds_the_step(tmp_path):
    region = Region(tmp_path)
    region.dem(300, per_degree=120)
    region.land(box(10.1, 45.02, 10.4, 45.1), in_degrees=True)
    said = region.tile().output
    assert "Land ends at the rim" in said
    assert "east at 10.25 45.0625." in said
    assert "--match" in said
    theirs = their_scenery(tmp_path / "theirs", [Bucket(10.25, 45)])
    found = run("verify", region.out, "--match", theirs, "--jobs", 1, status=1).output
    assert "join at 10.250000" in found
    assert "Land ends" not in region.tile("--match", theirs).output


def test_a_road_stays_level_across_and_the_ground_beyond_the_blend_stays_put(tmp_path):
    region = Region(tmp_path, 10.25, 45.06)
    region.dem(lambda east, north: 300 + 0.3 * north * (abs(north) < 500), per_degree=600)
    region.draw((ROAD, LineString([(-2000, 0), (2000, 0)])))
    theirs = their_scenery(tmp_path / "theirs", [Bucket(10.25, 45)], 340.0)
    region.tile("--match", theirs, "--max-error", 2, bounds=Bucket(10, 45).box)
    east = np.arange(-900.0, -16, 2)
    heights = region.height(east, east * 0)
    assert set(region.material(east, east * 0)) == {"Road"}
    assert heights[0] == pytest.approx(300, abs=0.5)
    assert heights[-1] == pytest.approx(340, abs=1)
    assert abs(np.diff(heights)).max() / 2 < 0.15
    assert abs(region.height(east, east * 0 + 2) - region.height(east, east * 0 - 2)).max() < 0.3


def test_a_bridge_within_the_blend_rises_with_its_road(tmp_path):
    region, ours = Region(tmp_path, 10.25, 45.06), Bucket(10, 45)
    region.dem(300, per_degree=600)
    stops = [(-1500, 0), (-300, 0), (-240, 0), (1500, 0)]
    region.draw(
        *(
            (ROAD | {"bridge": span}, LineString(ends))
            for span, ends in zip(("no", "yes", "no"), pairwise(stops), strict=True)
        )
    )
    region.tile("--match", their_scenery(tmp_path / "theirs", [Bucket(10.25, 45)], 340.0), bounds=ours.box)
    tile = open_scenery(region.out).tile(ours)
    solids = tile.solids()
    lon, _, deck_m = to_geodetic(tile.origin_m + solids.positions_m[np.unique(solids.bins["Road"])] @ tile.axes)
    assert deck_m.min() > 315
    assert deck_m[[lon.argmin(), lon.argmax()]] == pytest.approx(region.height([-300, -240], [0, 0]), abs=0.3)


@pytest.mark.parametrize("sea", ["a tile of one long edge", "no tile"])
def test_our_land_runs_down_to_their_sea(tmp_path, sea):
    region, ours = Region(tmp_path, 10.1, 64.06), Bucket(10, 64)
    region.dem(80, per_degree=300)
    buckets = [ours] if sea == "no tile" else around(ours)
    theirs = disown(write_scenery(tmp_path / "theirs", *(grid_mesh(each, 0.0, "Ocean", 1, 1) for each in buckets)))
    region.tile(bounds=ours.box)
    assert "4 join" in run("verify", region.out, "--match", theirs, "--jobs", 1, status=1).output
    built_on(region, theirs, ours)
    scenery, inward = open_scenery(region.out), np.arange(0.0003, 0.008, 0.0001)
    heights = scenery.elevation(inward * 0 + 10.0001 + 0.125, 64 + inward)
    assert scenery.material(10.125, 64.0003) == "Ocean" or sea == "no tile"
    assert heights[0] < 3
    assert heights[-1] == pytest.approx(80, abs=10)
    assert abs(np.diff(heights)).max() / 11 < 0.5
    if sea != "no tile":
        assert_same_border_vertices(region.out, theirs, [ours])


def test_their_land_runs_down_to_our_sea_which_stays_level_even_in_a_bucket_that_we_leave_to_them(tmp_path):
    region = Region(tmp_path, 10.25, 45.06)
    region.dem(20, per_degree=120, box=(10.0, 45.0, 10.15, 45.125))
    region.land(box(10.05, 45.03, 10.1, 45.09), in_degrees=True)
    theirs = their_scenery(tmp_path / "theirs", around(Bucket(10, 45)), 30.0)
    region.built("--match", theirs)
    assert region.tiles() == [Bucket(10, 45).number]
    assert_same_border_vertices(region.out, theirs, [Bucket(10, 45)])
    assert abs(region.vertices("Ocean")[2]).max() < 0.01
    assert region.material(-40, 0) == "Scrub"
    assert 10 < region.height(-40, 0) < 29


def test_land_that_they_have_yet_to_fetch_is_not_taken_for_sea(tmp_path):
    region = Region(tmp_path)
    region.dem(300, per_degree=120)
    theirs = their_scenery(tmp_path / "theirs", [Bucket(10, 45), Bucket(10.25, 45)], 310.0)
    assert "The matched scenery has no tile there" in region.built("--match", theirs).output
    assert open_scenery(region.out).elevation(10.0001, 45.06) == pytest.approx(300, abs=1)


@pytest.mark.parametrize("listed_by", ["the bucket beyond", "the bucket that we hide"])
def test_their_airport_across_the_border_is_kept_whole_with_our_ground_beneath(tmp_path, listed_by):
    region, ours, beyond = Region(tmp_path, 10.25, 45.0625), Bucket(10, 45), Bucket(10.25, 45)
    region.dem(160, per_degree=300)
    region.runway((-1000, 0), (900, 0), 525)
    listing = beyond if listed_by == "the bucket beyond" else ours
    meshes = with_airport([ours, beyond], listing, Box(10.21875, 45.0546875, 10.28125, 45.0703125), "XTST")
    theirs = disown(write_scenery(tmp_path / "theirs", *meshes))
    airport = next(theirs.rglob("XTST*")).rename(theirs / ours.folder / "XTST.btg.gz")
    stg = theirs / ours.folder / f"{listing.number}.stg"
    stg.write_text(stg.read_text().replace(f"XTST-{listing.number}", "XTST"))

    assert "XTST crosses the rim" in region.tile("--match", theirs, "--no-objects", bounds=ours.box).output
    run("--db", region.db, "verify", region.out, "--match", theirs, "--jobs", 1)
    assert [path.read_bytes() for path in region.out.rglob("*-kept-*")] == [airport.read_bytes()] * (listing == ours)
    east, north = np.meshgrid(np.linspace(-2400, -10, 40), np.linspace(-800, 800, 15))
    assert set(region.material(east.ravel(), north.ravel())) == {"Grass"}
    assert 148.5 < region.height(east, north).min() < region.height(east, north).max() < 149.8
    assert not list(region.out.rglob("XTST*btg*"))
    if listing == ours:
        next(region.out.rglob("*-kept-*")).unlink()
        assert "leaves a hole" in run("verify", region.out, "--match", theirs, "--jobs", 1, status=1).output


def test_simgear_finds_no_step_and_no_open_edge(tmp_path):
    region = Region(tmp_path, 10.25, 45.125, reach_m=500)
    region.dem(hills, per_degree=300)
    region.draw((LAKE, Point(0, 13800).buffer(400)), (ROAD, LineString([(0, 0), (-25000, 900)])))
    theirs = their_scenery(tmp_path / "theirs", around(*region.bounds.buckets()))
    region.tile("--match", theirs)
    figures = audit(region.out, "--beside", theirs)
    assert figures["join_step_m"]["n"] > 10_000
    assert figures["join_step_m"]["max"] < 0.05
    assert (figures["open_edges"], figures["flipped_triangles"]) == (0, 0)


@given(st.integers(0, 2**32), st.sampled_from([0, 1, 2, 3]), st.floats(-80, 80))
def test_the_bent_ground_has_their_height_on_the_rim_and_no_step_within_it(seed, neighbour, lat):
    rng, ours = np.random.default_rng(seed), Bucket.at(179.9, lat)
    theirs = ours.neighbours()[neighbour]
    side = SharedSide.between(ours, theirs)
    along_m = np.linspace(0, side.length_m, 60)
    vertices = np.column_stack([*side.places(along_m), rng.uniform(80, 120, 60)])
    profile = RimProfile.of(Join(ours, theirs, vertices, ["Scrub"] * 59), ours.box, lambda lon, _: lon * 0 + 50)
    assert pull_of_rim([profile], *vertices.T[:2]).bend(along_m * 0 + 50) == pytest.approx(vertices[:, 2])

    start, towards = vertices[rng.integers(60), :2], np.array(ours.centre)
    lon, lat = (start + np.linspace(0, 0.5, 20_000)[:, None] * (towards - start)).T
    pull = pull_of_rim([profile], lon, lat)
    bent_m = pull.bend(lon * 0 + 50)
    assert abs(np.diff(bent_m)).max() < 1
    assert (bent_m[pull.distance_m >= BLEND_M] == 50).all()


def test_their_vertices_a_few_centimetres_from_a_corner_are_all_taken_and_turn_no_triangle_over(tmp_path):
    region, rng, ours = Region(tmp_path, 10.25, 45.125), np.random.default_rng(0), Bucket(10, 45)
    region.dem(30, per_degree=120)
    region.draw(*((ROAD, LineString([(0, 0), rng.normal(0, 100, 2)])) for _ in range(6)))
    crowd, meshes = np.array([0, 4e-7, 8e-7, 1.2e-6, 2e-5, 4e-4, 0.03]), []
    for bucket in around(ours):
        west, south, east, north = bucket.box
        lons, lats = np.union1d(west + crowd, east - crowd), np.union1d(south + crowd, north - crowd)
        lon, lat = (axis.ravel() for axis in np.meshgrid(lons, lats))
        triangles = lattice(bucket.box, 13, 13)[2]
        materials = rng.choice(["Scrub", "Road", "Town"], len(triangles))
        meshes.append(BucketMesh(bucket, (part_of(lon, lat, rolling(lon, lat) / 8, triangles, materials),), 0.0))
    theirs = disown(write_scenery(tmp_path / "theirs", *meshes))
    built_on(region, theirs, ours)
    assert_same_border_vertices(region.out, theirs, [ours])


def test_iceland_triangles_that_overlap_in_their_tile_keep_their_vertices_on_the_rim(tmp_path):
    region, ours, meshes = Region(tmp_path), Bucket(10, 45), []
    region.dem(300, per_degree=120)
    for bucket in around(ours):
        lon, lat, triangles = lattice(bucket.box, 7, 11)
        twice = np.vstack([triangles, np.roll(triangles, 1, axis=1)])
        meshes.append(BucketMesh(bucket, (part_of(lon, lat, rolling(lon, lat), twice, "Scrub"),), 0.0))
    region.tile("--match", disown(write_scenery(tmp_path / "doubled", *meshes)), bounds=ours.box)
    plain = [grid_mesh(bucket, rolling, "Scrub", 7, 11) for bucket in around(ours)]
    assert_same_border_vertices(region.out, disown(write_scenery(tmp_path / "plain", *plain)), [ours])
