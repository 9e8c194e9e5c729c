import fiona
import numpy as np
import osmium
import pytest
import rasterio
import rasterio.warp
import shapely
from click.testing import CliRunner

from scenery_build.demo import island
from scenery_build.demo.__main__ import main
from scenery_build.demo.project import write_demo
from scenery_build.geometry.grid import Box
from scenery_build.model.sources import SourceKind
from scenery_build.settings import load_project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"))


def path_of(project, kind):
    return next(source.paths[0] for source in load_project(project).sources if source.kind == kind)


def test_the_rasters_and_the_coast_agree(project):
    with fiona.open(path_of(project, SourceKind.COASTLINE)) as shapes:
        land = shapely.union_all([shapely.geometry.shape(shape.geometry) for shape in shapes])
    assert list(Box(*land.bounds).buckets()) == list(load_project(project).area.boxes[0].buckets())
    with rasterio.open(path_of(project, SourceKind.DEM)) as dem:
        heights = dem.read(1, masked=True)
        assert next(dem.sample([island.in_degrees(island.LAKE)])) == island.LAKE_LEVEL_M
        assert shapely.contains_xy(land, *dem.xy(*np.nonzero(heights.filled(99) > 5))).all()
    assert heights.mask.any()
    with rasterio.open(path_of(project, SourceKind.LANDCOVER)) as cover:
        assert cover.crs.to_epsg() == 5070
        lon, lat = rasterio.warp.transform(cover.crs, "EPSG:4326", *cover.xy(*np.nonzero(cover.read(1))))
    assert shapely.contains_xy(land, lon, lat).mean() > 0.99


def test_the_map_has_each_kind_of_way(project):
    ways = osmium.FileProcessor(path_of(project, SourceKind.OSM), osmium.osm.WAY)
    tags = {(tag.k, tag.v) for way in ways for tag in way.tags}
    assert {
        ("highway", "primary"),
        ("railway", "rail"),
        ("waterway", "river"),
        ("bridge", "yes"),
        ("water", "lake"),
    } < tags


def test_the_command_writes_the_same_bytes_and_says_how_to_fly(project, tmp_path):
    result = CliRunner().invoke(main, [str(tmp_path / "my demo")], catch_exceptions=False)
    assert f"fgfs '--fg-scenery={tmp_path}/my demo/scenery' --airport=XDEM" in result.stdout

    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    assert contents(tmp_path / "my demo") == contents(project.parent)


def test_another_project_is_left_alone(tmp_path):
    (tmp_path / "scenery.toml").write_text("inland = true")
    result = CliRunner().invoke(main, [str(tmp_path)], catch_exceptions=False)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (1, ["scenery.toml"])
