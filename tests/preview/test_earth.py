import io
import json
import re
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image

from scenery_build.geometry.grid import Box
from scenery_build.settings.materials import material_colour
from tests.preview.scenes import CREDIT, ISLANDS, MARKUP, preview
from tests.support import tiles
from tests.support.meshes import write_scenery


def gdal_layers(path):
    """Each layer's features as LIBKML reads them: a name, a balloon and a geometry."""
    if not (shutil.which("ogrinfo") and shutil.which("ogr2ogr")):
        pytest.skip("GDAL's LIBKML driver comes with gdal-bin")
    listing = subprocess.run(["ogrinfo", "-ro", "-so", path], check=True, capture_output=True, text=True)
    assert "`LIBKML' successful" in listing.stdout
    assert not listing.stderr
    layers = {}
    for name in re.findall(r"^\d+: (.+)$", listing.stdout, re.MULTILINE):
        text = subprocess.check_output(["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", path, name])
        layers[name.replace("-", " ")] = [
            (one["properties"]["Name"], one["properties"]["description"], shapely.geometry.shape(one["geometry"]))
            for one in json.loads(text)["features"]
        ]
    return layers


def names(root, folder):
    folders = {one.findtext("{*}name"): one for one in root.findall(".//{*}Folder")}
    return [one.text for one in folders[folder].findall("{*}Placemark/{*}name")] if folder in folders else []


def linked_documents(archive, name="doc.kml"):
    root = ElementTree.fromstring(archive.read(name))
    yield name, root
    for link in root.findall(".//{*}Link/{*}href"):
        yield from linked_documents(archive, link.text)


def overlays(archive):
    for _, root in linked_documents(archive):
        for overlay in root.findall(".//{*}GroundOverlay"):
            box = Box(*(float(overlay.findtext(f"{{*}}LatLonBox/{{*}}{side}")) for side in Box._fields))
            picture = Image.open(io.BytesIO(archive.read(overlay.findtext("{*}Icon/{*}href")))).convert("RGBA")
            yield box, picture, int(overlay.findtext("{*}drawOrder"))


@pytest.mark.parametrize("suffix", [".kml", ".kmz"])
def test_gdal_reads_the_expected_features(islands, tmp_path, suffix):
    layers = gdal_layers(preview(islands, tmp_path / f"map{suffix}"))
    found = {layer: sorted(name for name, _, _ in features) for layer, features in layers.items() if features}
    assert found == {
        "Coast": ["Coast"] * 3,
        "Roads": ["Road"] * 3,
        "Water": ["Lake"] * 3,
        "Land cover": ["Grassland"] * 3 + ["MixedForest"] * 3 + ["pa_tiedown"] * 3,
        "Lights": ["RWY_WHITE_LIGHTS"] * 3,
        "Buckets": sorted(str(bucket.number) for bucket in ISLANDS),
        "Runways": [MARKUP, f"{MARKUP} 09/27"],
        "Navaids": ["HNL"],
    }
    lakes = shapely.union_all([geometry for _, _, geometry in layers["Water"]])
    assert all(lakes.contains(shapely.Point(bucket.centre)) for bucket in ISLANDS)
    assert lakes.area == pytest.approx(3 / 32**2, rel=0.1)
    (_, airport, _), (_, runway, outline) = layers["Runways"]
    assert outline.bounds == pytest.approx((-157.96, 21.275 - 0.00027, -157.92, 21.275 + 0.00027), abs=5e-6)
    assert "118.1 MHz" in airport
    assert "4,151 m" in runway
    for balloon in airport, runway, layers["Navaids"][0][1]:
        assert "&lt;b&gt;&amp;&quot;x" in balloon
        assert "<b>" not in balloon


def test_an_area_leaves_out_what_lies_elsewhere(islands, tmp_path):
    root = ElementTree.parse(preview(islands, tmp_path / "map.kml", "--bounds", -157.87, 21.26, -157.8, 21.3))
    assert names(root, "Buckets") == [str(ISLANDS[1].number)]
    assert (names(root, "Roads"), names(root, "Runways"), names(root, "Navaids")) == (["Road"], [], ["HNL"])
    assert CREDIT[:9] in root.findtext("{*}Document/{*}description")


def test_faults_are_marked_unless_they_are_turned_off(tmp_path):
    mesh = tiles.grid_mesh(ISLANDS[0], 0.0, "NoSuchMaterial")
    folder = tiles.write_scenery(write_scenery(tmp_path, [mesh]), mesh)
    assert "material" in names(ElementTree.parse(preview(folder, tmp_path / "map.kml")), "Faults")
    assert not names(ElementTree.parse(preview(folder, tmp_path / "map.kml", "--no-faults")), "Faults")


def test_a_large_area_has_map_scale_lines_and_says_what_it_leaves_out(islands, tmp_path, all_is_large, monkeypatch):
    root = ElementTree.parse(preview(islands, tmp_path / "map.kml"))
    assert (names(root, "Coast"), names(root, "Roads"), len(names(root, "Buckets"))) == (["Coast"], ["Road"], 3)
    monkeypatch.setattr("scenery_build.preview.earth.terrain.MAX_MAP_POINTS", 5)
    root = ElementTree.parse(preview(islands, tmp_path / "map.kml"))
    assert (names(root, "Coast"), names(root, "Roads")) == (["Coast"], [])
    assert "Road lines where they are dense" in root.findtext("{*}Document/{*}description")


def test_every_level_of_overlays_shows_the_ground_in_its_place(islands, tmp_path):
    lon, lat = ISLANDS[2].centre
    places = {(lon, lat): "Lake", (lon, lat - 0.04): "pa_tiedown", (lon + 0.1, lat + 0.01): None}
    seen = set()
    with zipfile.ZipFile(preview(islands, tmp_path / "map.kmz")) as archive:
        for box, picture, level in overlays(archive):
            for (x, y), material in places.items():
                if box.west <= x < box.east and box.south < y <= box.north:
                    across, down = (x - box.west) / (box.east - box.west), (box.north - y) / (box.north - box.south)
                    pixel = picture.getpixel((int(across * picture.width), int(down * picture.height)))
                    assert pixel[3] == (255 if material else 0)
                    if material:
                        np.testing.assert_allclose(pixel[:3], material_colour(material), rtol=0.2)
                    seen.add((level, material))
    assert seen == {(0, None)} | {(level, material) for level in range(3) for material in ("Lake", "pa_tiedown")}


def test_overlays_end_at_the_antimeridian(fiji, tmp_path):
    with zipfile.ZipFile(preview(fiji, tmp_path / "map.kmz")) as archive:
        coarsest = sorted(box for box, _, level in overlays(archive) if level == 0)
    assert coarsest == [(-180, -17, -179.875, -16.875), (179.875, -17, 180, -16.875)]


@pytest.mark.parametrize("size", ["all_is_large", "all_is_vast"])
def test_a_kmz_of_many_quads_loads_them_by_region(pole, tmp_path, request, size):
    request.getfixturevalue(size)
    with zipfile.ZipFile(preview(pole, tmp_path / "map.kmz")) as archive:
        documents = dict(linked_documents(archive))
        pictures = {one.text for root in documents.values() for one in root.findall(".//{*}Icon/{*}href")}
        assert archive.namelist()[0] == "doc.kml"
        assert sorted(archive.namelist()) == sorted({*documents, *pictures})
    links = [
        link for name, root in documents.items() if name != "doc.kml" for link in root.findall(".//{*}NetworkLink")
    ]
    assert all(link.find("{*}Region/{*}Lod") is not None for link in links)
    by_quad = [name for name in documents if name.startswith("Buckets-")]
    assert len(by_quad) == (30 if size == "all_is_large" else 0)
