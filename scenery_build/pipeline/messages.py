"""What is sent to workers, and what they send back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scenery_build.geometry.grid import Cell
from scenery_build.model.sectors import Sector
from scenery_build.pipeline.job import Job


class Request(NamedTuple):
    """For a piece, by the name of the function that makes it."""

    piece: str
    place: Cell | Sector

    @property
    def cell(self) -> Cell:
        return piece_key(*self)[1]


def piece_key(piece: str, place: Cell | Sector) -> tuple[str, Cell]:
    """The stage and cell under which the store keeps it."""
    return (piece + place.suffix, place.cell) if isinstance(place, Sector) else (piece, place)


class Failure(NamedTuple):
    cell: Cell
    message: str
    bucket: int | None = None  # None if it is the whole cell
    lacks_dem: bool = False


class PiecesTask(NamedTuple):
    job: Job
    requests: list[Request]


class Wanted(NamedTuple):
    bucket: int
    fingerprint: str  # of what is on disk
    formats: tuple[str, ...]  # those on disk that have that fingerprint


class BucketsTask(NamedTuple):
    job: Job
    sector: Sector
    buckets: list[Wanted]
    formats: tuple[str, ...]
    dry_run: bool


@dataclass
class Built:
    bucket: int
    fingerprint: str
    scene: str  # the fingerprint of the stamp of the sector's scene
    formats: tuple[str, ...]  # those made; empty if what is on disk still holds
    triangles: int = 0
    error_m: float = 0.0
    files: dict[str, bytes] = field(default_factory=dict)
    quad_part: bytes = b""
