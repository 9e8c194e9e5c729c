"""What every output format implements."""

import importlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.inputs import Inputs
from scenery_build.outputs import FORMATS
from scenery_build.settings.build import BuildSettings

# A file's bytes; or, if it is too large to hold, a function that writes it atomically at a path.
FileContent = bytes | Callable[[Path], None]


class EncodedBucket(NamedTuple):
    files: dict[str, bytes]  # by path from the folder's root, in the order of writing
    part: bytes = b""  # its share of a file that the whole quad has in common


@dataclass(frozen=True)
class QuadContents:
    """A quad whose buckets are written, as one writer sees it."""

    quad: Quad
    out: Path
    settings: BuildSettings
    credits: list[str]
    buckets: dict[int, str]  # those that this writer has, by number, each with its fingerprint
    part: Callable[[Bucket], bytes | memoryview]
    grounds: list[tuple[float, float, float]]  # at airports and navaids: longitude, latitude and metres
    our_files: frozenset[str]  # of the quad's products so far; any other file that exists is someone else's


class Product(NamedTuple):
    """Files that belong to no one bucket."""

    name: str  # among this writer's in the quad
    values: object  # all that it depends on, but for the writer's code and settings and what `make` reads
    make: Callable[[Inputs], Mapping[str, FileContent]]


class OutputWriter:
    """A run with nothing to do imports every writer, so each imports what is slow within its methods."""

    stages: tuple[str, ...] = ()  # the bucket stages whose results it takes
    settings: ClassVar[tuple[str, ...]] = ()  # the fields of BuildSettings that its products depend on
    has_parts: ClassVar[bool] = False

    def beside(self, writers: Collection[str]) -> "OutputWriter":
        """Itself as it writes in a folder that has these writers. Its attributes are part of its fingerprint."""
        return self

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        """In a worker. A stage that is switched off, or has nothing in this bucket, has None for a result."""
        return EncodedBucket({})

    def stored_parts(self, out: Path, quad: Quad) -> Mapping[Bucket, bytes | memoryview]:
        """The parts that an earlier run put in a product. Raises InputError, as may a look-up, if that is damaged."""
        return {}

    def products(self, contents: QuadContents) -> Iterable[Product]:
        """All that the quad is to have. One that it had, and that is not among them, is removed."""
        return ()


WRITER_NAMES = tuple(dict.fromkeys(name for names in FORMATS.values() for name in names))


def writer_module(name: str) -> str:
    """The full name of the module that holds a writer."""
    return f"{__package__}.{name}"


@cache
def writer_named(name: str) -> OutputWriter:
    """Imports it at the first call."""
    writer: OutputWriter = importlib.import_module(writer_module(name)).WRITER
    return writer


def writers_of(formats: Iterable[str]) -> tuple[str, ...]:
    """Their names, in a fixed order."""
    wanted = {name for format_name in formats for name in FORMATS[format_name]}
    return tuple(name for name in WRITER_NAMES if name in wanted)
