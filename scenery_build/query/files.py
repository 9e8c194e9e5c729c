"""The quad files behind a `Scenery`, and what is kept from them between questions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.quad.chunks import Chunks
from scenery_build.formats.quad.layout import FOLDER
from scenery_build.formats.quad.reader import QuadFile
from scenery_build.formats.quad.tile import Tile
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.query.bounds import Bounds, boxes_of, overlapping, reach_of

if TYPE_CHECKING:
    from scenery_build.query.surface import TileSurface

# Each open file holds a descriptor, and each surface up to a few megabytes.
_OPEN_FILES = 32
_KEPT_SURFACES = 64


class QuadFiles:
    """Opens each file when it is first needed, and keeps the latest files, surfaces and places."""

    def __init__(self, sources: dict[Quad, Path | QuadFile]) -> None:
        self.quads = tuple(sorted(sources))
        # None of these refers to `self`, so the files are released as soon as it is.
        self.file = file = lru_cache(_OPEN_FILES)(lambda quad: _opened(quad, sources[quad]))
        self.surface = lru_cache(_KEPT_SURFACES)(
            lambda bucket: _surface(file(quad), bucket) if (quad := bucket.cell.quad) in sources else None
        )
        self.airports = cache(lambda quad: file(quad).chunks.document("APTS", list[Airport]))
        self.navaids = cache(lambda quad: file(quad).chunks.document("NAVS", list[Navaid]))

    @classmethod
    def of_file(cls, path: Path) -> "QuadFiles":
        """Open one quad file now. Raises InputError if it cannot be used."""
        file = QuadFile.open(path)
        return cls({file.quad: file})

    @classmethod
    def of_folder(cls, folder: Path) -> "QuadFiles":
        """Also takes the folder of quad files itself, or one of them."""
        if folder.is_file():
            return cls.of_file(folder)
        if not folder.is_dir():
            raise InputError(f"there is no folder {folder}. Give the one that `scenery-build tile` wrote.")
        sources: dict[Quad, Path | QuadFile] = {}
        for path in (folder / FOLDER if (folder / FOLDER).is_dir() else folder).glob("*.quad"):
            with suppress(ValueError):
                sources[Quad.named(path.stem)] = path
        if not sources:
            raise InputError(
                f"{folder} has no quad files such as {FOLDER}/w160n20.quad. "
                "Write them with `scenery-build tile`, without `--format btg`."
            )
        return cls(sources)

    def within(self, bounds: Bounds) -> Iterator[QuadFile]:
        """The files that can hold anything in the bounds."""
        extents = np.array([reach_of(quad) for quad in self.quads])
        for quad, inside in zip(self.quads, overlapping(extents, boxes_of(bounds)), strict=True):
            if inside:
                yield self.file(quad)

    def buckets(self, bounds: Bounds) -> Iterator[Bucket]:
        """Yield the stored buckets that share area with the bounds."""
        for file in self.within(bounds):
            boxes = file.boxes
            yield from map(Bucket._make, boxes[overlapping(boxes, boxes_of(bounds)), :2].tolist())

    def bucket_chunks(self, bucket: Bucket) -> Chunks:
        """Return a bucket's chunks. Raises KeyError if it is not stored."""
        return self.file(bucket.cell.quad).bucket_chunks(bucket)

    def tile(self, bucket: Bucket) -> Tile:
        """Return a bucket's arrays. Raises KeyError if it is not stored."""
        return Tile(bucket, self.bucket_chunks(bucket))


def _opened(quad: Quad, source: Path | QuadFile) -> QuadFile:
    file = QuadFile.open(source) if isinstance(source, Path) else source
    if file.quad != quad:
        raise InputError(f"{file.place} holds {file.quad.name}. Rename it to {file.quad.name}.quad.")
    return file


def _surface(file: QuadFile, bucket: Bucket) -> "TileSurface | None":
    if bucket not in file:
        return None
    from scenery_build.query.surface import TileSurface  # Other questions do without numba.

    return TileSurface(Tile(bucket, file.bucket_chunks(bucket)))
