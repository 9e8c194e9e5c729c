"""A class raster's own names for its classes, and its file name, decide which legend is advised or used."""

import numpy as np
import pytest

NAMES = {1: "Water", 2: "Trees", 5: "Crops", 7: "Built area"}


def with_categories(path):
    rows = "".join(f"<Category>{NAMES.get(value, '')}</Category>" for value in range(8))
    band = f'<PAMRasterBand band="1"><CategoryNames>{rows}</CategoryNames></PAMRasterBand>'
    path.with_name(f"{path.name}.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")


def with_attribute_table(path):
    fields = "".join(
        f'<FieldDefn index="{index}"><Name>{name}</Name><Type>{kind}</Type><Usage>0</Usage></FieldDefn>'
        for index, (name, kind) in enumerate([("Value", 0), ("ClassName", 2)])
    )
    rows = "".join(f'<Row index="{i}"><F>{value}</F><F>{NAMES[value]}</F></Row>' for i, value in enumerate(NAMES))
    band = (
        f'<PAMRasterBand band="1"><GDALRasterAttributeTable>{fields}{rows}</GDALRasterAttributeTable></PAMRasterBand>'
    )
    path.with_name(f"{path.name}.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")


def with_qgis_style(path):
    rows = "".join(f'<paletteEntry value="{value}" label="{name}"/>' for value, name in NAMES.items())
    path.with_suffix(".qml").write_text(f"<qgis><colorPalette>{rows}</colorPalette></qgis>")


@pytest.mark.parametrize("name_classes", [with_categories, with_attribute_table, with_qgis_style])
def test_a_raster_that_names_its_classes_is_advised_a_legend_of_its_own(shop, name_classes):
    name_classes(path := shop.raster("cover.tif", np.array([list(NAMES)], "u1"), 7, 47, 1 / 3600))
    message = shop.refusal("landcover", path)
    assert "1 Water, 2 Trees, 5 Crops, 7 Built area" in message and "Write a legend" in message
    assert "igbp" not in message


@pytest.mark.parametrize(
    "name", ["ESA_WorldCover_10m_2021_v200_N45E006_Map.tif", "esa_worldcover_10m_2020_v100_N45E006_Map (1).tif"]
)
def test_worldcover_is_known_by_its_name(shop, name):
    shop.ingest("landcover", shop.raster(name, np.array([[10, 50, 80]], "u1"), 7, 47, 1 / 12000))
    assert shop.sources()[0].legend[80] == "Lake"
