"""What `verify` found."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from scenery_build.geometry.grid import wrapped_lon

MAX_LISTED = 10_000  # of each kind; the rest are only counted


class FaultKind(StrEnum):
    """The names that reports give, which docs/verify.md explains."""

    UNREADABLE = "unreadable"
    MISSING_FILE = "missing-file"
    STG = "stg"
    INDEX = "index"
    MATERIAL = "material"
    TEXTURE = "texture"
    LIGHTS = "lights"
    MISPLACED = "misplaced"
    WINDING = "winding"
    CRACK = "crack"
    HOLE = "hole"
    OVERLAP = "overlap"
    SEA_EDGE = "sea-edge"
    JOIN = "join"
    LAKE = "lake"
    HEIGHT = "height"
    MISSING_TILE = "missing-tile"
    FLOATING = "floating"
    BURIED = "buried"
    ON_RUNWAY = "on-runway"


class DoubtKind(StrEnum):
    """Where the scenery and the DEM disagree, and either may be wrong."""

    PERCHED_LAKE = "perched-lake"
    WATER_HEIGHT = "water-height"
    ROAD_HEIGHT = "road-height"


class Doubt(NamedTuple):
    """A place that is worth a look, in degrees."""

    kind: DoubtKind
    lon: float
    lat: float
    file: str  # from the scenery's root
    message: str


class Fault(NamedTuple):
    """One thing that is wrong, and where to look for it, in degrees."""

    kind: FaultKind
    lon: float
    lat: float
    file: str  # from the scenery's root
    message: str


@dataclass
class VerifyReport:
    """The faults that were found, all counted and the first of each kind listed."""

    faults: list[Fault] = field(default_factory=list)
    counts: Counter[FaultKind] = field(default_factory=Counter)
    # What was checked ("tiles", "object_tiles", "files", "triangles", "quad_files", "posts", "joins"), and the
    # faults' "open_edges".
    totals: Counter[str] = field(default_factory=Counter)
    # What buckets gave up to the triangle budget, in words. That is no fault, as their maker set the budget.
    omissions: dict[int, list[str]] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether there is no fault. Omissions and doubts do not count."""
        return not self.counts

    def add(self, kind: FaultKind, lon: float, lat: float, file: str, message: str) -> None:
        """Counts a fault, and lists it unless its kind has MAX_LISTED already."""
        self.counts[kind] += 1
        if self.counts[kind] <= MAX_LISTED:
            self.faults.append(Fault(kind, *_position(lon, lat), file, message))

    def doubt(self, kind: DoubtKind, lon: float, lat: float, file: str, message: str) -> None:
        """Lists a doubt."""
        self.doubts.append(Doubt(kind, *_position(lon, lat), file, message))

    def absorb(self, other: "VerifyReport") -> None:
        """Takes in another's faults, doubts and totals."""
        for fault in other.faults:
            self.add(*fault)
        self.counts += other.counts - Counter(fault.kind for fault in other.faults)
        self.totals += other.totals
        self.doubts += other.doubts


def _position(lon: float, lat: float) -> tuple[float, float]:
    return round(wrapped_lon(float(lon)), 7), round(float(lat), 7)


def without_path(error: Exception, path: Path) -> str:
    """A reader's message, for a fault that names the file already."""
    return str(error).replace(f"{path}: ", "").replace(str(path), "it")
