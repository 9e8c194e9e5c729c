"""The mesh follows the DEMs, within its bound, and is never built without one."""

import json

import numpy as np
import pytest
import rasterio
from pyproj import Transformer
from shapely import LineString, Point, box

from scenery_build.geometry.grid import Box, Bucket
from tests.support.cli import run
from tests.support.regions import Region, hills, noise


def test_land_without_a_dem_is_not_built_and_the_rest_is(tmp_path):
    region = Region(tmp_path, 11, 45.06)
    region.land(box(10.9, 45.02, 11.1, 45.1), in_degrees=True)
    region.ingest("dem", region.hgt("N45E010.hgt", 300))
    for _ in ("absent", "truncated"):
        assert "e011n45" in region.tile("--quad", "e010n40", status=1).stderr
        assert region.tiles() == [Bucket(10.75, 45).number]
        assert "missing" in region.verify(status=1).stdout
        region.path("N45E011.hgt").write_bytes(bytes(100_000))
        assert "N45E011.hgt" in region.refusal("dem", region.path("N45E011.hgt"))
    region.ingest("dem", region.hgt("N45E011.hgt", 300))
    region.built("--quad", "e010n40")
    assert len(region.tiles()) == 2


def test_an_islet_with_no_vertex_but_its_shore_still_needs_a_dem(tmp_path):
    region = Region(tmp_path)
    region.land(box(0, 0, 40, 40))
    region.ingest("dem", region.hgt("N45E012.hgt", 300))
    assert "no DEM" in region.tile(status=1).stderr
    assert region.tiles() == []


def test_open_sea_needs_no_dem(tmp_path):
    region = Region(tmp_path)
    region.land(Point(0, 0).buffer(1000))
    region.dem(30, box=Box(10.03, 45.04, 10.09, 45.08))
    region.built("--quad", "e010n40")
    assert region.height([0, 3000], 0) == pytest.approx([30, 0], abs=1.5)


def test_a_void_across_an_edge_is_filled_and_a_second_dem_is_preferred(tmp_path):
    region = Region(tmp_path, 10.25, 45.06)

    def with_void(east, north):
        return np.where((abs(east) < 650) & (abs(north) < 920), -32768, 1000)

    assert "filled posts" in region.dem(with_void, nodata=-32768).stdout
    region.built("--max-error", 1)
    assert region.height([-300, -1, 1, 300], 0) == pytest.approx(1000, abs=0.5)

    # It reads 7 m high throughout, and knows of a knoll in the void.
    region.dem(lambda east, north: 1007 + 50 * (np.hypot(east, north) < 250), "--priority", -1, name="second.tif")
    region.built("--max-error", 1)
    assert region.height([0, 500, 2000], 0) == pytest.approx([1050, 1000, 1000], abs=1.1)


@pytest.mark.parametrize("nodata", [-3.4e38, np.nan, -9999])
def test_a_fine_patch_wins_with_no_step_and_ground_below_the_sea_survives(tmp_path, nodata):
    region = Region(tmp_path)
    region.dem(-50)
    patch = Box(*region.degrees(-900, -900), *region.degrees(900, 900))
    region.dem(
        lambda x, y: np.where(np.hypot(x, y) < 600, -80, nodata),
        name="patch.tif",
        per_degree=3600,
        box=patch,
        nodata=nodata,
    )
    region.land(box(-9000, -9000, 9000, 9000))
    region.built("--max-error", 0.5)
    across = region.height(np.arange(0, 2500, 20), 0)
    assert across[:29] == pytest.approx(-80, abs=0.6)
    assert across[-1] == pytest.approx(-50, abs=0.6)
    assert abs(np.diff(across)).max() < 3


def test_neighbouring_files_that_disagree_leave_no_wall(tmp_path):
    region = Region(tmp_path, 11, 45.06)
    region.ingest("dem", region.hgt("N45E010.hgt", 300), region.hgt("N45E011.hgt", 340))
    region.built("--max-error", 1)
    across = region.height(np.arange(-3000, 3000, 50), 0)
    assert (across[0], across[-1]) == pytest.approx((300, 340), abs=1)
    assert abs(np.diff(across)).max() < 3


def test_a_projected_cone_keeps_its_summit_and_classes_are_not_blended(tmp_path):
    region = Region(tmp_path)
    region.dem(100, "--priority", -1)
    for kind, crs in (("dem", "EPSG:3035"), ("landcover", "+proj=aea +lat_1=43 +lat_2=62 +lon_0=0 +ellps=WGS84")):
        x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(region.lon, region.lat)
        radius = np.hypot(*np.mgrid[-80:81, -80:81] * 25)
        values = (
            np.maximum(100, 900 - radius / 2).astype(np.float32)
            if kind == "dem"
            else np.where(radius < 1700, 41, 11).astype(np.uint8)
        )
        region.ingest(kind, region.raster(f"{kind}3.tif", values, x - 80.5 * 25, y + 80.5 * 25, 25, crs=crs))
    region.built("--max-error", 2)
    east, north, height = region.vertices("DeciduousForest")
    assert np.hypot(east[height.argmax()], north[height.argmax()]) < 25
    assert set(region.material(*np.mgrid[-2500:2500:20, -2500:2500:20]).ravel()) == {
        "DeciduousForest",
        "Lake",
        "Default",
    }
    with pytest.warns(rasterio.errors.NotGeoreferencedWarning):
        nowhere = region.raster("nowhere.tif", values, 0, 0, 1, crs=None, transform=None)
    assert "--crs" in region.refusal("landcover", region.raster("no-crs.tif", values, x, y, 25, crs=None))
    assert region.refusal("landcover", nowhere)


def test_posts_tagged_as_feet_give_metres(tmp_path):
    region = Region(tmp_path)
    east, _, placing = region.grid(1200)
    region.ingest("dem", region.raster("feet.tif", np.full(east.shape, 5280, np.int16), *placing, band={"units": "ft"}))
    region.built()
    assert region.vertices("Default")[2] == pytest.approx(1609.344, abs=0.01)


def test_a_coastal_plain_keeps_its_height_whatever_the_depths_offshore(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: np.where(east < 0, 3, -900))
    region.land(box(-4000, -4000, 20, 4000))
    region.built("--max-error", 0.5)
    assert region.height([-3000, -1000, -300], 0) == pytest.approx(3, abs=0.5)
    assert region.vertices("Default")[2].min() > -0.01


def test_a_checkerboard_is_merged(tmp_path):
    region = Region(tmp_path, reach_m=1500)
    region.dem(100)
    region.cover(lambda east, north: np.where(np.indices(east.shape).sum(axis=0) % 2, 41, 82), per_degree=10800)
    region.built()
    assert sum(len(region.vertices(name)[0]) for name in ("DeciduousForest", "DryCrop")) < 500


@pytest.mark.parametrize("bound_m", [1, 10])
def test_the_mesh_is_within_its_bound_at_every_post(tmp_path, bound_m):
    region = Region(tmp_path, 10.25, 45, reach_m=2000)
    east, north, _ = region.grid(1200)
    heights = (hills(east, north) + noise(east.shape, 4) * (np.hypot(east, north) < 3000)).astype(np.float32)
    region.dem(heights)
    region.cover(lambda east, north: np.where(np.sin(east / 300) > np.cos(north / 210), 41, 82))
    region.tile("--max-error", bound_m)
    error = abs(region.height(east, north) - heights)
    assert np.isfinite(error).sum() > 150_000
    assert 0.9 * bound_m < np.nanmax(error) <= bound_m + 0.02


def test_a_triangle_budget_gives_up_minor_roads_first_and_reports_the_error(tmp_path):
    region = Region(tmp_path)
    region.dem(hills)
    lanes = [({"highway": "residential"}, LineString([(x, -2500), (x + 50, 2500)])) for x in range(-2500, 2500, 100)]
    region.draw(({"highway": "motorway"}, LineString([(-2900, 0), (2900, 0)])), *lanes)
    region.path("small.toml").write_text("[quality]\nmax_triangles = 3000\n")
    result = run("--config", region.path("small.toml"), *region.arguments("--report", region.path("report.json")))
    report = json.loads(region.path("report.json").read_text())
    assert report["counts"]["triangles"] <= 3000
    assert report["over_budget"][str(region.tiles()[0])] > 10
    assert "triangle budget" in result.stderr
    assert (len(region.vertices("Road")[0]), region.material(0, 0)) == (0, "Freeway")
    region.verify()


def test_patches_are_applied_last_and_survive_a_rebuild(tmp_path):
    region = Region(tmp_path, 10.25, 45.06)
    region.dem(300)
    region.runway((-900, 0), (900, 0), 984)
    patches = (box(-200, -100, 200, 100), {"height_m": 310}), (box(-900, 900, 900, 1200), {"material": "Sand"})
    region.ingest("patches", region.geojson("patches.geojson", *((region.in_degrees(s), row) for s, row in patches)))
    for ground_m in (300, 302):
        region.dem(ground_m)
        region.built()
        assert region.height(*np.mgrid[-195:196:30, -95:96:19]) == pytest.approx(310, abs=0.02)
        assert region.material(10, 0).startswith("pa_")
        assert list(region.material([-10, 10], 1000)) == ["Sand", "Sand"]


def test_a_lone_tile_with_no_south_row_or_east_column_covers_its_whole_degree(tmp_path):
    region = Region(tmp_path, 7.9, 55.05, reach_m=1000)
    heights = np.full((1200, 800), 500, np.float32)
    region.ingest("dem", region.raster("tile.tif", heights, 7 - 1 / 1600, 56 + 1 / 2400, 1 / 800, step_y=1 / 1200))
    region.built()
    assert region.vertices("Default")[2] == pytest.approx(500, abs=0.01)


def test_the_bound_holds_at_the_posts_of_both_of_two_dems(tmp_path):
    region = Region(tmp_path)
    east, north, _ = region.grid(1200)
    heights = (500 + noise(east.shape, 60) * (np.hypot(east, north + 3000) < 1000)).astype(np.float32)
    region.dem(heights)
    region.dem(500, name="patch.tif", per_degree=1800, box=Box(*region.degrees(0, 3000), *region.degrees(300, 3300)))
    region.built()
    assert np.nanmax(abs(region.height(east, north) - heights)) <= 10.02
