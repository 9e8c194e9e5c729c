"""What is sent to workers, and what they send back."""

from typing import NamedTuple

from scenery_build.geometry.grid import Cell
from scenery_build.model.results import BucketSummary, Stamp
from scenery_build.model.sectors import Sector
from scenery_build.outputs.writer import EncodedBucket
from scenery_build.pipeline.cache.run_spec import RunSpec


class StageRequest(NamedTuple):
    """For a stored stage's result."""

    stage: str
    place: Cell | Sector

    @property
    def cell(self) -> Cell:
        """The one that its place is, or lies in."""
        return self.place.cell if isinstance(self.place, Sector) else self.place


class Failure(NamedTuple):
    cell: Cell
    message: str
    bucket: int | None = None  # None if it is the whole cell
    lacks_dem: bool = False


class StagesTask(NamedTuple):
    spec: RunSpec
    requests: list[StageRequest]


class BucketRequest(NamedTuple):
    bucket: int
    on_disk: dict[str, str]  # by writer, the fingerprint of what is there and whole


class BucketsTask(NamedTuple):
    spec: RunSpec
    sector: Sector
    requests: list[BucketRequest]
    writers: tuple[str, ...]
    dry_run: bool


class BucketResult(NamedTuple):
    bucket: int
    # The fingerprint and output of each writer that is out of date. In a dry run the output is empty.
    encoded: dict[str, tuple[str, EncodedBucket]]
    summaries: dict[str, BucketSummary]  # of the stages that had to run


class BucketsResult(NamedTuple):
    results: list[BucketResult | Failure]
    stamps: list[Stamp]  # of all that was read for them
