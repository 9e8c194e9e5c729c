"""A user's own polygons, which set a material or shape the ground."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from scenery_build.errors import InputError
from scenery_build.ingest import shapes, vectors
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features, Layer
from scenery_build.model.mesh import SEA_MATERIAL, STILL_WATER
from scenery_build.settings.rules import material_named
from scenery_build.settings.sources import IngestOptions

# The least and greatest value, the unit that may follow it, and what to write.
_NUMBERS = {
    "height_m": (-500, 9_000, "m", "metres, such as 1250.5"),
    "slope_pct": (-200, 200, "%", "per cent, such as 2.5"),
    "uphill_deg": (-360, 360, "°", "degrees, such as 90 for east"),
}
# A comma before three digits may mark thousands or decimals, so it does not match.
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+|,\d{1,2}|,\d{4,})?")
_YES = ("true", "yes", "1", "t", "y")


def patch_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """Each vector file is a source by itself."""
    return [(file,) for file in files if file.named or file.suffix in vectors.SUFFIXES]


def read_patches(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Features]:
    """Polygons ranked by their place in the file. Raises InputError for one that sets nothing."""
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
                rank=ranks,
                **{name: [getattr(own, name) for own in settings] for name in _Settings._fields},
            )
    vectors.require_polygons(files[0], notes, "a patch")


class _Settings(NamedTuple):
    material: str
    height_m: float
    smooth: bool
    slope_pct: float
    uphill_deg: float


def _settings(row: vectors.VectorRow, file: InputFile) -> _Settings:
    material = str(row.properties.get("material") or "").strip()
    try:
        material, smooth = material and material_named(material), _flag(row.properties.get("smooth"))
        height_m, slope_pct, uphill_deg = (_number(name, row.properties.get(name)) for name in _NUMBERS)
        slopes = not math.isnan(slope_pct) and slope_pct != 0
        if not (material or smooth or slopes) and math.isnan(height_m):
            others = ", ".join(name for name, value in row.properties.items() if value is not None) or "none"
            raise ValueError(
                f"give it a `material` or a `height_m` property, or `smooth` or `slope_pct` (it has {others})"
            )
        if smooth and (slopes or not math.isnan(height_m)):
            raise ValueError("a smooth patch takes its heights from its rim, so leave out `height_m` and `slope_pct`")
        if (smooth or slopes) and material in STILL_WATER | {SEA_MATERIAL}:
            raise ValueError(f"{material} is level, so leave out `smooth` and `slope_pct`")
        if slopes and math.isnan(uphill_deg):
            raise ValueError("`slope_pct` needs `uphill_deg`, the true course on which the ground rises")
        return _Settings(material, height_m, smooth, *((slope_pct, uphill_deg) if slopes else (0.0, 0.0)))
    except ValueError as error:
        raise InputError(f"{file}, feature {row.number}: {error}.") from None


def _flag(value: object) -> bool:
    text = "" if value is None else str(value).strip().lower().removesuffix(".0")
    if text not in (*_YES, "", "false", "no", "0", "f", "n"):
        raise ValueError(f"smooth is {value!r}; write true or false")
    return text in _YES


def _number(name: str, value: object) -> float:
    if value is None or not str(value).strip():
        return math.nan
    lowest, highest, unit, example = _NUMBERS[name]
    if type(value) not in (int, float):
        if not (match := _NUMBER.fullmatch(str(value).strip().removesuffix(unit).rstrip())):
            raise ValueError(f"{name} is {value!r}; write it as a plain number of {example}")
        value = match[0].replace(",", ".")
    if not lowest <= (number := float(str(value))) <= highest:
        raise ValueError(f"{name} is {number:g}, and must lie between {lowest} and {highest:,}")
    return number
