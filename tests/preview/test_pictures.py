import numpy as np
import pytest
import rasterio
from PIL import Image

from scenery_build.geometry.grid import Box, Bucket
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.preview.colours import shaded_rgba
from scenery_build.preview.ground import SAMPLES, GroundImage, GroundRenderer
from scenery_build.preview.legend import MaterialAreas
from scenery_build.preview.selection import Selection
from scenery_build.settings.materials import material_colour
from tests.preview.scenes import CREDIT, ISLANDS, preview
from tests.support.cli import run
from tests.support.meshes import hill_mesh, write_scenery


def share_of(path, material):
    with Image.open(path) as picture:
        return (np.asarray(picture) == material_colour(material)).all(axis=-1).mean()


def sample(path, lon, lat):
    with rasterio.open(path) as texture:
        return tuple(next(texture.sample([(lon, lat)])))


def test_a_map_shows_the_chosen_bucket_and_carries_the_credit(tmp_path):
    meshes = [
        hill_mesh(bucket, height=lambda lon, lat: 5, material=lambda x, y, name=name: name, airport=False)
        for bucket, name in zip(ISLANDS, ("Sand", "Urban"), strict=False)
    ]
    folder = write_scenery(tmp_path, meshes, credits=[CREDIT])
    path = preview(folder, tmp_path / "map.PNG", "--bucket", ISLANDS[1].number, "--size", 600)
    assert share_of(path, "Urban") > 0.5
    assert share_of(path, "Sand") == 0
    with Image.open(path) as picture:
        assert picture.text["Copyright"] == CREDIT


def test_a_world_map_reads_no_bucket(pole, tmp_path, all_is_vast):
    path = preview(pole, tmp_path / "world.png", "--world", "--size", 2880)
    assert share_of(path, "Ocean") > 0.6
    assert share_of(path, "Glacier") > 0.0003


def test_slopes_that_face_the_north_west_are_lighter():
    def brightness(rise_east, rise_south):
        down, across = np.indices((3, 3), np.float32)
        material = np.ones((3 * SAMPLES, 3 * SAMPLES), np.uint16)
        grid = PixelGrid(Box(0, 0, 0.001, 0.001), 3, 3)
        return shaded_rgba(GroundImage(grid, material, ("", "Scrub"), across * rise_east + down * rise_south))[1, 1, 0]

    assert brightness(0, 0) == material_colour("Scrub")[0]
    assert brightness(9, 0) == brightness(0, 9) > brightness(0, 0) > brightness(-9, 0) == brightness(0, -9)


def test_the_legend_gives_each_share_of_what_is_not_sea(fiji):
    selection, areas = Selection(fiji, None), MaterialAreas()
    areas.add(GroundRenderer(selection).render(PixelGrid(selection.box, 128, 64)))
    shares = {entry.label: entry.share for entry in areas.entries()}
    expected = {"Grassland": 4 / 9, "Mixed forest": 3 / 9, "Lake": 1 / 9, "Airport asphalt": 1 / 9, "Ocean": 0}
    assert shares == pytest.approx(expected, abs=0.001)


def test_gdal_places_a_texture_and_water_is_clear(islands, tmp_path):
    path = preview(islands, tmp_path / "ground.png", "--texture", 50)
    with rasterio.open(path) as texture:
        assert texture.crs.to_epsg() == 4326
        assert tuple(texture.bounds) == pytest.approx((-158, 21.25, -157.75, 21.5), abs=1e-9)
        assert texture.res[1] * 111_320 == pytest.approx(50, rel=0.01)
    lon, lat = ISLANDS[0].centre
    assert sample(path, lon, lat) == (*material_colour("Lake"), 0)
    assert sample(path, lon, lat + 0.04) == (*material_colour("Grassland"), 255)
    assert sample(path, lon, lat - 0.04) == (*material_colour("pa_tiedown"), 255)
    assert sample(path, *Bucket(-157.875, 21.375).centre) == (*material_colour("Ocean"), 0)


def test_a_large_texture_is_the_same_pixels_in_pieces(islands, tmp_path, monkeypatch):
    with Image.open(preview(islands, tmp_path / "whole.png", "--texture", 100)) as picture:
        whole = np.asarray(picture)
    monkeypatch.setattr("scenery_build.preview.textures.MAX_SIDE_PX", 140)
    monkeypatch.setattr("scenery_build.preview.textures._STRIP_PIXELS", 4000)
    written = run("preview", islands, "-o", tmp_path / "t.png", "--texture", 100).stdout.split()
    assert {f"{tmp_path}/t-{row}-{column}.png" for row, column in [(0, 0), (1, 0), (1, 1)]} <= set(written)
    with Image.open(tmp_path / "t-1-1.png") as picture:
        np.testing.assert_array_equal(picture, whole[140:, 140:])
    assert sample(tmp_path / "t-1-1.png", *ISLANDS[1].centre) == (*material_colour("Lake"), 0)


def test_a_texture_runs_on_across_the_antimeridian(fiji, tmp_path):
    path = preview(fiji, tmp_path / "ground.png", "--texture", 100)
    with rasterio.open(path) as texture:
        assert tuple(texture.bounds) == pytest.approx((179.875, -17, 180.125, -16.875))
    assert sample(path, 179.9375, -16.9375) == sample(path, 180.0625, -16.9375) == (*material_colour("Lake"), 0)
