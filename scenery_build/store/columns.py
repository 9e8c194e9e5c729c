"""The model's values as column values that both databases hand back unchanged."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from scenery_build.geometry.grid import Box
from scenery_build.model.rasters import Lattice
from scenery_build.model.sources import Source, SourceKind

SOURCE_COLUMNS = (
    "kind",
    "name",
    "fingerprint",
    "credit",
    "priority",
    "legend",
    "extent",
    "samples_digest",
    "from_version_1",
)
RECORD_COLUMNS = ("ident", "name", "lon", "lat", "west", "south", "east", "north", "document")


def storable_texts(texts: Sequence[str]) -> Sequence[str]:
    """PostgreSQL takes no NUL, and neither database the stray bytes of a name that is not UTF-8."""
    joined = "".join(texts)
    return texts if _storable(joined) == joined else list(map(_storable, texts))


def _storable(text: str) -> str:
    return text.replace("\0", "\ufffd").encode(errors="backslashreplace").decode()


def source_row(source: Source) -> dict[str, Any]:
    """Its values, by column."""
    legend = {int(value): str(material) for value, material in sorted(source.legend.items())}
    extent = source.extent and [float(side) for side in source.extent]
    texts = storable_texts([str(source.kind), source.name, source.fingerprint, source.credit])
    documents = (msgspec.json.encode(value).decode() for value in (legend, extent))
    values = *texts, int(source.priority), *documents, source.samples_digest, source.from_version_1
    return dict(zip(SOURCE_COLUMNS, values, strict=True))


@lru_cache(maxsize=1024)
def source_of(*row: Any) -> Source:
    """From the values of SOURCE_COLUMNS. A store of version 1 lacks the last two."""
    kind, name, fingerprint, credit, priority, legend, extent, *added = row
    samples_digest, from_version_1 = added or (0, True)
    sides, classes = msgspec.json.decode(extent), msgspec.json.decode(legend, type=dict[int, str])
    box = sides and Box(*sides)
    return Source(
        SourceKind(kind), name, fingerprint, credit, priority, classes, box, samples_digest, bool(from_version_1)
    )


def lattice_text(lattice: Lattice) -> str:
    """Such as "3600 3600 0.5"."""
    return f"{int(lattice.per_lon_degree)} {int(lattice.per_lat_degree)} {lattice.offset:g}"


def lattice_of(text: str) -> Lattice:
    """The inverse of `lattice_text`."""
    per_lon_degree, per_lat_degree, offset = text.split()
    return Lattice(int(per_lon_degree), int(per_lat_degree), float(offset))
