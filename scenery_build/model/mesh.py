"""A compiled bucket, as the writers of both output formats take it."""

from dataclasses import dataclass
from typing import NamedTuple

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import Bucket

# Painted lines lie on top of the ground and are no part of it.
PAINT_PREFIX = "lf_"
SEA_MATERIAL = "Ocean"
STILL_WATER = frozenset({"Lake", "Pond", "Reservoir"})
FLOWING_WATER = frozenset({"Stream", "Canal", "Watercourse", "IntermittentStream"})
WATER = STILL_WATER | FLOWING_WATER | {SEA_MATERIAL, "Lagoon", "Estuary", "Saline"}


class Bin(NamedTuple):
    """Rows start to stop of a part's triangles. Never empty; a part has each material once, in order of name."""

    material: str
    start: int
    stop: int


class LightGroup(NamedTuple):
    """Lights that FlightGear animates together, in its order. Both arrays are (n, 3), Earth-centred."""

    material: str
    positions_m: Floats
    normals: Floats


@dataclass(frozen=True)
class Part:
    """What one BTG file holds. Vertices that lie together are stored together, and repeat where textures differ."""

    name: str  # "" for the bucket's terrain; else an airport's identifier, as its source spells it
    positions_m: Floats  # (n, 3), Earth-centred
    normals: Array  # (n, 3) float32, Earth-centred unit vectors
    texture_uv: Array  # (n, 2) float32
    triangles: Ints  # (m, 3) int32, counter-clockwise from above
    bins: tuple[Bin, ...]
    lights: tuple[LightGroup, ...] = ()


class Placement(NamedTuple):
    """A model or a sign that stands on the ground."""

    what: str  # a model's path from the scenery's root, such as "Models/scenery-build/vor.xml"; or a sign's text
    lon: float
    lat: float
    height_m: float  # above sea level
    heading_deg: float  # true and clockwise: where a model points, or the course on which a sign is read
    sign_size: int = 0  # 1 to 5 for a sign, 0 for a model


class Paths(NamedTuple):
    """Simplified centre lines of one layer and material, cut to the bucket."""

    layer: str
    material: str
    lonlat: Floats  # (n, 2)
    offsets: Ints  # path i is lonlat[offsets[i] : offsets[i + 1]]


@dataclass(frozen=True)
class BucketMesh:
    """The parts' triangles, less paint, cover the bucket exactly once. Paint and lights may overhang it."""

    bucket: Bucket
    parts: tuple[Part, ...]  # the terrain first, then the airports
    error_m: float  # the largest distance from the shaped ground at a DEM post
    placements: tuple[Placement, ...] = ()
    paths: tuple[Paths, ...] = ()
    joined_to: tuple[Bucket, ...] = ()  # the other scenery's buckets whose vertices its border has
    omissions: tuple[str, ...] = ()  # what was given up to the triangle budget, in words
