"""What both kinds of store share: connections, transactions and errors."""

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlalchemy import ColumnElement, Connection, Executable, QueuePool, Table, create_engine
from sqlalchemy.exc import DBAPIError

from scenery_build.errors import StoreError
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.model.rasters import Block
from scenery_build.store.schema import StoreSchema

WAITING = "Waiting for another run that is writing to %s"


def driver_of(connection: Connection) -> Any:
    """The driver's own connection, for what SQLAlchemy does not offer: streamed rows, COPY and scripts."""
    return connection.connection.driver_connection


class TableLoader(ABC):
    """Changes one spatial table and its index, within a transaction."""

    def __init__(self, connection: Connection, table: Table) -> None:
        self.connection = connection
        self.table = table
        self.first_fid: int = (connection.exec_driver_sql(f"SELECT max(fid) FROM {table.name}").scalar() or 0) + 1
        self.next_fid = self.first_fid

    def delete(self, source_id: int) -> None:
        """All of a source's rows."""
        self.connection.execute(self.table.delete().where(self.table.c.source_id == source_id))

    def append(self, columns: Mapping[str, Iterable[Any]], wkb: list[bytes], boxes: Floats) -> None:
        """`columns` are by name, without fid and geom, and one left out takes its default. `boxes` are (n, 4)."""
        fids = range(self.next_fid, self.next_fid + len(wkb))
        self.next_fid = fids.stop
        names = ", ".join(f'"{name}"' for name in ("fid", *columns, "geom"))
        self._insert(f"{self.table.name} ({names})", fids, columns, wkb, boxes)

    @abstractmethod
    def _insert(
        self, target: str, fids: range, columns: Mapping[str, Iterable[Any]], wkb: list[bytes], boxes: Floats
    ) -> None: ...

    @abstractmethod
    def finish_loading(self) -> None:
        """Readies the indexes for queries."""

    @abstractmethod
    def close(self) -> None:
        """Until then, any column but the geometry may be updated."""


class Database(ABC):
    """Its connections are pooled, so threads may share it, and are closed before a fork, so children may too."""

    driver_error: ClassVar[type[Exception]]
    remedy: ClassVar[str]
    makes_tables_when_filled: ClassVar[bool]  # those of layers and records; if not, a store has them all

    def __init__(self, address: str, label: str, schema: StoreSchema, dialect: str) -> None:
        self.address = address
        self.label = label
        self.schema = schema
        self._known_tables: set[str] = set()
        self._engine = create_engine(
            f"{dialect}://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            pool_reset_on_return=None,
            isolation_level="AUTOCOMMIT",
        )
        _OPEN.add(self)

    def close(self) -> None:
        """Closes the connections that lie idle. It can still be used."""
        self._engine.pool.dispose()

    def exists(self, connection: Connection) -> bool:
        """Raises StoreError if something else is in the store's place."""
        names = self.table_names(connection)
        if names and self.schema.version.name not in names:
            raise self._foreign()
        return bool(names)

    def with_tables(self, topics: set[str]) -> set[str]:
        """Those of these layers or kinds of record that can be queried. The others have never had a row."""
        if not self.makes_tables_when_filled:
            return topics
        if not topics <= self._known_tables:
            with self.connection() as connection:
                self._known_tables = self.table_names(connection)
        return topics & self._known_tables

    def rows(self, statement: Executable, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        """Runs a statement that is safe to repeat: a server may have dropped the connection while it lay idle."""
        with self.connection() as connection:
            try:
                result = connection.execute(statement, parameters)
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                connection.rollback()
                result = connection.execute(statement, parameters)
            with result:  # the driver's plain tuples come twice as fast as SQLAlchemy's rows
                return list(result.cursor.fetchall()) if result.returns_rows else []

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing, and one at a time on each store."""
        with self.connection() as connection:
            try:
                self._begin(connection)
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                connection.invalidate()  # closing rolls back in any state, even in the middle of a COPY
                raise

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """One from the pool, whose errors come out as StoreError."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (DBAPIError, self.driver_error) as error:
            raise self._failure(getattr(error, "orig", error)) from None

    def _failure(self, error: Exception) -> StoreError:
        reason = str(error).partition("\n")[0].rstrip(".")
        return StoreError(f"cannot use the store {self.label}: {reason}. {self.remedy}")

    def missing(self) -> StoreError:
        """The error for when there is no store."""
        return StoreError(f"there is no store at {self.label}. Run `scenery-build ingest` first, or name it with --db.")

    def _foreign(self) -> StoreError:
        return StoreError(f"{self.label} holds something other than a scenery store. Name another with --db.")

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def table_names(self, connection: Connection) -> set[str]:
        """Of all the tables in the store's place."""

    @abstractmethod
    def before_creating(self, connection: Connection) -> None:
        """Does what cannot be done within a transaction."""

    @abstractmethod
    def create_container(self, connection: Connection) -> None:
        """Makes what the tables need around them."""

    @abstractmethod
    def redefine_layer(self, connection: Connection, table: Table, columns: set[str]) -> None:
        """Sees to it that rows can be added to a table with these columns without naming any attribute."""

    @abstractmethod
    def repack_rasters(self, connection: Connection, table: Table) -> None:
        """Compresses the blocks that version 1 wrote."""

    @abstractmethod
    def release_space(self) -> None:
        """Gives back to the disk what a migration has freed. It is not within a transaction."""

    @abstractmethod
    def install_views(self, connection: Connection) -> None:
        """Makes or renews what is there only for users' own SQL."""

    @abstractmethod
    def _begin(self, connection: Connection) -> None:
        """Starts a transaction, waiting for as long as another run has one."""

    @abstractmethod
    def upsert_result(self, row: Mapping[str, Any]) -> None:
        """Adds or replaces one row of `piece`, in a transaction of its own."""

    @abstractmethod
    def loader(self, connection: Connection, table: Table) -> TableLoader:
        """For one spatial table, within a transaction."""

    @abstractmethod
    def near_box(self, table: Table) -> ColumnElement[bool]:
        """Uses the spatial index on the parameters w, s, e and n. The index is float32, so it may pass a few more."""

    @abstractmethod
    def encode_raster(self, block: Block, samples: Array) -> bytes:
        """`samples` is the block's values, narrowed."""

    @abstractmethod
    def decode_raster(self, raster: bytes) -> Array:
        """A block's samples, south row first; of shape (1, 1) if they are all alike."""

    def _result_upsert(self, dialect_insert: Callable[[Table], Any]) -> Executable:
        statement = dialect_insert(self.schema.result)
        upsert: Executable = statement.on_conflict_do_update(
            index_elements=self.schema.result.primary_key,
            set_={name: statement.excluded[name] for name in ("stamp", "payload")},
        )
        return upsert


_OPEN: weakref.WeakSet[Database] = weakref.WeakSet()


def _close_before_fork() -> None:
    """A child would share a server's socket, or believe that it held the parent's SQLite file locks."""
    for database in list(_OPEN):
        database.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_before_fork)
