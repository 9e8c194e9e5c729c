"""`vpb/`: World Scenery 3.0. Each bucket writes the tiles within it, and each degree's coarser ones are a product."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from scenery_build.formats.ws3.layout import BUCKET_LEVEL, TileId
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket, Cell
from scenery_build.model.inputs import Inputs
from scenery_build.outputs.writer import EncodedBucket, OutputWriter, Product, QuadContents


class Ws3Writer(OutputWriter):
    stages = ("mesh", "line_lists")

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        from scenery_build.formats.ws3.overlays import encode_line_list
        from scenery_build.ws3.sample import sample_squares
        from scenery_build.ws3.tree import square_files

        files = dict(file for square in sample_squares(results["mesh"]) for file in square_files(square))
        for lines in results["line_lists"] or ():
            files[f"{bucket.folder}/{lines.file_name(bucket)}"] = encode_line_list(lines)
        return EncodedBucket(files)

    def products(self, contents: QuadContents) -> Iterator[Product]:
        by_cell: dict[Cell, dict[int, str]] = defaultdict(dict)
        for number, fingerprint in contents.buckets.items():
            by_cell[Bucket.from_index(number).cell][number] = fingerprint
        for cell, buckets in by_cell.items():
            yield Product(cell.name, buckets, partial(_cell_files, contents.out, list(buckets)))


def _cell_files(out: Path, buckets: list[int], _inputs: Inputs) -> dict[str, bytes]:
    """A polar cell is several degrees wide."""
    from scenery_build.formats.ws3.read import read_tiles
    from scenery_build.ws3.tree import degree_files

    by_degree = defaultdict(list)
    for bucket in map(Bucket.from_index, buckets):
        for number in range(round(bucket.width_deg / BUCKET_HEIGHT_DEG)):
            square = TileId.at(BUCKET_LEVEL, bucket.west + number * BUCKET_HEIGHT_DEG, bucket.south)
            if (out / square.children_path).exists():
                by_degree[square.root].append(square)
    files: dict[str, bytes] = {}
    for squares in by_degree.values():
        files |= degree_files(squares, lambda square: read_tiles(out / square.children_path, square.root))
    return files


WRITER = Ws3Writer()
