"""Opens a vector file, and reads its rows as they are. Only this module uses fiona."""

import functools
import shutil
import struct
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

import fiona
import numpy as np
import shapely

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.grid import Box
from scenery_build.ingest import continents
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.shape_index import ShapeIndex

PIECE = "piece"  # the kind of a share of a very large polygon, which may be empty
_TABLE_START = struct.Struct("<4xIHH")
_FIELD_TYPES = {
    "bool": 'type="Integer" subtype="Boolean"',
    "float": 'type="Real"',
    **dict.fromkeys(("int", "int16", "int32", "int64"), 'type="Integer64"'),
}


class RawFeature(NamedTuple):
    properties: dict[str, Any]
    kind: str
    parts: list[list[Floats]]


class ReadOptions(NamedTuple):
    """Lengths are in the file's own coordinates."""

    dimensions: int
    window: Box | None  # what lies clear of it need not be read
    is_geographic: bool
    overlap: float  # of the pieces of a very large polygon


def vector_layers(file: InputFile) -> list[str | None]:
    """The names of a GeoPackage's layers of shapes, which a raster has none of; [None] for any other file."""
    if file.suffix != ".gpkg":
        return [None]
    names: list[str | None] = []
    with file.on_disk() as path, suppress(fiona.errors.FionaError):
        for name in fiona.listlayers(path):
            with fiona.open(path, layer=name) as collection:
                names += [name] * (collection.schema["geometry"] != "None")
    return names


@contextmanager
def open_collection(file: InputFile, layer: str | None = None) -> Iterator[Any]:
    """A fiona collection. GDAL's errors, while it is read too, become InputError."""
    if file.suffix in (".dbf", ".shx", ".prj"):
        raise InputError(f"{file} is one part of a shapefile. Name its .shp.")
    with ExitStack() as stack:
        path = stack.enter_context(file.on_disk())
        lacks_index = False
        if file.suffix == ".shp":
            _check_length(path, file)
            lacks_index = not any(sidecar.suffix == ".shx" for sidecar in file.sidecars)
        if lacks_index:
            # GDAL writes the missing index beside the file, which must not be the user's folder.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="scenery-build-"))
            for name in (file.name, *(sidecar.name for sidecar in file.sidecars)):
                shutil.copyfile(path.with_name(name), Path(folder, name))
            path = Path(folder, file.name)
        try:
            with fiona.Env(SHAPE_RESTORE_SHX=lacks_index):
                if file.suffix == ".gpkg" and not layer and len(fiona.listlayers(path)) > 1:
                    raise InputError(f"{file} has several layers. Save the one that you want to a file of its own.")
                with fiona.open(path, layer=layer) as collection:
                    if "json" not in collection.schema["properties"].values():
                        yield collection
                        return
                    view = _with_json_as_text(collection)
                with (
                    fiona.io.MemoryFile(view.encode(), ext=".vrt") as view_file,
                    fiona.open(view_file.name, allow_unsupported_drivers=True) as collection,
                ):
                    yield collection
        except (fiona.errors.FionaError, fiona._err.CPLE_BaseError, UnicodeError) as error:
            cause = str(error.__cause__ or error).replace(str(path), file.name).rstrip(".")
            raise InputError(
                f"{file} is damaged, or is not a shapefile or GeoJSON (GDAL: {cause}). Check the file."
            ) from error


def _with_json_as_text(collection: Any) -> str:
    """A view of it. GDAL calls a column JSON if it mixes 7 with "7a", and fiona then fails on what is not JSON."""
    fields = "".join(
        f"<Field name={quoteattr(name)} {_FIELD_TYPES.get(kind.partition(':')[0], '')}/>"
        for name, kind in collection.schema["properties"].items()
    )
    source = f"<SrcDataSource>{escape(collection.path)}</SrcDataSource><SrcLayer>{escape(collection.name)}</SrcLayer>"
    return f'<OGRVRTDataSource><OGRVRTLayer name="view">{source}{fields}</OGRVRTLayer></OGRVRTDataSource>'


def contents(collection: Any, file: InputFile, reading: ReadOptions) -> Iterator[tuple[int, RawFeature]]:
    """Each row with its number, from 1. A very large polygon comes in pieces, under one number."""
    total = len(collection)
    rows: Sequence[int] = range(total)
    large = {}
    if file.suffix == ".shp" and reading.dimensions == 2 and total:
        index = ShapeIndex(Path(collection.path))
        large = index.polygons_over(continents.LARGE_VERTICES)
        rows = index.rows_meeting(reading.window).tolist() if reading.window else rows
    if large or len(rows) < total:
        found = _chosen(collection, rows, large, reading)
    else:
        # Through `map`, fiona's bulky copy of a shape is freed before the work on it starts.
        found = enumerate(map(functools.partial(_content, dimensions=reading.dimensions), collection), 1)
    seen = last = 0
    for number, content in found:
        seen, last = seen + (number != last), number
        yield number, content
    if seen < len(rows) and seen + len(_deleted_rows(file).intersection(rows)) < len(rows):
        raise InputError(f"{file} is damaged after feature {last}. Download it again.")


def _chosen(
    collection: Any, rows: Sequence[int], large: dict[int, tuple[Floats, Ints]], reading: ReadOptions
) -> Iterator[tuple[int, RawFeature]]:
    # With fiona's `ignore_geometry`, GDAL still reads the shapes.
    with fiona.open(collection.path, ignore_fields=["OGR_GEOMETRY"]) as table:
        for row in rows:
            polygon = continents.LargePolygon(*large[row]) if row in large else None
            if polygon and (not polygon.is_finite or (polygon.jumps and reading.is_geographic)):
                polygon = None
            if not (content := _content_at(table if polygon else collection, row)):
                continue
            yield row + 1, content._replace(kind=PIECE) if polygon else content
            for pieces in polygon.pieces(reading.overlap, reading.window) if polygon else ():
                parts = [list(map(shapely.get_coordinates, shapely.get_rings(piece))) for piece in pieces]
                yield row + 1, content._replace(kind=PIECE, parts=parts)


def _content_at(collection: Any, row: int) -> RawFeature | None:
    """None for a row that is deleted or lost."""
    try:
        feature = collection[row]
    except KeyError:
        return None
    return None if feature is None else _content(feature, 2)


def _check_length(path: Path, file: InputFile) -> None:
    """GDAL reads the shapes and the rows that are cut off as empty ones."""
    with path.open("rb") as stream:
        promised_bytes = 2 * int.from_bytes(stream.read(28)[24:], "big")
    if path.stat().st_size < max(promised_bytes, 100):
        raise InputError(f"{file} is cut short, or is not a shapefile. Download it again.")
    for table in (path.with_name(sidecar.name) for sidecar in file.sidecars if sidecar.suffix == ".dbf"):
        with table.open("rb") as stream:
            rows, header_bytes, row_bytes = _table_shape(stream)
        if table.stat().st_size < header_bytes + rows * row_bytes:
            raise InputError(f"{file} is damaged: its {table.name} is cut short. Download it again.")


def _table_shape(stream: IO[bytes]) -> tuple[int, int, int]:
    """A .dbf's number of rows, and the bytes of its header and of each row."""
    return _TABLE_START.unpack(stream.read(_TABLE_START.size).ljust(_TABLE_START.size, b"\0"))


def _deleted_rows(file: InputFile) -> set[int]:
    """An editor can leave them in a shapefile's table, starred. GDAL counts them, but passes over them."""
    table = next((sidecar for sidecar in file.sidecars if sidecar.suffix == ".dbf"), None)
    if table is None:
        return set()
    with table.open() as stream:
        _, header_bytes, row_bytes = _table_shape(stream)
        stream.read(max(0, header_bytes - _TABLE_START.size))
        return {row for row, text in enumerate(iter(lambda: stream.read(row_bytes), b"")) if text.startswith(b"*")}


def _content(feature: Any, dimensions: int) -> RawFeature:
    properties = {name.lower(): value for name, value in feature.properties.items()}
    return RawFeature(
        properties, getattr(feature.geometry, "type", "empty"), list(_parts(feature.geometry, dimensions))
    )


def _parts(geometry: Any, dimensions: int) -> Iterator[list[Floats]]:
    """Each line, or each polygon's rings."""
    kind = getattr(geometry, "type", "")
    if kind == "GeometryCollection":
        for member in geometry.geometries:
            yield from _parts(member, dimensions)
    elif kind.endswith("Polygon" if dimensions == 2 else "LineString"):
        for part in geometry.coordinates if kind.startswith("Multi") else [geometry.coordinates]:
            rings = part if dimensions == 2 else [part]
            if rings and rings[0]:
                yield [np.array(ring, np.float64)[:, :2] for ring in rings if ring]
