"""The embedded store: one SQLite file that follows OGC GeoPackage 1.3."""

import logging
import os
import sqlite3
import struct
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Integer, LargeBinary, Table, func, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import UserDefinedType

from scenery_build.errors import StoreError
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.model.rasters import Block
from scenery_build.runtime.files import shipped
from scenery_build.store.database import WAITING, Database, TableLoader, driver_of
from scenery_build.store.raster_blob import decode_blob, encode_blob
from scenery_build.store.rtree import RTree
from scenery_build.store.schema import WGS84_SRID, StoreSchema

log = logging.getLogger(__name__)

# Magic, version, flags (little-endian, no envelope) and SRID. WKB follows.
_GEOMETRY_HEADER = struct.pack("<2sBBi", b"GP", 0, 1, WGS84_SRID)
# Readers wait only while another connection recovers or closes the log. Ctrl-C cannot interrupt this wait.
_BUSY_TIMEOUT_S = 5
_MAX_PARAMETERS = 999  # of a statement, in older versions of SQLite
# With a write-ahead log, NORMAL can lose the last commits to a power cut but cannot corrupt the file.
_SESSION = f"""PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;
    PRAGMA cache_size = -{16 * 2**10}; PRAGMA journal_size_limit = {64 * 2**20}"""


class _GeoPackageGeometry(UserDefinedType[bytes]):
    """Reads as WKB."""

    cache_ok = True

    def get_col_spec(self, **kw: Any) -> str:
        return "GEOMETRY"

    def column_expression(self, colexpr: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return func.substr(colexpr, len(_GEOMETRY_HEADER) + 1)


@cache
def _schema() -> StoreSchema:
    return StoreSchema(_GeoPackageGeometry, LargeBinary())


class GeoPackage(Database):
    driver_error = sqlite3.Error
    remedy = "Check the free space, and that you may write to the file and its folder."
    makes_tables_when_filled = True  # each costs time at every opening, and is a layer in a GIS

    def __init__(self, path: Path, *, create: bool) -> None:
        self._path = path.absolute()
        self._mode = "rwc" if create else "rw"
        super().__init__(str(self._path), str(path), _schema(), "sqlite")
        try:
            if self._path.is_dir():
                raise self._foreign()
            if create:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            elif not self._path.exists():
                raise self.missing()
        except OSError as error:
            raise self._failure(error) from None

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self._path.as_uri()}?{self._access()}"
        connection = sqlite3.connect(uri, _BUSY_TIMEOUT_S, uri=True, check_same_thread=False)
        self._patiently(lambda: connection.executescript(_SESSION))
        return connection

    def _access(self) -> str:
        real = self._path.resolve()
        if not real.exists() or all(map(_is_writable, (real, real.parent))):
            return f"mode={self._mode}"
        # A reader needs the log's side files, which cannot be made here. Without them, nobody is writing.
        return "mode=ro" if real.with_name(f"{real.name}-wal").exists() else "mode=ro&immutable=1"

    def _failure(self, error: Exception) -> StoreError:
        if _error_code(error) == sqlite3.SQLITE_CORRUPT:
            return self._damaged(error)
        return self._foreign() if _error_code(error) == sqlite3.SQLITE_NOTADB else super()._failure(error)

    def _damaged(self, reason: object) -> StoreError:
        return StoreError(f"the store {self.label} is damaged: {reason}. Ingest the sources into a new one.")

    def table_names(self, connection: Connection) -> set[str]:
        rows = driver_of(connection).execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {name for (name,) in rows}

    def before_creating(self, connection: Connection) -> None:
        connection.exec_driver_sql("PRAGMA page_size = 8192")
        self._patiently(lambda: connection.exec_driver_sql("PRAGMA journal_mode = WAL").all())

    def create_container(self, connection: Connection) -> None:
        _run_all(connection, _script("container"))

    def redefine_layer(self, connection: Connection, table: Table, columns: set[str]) -> None:
        # SQLite cannot give a column a default, so the rows move to a new table.
        run, kept = connection.exec_driver_sql, ", ".join(sorted(columns.intersection(table.c.keys())))
        triggers = _take_triggers(connection, table)
        run(f"CREATE TEMP TABLE earlier AS SELECT {kept} FROM {table.name}")
        table.drop(connection)
        table.create(connection)
        run(f"INSERT INTO {table.name} ({kept}) SELECT {kept} FROM earlier")
        _run_all(connection, ["DROP TABLE earlier", *triggers])

    def install_views(self, connection: Connection) -> None:
        """A GeoPackage has none."""

    def _begin(self, connection: Connection) -> None:
        self._patiently(lambda: connection.exec_driver_sql("BEGIN IMMEDIATE"))

    def upsert_result(self, row: Mapping[str, Any]) -> None:
        with self.transaction() as connection:
            connection.execute(self._upsert, row)

    @cached_property
    def _upsert(self) -> Executable:
        return self._result_upsert(sqlite.insert)

    def _patiently(self, attempt: Callable[[], object]) -> None:
        started, told = time.monotonic(), False
        while True:
            try:
                attempt()
                return
            except (DBAPIError, sqlite3.Error) as error:
                if _error_code(getattr(error, "orig", error)) != sqlite3.SQLITE_BUSY:
                    raise
            if not told and time.monotonic() - started >= _BUSY_TIMEOUT_S:
                log.info(WAITING, self.label)
                told = True
            time.sleep(0.01)

    def loader(self, connection: Connection, table: Table) -> TableLoader:
        if table.name in self.table_names(connection):
            return _GeoPackageLoader(connection, table, _take_triggers(connection, table))
        table.create(connection)
        _run_all(connection, _script("spatial_table", table.name))
        return _GeoPackageLoader(connection, table, _script("triggers", table.name))

    def near_box(self, table: Table) -> ColumnElement[bool]:
        overlap = "maxx >= :w AND maxy >= :s AND minx <= :e AND miny <= :n"
        return table.c.fid.in_(text(f"SELECT id FROM rtree_{table.name}_geom WHERE {overlap}").columns(id=Integer))

    def encode_raster(self, block: Block, samples: Array) -> bytes:
        return encode_blob(samples)

    def decode_raster(self, raster: bytes) -> Array:
        try:
            return decode_blob(raster)
        except ValueError:
            raise self._damaged("a raster block cannot be read") from None

    def repack_rasters(self, connection: Connection, table: Table) -> None:
        run, last_id = connection.exec_driver_sql, -1
        while rows := run(f"SELECT id, rast FROM {table.name} WHERE id > ? ORDER BY id LIMIT 64", (last_id,)).all():
            blobs = [(encode_blob(self.decode_raster(raster)), number) for number, raster in rows]
            run(f"UPDATE {table.name} SET rast = ? WHERE id = ?", blobs)
            last_id = rows[-1].id

    def release_space(self) -> None:
        # With no room for a second copy, the free pages stay in the file and are used again.
        with self.connection() as connection, suppress(DBAPIError):
            connection.exec_driver_sql("VACUUM")


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _script(name: str, table: str = "") -> list[str]:
    return shipped(f"sql/geopackage/{name}.sql").read_text().format(table=table).removesuffix(";\n").split(";\n\n")


def _run_all(connection: Connection, statements: list[str]) -> None:
    # The driver runs one statement at a time; its `executescript` would commit.
    for statement in statements:
        driver_of(connection).execute(statement)


def _take_triggers(connection: Connection, table: Table) -> list[str]:
    """Drops a table's triggers, and returns their definitions."""
    listing = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    triggers = connection.exec_driver_sql(listing, (table.name,)).all()
    for name, _ in triggers:
        connection.exec_driver_sql(f"DROP TRIGGER {connection.dialect.identifier_preparer.quote(name)}")
    return [definition for _, definition in triggers]


def _error_code(error: Exception) -> int:
    code: int = getattr(error, "sqlite_errorcode", 0)
    return code & 0xFF


class _GeoPackageLoader(TableLoader):
    """The table has no triggers until it closes: they index one row at a time, with functions that only GDAL has."""

    def __init__(self, connection: Connection, table: Table, triggers: list[str]) -> None:
        super().__init__(connection, table)
        self._triggers = triggers
        self._index = RTree(connection, table.name)

    def delete(self, source_id: int) -> None:
        self._index.delete(source_id)
        super().delete(source_id)

    def _insert(
        self, target: str, fids: range, columns: Mapping[str, Iterable[Any]], wkb: list[bytes], boxes: Floats
    ) -> None:
        # The driver is slow to bind None and bytes, so NaN is left for SQLite to store as NULL.
        rows = zip(fids, *columns.values(), map(bytearray(_GEOMETRY_HEADER).__add__, wkb), strict=True)
        width = len(columns) + 2
        marks, at_once = f"({', '.join('?' * width)})", _MAX_PARAMETERS // width
        # Many rows to a statement go in faster. OR FAIL spares it a journal: any error undoes the whole transaction.
        for size, count in ((at_once, len(fids) // at_once), (1, len(fids) % at_once)):
            if count:
                statement = f"INSERT OR FAIL INTO {target} VALUES {', '.join([marks] * size)}"
                values = (tuple(chain.from_iterable(islice(rows, size))) for _ in range(count))
                driver_of(self.connection).executemany(statement, values)
        self._index.add(fids, boxes)

    def finish_loading(self) -> None:
        self._index.finish()

    def close(self) -> None:
        _run_all(self.connection, self._triggers)
