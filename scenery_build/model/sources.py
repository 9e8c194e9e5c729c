"""What the store knows of each ingested file."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from scenery_build.geometry.grid import Box, Bucket


class SourceKind(StrEnum):
    OSM = "osm"
    COASTLINE = "coastline"
    LANDCOVER = "landcover"
    DEM = "dem"
    AIRPORTS = "airports"
    PATCHES = "patches"
    MODELS = "models"
    MATCH = "match"  # other scenery, which `tile` and `build` read for the buckets that they make


@dataclass(frozen=True)
class Source:
    kind: SourceKind
    name: str  # with no folder in it; ingesting the same kind and name again replaces the source
    fingerprint: str  # of the file's bytes, the options and the code that read it
    credit: str = ""  # what its licence asks to be shown
    priority: int = 0  # among rasters the higher wins, then the finer
    legend: dict[int, str] = field(default_factory=dict)  # land cover class to material
    # Of a water file, or a coast with bounds: outside it, the source says nothing about land or sea.
    extent: Box | None = None
    samples_digest: int = 0  # of a raster; the store sets it
    from_version_1: bool = False  # it has not been ingested since the store was migrated

    @property
    def precedence(self) -> tuple[int, str, int, str]:
        """Among rasters of one lattice the lowest wins. Their folders, which may be renamed, are the last resort."""
        return -self.priority, "".join(self.name.partition("@")[:2]), self.samples_digest, self.name


class Repair(NamedTuple):
    """Something that was mended or left out, under a stable code such as "bow-tie"."""

    code: str
    where: str  # the source's id of the feature, or a position
    detail: str = ""
    place: tuple[float, ...] = ()  # a position or a box, if known: a run tells only of those that touch its area

    @classmethod
    def at(cls, code: str, lon: float, lat: float, detail: str) -> "Repair":
        """Return one that is known by its position."""
        return cls(code, f"{lon:.4f} {lat:.4f}", detail, (float(lon), float(lat)))

    def buckets(self) -> list[Bucket]:
        """Return those that it concerns; none if its place is not known."""
        return list(Box(*self.place[:2], *self.place[-2:]).buckets()) if self.place else []


@dataclass(frozen=True)
class StageSummary:
    """What a stage has to say of one cell or sector, kept where it can be read without the work itself."""

    buckets: list[int] = field(default_factory=list)  # the numbers of those to build
    repairs: list[Repair] = field(default_factory=list)
    points: dict[str, tuple[int, int]] = field(default_factory=dict)  # before and after simplifying
    grounds: list[tuple[float, float, float]] = field(default_factory=list)  # at airports and navaids: lon, lat, metres
