import json
import struct

import numpy as np
import pytest
import trimesh

from scenery_build.formats.glb import Primitive, encode_glb
from scenery_build.geometry.geodesy import east_north_up, to_ecef, to_geodetic
from scenery_build.query import open_scenery
from tests.preview.scenes import CREDIT, ISLANDS, MARKUP, preview
from tests.support.gltf import validated


def document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def triangle_count(path):
    return sum(accessor["count"] for accessor in document(path)["accessors"] if accessor["type"] == "SCALAR") // 3


def test_the_validator_passes_one_primitive_for_each_material(islands, tmp_path):
    path = preview(islands, tmp_path / "model.glb", "--title", MARKUP)
    info, described = validated(path), document(path)
    materials = ["Grassland", "Lake", "MixedForest", "Ocean", "lf_sng_solid_yellow", "pa_tiedown"]
    assert [material["name"] for material in described["materials"]] == materials
    assert (info["drawCallCount"], info["totalTriangleCount"]) == (len(materials), len(ISLANDS) * (512 + 1))
    assert (described["nodes"][0]["name"], described["asset"]["copyright"]) == (MARKUP, CREDIT)


@pytest.mark.parametrize("vertices", [65_535, 65_536])
def test_the_last_vertex_is_never_the_reserved_index(tmp_path, vertices):
    positions = np.random.default_rng(0).random((vertices, 3))
    primitive = Primitive("m", (1, 2, 3), positions, [[0, 1, vertices - 1]])
    (tmp_path / "a.glb").write_bytes(encode_glb({"a": [primitive]}, credit="", extras={}))
    assert validated(tmp_path / "a.glb")["totalVertexCount"] == vertices


@pytest.mark.parametrize("scenery", ["islands", "fiji", "pole"])
def test_another_reader_finds_the_ground_in_place_and_facing_up(request, tmp_path, scenery):
    folder = request.getfixturevalue(scenery)
    path = preview(folder, tmp_path / "model.glb")
    extras = document(path)["nodes"][0]["extras"]
    origin = extras["origin_lon"], extras["origin_lat"]
    east, north, up = east_north_up(*origin)
    for mesh in trimesh.load_scene(path, process=False).geometry.values():
        material = mesh.visual.material.name
        if not material.startswith("lf_"):
            lon, lat, height_m = to_geodetic(to_ecef(*origin, 0.0) + mesh.triangles_center @ [east, up, -north])
            assert set(open_scenery(folder).material(lon, lat)) == {material}
            np.testing.assert_allclose(height_m, open_scenery(folder).elevation(lon, lat), atol=0.02)
            assert mesh.face_normals[:, 1].min() > 0.9
            assert mesh.vertex_normals[:, 1].min() > 0.9


def test_a_triangle_limit_picks_a_coarser_level(islands, tmp_path):
    path = preview(islands, tmp_path / "model.glb", "--max-triangles", 1000)
    scenery = open_scenery(islands)
    assert triangle_count(path) == scenery.catalogue(scenery.quads[0]).triangles[:, 1].sum() <= 1000
    assert "level of detail 1" in document(path)["nodes"][0]["extras"]["detail"]


@pytest.mark.parametrize("scenery", ["fiji", "pole"])
def test_a_vast_area_becomes_a_grid(request, tmp_path, all_is_vast, scenery):
    path = preview(request.getfixturevalue(scenery), tmp_path / "model.glb", "--max-triangles", 2000)
    assert 1800 < validated(path)["totalTriangleCount"] < 2200
    assert all(mesh.face_normals[:, 1].mean() > 0.4 for mesh in trimesh.load_scene(path).geometry.values())
