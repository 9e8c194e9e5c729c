"""Polygons of land cover, each with a material or with a class that a legend explains."""

import re
from collections.abc import Iterator

import numpy as np
import shapely
from xxhash import xxh3_128_hexdigest

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Array, Geometries
from scenery_build.ingest import shapes, vectors
from scenery_build.ingest.credits import credit_for
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features, Layer
from scenery_build.model.mesh import FLOWING_WATER, SEA_MATERIAL, WATER
from scenery_build.settings.legends import DEFAULT, legend_implied_by, load_legend
from scenery_build.settings.rules import material_named
from scenery_build.settings.sources import IngestOptions

# CORINE's, and what gdal_polygonize, QGIS and ArcGIS write; the first that a file has is used.
_CORINE_COLUMN = re.compile(r"code_?\d\d|clc_?(code|\d+)")
_CLASS_COLUMNS = ("class", "code", "value", "gridcode", "dn")
# A source's priority outweighs the order of the polygons in its file.
_RANKS_PER_PRIORITY = 2**32


def read_cover_polygons(
    file: InputFile, layers: list[str | None], options: IngestOptions, notes: Notes
) -> Iterator[Features]:
    """Water goes among the lakes and rivers, so that it is levelled. The sea is the coastline's to say."""
    for layer in layers:
        with vectors.open_vectors(file, options, layer) as source:
            classes = _RowClassifier(file, source.fields, options.legend)
            for geometry, rows in source.batches(notes, near=options.kept):
                material, kind = np.array([classes.of(row) for row in rows], object).reshape(-1, 2).T
                wanted = ~np.isin(material, ("", SEA_MATERIAL))
                notes.counts["polygons of sea or no data, left out"] += int(np.count_nonzero(~wanted))
                if options.kept:
                    kept = shapely.union_all([shapely.box(*part) for part, _ in options.kept.parts()])
                    wanted &= shapely.intersects(shapely.envelope(geometry), kept)
                # Classes come from surveys, whose polygons do not overlap; among a maker's, the later shows.
                rank = np.where(kind == "", [row.number for row in rows], 0) + options.priority * _RANKS_PER_PRIORITY
                yield from _features(geometry[wanted], material[wanted], kind[wanted], rank[wanted], notes)
            notes.credit = notes.credit or classes.credit
    vectors.require_polygons(file, notes, "land cover")


def _features(geometry: Geometries, material: Array, kind: Array, rank: Array, notes: Notes) -> Iterator[Features]:
    contents = zip(shapes.content_keys(geometry), material, kind, rank.tolist(), strict=True)
    key = np.array([xxh3_128_hexdigest(repr(content).encode())[:20] for content in contents], object)
    flows, is_water = np.isin(material, list(FLOWING_WATER)), np.isin(material, list(WATER))
    for layer, noun, rows in (
        (Layer.COVER, "land cover polygons", ~is_water),
        (Layer.LAKE, "lakes", is_water & ~flows),
        (Layer.RIVER, "river areas", flows),
    ):
        if rows.any():
            notes.counts[noun] += int(np.count_nonzero(rows))
            columns = {"rank": rank[rows], "kind": kind[rows]} if layer == Layer.COVER else {}
            yield Features.of(geometry[rows], layer=layer.value, key=key[rows], material=material[rows], **columns)


class _RowClassifier:
    def __init__(self, file: InputFile, fields: list[str], legend: str | None) -> None:
        corine = [name for name in fields if _CORINE_COLUMN.fullmatch(name)]
        self._column = next(iter(corine + [name for name in _CLASS_COLUMNS if name in fields]), "")
        self._file, self._fields, self.credit = file, fields, ""
        self._name = legend or ("corine" if corine else legend_implied_by(file.name) or DEFAULT)
        self._legend = load_legend(self._name)

    def of(self, row: vectors.VectorRow) -> tuple[str, str]:
        """Its material, or "" for none; and its class, or "" if it names the material itself."""
        material, value = (_text(row.properties.get(name)) for name in ("material", self._column))
        try:
            if not (material or value):
                raise ValueError(
                    f"give it a `material`, or a class in a column such as `class` or `Code_18` "
                    f"(the columns are: {', '.join(self._fields) or 'none'})"
                )
            if material or not (number := re.fullmatch(r"([0-9]{1,9})(\.0*)?", value)):
                return material_named(material or value), ""
            if int(number[1]) not in self._legend:
                raise ValueError(f"class {value} is not in the legend {self._name}; give --legend NAME or FILE")
        except ValueError as error:
            raise InputError(f"{self._file}, feature {row.number}: {error}.") from None
        self.credit = self.credit or credit_for(self._name)
        return self._legend[int(number[1])], str(int(number[1]))


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()
