"""A bucket made ready for meshing: what shows where, seen from above, and what shapes its ground."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

from scenery_build.geometry.arrays import Array, Bools, Floats, Ints
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.model.joins import RimVertices
from scenery_build.model.layout import Furniture
from scenery_build.model.mesh import Placement
from scenery_build.model.rasters import Lattice

# The snapping grid: 12 cm, and a whole number of steps to each second of arc.
UNITS_PER_DEGREE = 921_600
# What lies farther than this from a border cannot snap onto it.
SNAP_REACH_DEG = 1e-5
NO_LABEL = -1
# On both sides of an edge that shows nothing, but where the ground folds.
FOLD = -2
DEFAULT_MATERIAL = "Default"


class Appearance(NamedTuple):
    """How a region is drawn. The edge between two regions of the same appearance is dropped."""

    material: str
    airport: str = ""
    texture: tuple[float, ...] = ()  # origin lon, lat, then a Pavement's matrix; empty is textured as terrain


class Label(NamedTuple):
    appearance: Appearance
    # A path's rank plus one; over the triangle budget, the minor ranks go, lowest first. 0 for all else.
    expendable: int = 0
    is_cover: bool = False
    min_area_m2: float = 0.0  # of land cover: a region that shows less than this joins its surroundings


@dataclass(frozen=True)
class Edges:
    """Closed outlines, which may cross. A place shows the highest label that winds round it; label 0 is everywhere."""

    ends: Array  # (n, 4) int32 in UNITS_PER_DEGREE, each running east or north
    sides: Ints  # (n, 2) int32: the labels on the left and right
    draped: Bools  # whether it needs more vertices to follow the ground

    def __getitem__(self, rows: Bools) -> "Edges":
        return Edges(self.ends[rows], self.sides[rows], self.draped[rows])


class Heights(NamedTuple):
    """The shaped ground at some points."""

    height_m: Floats  # NaN where it needs a DEM and there is none
    tolerance_m: Floats  # how close the mesh must come, where that is closer than the quality asks; else inf
    levelled: Floats  # from 0 on natural ground to 1 on water and airports


# The shaped ground at longitudes and latitudes.
GroundAt: TypeAlias = Callable[[Floats, Floats], Heights]


class ShapedGround(Protocol):
    """A function of position alone: any two that reach the same point agree there to the last bit."""

    @property
    def lattices(self) -> list[Lattice]:
        """Those on which the mesh is held to its tolerance."""

    def extent(self, lattice: Lattice) -> Box:
        """Where that lattice has anything to say."""

    def at(self, lon: Floats, lat: Floats) -> Heights:
        """The ground at these places, which are in degrees."""

    def natural_m(self, lon: Floats, lat: Floats) -> Floats:
        """The DEM alone."""

    def is_post(self, lattice: Lattice, lon: Floats, lat: Floats, tolerance_m: Floats) -> Bools:
        """Whether this lattice has something to say at these points."""

    def slopes(self, lon: Floats, lat: Floats) -> Floats:
        """The DEM's rise over run to the east and north, (n, 2)."""


@dataclass(frozen=True)
class BucketScene:
    """All that a bucket's mesh depends on, but for its ground and the quality."""

    bucket: Bucket
    labels: list[Label]
    edges: Edges
    winding: Ints  # of each label, from the edges that pass to the west and are left out
    landless: list[Bucket]  # the neighbours toward which it has to meet FlightGear's own sea
    pole_height_m: float  # NaN unless it touches a pole
    anchors: Floats  # (n, 2) degrees
    furniture: list[tuple[str, Furniture]]  # by airport
    placements: list[Placement]
    rim: RimVertices | None = None  # where it meets other scenery
