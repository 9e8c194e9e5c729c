"""Features, records and blocks as rows to load, with what each adds to a footprint."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import shapely
from xxhash import xxh3_64_intdigest

from scenery_build.geometry.arrays import Array, Floats, Geometries, Ints
from scenery_build.geometry.grid import Box
from scenery_build.model.features import Features, OsmEditions
from scenery_build.model.layers import EMPTY_VALUES, Layer
from scenery_build.model.rasters import BLOCK_SIDE, Block
from scenery_build.model.records import PlaceRecord
from scenery_build.model.sources import SourceKind
from scenery_build.store.columns import RECORD_COLUMNS, lattice_text, storable_texts
from scenery_build.store.samples import NO_DATA, narrow_samples

_BLOCKS_AT_ONCE = 64
_RECORDS_AT_ONCE = 2_000

RasterEncoder = Callable[[Block, Array], bytes]
_Item = TypeVar("_Item")


class SpatialRows(NamedTuple):
    topic: str
    columns: dict[str, Sequence[Any]]  # by name, but for fid, source_id and geom. NaN stands for NULL
    wkb: list[bytes]
    bounds: Floats  # of each geometry
    # The rest is for the footprint. A row that straddles the antimeridian has two entries.
    boxes: Floats
    digests: Array
    work: Ints

    def __reduce__(self) -> tuple[Any, ...]:
        """On the way to another process. MessagePack writes long lists four times as fast as pickle."""
        return _received_rows, (self.topic, msgspec.msgpack.encode((self.columns, self.wkb)), *self[3:])


def _received_rows(topic: str, lists: bytes, *arrays: Array) -> SpatialRows:
    columns, wkb = msgspec.msgpack.decode(lists)
    return SpatialRows(topic, columns, wkb, *arrays)


class BlockRow(NamedTuple):
    values: dict[str, Any]  # by column
    digest: int
    box: Box
    sampled_box: Box  # around the samples that it really has
    sample_count: int


SourceContent = Features | Block | PlaceRecord | OsmEditions | SpatialRows
PreparedRows = SpatialRows | list[BlockRow] | OsmEditions


def prepare_rows(
    kind: SourceKind, items: Iterable[SourceContent], encode_raster: RasterEncoder
) -> Iterator[PreparedRows]:
    """All the work that needs no connection, so that another process can do it. The results can be pickled."""
    for item_type, group in groupby(items, type):
        run: Iterator[Any] = group
        if item_type is Features:
            yield from chain.from_iterable(map(feature_rows, run))
        elif item_type is Block:
            yield from _batches((block_row(kind, block, encode_raster) for block in run), _BLOCKS_AT_ONCE)
        elif item_type is PlaceRecord:
            for batch in _batches(run, _RECORDS_AT_ONCE):
                for topic in sorted({record.topic for record in batch}):
                    yield record_rows([record for record in batch if record.topic == topic])
        else:
            yield from run


def _batches(items: Iterator[_Item], size: int) -> Iterator[list[_Item]]:
    while batch := list(islice(items, size)):
        yield batch


def row_digests(rows: Iterable[tuple[Any, ...]]) -> Array:
    """A uint64 for each."""
    return np.fromiter(map(xxh3_64_intdigest, map(msgspec.msgpack.Encoder().encode, rows)), np.uint64)


def feature_rows(features: Features) -> Iterator[SpatialRows]:
    """For each layer among them. Those with no geometry are left out."""
    has_geometry = shapely.get_num_coordinates(features.geometry) > 0
    for layer in sorted(set(features.layer[has_geometry].tolist())):
        yield _layer_rows(Layer(layer), features[has_geometry & (features.layer == layer)])


def _layer_rows(layer: Layer, features: Features) -> SpatialRows:
    """An attribute that is empty in them all is left to its column's default."""
    wkb, bounds = _wkb(features.geometry), shapely.bounds(features.geometry)
    columns = {"key": _column_values(features.key)}
    digests = row_digests(zip(columns["key"], wkb, strict=True))
    for name, column in features.attributes.items():
        is_given = (column != EMPTY_VALUES[name]) & (column == column)
        if not is_given.any():
            continue
        if name not in layer.attributes:
            raise ValueError(f"the layer {layer} has no attribute {name}")
        columns[name] = _column_values(column)
        if name != "version":  # an edit to tags that we do not read must rebuild nothing
            digests[is_given] = _mixed(digests[is_given], name, _column_values(column[is_given]))
    vertices = shapely.get_num_coordinates(features.geometry)
    columns |= {"duplicate": [0] * len(wkb), "vertices": vertices.tolist(), "digest": digests.view(np.int64).tolist()}
    return SpatialRows(layer.value, columns, wkb, bounds, bounds, digests, vertices)


def _column_values(column: Array) -> Sequence[Any]:
    if column.dtype == object:
        texts: list[Any] = column.tolist()
        kinds = set(map(type, texts))
        return texts if kinds == {bytes} else storable_texts(texts if kinds == {str} else list(map(str, texts)))
    # Adding 0 turns -0, which SQLite does not keep, into 0; and booleans into numbers, which its driver binds faster.
    values: list[Any] = (column + 0).tolist()
    return values


def _mixed(digests: Array, name: str, values: Sequence[Any]) -> Array:
    """Each row's digest with one attribute added, so that the order of the attributes does not matter."""
    own = {value: xxh3_64_intdigest(msgspec.msgpack.encode((name, value))) | 1 for value in set(values)}
    mixed: Array = digests * np.fromiter(map(own.__getitem__, values), np.uint64, len(values))
    return mixed


def record_rows(records: list[PlaceRecord]) -> SpatialRows:
    """Of one topic. A record's geometry is its box, cut at the antimeridian; or a point, if the box is no more."""
    _, idents, names, lons, lats, whole_boxes, documents = zip(*records, strict=True)
    numbers = np.column_stack([lons, lats, whole_boxes]) + 0.0
    content = [storable_texts(idents), storable_texts(names), *numbers.T.tolist(), storable_texts(documents)]
    boxes = numbers[:, 2:]
    is_point = (boxes[:, :2] == boxes[:, 2:]).all(axis=1)
    outlines = np.where(is_point, shapely.points(boxes[:, :2]), shapely.box(*boxes.T))
    inside = (boxes[:, 0] > -180) & (boxes[:, 2] < 180)
    parts, owners = [boxes[inside]], [np.flatnonzero(inside)]
    for index in np.flatnonzero(~inside):
        parts.append(np.array([part for part, _ in records[index].box.parts()]))
        owners.append(np.full(len(parts[-1]), index))
        outlines[index] = shapely.multipolygons(shapely.box(*parts[-1].T))
    digests = row_digests(zip(*content, strict=True))[np.concatenate(owners)]
    work = np.ones(len(digests), np.int64)
    columns = dict(zip(RECORD_COLUMNS, content, strict=True))
    return SpatialRows(
        records[0].topic, columns, _wkb(outlines), shapely.bounds(outlines), np.concatenate(parts), digests, work
    )


def block_row(kind: SourceKind, block: Block, encode_raster: RasterEncoder) -> BlockRow:
    """`encode_raster` is the database's."""
    samples = narrow_samples(np.asarray(block.values, np.float32 if kind == SourceKind.DEM else np.uint16))
    values = {
        "lattice": lattice_text(block.lattice),
        "first_row": int(block.row),
        "first_column": int(block.column),
        "filled": np.packbits(block.filled).tobytes() if block.filled is not None and block.filled.any() else None,
    }
    digest = xxh3_64_intdigest(samples.data, xxh3_64_intdigest(msgspec.msgpack.encode([values, samples.dtype.str])))
    return BlockRow(values | {"rast": encode_raster(block, samples)}, digest, block.box, *_sampled(block, samples))


def _sampled(block: Block, samples: Array) -> tuple[Box, int]:
    present = ~np.isnan(samples) if samples.dtype.kind == "f" else samples != NO_DATA[samples.dtype.str]
    count = int(np.count_nonzero(present)) * (BLOCK_SIDE // len(samples)) ** 2
    rows = columns = np.arange(BLOCK_SIDE)
    if count < BLOCK_SIDE**2:
        rows, columns = (np.flatnonzero(present.any(axis=axis)) for axis in (1, 0))
    if min(len(rows), len(columns)) < 2:  # no more than the edge that a tile shares with the next
        return block.box, 0
    per_lon, per_lat, offset = block.lattice
    west, east = (block.column + columns[[0, -1]] + offset) / per_lon
    south, north = (block.row + rows[[0, -1]] + offset) / per_lat
    return Box(west, south, east, north), count


def _wkb(geometries: Geometries) -> list[bytes]:
    wkb: list[bytes] = shapely.to_wkb(geometries, output_dimension=2, byte_order=1).tolist()
    return wkb
