"""`Objects/`: what stands on each bucket's ground or spans it."""

from collections.abc import Mapping
from typing import Any

from scenery_build.geometry.grid import Bucket
from scenery_build.outputs.writer import EncodedBucket, OutputWriter


class ObjectsWriter(OutputWriter):
    stages = ("objects",)

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        if results["objects"] is None:
            return EncodedBucket({})
        from scenery_build.formats.objects import object_files

        return EncodedBucket(object_files(bucket, results["objects"]))


WRITER = ObjectsWriter()
