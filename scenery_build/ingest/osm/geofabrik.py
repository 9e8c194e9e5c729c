"""Geofabrik's shapefiles, whose class column stands for a tag."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from scenery_build.errors import InputError
from scenery_build.ingest import shapes
from scenery_build.ingest.osm.tags import OsmShape, TagClassifier, TagTable
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.settings.sources import IngestOptions

_LINE_KEYS = ("highway", "railway", "waterway")
_AREA_KEYS = ("landuse", "natural", "leisure", "waterway", "water")
_CLASS_COLUMNS = ("fclass", "type")


def read_shapefile(
    file: InputFile, classifier: TagClassifier, options: IngestOptions, notes: Notes
) -> Iterator[Features]:
    """The features that the rules ask for, a batch at a time."""
    from scenery_build.ingest.vectors import open_vectors  # Loading GDAL would slow every PBF.

    with open_vectors(file, options) as source:
        if not {*_CLASS_COLUMNS, *_LINE_KEYS, *_AREA_KEYS}.intersection(source.fields):
            raise InputError(
                f"{file} has no `fclass`, `type` or `highway` column, so it is not an OSM shapefile, or its .dbf is "
                "missing. Land polygons go to `ingest coastline`."
            )
        keys: tuple[str, ...]
        shape, keys = (OsmShape.AREA, _AREA_KEYS) if source.holds_polygons else (OsmShape.LINE, _LINE_KEYS)
        if source.holds_polygons and "buildings" in file.name.lower():
            keys = ("building",)
        for geometry, rows in source.batches(notes, shape):
            tags = [_tags(row.properties, keys) for row in rows]
            asked = [tuple(pair for pair in own.items() if pair[0] in classifier.keys) for own in tags]
            table = TagTable.of(asked, [own.get("name", "") for own in tags], tuple)
            feature_keys = np.array([f"{shape.name.lower()}/{key}" for key in shapes.content_keys(geometry)], object)
            # The key of a whole line is its way's, so that a PBF of the same place does not double it.
            parts = Counter(row.number for row in rows)
            for index, (row, own) in enumerate(zip(rows, tags, strict=True)):
                if shape is OsmShape.LINE and parts[row.number] == 1 and own.get("osm_id"):
                    feature_keys[index] = f"way/{own['osm_id']}"
            for selection in classifier.select(shape, table):
                yield selection.features(geometry[selection.objects], feature_keys[selection.objects].tolist())


def _tags(properties: dict[str, Any], keys: tuple[str, ...]) -> dict[str, str]:
    tags = {name: str(value).removesuffix(".0") for name, value in properties.items() if value is not None}
    kind = next((tags[column].lower() for column in _CLASS_COLUMNS if column in tags), None)
    if keys == ("building",) or kind == "building":
        return {"building": tags.get("type") or "yes"} | tags
    for flag in ("bridge", "tunnel"):
        if tags.get(flag, "").upper() == "F":
            del tags[flag]
    if kind and kind.startswith("wetland_"):
        return {"natural": "wetland", "wetland": kind.removeprefix("wetland_")} | tags
    return (dict.fromkeys(keys, kind) if kind else {}) | tags
