"""`Terrain/`: each bucket's ground as a BTG file."""

from collections.abc import Mapping
from typing import Any

from scenery_build.geometry.grid import Bucket
from scenery_build.outputs.writer import EncodedBucket, OutputWriter


class GroundWriter(OutputWriter):
    stages = ("mesh",)

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        from scenery_build.formats.terrain import ground_files

        return EncodedBucket(ground_files(results["mesh"]))


WRITER = GroundWriter()
