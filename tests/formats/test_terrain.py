"""What we write for a bucket, as SimGear reads it."""

import gzip
from dataclasses import replace

import numpy as np
import pytest

from scenery_build.errors import InputError
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import Bin, LightGroup, Placement
from tests.support import simgear
from tests.support.tiles import base_file, bucket_files, grid_mesh, part_of, stg_file, write_scenery

BUCKET = Bucket.at(-122.375, 37.6)
FOLDER = "Terrain/w130n30/w123n37"
NOTHING = part_of(np.empty(0), np.empty(0), np.empty(0), [], "Grass")


def hills(lon, lat):
    return 300 + 200 * np.sin(lon * 90) * np.cos(lat * 70)


def stripes(lon, lat):
    return np.array(["Scrub", "Town", "Rock"])[(lon * 50).astype(int) % 3]


def lights(material, lons):
    positions = to_ecef(np.array(lons), 37.55, 100.0)
    return LightGroup(material, positions, np.tile([0.6, 0.0, -0.8], (len(lons), 1)))


def stg_lines(*placements):
    files = bucket_files(replace(grid_mesh(BUCKET), placements=placements))
    return files[f"{FOLDER}/942050.stg"].decode().splitlines()[2:]


@pytest.mark.parametrize(
    ("columns", "rows", "material", "version"),
    [
        (5, 4, stripes, 7),
        (200, 100, "Scrub", 7),
        (255, 255, stripes, 7),
        (256, 255, "Scrub", 10),
        (279, 249, stripes, 10),
    ],
    ids=["small", "40,000 triangles of one material", "65,536 vertices", "one row more", "70,000 vertices"],
)
def test_simgear_reads_a_tile_back_whole(tmp_path, columns, rows, material, version):
    mesh = grid_mesh(BUCKET, hills, material, columns, rows)
    part = mesh.parts[0]
    tile = simgear.load(base_file(write_scenery(tmp_path, mesh), BUCKET))
    assert tile.version == version
    assert tile.triangles == {material: stop - start for material, start, stop in part.bins}
    assert tile.centre_geodetic == pytest.approx([*BUCKET.centre, 0], abs=0.002)
    assert np.array_equal(tile.tri_vertices, part.triangles)
    assert np.linalg.norm(tile.vertices - part.positions_m, axis=1).max() < 0.002
    assert np.linalg.norm(tile.vertices - tile.centre, axis=1).max() <= tile.radius
    assert np.abs(tile.normals[tile.tri_normals] - part.normals[part.triangles]).max() < 0.007
    assert np.abs(tile.texcoords[tile.tri_texcoords] - part.texture_uv[part.triangles]).max() < 0.0003


def test_neighbours_agree_to_the_last_bit(tmp_path):
    east = Bucket.at(-122.2, 37.6)
    write_scenery(tmp_path, grid_mesh(BUCKET, hills), grid_mesh(east, hills))
    west_side, east_side = (simgear.load(base_file(tmp_path, bucket)).vertices for bucket in (BUCKET, east))
    assert np.array_equal(west_side[8::9], east_side[::9])


def test_a_material_clipped_to_nothing_leaves_no_bin():
    mesh = grid_mesh(BUCKET)
    padded = replace(mesh.parts[0], bins=(Bin("Bog", 0, 0), *mesh.parts[0].bins))
    assert bucket_files(replace(mesh, parts=(padded,))) == bucket_files(mesh)


def test_light_groups_keep_their_order_even_three_at_one_place(tmp_path):
    groups = (
        lights("RWY_VASI_LIGHTS", [-122.4, -122.41, -122.42, -122.43]),
        lights("RWY_REIL_LIGHTS", [-122.3, -122.3, -122.3]),
        lights("RWY_RED_LIGHTS", []),
        lights("RWY_REIL_LIGHTS", [-122.35]),
    )
    mesh = grid_mesh(BUCKET)
    write_scenery(tmp_path, replace(mesh, parts=(replace(mesh.parts[0], lights=groups),)))
    tile = simgear.load(base_file(tmp_path, BUCKET))
    assert tile.points == {"RWY_VASI_LIGHTS": 4, "RWY_REIL_LIGHTS": 4}
    assert np.bincount(tile.point_groups).tolist() == [4, 3, 1]
    np.testing.assert_allclose(
        tile.vertices[tile.point_vertices], np.concatenate([group.positions_m for group in groups]), 0, 0.002
    )
    np.testing.assert_allclose(tile.normals[tile.point_normals], np.tile([0.6, 0.0, -0.8], (8, 1)), 0, 0.007)


def test_an_airport_that_covers_its_bucket_still_has_a_base(tmp_path):
    mesh = grid_mesh(BUCKET, material="Grass")
    write_scenery(tmp_path, replace(mesh, parts=(NOTHING, replace(mesh.parts[0], name="KSFO"))))
    assert stg_file(tmp_path, BUCKET).read_text().splitlines()[1:] == [
        "OBJECT_BASE 942050.btg",
        "OBJECT KSFO-942050.btg",
    ]
    assert simgear.load(base_file(tmp_path, BUCKET)).triangles == {}
    assert simgear.load(tmp_path / FOLDER / "KSFO-942050.btg.gz").triangles == {"Grass": 128}


def test_lights_without_triangles_move_to_a_file_that_is_drawn(tmp_path):
    mesh = grid_mesh(BUCKET)
    seaplane_base = replace(NOTHING, name="W55", lights=(lights("RWY_WHITE_LIGHTS", [-122.4, -122.3]),))
    write_scenery(tmp_path, replace(mesh, parts=(*mesh.parts, seaplane_base)))
    assert sorted(path.name for path in (tmp_path / FOLDER).iterdir()) == ["942050.btg.gz", "942050.stg"]
    assert simgear.load(base_file(tmp_path, BUCKET)).points == {"RWY_WHITE_LIGHTS": 2}


def test_identifiers_give_safe_and_distinct_file_names():
    mesh = grid_mesh(BUCKET)
    names = ["../a b\n#", "AB", "ab", "<&>", "x" * 300]
    files = bucket_files(replace(mesh, parts=(*mesh.parts, *(replace(mesh.parts[0], name=name) for name in names))))
    assert [path.removeprefix(f"{FOLDER}/") for path in files] == [
        "942050.btg.gz",
        "AB-942050.btg.gz",
        "AB-942050-2.btg.gz",
        "AB-942050-3.btg.gz",
        "AIRPORT-942050.btg.gz",
        "XXXXXXXXXXXXXXXX-942050.btg.gz",
        "942050.stg",
    ]


def test_placements_turn_counter_clockwise_and_stay_on_one_line():
    assert stg_lines(
        Placement("Models/vor.xml", 180.5, 37.6, -0.001, 90),
        Placement("{@Y}A #1\nOBJECT x", -122.4, 37.6, 3.456, 0.001, sign_size=2),
    ) == [
        "OBJECT_SHARED Models/vor.xml -179.5000000 37.6000000 0.00 270.00",
        "OBJECT_SIGN {@Y}A__1_OBJECT_x -122.4000000 37.6000000 3.46 0.00 2",
    ]


@pytest.mark.parametrize("path", ["Models/my tower.ac", "Models/a#b.ac", "../x.ac", "/x.ac", "a\nOBJECT", "C:\\x.ac"])
def test_a_model_path_that_a_line_cannot_hold_is_refused(path):
    with pytest.raises(InputError, match="Rename it"):
        stg_lines(Placement(path, -122.4, 37.6, 0, 0))


def test_files_carry_no_time():
    packed = bucket_files(grid_mesh(BUCKET))[f"{FOLDER}/942050.btg.gz"]
    assert packed[4:8] == gzip.decompress(packed)[4:8] == bytes(4)
