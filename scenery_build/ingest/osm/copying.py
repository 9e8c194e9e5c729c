"""Copies OSM objects from one file to another, within osmium."""

import ctypes
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import osmium
from osmium.osm import osm_entity_bits


def copy_objects(
    source: Any, entities: osm_entity_bits, handlers: Iterable[Any], target: Path, form: str, thread_count: int = 1
) -> None:
    """Those in an osmium file or buffer that pass the handlers. `form` is osmium's name of a format, with options."""
    threads = osmium.io.ThreadPool(thread_count)
    writer = osmium.SimpleWriter(osmium.io.File(str(target), form), thread_pool=threads)
    try:
        with osmium.io.Reader(source, entities, thread_pool=threads) as reader:
            osmium.apply(reader, *handlers, writer)
        writer.close()
    except BaseException:
        with suppress(RuntimeError, osmium.InvalidLocationError):
            writer.close()
        # A writer that has failed, as on a full disk, aborts the process when it is freed. So it never is.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
        raise
