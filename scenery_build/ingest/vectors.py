"""Shapefiles, GeoJSON and GDAL's other vector formats, in batches of valid geometry."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import shapely

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Floats, Geometries, Ints, offsets_of, row_of_each
from scenery_build.geometry.grid import Box
from scenery_build.ingest import shapes
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.projection import WGS84, Projection, are_degrees, crs_text, missing_crs
from scenery_build.ingest.report import Notes
from scenery_build.ingest.vector_files import PIECE, ReadOptions, contents, open_collection
from scenery_build.model.sources import Repair
from scenery_build.settings.sources import IngestOptions

SUFFIXES = (".shp", ".geojson", ".json", ".gpkg", ".fgb")
MAX_VERTICES = 30_000_000
_BATCH_VERTICES = 250_000
_BATCH_ROWS = 10_000
# A straight edge of this length bends by under a metre when it is projected.
_MAX_EDGE_UNITS = 4_000
_DATUM_SHIFT_DEG = 0.05
_OVERLAP_UNITS = 10  # so that bending opens no gap between the pieces of one polygon


class VectorRow(NamedTuple):
    number: int  # from 1
    properties: dict[str, Any]  # by names in lower case


class VectorBatch(NamedTuple):
    geometry: Geometries  # single lines or polygons
    rows: list[VectorRow]  # one for each


class VectorFile:
    def __init__(self, collection: Any, file: InputFile, options: IngestOptions) -> None:
        self._collection, self._file, self._swap_axes = collection, file, options.swap_axes
        self.fields = [name.lower() for name in collection.schema["properties"]]
        self.holds_polygons: bool = "Polygon" in collection.schema["geometry"]
        self.projection = self._projection(options.crs)

    def batches(self, notes: Notes, dimensions: int = 2, near: Box | None = None) -> Iterator[VectorBatch]:
        """Polygons, or lines for one dimension. Rows of another type are left out, and listed as repairs.

        Those that lie clear of `near` may be left out.
        """
        parts: list[list[Floats]] = []
        rows: list[VectorRow] = []
        vertices = 0
        overlap = 0 if self._keeps_edges_straight() else _OVERLAP_UNITS
        reading = ReadOptions(dimensions, self._window(near), self.projection.is_geographic, overlap)
        for number, (properties, kind, found) in contents(self._collection, self._file, reading):
            row = VectorRow(number, properties)
            count = sum(len(ring) for part in found for ring in part)
            if count > MAX_VERTICES:
                raise InputError(f"{self._file}, feature {number}: over {MAX_VERTICES:,} vertices. Split it.")
            if not found and kind != PIECE:
                notes.repaired(Repair("wrong-geometry", self._place(row), kind))
            parts += found
            rows += [row] * len(found)
            vertices += count
            if vertices > _BATCH_VERTICES or len(rows) > _BATCH_ROWS:
                yield self._batch(parts, rows, notes, dimensions)
                parts, rows, vertices = [], [], 0
        if rows:
            yield self._batch(parts, rows, notes, dimensions)

    def _window(self, near: Box | None) -> Box | None:
        """In the file's own coordinates; None where that is no rectangle."""
        if near is None or self._swap_axes or not self._keeps_edges_straight() or not len(self._collection):
            return None
        west, south, east, north = near.grown(_DATUM_SHIFT_DEG, _DATUM_SHIFT_DEG)
        x, y = self.projection.from_degrees(np.array([west, east]), np.clip([south, north], -90, 90))
        own_lon, _ = self.projection.to_degrees(*np.reshape(self._collection.bounds, (2, 2)).T)
        # What overhangs 180 degrees comes round on the other side.
        if own_lon[1] - 360 > west or own_lon[0] + 360 < east or max(-west, east) > 179:
            x = np.array([-np.inf, np.inf])
        return Box(x[0], y[0], x[1], y[1]) if np.isfinite(y).all() else None

    def footprint(self, margin_m: float) -> Geometries:
        """Its bounding rectangle in its own coordinates, as polygons in degrees; less a margin if that is curved."""
        box = shapely.box(*self._collection.bounds)
        if not self._keeps_edges_straight():
            box = box.buffer(-margin_m, join_style="mitre")
        return self._batch([[shapely.get_coordinates(box)]], [VectorRow(0, {})], Notes(), 2).geometry

    def _projection(self, crs: str | None) -> Projection:
        label, own = str(self._file), self._collection.crs
        projection = None
        if crs or own:
            projection = Projection(crs or crs_text(own), label)
        # The old OSM coastline is on the sphere, whether or not a .prj says so.
        is_old_coast = self._file.name.lower().startswith(("processed_p", "shoreline_300"))
        if is_old_coast and not crs and (projection is None or projection.is_mercator):
            return Projection("EPSG:3857", label)
        if projection:
            return projection
        x, y = np.reshape(self._collection.bounds if len(self._collection) else [0] * 4, (2, 2)).T
        if not (are_degrees(x, y) or are_degrees(y, x)):
            raise missing_crs(label)
        return Projection(WGS84, label)

    def _keeps_edges_straight(self) -> bool:
        return self.projection.is_geographic or self.projection.is_mercator

    def _batch(self, parts: list[list[Floats]], rows: list[VectorRow], notes: Notes, dimensions: int) -> VectorBatch:
        if not self._keeps_edges_straight():
            parts = [[_densified(ring) for ring in part] for part in parts]
        rings = [ring for part in parts for ring in part]
        starts = offsets_of(np.array([len(ring) for ring in rings]))
        points = self._degrees(np.concatenate(rings))
        geometry = _built(points, starts, np.array([len(part) for part in parts]), dimensions)
        if not self.projection.is_mercator:
            geometry = shapes.unwrap_longitudes(geometry, is_projected=not self.projection.is_geographic)
        if dimensions == 2:
            geometry = shapes.repair_polygons(geometry, notes, lambda index: self._place(rows[index]))
        else:
            geometry[shapely.length(geometry) == 0] = None
        geometry, owner = shapes.on_globe(geometry, dimensions)
        return VectorBatch(geometry, [rows[index] for index in owner])

    def _degrees(self, points: Floats) -> Floats:
        x, y = points.T[:: -1 if self._swap_axes else 1]
        self.projection.check_degrees(x, y)
        degrees = np.column_stack(self.projection.to_degrees(x, y))
        if not np.isfinite(degrees).all():
            raise self.projection.off_the_globe(f"it has points such as {x[0]:g}, {y[0]:g}")
        return degrees.round(shapes.DECIMALS) + 0.0

    def _place(self, row: VectorRow) -> str:
        osm_id = row.properties.get("osm_id")
        return f"feature {row.number}" + (f" (OSM {osm_id})" if osm_id else "")


@contextmanager
def open_vectors(file: InputFile, options: IngestOptions, layer: str | None = None) -> Iterator[VectorFile]:
    """Raises InputError if it is damaged, or cannot be placed on the globe."""
    with open_collection(file, layer) as collection:
        yield VectorFile(collection, file, options)


def require_polygons(file: InputFile, notes: Notes, what: str) -> None:
    """For a file that a user drew, once it is read: raises InputError if any of its features was passed over."""
    # GDAL passes over a GeoJSON feature whose type is mistyped, and says nothing.
    if file.suffix in (".geojson", ".json"):
        with file.open() as stream:
            try:
                rows = json.load(stream).get("features", [])
            except (ValueError, RecursionError) as error:
                raise InputError(f"{file} is not valid JSON: {error}.") from None
        for number, row in enumerate(rows, 1):
            if not isinstance(row, dict) or row.get("type") != "Feature":
                raise InputError(f'{file}, feature {number}: it must have "type": "Feature", spelled just so.')
    for repair in notes.repairs:
        if repair.code == "wrong-geometry":
            raise InputError(f"{file}, {repair.where}: {what} must be a polygon, and this is {repair.detail}.")


def _densified(ring: Floats) -> Floats:
    # Nothing on the Earth is longer, in feet or in metres; such a ring is refused once it is projected.
    if len(ring) < 2 or not np.ptp(ring, axis=0).max() < 2e8:
        return ring
    dense: Floats = shapely.get_coordinates(shapely.segmentize(shapely.linestrings(ring), _MAX_EDGE_UNITS))
    return dense


def _built(points: Floats, starts: Ints, rings_in_part: Ints, dimensions: int) -> Geometries:
    """Repeated points are dropped, except that a ring keeps the four that it must have."""
    ring_of = row_of_each(starts)
    copies = np.r_[True, (points[1:] != points[:-1]).any(axis=1)].astype(np.intp)
    copies[starts[:-1]] = 1
    copies[starts[:-1]] += np.maximum(0, 2 * dimensions - np.add.reduceat(copies, starts[:-1]))
    make = shapely.linearrings if dimensions == 2 else shapely.linestrings
    rings: Geometries = make(points.repeat(copies, axis=0), indices=ring_of.repeat(copies))
    return shapely.polygons(rings, indices=row_of_each(offsets_of(rings_in_part))) if dimensions == 2 else rings
