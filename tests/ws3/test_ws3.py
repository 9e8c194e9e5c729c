"""World Scenery 3.0, built with the real command and read back from its files."""

import gzip
import io
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from shapely import LineString, Point, box

from scenery_build.errors import InputError
from scenery_build.formats.btg.read import decode_btg
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.formats.ws3.compact import MAX_TRIANGLE_KM2
from scenery_build.formats.ws3.layout import GridTile, TileId
from scenery_build.formats.ws3.read import read_tiles
from scenery_build.formats.ws3.write import encode_children
from scenery_build.geometry.grid import Bucket
from scenery_build.model.objects import BucketObjects
from scenery_build.outputs.objects import WRITER
from scenery_build.settings.materials import known_materials
from scenery_build.settings.ws3 import ws3_table
from tests.pipeline.test_incremental import built_count
from tests.support.cli import run
from tests.support.meshes import part
from tests.support.regions import Region, contents, hills

ALL_FORMATS = "--format", "btg", "--format", "quad", "--format", "ws3"


def made_island(folder, lon, lat):
    region = Region(folder, lon, lat, reach_m=4000)
    region.land(Point(0, 0).buffer(3500))
    region.dem(lambda x, y: hills(x, y) / 4)
    region.draw(
        ({"natural": "water"}, Point(-1500, 1500).buffer(400)),
        ({"landuse": "forest"}, box(500, 500, 2000, 2000)),
        ({"highway": "primary"}, LineString([(-2000, 900), (2500, 1000)])),
        ({"highway": "primary", "tunnel": "yes"}, LineString([(-2000, -900), (2500, -1000)])),
    )
    return region


@pytest.fixture(scope="module")
def island(tmp_path_factory):
    """Over the corner of four degrees, where buckets change their width."""
    region = made_island(tmp_path_factory.mktemp("ws3"), 10, 22)
    region.built(*ALL_FORMATS)
    return region


def tile_at(region, east, north, level=6):
    wanted = TileId.at(level, *region.degrees(east, north))
    parent = TileId.at(level - 1, *region.degrees(east, north))
    path = region.out / (parent.children_path if level else wanted.root_path)
    return next(tile for tile in read_tiles(path, wanted.root) if tile.id == wanted)


def pixel(region, tile, image, east, north):
    west, south, east_edge, north_edge = tile.id.box
    lon, lat = region.degrees(east, north)
    return image[
        int((lat - south) / (north_edge - south) * len(image)), int((lon - west) / (east_edge - west) * len(image))
    ]


def test_heights_are_the_meshs(island):
    tile = tile_at(island, 800, 800)
    west, south, east, north = tile.id.box
    lon, lat = np.meshgrid(np.linspace(west, east, 65), np.linspace(south, north, 65))
    on_mesh_m = island.height((lon - island.lon) * island.scale[0], (lat - island.lat) * island.scale[1])
    assert np.ptp(on_mesh_m) > 20
    assert np.abs(tile.heights_m - on_mesh_m).max() < 0.3


@pytest.mark.parametrize("level", [1, 3, 5, 6])
def test_each_level_has_the_coast_the_lake_and_the_forest_under_the_road(island, level):
    for place, expected in [((-1500, 1500), {41}), ((1200, 971), {23, 24, 25}), ((2800, 2800), {44})]:
        tile = tile_at(island, *place, level)
        assert pixel(island, tile, tile.classes, *place) in expected


def test_open_sea_is_not_divided(island):
    assert not tile_at(island, 90_000, 90_000, level=1).divides
    assert len(list(island.out.glob("vpb/*/*/*/*.osgb"))) < 40


def test_the_water_raster_is_blue_on_water_with_its_first_row_south(island):
    tile = tile_at(island, -1500, 1500)
    blue = np.asarray(Image.open(island.out / tile.id.water_path).convert("RGB"))[..., 2]
    assert np.array_equal(blue == 255, tile.classes == 41)


def test_roads_are_listed_within_their_buckets_and_tunnels_are_not(island):
    lats = []
    for listing in island.out.glob("Terrain/*/*/*.stg"):
        for _, name, material in (line.split() for line in listing.read_text().splitlines() if "LINE_FEATURE" in line):
            (row,) = np.loadtxt(io.BytesIO(gzip.decompress((listing.parent / name).read_bytes())), ndmin=2)
            assert material == "ws30Road" and row[0] > 5
            assert (row[6::2] <= 10).all() or (row[6::2] >= 10).all()
            lats += list(row[7::2])
    assert len(lats) >= 4 and min(lats) > island.lat


def test_buckets_built_one_at_a_time_give_the_same_files(island, tmp_path):
    for bucket in island.bounds.buckets():
        island.tile(*ALL_FORMATS, bounds=bucket.box, out=tmp_path)
    assert contents(tmp_path) == contents(island.out)
    assert built_count(island.tile(*ALL_FORMATS, out=tmp_path)) == 0


def test_alone_it_writes_no_btg_ground_and_verifies_across_the_antimeridian(tmp_path):
    region = made_island(tmp_path, 179.99, 62)
    region.built("--format", "ws3")
    assert not list(region.out.glob("Terrain/*/*/*.btg.gz"))
    assert len(list(region.out.glob("vpb/*/*/*.osgb"))) == 4


def test_land_that_ends_at_the_rim_is_no_crack(island, tmp_path):
    island.tile("--format", "ws3", bounds=Bucket.at(10.01, 22.01).box, out=tmp_path)
    assert "No faults" in run("verify", tmp_path, "--jobs", 1).stdout


@pytest.mark.parametrize("fault", ["missing-file", "unreadable", "crack"])
def test_verify_and_diff_find_damage(island, tmp_path, fault):
    folder = shutil.copytree(island.out, tmp_path / "copy")
    parent = TileId.at(5, 10.001, 22.001)
    path = folder / parent.children_path
    tiles, content = read_tiles(path, parent.root), path.read_bytes()
    path.unlink()
    if fault == "unreadable":
        path.write_bytes(content[:-50])
    elif fault == "crack":
        path.write_bytes(encode_children([tile._replace(heights_m=tile.heights_m + 1) for tile in tiles]))
    assert f"{fault} at " in run("verify", folder, "--jobs", 1, status=1).stdout
    compared = run("diff", island.out, folder, "--max-height", 0.5, "--jobs", 1, status=1)
    assert "vpb/e010n20/e010n22" in compared.output
    assert fault != "crack" or "1 files, height +1.00 m" in compared.stdout


def test_a_citys_bridges_are_written_as_compact_parts_with_every_triangle():
    bucket, random = Bucket.at(10.01, 22.01), np.random.default_rng(1)
    lon, lat = (np.repeat(random.uniform(0, 0.12, (600, 2)), 3, axis=0) + random.uniform(0, 1e-4, (1800, 2)) + bucket).T
    materials = random.choice(["Road", "Freeway"], 600)
    decks = part("bridges", lon, lat, np.full(1800, 9.0), np.arange(1800).reshape(-1, 3), materials)

    def written(*writers):
        files = WRITER.beside(writers).encode(bucket, {"objects": BucketObjects(solids=(decks,))}).files
        return [decode_btg(gzip.decompress(content), name) for name, content in files.items() if ".btg" in name]

    def faces(btgs):
        surfaces = [(btg, surface) for btg in btgs for surface in btg.surfaces]
        return sorted(
            (own.material, btg.positions_m[row].round(2).tolist()) for btg, own in surfaces for row in own.triangles
        )

    whole, parts = written("ground"), written("ground", "ws3")
    assert len(whole) == 1 < len(parts) < 20 and faces(parts) == faces(whole)
    for btg in parts:
        size_km = np.ptp(ModelFrame(*bucket.centre).local_m(btg.positions_m)[:, :2], axis=0) / 1000
        assert len(faces([btg])) * size_km.prod() < 1.02 * MAX_TRIANGLE_KM2


def test_a_package_holds_it(island, tmp_path):
    run("package", island.out, "-o", tmp_path, "--jobs", 1)
    packed = {name for path in tmp_path.glob("*.zip") for name in zipfile.ZipFile(path).namelist()}
    assert {name for name in contents(island.out) if name.startswith("vpb/") or name.endswith(".txt.gz")} <= packed


def test_every_land_material_has_a_class_and_only_the_sea_is_flattened():
    table = ws3_table()
    listed = set().union(*table.classes.values())
    others = {name for name in known_materials() - listed if "_" not in name}
    assert not {name for name in others if not any(word in name for word in ("Sign", "sign", "Taper", "OSM"))}
    assert [number for number in table.classes if number in (37, 38, 39) or number >= 42] == [44]


@given(st.integers(0, 5), st.floats(-180, 179.99), st.floats(-90, 89.99), st.integers(0, 2**32))
def test_tiles_are_read_as_they_were_written(tmp_path_factory, level, lon, lat, seed):
    random, parent = np.random.default_rng(seed), TileId.at(level, lon, lat)
    tiles = [
        GridTile(
            own,
            random.normal(0, 900, (65, 65)).astype(np.float32),
            random.integers(1, 2 + number, (16, 16), np.uint8).repeat(16, 0).repeat(16, 1),
            bool(random.integers(2)),
        )
        for number, own in enumerate(parent.children())
    ]
    path = tmp_path_factory.getbasetemp() / "tiles.osgb"
    path.write_bytes(encode_children(tiles))
    for written, read in zip(tiles, read_tiles(path, parent.root), strict=True):
        assert all(map(np.array_equal, written, read))
    path.write_bytes(path.read_bytes()[: seed % path.stat().st_size])
    with pytest.raises(InputError, match=r"tiles\.osgb"):
        read_tiles(path, parent.root)
