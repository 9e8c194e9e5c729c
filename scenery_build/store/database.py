"""What both kinds of store share: connections, transactions, errors and the version check."""

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlalchemy import ColumnElement, Connection, Executable, QueuePool, Table, create_engine, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from scenery_build.errors import StoreError
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.model.rasters import Block
from scenery_build.store.schema import VERSION, Schema

WAITING = "Waiting for another run that is writing to %s"


def driver_of(connection: Connection) -> Any:
    """The driver's own connection, for what SQLAlchemy does not offer: streamed rows, COPY and scripts."""
    return connection.connection.driver_connection


class Loader(ABC):
    """Changes one spatial table and its index, within a transaction."""

    def __init__(self, connection: Connection, table: Table) -> None:
        self.connection = connection
        self.table = table
        self.first_fid: int = (connection.exec_driver_sql(f"SELECT max(fid) FROM {table.name}").scalar() or 0) + 1
        self.next_fid = self.first_fid

    def delete(self, source_id: int) -> None:
        self.connection.execute(self.table.delete().where(self.table.c.source_id == source_id))

    def append(self, columns: Sequence[Iterable[Any]], wkb: list[bytes], boxes: Floats) -> None:
        """`columns` are those between fid and geom, in the table's order; `boxes` are (n, 4) bounds."""
        fids = range(self.next_fid, self.next_fid + len(wkb))
        self.next_fid = fids.stop
        self._insert(fids, columns, wkb, boxes)

    @abstractmethod
    def _insert(self, fids: range, columns: Sequence[Iterable[Any]], wkb: list[bytes], boxes: Floats) -> None: ...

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

    def __init__(self, address: str, label: str, schema: Schema, dialect: str) -> None:
        self.address = address
        self.label = label
        self.schema = schema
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
        self._engine.dispose()

    def prepare(self, *, create: bool) -> None:
        """Checks that this is a store that we can read, after making one if asked."""
        with self._connection() as connection:
            exists = self._exists(connection)
            if create and not exists:
                self._before_creating(connection)
        if not exists:
            if not create:
                raise self._missing()
            with self.transaction() as connection:
                if not self._exists(connection):  # another run may have been first
                    self._create(connection)
                    connection.execute(insert(self.schema.version).values(version=VERSION))
        version = max((row[0] for row in self.rows(select(self.schema.version))), default=0)
        if version != VERSION:
            remedy = "Upgrade scenery-build" if version > VERSION else "Ingest the sources into a new store"
            raise StoreError(
                f"{self.label} is a store of version {version}, and this program reads {VERSION}. {remedy}."
            )
        with self._connection() as connection:
            complete = inspect(connection).has_table(self.schema.revision.name)
        if not complete:
            with self.transaction() as connection:
                self.schema.revision.create(connection, checkfirst=True)

    def rows(self, statement: Executable, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        """Runs a statement that is safe to repeat: a server may have dropped the connection while it lay idle."""
        with self._connection() as connection:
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
        with self._connection() as connection:
            try:
                self._begin(connection)
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                connection.invalidate()  # closing rolls back in any state, even in the middle of a COPY
                raise

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (DBAPIError, self.driver_error) as error:
            raise self._failure(getattr(error, "orig", error)) from None

    def _failure(self, error: Exception) -> StoreError:
        reason = str(error).partition("\n")[0].rstrip(".")
        return StoreError(f"cannot use the store {self.label}: {reason}. {self.remedy}")

    def _missing(self) -> StoreError:
        return StoreError(f"there is no store at {self.label}. Run `scenery-build ingest` first, or name it with --db.")

    def _foreign(self) -> StoreError:
        return StoreError(f"{self.label} holds something other than a scenery store. Name another with --db.")

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _exists(self, connection: Connection) -> bool:
        """Raises StoreError if something else is in the store's place."""

    @abstractmethod
    def _before_creating(self, connection: Connection) -> None: ...

    @abstractmethod
    def _create(self, connection: Connection) -> None: ...

    @abstractmethod
    def _begin(self, connection: Connection) -> None:
        """Starts a transaction, waiting for as long as another run has one."""

    @abstractmethod
    def upsert_piece(self, row: Mapping[str, Any]) -> None: ...

    @abstractmethod
    def loader(self, connection: Connection, table: Table) -> Loader: ...

    @abstractmethod
    def near_box(self, table: Table) -> ColumnElement[bool]:
        """Uses the spatial index on the parameters w, s, e and n. The index is float32, so it may pass a few more."""

    @abstractmethod
    def encode_raster(self, block: Block, samples: Array) -> bytes:
        """`samples` is the block's values, narrowed."""

    @abstractmethod
    def decode_raster(self, raster: bytes) -> Array: ...

    def _piece_upsert(self, dialect_insert: Callable[[Table], Any]) -> Executable:
        statement = dialect_insert(self.schema.piece)
        upsert: Executable = statement.on_conflict_do_update(
            index_elements=self.schema.piece.primary_key,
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
