"""Keeps ingested sources and derived pieces, in a GeoPackage or in PostGIS. It holds no geometry logic."""

from os import PathLike, fspath
from pathlib import Path

from scenery_build.store.address import server_address
from scenery_build.store.database import Database
from scenery_build.store.store import Store
from scenery_build.store.upgrade import prepare
from scenery_build.store.writer import SourceWriter

__all__ = ["SourceWriter", "Store", "open_store"]


def open_store(address: str | PathLike[str], *, create: bool = False, read_only: bool = False) -> Store:
    """`address` is a file's path or a postgresql:// URL. Raises StoreError if no store is there, unless `create`.

    An older store is upgraded. With `read_only` it is left as it is, and only its sources and coverage may be read.
    """
    database: Database
    if server := server_address(fspath(address)):
        from scenery_build.store.postgis import PostGIS

        database = PostGIS(server)
    else:
        from scenery_build.store.geopackage import GeoPackage

        database = GeoPackage(Path(address), create=create)
    try:
        prepare(database, create=create, read_only=read_only)
    except BaseException:
        database.close()
        raise
    return Store(database)
