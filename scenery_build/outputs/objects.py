"""`Objects/`: what stands on each bucket's ground or spans it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from scenery_build.geometry.grid import Bucket
from scenery_build.model.inputs import Inputs
from scenery_build.model.layers import Layer
from scenery_build.outputs.writer import EncodedBucket, OutputWriter, Product, QuadContents


class ObjectsWriter(OutputWriter):
    stages = ("objects",)
    settings = ("with_objects",)

    def __init__(self, over_ws3: bool = False) -> None:
        self.over_ws3 = over_ws3

    def beside(self, writers: Collection[str]) -> "ObjectsWriter":
        return ObjectsWriter("ws3" in writers)

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        if results["objects"] is None:
            return EncodedBucket({})
        from scenery_build.formats.model_frame import ModelFrame
        from scenery_build.formats.objects import object_files
        from scenery_build.formats.ws3.compact import compact_parts

        objects = results["objects"]
        if self.over_ws3:
            frame = ModelFrame(*bucket.centre)
            parts = tuple(part for solid in objects.solids for part in compact_parts(solid, frame))
            objects = replace(objects, solids=parts)
        return EncodedBucket(object_files(bucket, objects))

    def products(self, contents: QuadContents) -> Iterator[Product]:
        if contents.settings.with_objects:
            yield Product("model files", None, partial(_model_files, contents))


def _model_files(contents: QuadContents, inputs: Inputs) -> dict[str, bytes]:
    """Those of the quad's placed models. Where a maker has put another file of the same name, that one stays."""
    stored = inputs.features([Layer.MODEL_FILE], contents.quad.box)
    return {
        name: content
        for name, content in zip(stored.name, stored.content, strict=True)
        if name in contents.our_files or not (path := contents.out / name).is_file() or path.read_bytes() == content
    }


WRITER = ObjectsWriter()
