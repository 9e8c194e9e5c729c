"""The model's values as column values that both databases hand back unchanged."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from scenery_build.geometry.grid import Box
from scenery_build.model.rasters import Lattice
from scenery_build.model.sources import Source, SourceKind

SOURCE_COLUMNS = ("kind", "name", "fingerprint", "credit", "priority", "legend", "extent")
RECORD_COLUMNS = ("ident", "name", "lon", "lat", "west", "south", "east", "north", "document")


def storable_texts(texts: Sequence[str]) -> Sequence[str]:
    """PostgreSQL takes no NUL, and neither database the stray bytes of a name that is not UTF-8."""
    joined = "".join(texts)
    return texts if _storable(joined) == joined else list(map(_storable, texts))


def _storable(text: str) -> str:
    return text.replace("\0", "\ufffd").encode(errors="backslashreplace").decode()


def source_row(source: Source) -> dict[str, Any]:
    legend = {int(value): str(material) for value, material in sorted(source.legend.items())}
    extent = source.extent and [float(side) for side in source.extent]
    texts = storable_texts([str(source.kind), source.name, source.fingerprint, source.credit])
    documents = (msgspec.json.encode(value).decode() for value in (legend, extent))
    return dict(zip(SOURCE_COLUMNS, (*texts, int(source.priority), *documents), strict=True))


@lru_cache(maxsize=1024)
def source_of(kind: str, name: str, fingerprint: str, credit: str, priority: int, legend: str, extent: str) -> Source:
    sides = msgspec.json.decode(extent)
    classes = msgspec.json.decode(legend, type=dict[int, str])
    return Source(SourceKind(kind), name, fingerprint, credit, priority, classes, sides and Box(*sides))


def lattice_text(lattice: Lattice) -> str:
    return f"{int(lattice.per_lon_degree)} {int(lattice.per_lat_degree)} {lattice.offset:g}"


def lattice_of(text: str) -> Lattice:
    per_lon_degree, per_lat_degree, offset = text.split()
    return Lattice(int(per_lon_degree), int(per_lat_degree), float(offset))
