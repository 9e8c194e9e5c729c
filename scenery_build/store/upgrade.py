"""Brings a store's tables up to the schema, within one transaction. A new store is one that lacks them all."""

import logging

from sqlalchemy import Connection, delete, insert, select
from sqlalchemy.schema import CreateColumn

from scenery_build.errors import StoreError
from scenery_build.store.database import Database
from scenery_build.store.schema import LAYER_TOPICS, SPATIAL_TOPICS, VERSION

log = logging.getLogger(__name__)


def prepare(database: Database, *, create: bool, read_only: bool) -> None:
    """Checks that this is a store that we can use, and makes or upgrades it unless it is only to be read."""
    with database.connection() as connection:
        if not database.exists(connection):
            if not create:
                raise database.missing()
            database.before_creating(connection)
        elif _recorded(database, connection).get("layout") == database.schema.layout or read_only:
            return
    with database.transaction() as connection:
        if not database.exists(connection):  # another run may have been first
            database.create_container(connection)
            recorded: dict[str, object] = {"version": VERSION}
        else:
            recorded = _recorded(database, connection)
        if recorded.get("layout") != database.schema.layout:
            _upgrade(database, connection, recorded)
    if recorded["version"] == 1:
        database.release_space()


def _recorded(database: Database, connection: Connection) -> dict[str, object]:
    """The row of `store_version`, whichever columns it has."""
    row = connection.execute(select("*").select_from(database.schema.version)).mappings().first()
    version = row["version"] if row else 0
    if not (row and 1 <= version <= VERSION):
        remedy = "Upgrade scenery-build" if version > VERSION else "Ingest the sources into a new store"
        raise StoreError(
            f"{database.label} is a store of version {version}, and this program reads {VERSION}. {remedy}."
        )
    return dict(row)


def _upgrade(database: Database, connection: Connection, recorded: dict[str, object]) -> None:
    schema = database.schema
    if recorded["version"] == 1:
        _migrate_from_version_1(database, connection)
    present = database.table_names(connection)
    spatial = SPATIAL_TOPICS & present if database.makes_tables_when_filled else SPATIAL_TOPICS
    for table in (*schema.metadata.sorted_tables, *map(schema.spatial, sorted(spatial))):
        if table.name not in present:
            table.create(connection)
            continue
        columns = _column_names(connection, table.name)
        for column in table.columns:
            if column.name not in columns:
                definition = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
    database.install_views(connection)
    connection.execute(delete(schema.version))
    row = {"version": VERSION, "layout": schema.layout, "revision": recorded.get("revision", 0)}
    connection.execute(insert(schema.version), row)


def _migrate_from_version_1(database: Database, connection: Connection) -> None:
    """There, every layer had the same attributes, and `off_ground` on an area meant that it was covered."""
    log.info("Migrating %s to version %d. If this is interrupted, it stays as it was.", database.label, VERSION)
    connection.execute(delete(database.schema.result))  # no other version of the program would use them
    for raster in database.schema.rasters.values():
        database.repack_rasters(connection, raster)
    for name in sorted(LAYER_TOPICS & database.table_names(connection)):
        table = database.schema.spatial(name)
        if "covered" in table.c and "off_ground" not in table.c:
            connection.exec_driver_sql(f"ALTER TABLE {name} RENAME COLUMN off_ground TO covered")
        database.redefine_layer(connection, table, _column_names(connection, name))


def _column_names(connection: Connection, table: str) -> set[str]:
    with connection.exec_driver_sql(f"SELECT * FROM {table} LIMIT 0") as result:
        return set(result.keys())
