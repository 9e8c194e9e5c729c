"""The outlines and textures of runways, shoulders, helipads, taxiways and aprons, all in metres."""

from collections.abc import Sequence

import numpy as np
import shapely

from scenery_build.airports.curves import curve_segments
from scenery_build.airports.frame import AirportFrame, Axis, direction
from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.shapes import mended, polygons_in
from scenery_build.model.airport import Airport, Boundary, PavedArea, SurfaceKind
from scenery_build.model.layout import Pavement

GRASS = "Airport"
SHOULDER_M = 11.0
NARROW_SHOULDER_M = 3.0
LONGEST_EDGE_M = 62.0  # of a runway's side: each vertex is exactly on the surface, which keeps the mesh's grades true
SMALLEST_PAD_M = 3.0
_SHOULDER_REPEAT_M = 45.0
_PREFIX = {SurfaceKind.ASPHALT: "pa_", SurfaceKind.CONCRETE: "pc_"}
# The material, and the metres in which its texture repeats; 0 where it has a size of its own.
_UNMARKED = {
    SurfaceKind.ASPHALT: ("pa_tiedown", 5.0),
    SurfaceKind.UNKNOWN: ("pa_tiedown", 5.0),
    SurfaceKind.CONCRETE: ("pc_tiedown", 5.0),
    SurfaceKind.DIRT: ("dirt_rwy", 25.0),
    SurfaceKind.LAKEBED: ("lakebed_taxiway", 25.0),
    SurfaceKind.GRASS: ("grass_rwy", 0.0),
    SurfaceKind.GRAVEL: ("Gravel", 0.0),
    SurfaceKind.SNOW: ("SnowCover", 0.0),
    SurfaceKind.TRANSPARENT: (GRASS, 0.0),
}


def plain_pavement(surface: SurfaceKind, outline: shapely.Geometry, heading_deg: float = 0.0) -> Pavement:
    """Return unmarked pavement. Only concrete has a grain, so that the mesher can merge other neighbours."""
    material, repeat_m = _UNMARKED[surface]
    grain = Axis(np.zeros(2), direction(heading_deg % 90 if surface is SurfaceKind.CONCRETE else 0.0))
    return Pavement(material, outline, grain.texture(repeat_m, repeat_m) if repeat_m else None)


def paved_areas(frame: AirportFrame, areas: Sequence[PavedArea]) -> list[Pavement]:
    """Return taxiways and aprons, lowest first. A bow tie keeps both its lobes; one with no area is left out."""
    return [
        plain_pavement(area.surface, outline, area.texture_heading_deg)
        for area, outline in zip(areas[::-1], _outlines(frame, areas)[::-1], strict=True)
        if not outline.is_empty and area.surface is not SurfaceKind.TRANSPARENT
    ]


def boundary_outlines(airport: Airport) -> Geometries:
    """Return the polygons within the airport's boundaries, in degrees."""
    if not airport.boundaries:
        return np.empty(0, object)
    frame = AirportFrame(airport.lon, airport.lat)
    return frame.shapes_in_degrees(polygons_in(_outlines(frame, airport.boundaries)))


def _outlines(frame: AirportFrame, areas: Sequence[PavedArea | Boundary]) -> Geometries:
    segments = curve_segments(frame, [(ring, True) for area in areas for ring in area.rings])
    corners = iter(
        np.split(segments.start, np.searchsorted(segments.chain, range(1, sum(len(a.rings) for a in areas))))
    )
    outlines: Geometries = np.full(len(areas), shapely.Polygon())
    for number, area in enumerate(areas):
        rings = [next(corners) for _ in area.rings]
        if rings and len(rings[0]) >= 3:
            outlines[number] = shapely.Polygon(rings[0], [hole for hole in rings[1:] if len(hole) >= 3])
    return mended(outlines)
