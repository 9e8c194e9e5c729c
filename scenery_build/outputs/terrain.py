"""`Terrain/`: each bucket's airports, and its STG file, which both kinds of ground share."""

from collections.abc import Collection, Mapping
from typing import Any

from scenery_build.geometry.grid import Bucket
from scenery_build.outputs.writer import EncodedBucket, OutputWriter


class TerrainWriter(OutputWriter):
    def __init__(self, with_ground: bool = True, with_lines: bool = False) -> None:
        self.with_ground, self.with_lines = with_ground, with_lines
        self.stages = ("mesh", "line_lists") if with_lines else ("mesh",)

    def beside(self, writers: Collection[str]) -> "TerrainWriter":
        return TerrainWriter("ground" in writers, "ws3" in writers)

    def encode(self, bucket: Bucket, results: Mapping[str, Any]) -> EncodedBucket:
        from scenery_build.formats.terrain import listed_files

        line_lists = results["line_lists"] if self.with_lines else None
        return EncodedBucket(listed_files(results["mesh"], with_ground=self.with_ground, line_lists=line_lists or ()))


WRITER = TerrainWriter()
