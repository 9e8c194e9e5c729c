"""What stands on a bucket's finished ground or spans it, as the writers take it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats, Geometries, Ints
from scenery_build.geometry.tables import concatenated
from scenery_build.model.mesh import Part, Placement
from scenery_build.model.sources import Repair

# From end to end, and so the most by which an object overhangs the bucket that carries it.
LONGEST_OBJECT_M = 5_000.0

_NO_FLOATS, _NO_INTS, _NO_OBJECTS = np.empty(0), np.empty(0, np.int64), np.empty(0, object)


class ListedBuildings(NamedTuple):
    """Boxes with roofs, which FlightGear draws from one line each. A basement as deep as the walls is added."""

    lon: Floats = _NO_FLOATS  # of the middle of the front wall
    lat: Floats = _NO_FLOATS
    floor_m: Floats = _NO_FLOATS  # above sea level
    bearing_deg: Floats = _NO_FLOATS  # true, from the front wall into the building
    size_class: Ints = _NO_INTS  # 0 small, 1 medium, 2 large: each has its own textures
    width_m: Floats = _NO_FLOATS  # of the front
    depth_m: Floats = _NO_FLOATS
    wall_m: Floats = _NO_FLOATS
    roof_m: Floats = _NO_FLOATS
    roof_shape: Ints = _NO_INTS  # FlightGear's number; a ridge runs along the front
    storeys: Ints = _NO_INTS
    wall_texture: Ints = _NO_INTS
    roof_texture: Ints = _NO_INTS


class BuildingMesh(NamedTuple):
    """Buildings that lie together, which FlightGear loads and draws as one."""

    positions_m: Floats  # (n, 3), Earth-centred: the corners of each face in turn, counter-clockwise from outside
    texture_uv: Floats  # (n, 2), in FlightGear's atlas of facades
    offsets: Ints  # face i has positions_m[offsets[i] : offsets[i + 1]]


class Footprints(NamedTuple):
    """Buildings and their parts seen from above, each as one upright prism."""

    key: Array = _NO_OBJECTS  # of str, the source's own id, such as "way/123"
    kind: Array = _NO_OBJECTS  # of str: as tagged, such as "house", "hangar" or "yes"
    outline: Geometries = _NO_OBJECTS  # one polygon each, in degrees
    base_m: Floats = _NO_FLOATS  # above sea level: the lowest ground, or the underside of what is raised
    top_m: Floats = _NO_FLOATS  # above sea level


class Obstacles(NamedTuple):
    """What pilots look out for, each at one point. Tall buildings are among them."""

    key: Array = _NO_OBJECTS  # of str
    kind: Array = _NO_OBJECTS  # of str, such as "mast" or "wind-turbine"
    lon: Floats = _NO_FLOATS
    lat: Floats = _NO_FLOATS
    base_m: Floats = _NO_FLOATS  # above sea level
    top_m: Floats = _NO_FLOATS
    lit: Bools = np.empty(0, bool)


@dataclass(frozen=True)
class BucketObjects:
    """Each kind of object makes one of these, filling what it has, and `merge` joins them."""

    listed: ListedBuildings = field(default_factory=ListedBuildings)
    meshes: tuple[BuildingMesh, ...] = ()
    solids: tuple[Part, ...] = ()  # one BTG each, named in lower-case letters; lights need triangles beside them
    placements: tuple[Placement, ...] = ()  # of shared models
    stg_lines: tuple[str, ...] = ()  # further lines for the bucket's STG, as they are
    files: dict[str, bytes] = field(default_factory=dict)  # that those lines name, by path from the scenery's root
    footprints: Footprints = field(default_factory=Footprints)
    obstacles: Obstacles = field(default_factory=Obstacles)
    counts: dict[str, int] = field(default_factory=dict)  # by plural noun, such as "buildings"
    repairs: tuple[Repair, ...] = ()  # what was mended or left out

    @classmethod
    def merge(cls, kinds: Sequence["BucketObjects"]) -> "BucketObjects":
        """All that these hold, in their order."""
        return cls(
            concatenated([ListedBuildings(), *(kind.listed for kind in kinds)]),
            tuple(mesh for kind in kinds for mesh in kind.meshes),
            tuple(solid for kind in kinds for solid in kind.solids),
            tuple(placement for kind in kinds for placement in kind.placements),
            tuple(line for kind in kinds for line in kind.stg_lines),
            {path: content for kind in kinds for path, content in kind.files.items()},
            concatenated([Footprints(), *(kind.footprints for kind in kinds)]),
            concatenated([Obstacles(), *(kind.obstacles for kind in kinds)]),
            dict(sum((Counter(kind.counts) for kind in kinds), Counter())),
            tuple(repair for kind in kinds for repair in kind.repairs),
        )
