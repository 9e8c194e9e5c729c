"""The tables, once for both kinds of store. Only the types of the geometry and raster columns differ."""

from collections.abc import Callable
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    cast,
    literal_column,
    text,
)
from sqlalchemy.types import TypeEngine
from xxhash import xxh3_64_hexdigest

from scenery_build.model.layers import EMPTY_VALUES, Layer
from scenery_build.model.records import AIRPORT, NAVAID
from scenery_build.model.sources import SourceKind

VERSION = 2
WGS84_SRID = 4326
RASTER_KINDS = (SourceKind.DEM, SourceKind.LANDCOVER)
RECORD_TOPICS = (AIRPORT, NAVAID)
LAYER_TOPICS = frozenset(map(str, Layer))
SPATIAL_TOPICS = LAYER_TOPICS.union(RECORD_TOPICS)
TOPICS = tuple(map(str, (*Layer, *RASTER_KINDS, *RECORD_TOPICS)))

# A GeoPackage knows 64-bit integers only as INTEGER.
_INT64 = BigInteger().with_variant(Integer(), "sqlite")
_ATTRIBUTE_TYPES: dict[type, Any] = {str: Text, bytes: LargeBinary, bool: Boolean, int: _INT64, float: Double}


def empty_literal(attribute: str) -> str:
    """The attribute's empty value in SQL. NaN is stored as NULL."""
    empty = EMPTY_VALUES[attribute]
    return "NULL" if empty != empty else repr(empty).removeprefix("b")


def _attribute_column(name: str) -> Column[Any]:
    kind, literal = _ATTRIBUTE_TYPES[type(EMPTY_VALUES[name])], empty_literal(name)
    return Column(name, kind) if literal == "NULL" else _defaulted(kind, name, literal)


def _defaulted(kind: Any, name: str, literal: str) -> Column[Any]:
    """A column that can be added to a table that already has rows."""
    default = cast(literal_column(literal), kind) if kind is LargeBinary else text(literal)
    return Column(name, kind, nullable=False, server_default=default)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _layer_members(layer: Layer) -> list[Column[Any] | Index]:
    return [
        *_required(Boolean, "duplicate"),  # another source's edition of it wins
        *_required(_INT64, "vertices", "digest"),
        *_required(Text, "key"),
        *map(_attribute_column, layer.attributes),
        Index(f"{layer}_key", "key"),
    ]


def _record_members(topic: str) -> list[Column[Any] | Index]:
    return [
        *_required(Text, "ident", "name"),
        *_required(Double, "lon", "lat", "west", "south", "east", "north"),
        *_required(Text, "document"),
        Index(f"{topic}_ident", "ident"),
    ]


class StoreSchema:
    """Each topic has a table of its own name, so a query for one never walks through the others."""

    def __init__(self, geometry_type: Callable[[], TypeEngine[Any]], raster_type: TypeEngine[Any]) -> None:
        self.metadata = MetaData()
        self._geometry_type = geometry_type
        self.version = Table(
            "store_version",
            self.metadata,
            *_required(Integer, "version"),
            _defaulted(Text, "layout", "''"),
            _defaulted(_INT64, "revision", "0"),
        )
        self.source = Table(
            "source",
            self.metadata,
            Column("id", Integer, primary_key=True, autoincrement=False),
            *_required(Text, "kind", "name", "fingerprint", "credit"),
            *_required(_INT64, "priority"),
            *_required(Text, "legend", "extent"),  # JSON
            _defaulted(_INT64, "samples_digest", "0"),
            _defaulted(Boolean, "from_version_1", "True"),
            Index("source_name", "kind", "name", unique=True),
        )
        self.claim = Table("claim", self.metadata, *_required(Text, "kind", "name", "claimant"))
        self.edition = Table(
            "edition",
            self.metadata,
            Column("source_id", Integer, nullable=False, index=True),
            *_required(Text, "kind"),
            *_required(_INT64, "first_id", "last_id"),
            *_required(LargeBinary, "ids", "grades"),
            Index("edition_range", "kind", "last_id", "first_id", "source_id"),
        )
        self.superseded = Table(
            "superseded",
            self.metadata,
            Column("object", Text, nullable=False, index=True),  # such as way/7
            *_required(Integer, "source_id", "by_id"),
        )
        self.footprint = Table(
            "footprint",
            self.metadata,
            Column("source_id", Integer, index=True),  # NULL in the row that cancels a layer's duplicates
            *_required(Text, "topic", "lattice"),
            *_required(_INT64, "row_count"),
            *_required(LargeBinary, "degrees"),
        )
        self.result = Table(
            "piece",
            self.metadata,
            Column("stage", Text, primary_key=True),
            Column("west", Integer, primary_key=True),
            Column("south", Integer, primary_key=True),
            *_required(LargeBinary, "stamp", "payload"),
        )
        self.rasters = {str(kind): self._raster_table(str(kind), raster_type) for kind in RASTER_KINDS}
        self.spatial = cache(self._spatial)  # these are many, and a run uses few
        # A store that records another may lack some of these tables or columns.
        columns = {name: table.c.keys() for name, table in self.metadata.tables.items()}
        attributes = {str(layer): layer.attributes for layer in Layer}
        self.layout = xxh3_64_hexdigest(repr([columns, attributes, RECORD_TOPICS]).encode())

    def _spatial(self, topic: str) -> Table:
        members = _record_members(topic) if topic in RECORD_TOPICS else _layer_members(Layer(topic))
        return Table(
            str(topic),
            MetaData(),
            Column("fid", _INT64, primary_key=True, autoincrement=False),
            Column("source_id", Integer, nullable=False, index=True),
            *members,
            Column("geom", self._geometry_type(), nullable=False),
        )

    def _raster_table(self, name: str, raster_type: TypeEngine[Any]) -> Table:
        return Table(
            name,
            self.metadata,
            Column("id", _INT64, primary_key=True),
            Column("source_id", Integer, nullable=False, index=True),
            *_required(Text, "lattice"),
            *_required(Integer, "first_row", "first_column"),
            Column("filled", LargeBinary),  # a bit for each sample
            Column("rast", raster_type, nullable=False),
            Index(f"{name}_place", "lattice", "first_row", "first_column"),
        )
