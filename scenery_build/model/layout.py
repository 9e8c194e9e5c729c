"""An airport as the mesher takes it. Longitudes run on past 180 degrees where an airport straddles that meridian."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from shapely import Geometry

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.model.mesh import LightGroup, Placement

# Longitudes and latitudes to metres above sea level; NaN where there is no DEM.
HeightsAt: TypeAlias = Callable[[Floats, Floats], Floats]


class Pavement(NamedTuple):
    material: str
    outline: Geometry  # a valid polygon or multipolygon, in degrees
    # (2, 3): u and v from (lon - origin lon, lat - origin lat, 1). None is textured as terrain is.
    texture: Floats | None


@dataclass(frozen=True)
class AirportPlan:
    """An airport seen from above."""

    origin: tuple[float, float]  # on its pavement; the bucket here carries the paint, lights and fixtures
    field: Geometry  # the polygons that take the airport's surface and show grass; they hold all the pavement
    pavements: tuple[Pavement, ...]  # they may overlap, and the later one shows
    anchors: Floats  # (n, 2) degrees: the mesh gets a vertex here, because something stands on it


class AirportSurface(NamedTuple):
    """An airport's ground, read bilinearly. It reaches past the field far enough to blend into the land."""

    west: float  # of sample [0, 0]
    south: float
    step_lon_deg: float
    step_lat_deg: float
    heights_m: Floats  # [row, column], row 0 in the south


class Paint(NamedTuple):
    """The painted lines of one material."""

    material: str
    positions_m: Floats  # (n, 3), Earth-centred
    texture_uv: Floats  # (n, 2)
    triangles: Ints  # (m, 3)


@dataclass(frozen=True)
class Furniture:
    """What stands or lies on an airport's finished ground."""

    paint: tuple[Paint, ...] = ()
    lights: tuple[LightGroup, ...] = ()
    placements: tuple[Placement, ...] = ()
