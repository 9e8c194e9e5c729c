"""`Quads/`: one indexed file for each quad, which queries and previews read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scenery_build.formats.quad import encode_bucket, stored_buckets, write_quad
from scenery_build.formats.quad.layout import quad_path
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.inputs import Inputs
from scenery_build.outputs.places import places_of_quad
from scenery_build.outputs.writer import EncodedBucket, FileContent, OutputWriter, Product, QuadContents


class QuadWriter(OutputWriter):
    stages = ("mesh", "paths", "objects")
    settings = ("airports",)
    has_parts = True

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        mesh = replace(results["mesh"], paths=results["paths"] or ())
        return EncodedBucket({}, encode_bucket(mesh, results["objects"]))

    def stored_parts(self, out: Path, quad: Quad) -> Mapping[Bucket, memoryview]:
        return stored_buckets(quad_path(out, quad))

    def products(self, contents: QuadContents) -> Iterator[Product]:
        def make(inputs: Inputs) -> dict[str, FileContent]:
            quad, (airports, navaids) = contents.quad, places_of_quad(inputs, contents.quad)
            parts = ((bucket, contents.part(bucket)) for bucket in map(Bucket.from_index, contents.buckets))
            return {
                quad_path(Path(), quad).as_posix(): lambda path: write_quad(
                    path, quad, parts, airports, navaids, contents.credits
                )
            }

        yield Product("file", (contents.buckets, contents.credits), make)


WRITER = QuadWriter()
