"""What is remembered of a piece of work, so that a later run need neither repeat it nor load its result."""

import msgspec

from scenery_build.geometry.degree_grid import DegreeRange
from scenery_build.model.sources import Repair


class Stamp(msgspec.Struct, frozen=True, array_like=True):
    """All that a piece of work depended on."""

    makers: tuple[str, ...]  # the stages and writers that had a hand in it, by name
    key: str  # of their code and settings
    reads: dict[str, tuple[DegreeRange, int]]  # by topic: where it read, and the digest of what lay there


class BucketSummary(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a stage has to say of one bucket."""

    triangles: int = 0  # of the ground
    # The mesh's largest distance from the shaped ground. msgspec would write a default of 0.0 that came from a worker.
    error_m: float | None = None
    counts: dict[str, int] = {}  # by a plural, such as "buildings"
    repairs: list[Repair] = []
    omissions: tuple[str, ...] = ()  # what was given up to the triangle budget, in words
