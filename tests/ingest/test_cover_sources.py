"""Land cover as polygons, and rasters whose legend is not given."""

import fiona
import numpy as np
import pytest
from shapely import Point, box

from tests.support.ingesting import Workshop

SQUARE = box(10, 45, 10.01, 45.01)
CATEGORIES = "".join(f"<Category>{name}</Category>" for name in ("", "Water", "Trees", "Crops"))
ROWS = "".join(f'<Row index="{i}"><F>{i + 1}</F><F>{name}</F></Row>' for i, name in enumerate(("Water", "Trees")))
COLUMNS = "".join(
    f'<FieldDefn index="{index}"><Name>{name}</Name><Type>{2 * index}</Type><Usage>0</Usage></FieldDefn>'
    for index, name in enumerate(("Value", "ClassName"))
)
BAND = '<PAMDataset><PAMRasterBand band="1">{}</PAMRasterBand></PAMDataset>'
SIDE_FILES = {
    "categories": ("own.tif.aux.xml", BAND.format(f"<CategoryNames>{CATEGORIES}</CategoryNames>")),
    "table": ("own.tif.aux.xml", BAND.format(f"<GDALRasterAttributeTable>{COLUMNS}{ROWS}</GDALRasterAttributeTable>")),
    "style": ("own.qml", '<qgis><paletteEntry value="1" label="Water"/><paletteEntry value="2" label="Trees"/></qgis>'),
}


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)


def classes(shop, name, *values):
    return shop.raster(name, np.tile(np.array(values, np.uint8), (6, 2)), 10, 45, 1 / 3600)


@pytest.mark.parametrize("side_file", SIDE_FILES)
def test_a_raster_that_names_its_classes_is_told_to_write_a_legend(shop, side_file):
    path, (name, text) = classes(shop, "own.tif", 1, 2, 3), SIDE_FILES[side_file]
    shop.path(name).write_text(text)
    message = shop.refusal("landcover", path)
    assert "1 Water, 2 Trees" in message
    assert "Write a legend" in message
    assert "igbp" not in message


def test_names_that_contradict_the_default_legend_are_not_passed_over(shop):
    path = classes(shop, "own.tif", 11, 41)
    shop.path("own.qml").write_text('<qgis><paletteEntry value="41" label="Open water"/></qgis>')
    assert "41 Open water" in shop.refusal("landcover", path)
    shop.ingest("landcover", path, "--legend", "nlcd")


def test_a_downloads_name_tells_its_legend_and_an_index_beside_it_is_passed_over(shop):
    classes(shop, "tiles/ESA_WorldCover_10m_2021_v200_N45E009_Map.tif", 10, 80, 90)
    shop.geojson("tiles/grid.geojson", (SQUARE, {"tile": "N45E009"}))
    shop.ingest("landcover", shop.path("tiles"))
    (source,) = shop.sources()
    assert (source.legend[10], source.legend[80]) == ("MixedForest", "Lake")


def test_each_layer_of_a_corine_geopackage_is_read_with_its_legend_and_credit(shop):
    schema = {"geometry": "Polygon", "properties": {"Code_18": "str"}}
    for layer, crs, shape, codes in (
        ("europe", "EPSG:3035", box(4_321_000, 2_430_000, 4_322_000, 2_431_000), ("312", "523")),
        ("islands", "EPSG:4326", SQUARE, ("511", "112")),
    ):
        with fiona.open(shop.path("clc.gpkg"), "w", "GPKG", schema, crs, layer=layer) as file:
            file.writerecords({"geometry": shape.__geo_interface__, "properties": {"Code_18": code}} for code in codes)
    assert "1 polygons of sea or no data" in shop.ingest("landcover", shop.path("clc.gpkg")).stdout
    found = shop.features("cover", "river")
    assert sorted(zip(found.layer, found.material, strict=True)) == [
        ("cover", "EvergreenForest"),
        ("cover", "Town"),
        ("river", "Watercourse"),
    ]
    assert "CORINE" in shop.sources()[0].credit


@pytest.mark.parametrize(
    ("shape", "properties", "words"),
    [
        (SQUARE, {"landuse": "wood"}, "give it a `material`"),
        (SQUARE, {"material": "Scrubb"}, "did you mean Scrub"),
        (SQUARE, {"class": 7}, "class 7 is not in the legend nlcd"),
        (Point(10, 45), {"material": "Scrub"}, "must be a polygon"),
    ],
)
def test_a_polygon_that_cannot_be_drawn_is_refused_by_number(shop, shape, properties, words):
    message = shop.refusal("landcover", shop.geojson("own.geojson", (shape, properties)))
    assert "feature 1" in message
    assert words in message
