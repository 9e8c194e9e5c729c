"""`Terrain/`: each bucket's ground and airports, as BTG and STG files."""

from collections.abc import Mapping
from typing import Any

from scenery_build.geometry.grid import Bucket
from scenery_build.outputs.writer import EncodedBucket, OutputWriter


class TerrainWriter(OutputWriter):
    stages = ("mesh",)

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        from scenery_build.formats.terrain import bucket_files

        return EncodedBucket(bucket_files(results["mesh"]))


WRITER = TerrainWriter()
