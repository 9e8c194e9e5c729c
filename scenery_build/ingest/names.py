"""What a source is called in the store, and the fingerprint that tells whether it has changed."""

import functools
import os
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_128

from scenery_build.ingest.paths import InputFile
from scenery_build.runtime.files import reading
from scenery_build.settings.sources import IngestOptions

SEPARATOR = "@"


def source_name(file: InputFile, store_address: str) -> str:
    """The file's name and a digest of its path: one path is one source, and the path itself is not kept."""
    name = f"{file.name}{place_tag(file.path, store_address)}"
    return f"{name}-{_short_digest('/'.join(file.members))}" if file.members else name


def place_tag(path: Path, store_address: str) -> str:
    """A path under the store's folder counts from there, so a project can be moved or cloned as a whole."""
    # Links are not followed: `latest.osm.pbf` may point to a new file each night.
    place = Path(os.path.abspath(path))  # noqa: PTH100
    if "://" not in store_address and place.is_relative_to(folder := Path(os.path.abspath(store_address)).parent):  # noqa: PTH100
        place = place.relative_to(folder)
    return SEPARATOR + _short_digest(place.as_posix())


def file_name(source: str) -> str:
    """A source's name without its `place_tag`."""
    return source.rpartition(SEPARATOR)[0] or source


def tag_of(source: str) -> str:
    """The `place_tag` in a source's name."""
    return source[len(file_name(source)) :].partition("-")[0]


class Fingerprints:
    """Of files' bytes, together with the options, the table that they name and the code that reads them."""

    def __init__(self, options: IngestOptions, table: object, code_digest: str) -> None:
        plain = msgspec.structs.replace(options, rules=None, legend=None, name=None)
        self._settings = msgspec.json.encode([code_digest, plain, table])
        # An archive is read once, however many sources it holds.
        self._digest_of = functools.cache(_file_digest)

    def of(self, files: tuple[InputFile, ...], priority: int) -> str:
        """Raises InputError if one cannot be read."""
        digest = xxh3_128(b"%d%b" % (priority, self._settings))
        for file in files:
            for part in (file, *file.sidecars):
                digest.update(os.fsencode(part.name) + self._digest_of(part.path))
        return digest.hexdigest()


def _file_digest(path: Path) -> bytes:
    digest = xxh3_128()
    with reading(path), path.open("rb") as stream:
        while chunk := stream.read(2**20):
            digest.update(chunk)
    return digest.digest()


def _short_digest(text: str) -> str:
    return xxh3_64_hexdigest(os.fsencode(text))[:8]
