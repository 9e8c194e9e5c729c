"""The names that a class raster, or a file beside it, gives its classes."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import rasterio.shutil
from rasterio.io import MemoryFile

_NAME_COLUMN = re.compile(r"name|class|label|cover|descr|categ|legend", re.IGNORECASE)
_LARGEST_STYLE_BYTES = 4 * 2**20


def class_names(dataset: Any) -> dict[int, str]:
    """By value: from GDAL's categories or attribute table, an ArcGIS .vat.dbf or a QGIS style. Empty if none."""
    for read in (_from_gdal, _from_dbf, _from_style):
        # A side file is only advice, so one that cannot be read is as good as none.
        with suppress(OSError, ValueError, KeyError, ElementTree.ParseError):
            if names := {value: " ".join(name.split()) for value, name in read(dataset).items() if name.strip()}:
                return names
    return {}


def _from_gdal(dataset: Any) -> dict[int, str]:
    """rasterio shows these only in a VRT."""
    with MemoryFile(ext="vrt") as memory:
        rasterio.shutil.copy(dataset, memory.name, driver="VRT")
        band = ElementTree.fromstring(memory.read())
    if categories := band.findall(".//CategoryNames/Category"):
        return {value: category.text or "" for value, category in enumerate(categories)}
    columns = [field.findtext("Name", "") for field in band.iter("FieldDefn")]
    return _from_rows([dict(zip(columns, (f.text or "" for f in row), strict=False)) for row in band.iter("Row")])


def _from_dbf(dataset: Any) -> dict[int, str]:
    if not (table := Path(f"{dataset.name}.vat.dbf")).is_file():
        return {}
    import fiona

    with fiona.open(table) as rows:
        return _from_rows([{name: str(value or "") for name, value in row.properties.items()} for row in rows])


def _from_style(dataset: Any) -> dict[int, str]:
    if (style := Path(dataset.name).with_suffix(".qml")).stat().st_size > _LARGEST_STYLE_BYTES:
        return {}
    entries = [entry.attrib for entry in ElementTree.parse(style).iter("paletteEntry")]
    return _from_rows(entries)


def _from_rows(rows: list[dict[str, str]]) -> dict[int, str]:
    names = {}
    for number, row in enumerate(rows):
        value = next((text for column, text in row.items() if column.lower() == "value"), number)
        texts = (text for column, text in row.items() if _NAME_COLUMN.search(column) and re.search(r"[^\W\d]", text))
        names[int(float(value or 0))] = next(texts, "")
    return names
