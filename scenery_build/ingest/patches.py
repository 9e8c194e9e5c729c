"""A user's own polygons, which set a material or a height."""

import json
import math
import re
from collections.abc import Iterator

from xxhash import xxh3_128_hexdigest

from scenery_build.errors import InputError
from scenery_build.ingest import shapes, vectors
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features, Layer
from scenery_build.settings.rules import material_named
from scenery_build.settings.sources import IngestOptions

LOWEST_M, HIGHEST_M = -500, 9_000
# A comma before three digits may mark thousands or decimals, so it does not match.
_HEIGHT = re.compile(r"([-+]?\d+(?:\.\d+|,\d{1,2}|,\d{4,})?) *m?")


def patch_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    return [(file,) for file in files if file.named or file.suffix in vectors.SUFFIXES]


def read_patches(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Features]:
    with vectors.open_vectors(files[0], options) as source:
        for geometry, rows in source.batches(notes):
            settings = [_settings(row, files[0]) for row in rows]
            ranks = [row.number for row in rows]
            contents = zip(shapes.content_keys(geometry), settings, ranks, strict=True)
            notes.counts["patches"] += len(rows)
            yield Features.of(
                geometry,
                layer=Layer.PATCH.value,
                key=[xxh3_128_hexdigest(repr(content).encode())[:20] for content in contents],
                name=[str(row.properties.get("name") or "") for row in rows],
                material=[material for material, _ in settings],
                height_m=[height_m for _, height_m in settings],
                rank=ranks,
            )
    _check_types(files[0])
    for repair in notes.repairs:
        if repair.code == "wrong-geometry":
            raise InputError(f"{files[0]}, {repair.where}: a patch must be a polygon, and this is {repair.detail}.")


def _check_types(file: InputFile) -> None:
    """GDAL passes over a GeoJSON feature whose type is mistyped, and says nothing."""
    if file.suffix not in (".geojson", ".json"):
        return
    with file.open() as stream:
        try:
            rows = json.load(stream).get("features", [])
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file} is not valid JSON: {error}.") from None
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) or row.get("type") != "Feature":
            raise InputError(f'{file}, feature {number}: it must have "type": "Feature", spelled just so.')


def _settings(row: vectors.VectorRow, file: InputFile) -> tuple[str, float]:
    material = str(row.properties.get("material") or "").strip()
    try:
        height_m = _height_m(row.properties.get("height_m"))
        if not material and math.isnan(height_m):
            others = ", ".join(name for name, value in row.properties.items() if value is not None) or "none"
            raise ValueError(f"give it a `material` or a `height_m` property (it has {others})")
        return material and material_named(material), height_m
    except ValueError as error:
        raise InputError(f"{file}, feature {row.number}: {error}.") from None


def _height_m(value: object) -> float:
    if value is None or not str(value).strip():
        return math.nan
    if type(value) not in (int, float):
        if not (match := _HEIGHT.fullmatch(str(value).strip())):
            raise ValueError(f"height_m is {value!r}; write it as a plain number of metres, such as 1250.5")
        value = match[1].replace(",", ".")
    if not LOWEST_M <= (height_m := float(str(value))) <= HIGHEST_M:
        raise ValueError(f"height_m is {height_m:g}, and must lie between {LOWEST_M} and {HIGHEST_M:,}")
    return height_m
