"""The shared store: the schema `scenery` in a PostgreSQL database with PostGIS."""

import logging
import os
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any

import psycopg
from geoalchemy2 import Geometry, Raster
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import ColumnElement, Connection, Double, Executable, Function, LargeBinary, Table, bindparam, inspect
from sqlalchemy.dialects import postgresql
from sqlalchemy.exc import DBAPIError

from scenery_build.errors import StoreError
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.model.layers import EMPTY_VALUES, Layer
from scenery_build.model.rasters import Block
from scenery_build.runtime.files import shipped
from scenery_build.store import raster_wkb
from scenery_build.store.address import ServerAddress
from scenery_build.store.database import WAITING, Database, TableLoader, driver_of
from scenery_build.store.schema import WGS84_SRID, StoreSchema, empty_literal

log = logging.getLogger(__name__)

_NAMESPACE = "scenery"
_WRITE_LOCK = int.from_bytes(b"scenery")
_CONNECT_TIMEOUT_S = "20"
_GROWTH_TO_ANALYSE = 1.1
_ROWS_TO_INDEX_AFTERWARDS = 2_000
_VIEW_ATTRIBUTES = {
    "name": "text",
    "material": "text",
    "rank": "bigint",
    "width_m": "float8",
    "height_m": "float8",
    "off_ground": "boolean",
}
# JIT compilation takes longer than any of our queries, and lz4 is many times quicker than the default compression.
_SESSION = f"""SELECT
    set_config('search_path', concat_ws(',', '{_NAMESPACE}', nullif(current_setting('search_path'), '')), false),
    set_config('synchronous_commit', 'off', false),
    set_config('jit', 'off', false),
    (SELECT set_config(name, 'lz4', false) FROM pg_settings
        WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals))"""


class _PostgisGeometry(Geometry):
    """Reads as plain WKB, without the Python object that GeoAlchemy2 makes of each value."""

    cache_ok = True

    def column_expression(self, col: Any) -> Any:
        return Function("ST_AsBinary", col, type_=LargeBinary)


class _Raster(Raster):
    """Is read and written as plain WKB, half the size of the hexadecimal text that GeoAlchemy2 sends."""

    cache_ok = True

    def column_expression(self, col: Any) -> Any:
        return Function("ST_AsBinary", col, type_=LargeBinary)

    def bind_expression(self, bindvalue: Any) -> Any:
        return Function("ST_RastFromWKB", bindvalue)

    def bind_processor(self, dialect: Any) -> Any:
        return None


class _BinaryCursor(psycopg.Cursor[Any]):
    """Results come in binary, which is exact for floats and quick for blobs."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.format = psycopg.pq.Format.BINARY


@cache
def _schema() -> StoreSchema:
    return StoreSchema(lambda: _PostgisGeometry(srid=WGS84_SRID, nullable=False), _Raster())


class PostGIS(Database):
    driver_error = psycopg.Error
    remedy = "Check the address, and that the server is running and has free space; then run the command again."
    makes_tables_when_filled = False  # the views name them all

    def __init__(self, server: ServerAddress) -> None:
        self._server = server
        super().__init__(server.given, server.label, _schema(), "postgresql+psycopg")

    def _connect(self) -> psycopg.Connection[Any]:
        options: dict[str, Any] = {
            "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_TIMEOUT_S),
            "fallback_application_name": "scenery-build",
            **conninfo_to_dict(self._server.url),
            **self._server.secrets,
            "client_encoding": "utf8",
        }
        # Unprepared, each query is planned for its own box.
        connection = psycopg.connect(autocommit=True, cursor_factory=_BinaryCursor, prepare_threshold=None, **options)
        connection.execute(_SESSION)
        return connection

    def table_names(self, connection: Connection) -> set[str]:
        return set(inspect(connection).get_table_names(_NAMESPACE))

    def before_creating(self, connection: Connection) -> None:
        """Everything is made within the transaction."""

    def create_container(self, connection: Connection) -> None:
        try:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS postgis_raster CASCADE")
        except DBAPIError as error:
            reason = str(error.orig).partition("\n")[0]
            raise StoreError(
                f"{self.label} lacks PostGIS, which cannot be added: {reason}. Install it on the server, "
                "and run `CREATE EXTENSION postgis_raster CASCADE` in that database as a superuser."
            ) from None
        if not inspect(connection).has_schema(_NAMESPACE):
            connection.exec_driver_sql(f"CREATE SCHEMA {_NAMESPACE}")

    def redefine_layer(self, connection: Connection, table: Table, columns: set[str]) -> None:
        # No column is dropped, since a user's own view may name it.
        changes = (f"ALTER {name} SET DEFAULT {empty_literal(name)}" for name in sorted(columns & EMPTY_VALUES.keys()))
        connection.exec_driver_sql(f"ALTER TABLE {table.name} {', '.join(changes)}")

    def repack_rasters(self, connection: Connection, table: Table) -> None:
        """The server has compressed them."""

    def release_space(self) -> None:
        """The server's autovacuum sees to it."""

    def install_views(self, connection: Connection) -> None:
        every_layer = "\n    UNION ALL ".join(map(_common_attributes, Layer))
        for script in sorted(shipped("sql/postgis").glob("*.sql")):
            _cursor(connection).execute(script.read_text().replace("{every_layer}", every_layer).encode())

    def _begin(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
        connection.exec_driver_sql("SET LOCAL synchronous_commit TO DEFAULT")
        if not connection.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({_WRITE_LOCK})").scalar():
            log.info(WAITING, self.label)
            connection.exec_driver_sql(f"SELECT true FROM pg_advisory_xact_lock({_WRITE_LOCK})")

    def upsert_result(self, row: Mapping[str, Any]) -> None:
        self.rows(self._upsert, row)

    @cached_property
    def _upsert(self) -> Executable:
        return self._result_upsert(postgresql.insert)

    def loader(self, connection: Connection, table: Table) -> TableLoader:
        return _PostgisLoader(connection, table)

    def near_box(self, table: Table) -> ColumnElement[bool]:
        sides = (bindparam(side, type_=Double) for side in "wsen")
        return table.c.geom.bool_op("&&")(Function("ST_MakeEnvelope", *sides, WGS84_SRID))

    def encode_raster(self, block: Block, samples: Array) -> bytes:
        return raster_wkb.encode_wkb(block, samples)

    def decode_raster(self, raster: bytes) -> Array:
        return raster_wkb.decode_wkb(raster)


def _common_attributes(layer: Layer) -> str:
    """A query for a layer's rows in the view `features`."""
    columns = []
    for name, kind in _VIEW_ATTRIBUTES.items():
        own = "covered" if name == "off_ground" and name not in layer.attributes else name
        columns.append(f"({own if own in layer.attributes else empty_literal(name)})::{kind} AS {name}")
    return f"SELECT '{layer}' AS layer, key, {', '.join(columns)}, source_id, duplicate, geom FROM scenery.{layer}"


def _cursor(connection: Connection) -> psycopg.Cursor[Any]:
    return psycopg.Cursor(driver_of(connection))


class _PostgisLoader(TableLoader):
    """The first large load of a table sets its indexes aside, since building them afterwards is far quicker."""

    def __init__(self, connection: Connection, table: Table) -> None:
        super().__init__(connection, table)
        self._index_definitions: list[str] = []

    def _insert(
        self, target: str, fids: range, columns: Mapping[str, Iterable[Any]], wkb: list[bytes], boxes: Floats
    ) -> None:
        # Readers must wait for a table without its indexes, so one that had rows keeps them.
        if self.first_fid == 1 and fids.start <= _ROWS_TO_INDEX_AFTERWARDS < fids.stop:
            self._take_indexes()
        # In binary, a geometry is its WKB; it takes the column's SRID.
        types = [self.table.c[name].type.compile(self.connection.dialect).lower() for name in ("fid", *columns)]
        values = (
            [value if value == value else None for value in column] if kind == "double precision" else column
            for kind, column in zip(types[1:], columns.values(), strict=True)
        )
        with _cursor(self.connection).copy(f"COPY {target} FROM STDIN (FORMAT BINARY)".encode()) as copy:
            copy.set_types([*types, "bytea"])
            for row in zip(fids, *values, wkb, strict=True):
                copy.write_row(row)

    def _take_indexes(self) -> None:
        listing = f"""SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
            WHERE indrelid = '{_NAMESPACE}.{self.table.name}'::regclass AND NOT indisunique"""
        for name, definition in _cursor(self.connection).execute(listing.encode()).fetchall():
            if name in {index.name for index in self.table.indexes} | {f"idx_{self.table.name}_geom"}:
                self.connection.exec_driver_sql(f"DROP INDEX {name}")
                self._index_definitions.append(definition)

    def finish_loading(self) -> None:
        for definition in self._index_definitions:
            self.connection.exec_driver_sql(definition)
        # The planner needs statistics at once, where autovacuum would gather them within a minute.
        if self.next_fid > self.first_fid * _GROWTH_TO_ANALYSE:
            columns = ", ".join(name for name in ("source_id", "duplicate", "key", "geom") if name in self.table.c)
            self.connection.exec_driver_sql("SET LOCAL default_statistics_target = 10")  # rough ones will do till then
            self.connection.exec_driver_sql(f"ANALYZE {self.table.name} ({columns})")

    def close(self) -> None:
        """Nothing was set aside."""
