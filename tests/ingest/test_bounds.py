import numpy as np
import pytest
import shapely

from scenery_build.geometry.grid import Box
from tests.ingest.test_coastline import projected
from tests.support.cli import run
from tests.support.regions import Region, contents, hills

ISLETS = [shapely.box(lon + 0.4, lat + 0.4, lon + 0.5, lat + 0.5) for lon in (-180, 3, 7, 179) for lat in (40, 46)]


def degrees_stored(shop):
    return sorted(np.floor(shapely.bounds(shop.features("land").geometry)[:, :2]).tolist())


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:6933"])
@pytest.mark.parametrize(
    ("bounds", "degrees"),
    [((7.1, 46.8, 7.2, 46.9), [[7, 46]]), ((179.5, 40, -179.5, 41), [[-180, 40], [179, 40]]), ((50, 0, 51, 1), [])],
)
def test_only_the_degrees_around_the_bounds_are_stored(shop, crs, bounds, degrees):
    path = shop.shapefile("land.shp", [projected(islet, crs) for islet in ISLETS], crs=crs)
    shop.ingest("coastline", path, "--bounds", *bounds)
    assert degrees_stored(shop) == degrees
    assert shop.sources()[0].extent == Box.checked(*bounds).whole_buckets()
    shop.ingest("coastline", path)
    assert len(degrees_stored(shop)) == len(ISLETS)


def test_a_file_that_runs_to_360_degrees(shop):
    path = shop.shapefile("land.shp", [shapely.box(352.4, 46.4, 352.5, 46.5), *ISLETS[2:6]])
    shop.ingest("coastline", path, "--bounds", -8, 46, -7, 47)
    assert degrees_stored(shop) == [[-8, 46]]


def test_a_deleted_row_is_passed_over_and_a_table_cut_short_is_still_noticed(shop):
    path, bounds = shop.shapefile("land.shp", ISLETS), ("--bounds", 3, 40, 4, 47)
    table = bytearray(path.with_suffix(".dbf").read_bytes())
    table[int.from_bytes(table[8:10], "little") + 2 * int.from_bytes(table[10:12], "little")] = ord("*")
    path.with_suffix(".dbf").write_bytes(table)
    shop.ingest("coastline", path, *bounds)
    assert degrees_stored(shop) == [[3, 46]]
    path.with_suffix(".dbf").write_bytes(table[:-20])
    assert "damaged" in shop.refusal("coastline", path, *bounds)


def test_a_water_file_serves_only_where_it_and_the_bounds_overlap(shop):
    path = shop.shapefile("sea.shp", [shapely.box(2, 40, 8, 42).difference(ISLETS[2] | ISLETS[4])])
    shop.ingest("coastline", "--water", path, "--bounds", 7, 39, 9, 41)
    assert (degrees_stored(shop), shop.sources()[0].extent) == ([[7, 40]], (7, 40, 8, 41))
    assert "says nothing" in shop.refusal("coastline", "--water", path, "--bounds", 20, 39, 21, 41)


@pytest.mark.parametrize("lon", [10, 180])
def test_tiles_within_the_bounds_are_those_of_the_whole_files_and_none_outside_is_built(tmp_path, lon):
    region = Region(tmp_path, lon, 45.06)
    wide = Box(lon - 1.6, 44.5, lon + 1.6, 45.5)
    region.dem(hills, box=wide)
    region.land(shapely.box(lon - 1.5, 45.03, lon + 1.5, 45.4), in_degrees=True)
    region.tile(out=tmp_path / "whole")
    blocks = len(region.blocks())
    bounds = "--bounds", *region.arguments()[4:8]
    region.ingest("dem", region.path("dem.tif"), *bounds)
    region.ingest("coastline", region.path("land.shp"), *bounds)
    region.built()
    assert len(region.blocks()) < blocks
    assert contents(region.out, ignoring=["Build"]) == contents(tmp_path / "whole", ignoring=["Build"])
    assert "wider bounds" in region.tile(bounds=(lon - 0.1, 45.13, lon - 0.05, 45.14), status=1).stderr


def test_bounds_that_are_no_area_are_refused_by_name(tmp_path):
    (tmp_path / "scenery.toml").write_text('[[source]]\nkind = "dem"\npaths = ["a"]\nbounds = [1, 5, 2, 4]\n')
    assert "1 5 2 4 is not an area" in run("--config", tmp_path / "scenery.toml", "build", status=1).stderr


def test_bounds_from_180_east_to_180_west_hold_no_area():
    assert "is not an area" in run("ingest", "coastline", "--bounds", 180, 0, -180, 1, "land.shp", status=2).stderr
