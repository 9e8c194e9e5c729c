"""The outlines and textures of runways, shoulders, helipads, taxiways and aprons, all in metres."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from scenery_build.airports.curves import curve_segments
from scenery_build.airports.frame import AirportFrame, Axis, direction
from scenery_build.airports.markings import PLAIN, Section, runway_sections
from scenery_build.airports.runways import Landing, Strip, rectangle
from scenery_build.geometry.arrays import Floats, Geometries, offsets_of
from scenery_build.geometry.shapes import mended, polygons_in
from scenery_build.model.airport import Airport, Boundary, Helipad, PavedArea, SurfaceKind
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


def pavements_in_degrees(frame: AirportFrame, pavements: Sequence[Pavement]) -> tuple[Pavement, ...]:
    """Return pavements in metres as valid ones in degrees. Those with no area are left out."""
    outlines = mended(frame.shapes_in_degrees(np.array([pavement.outline for pavement in pavements], object)))
    per_degree = np.append(frame.metres_per_degree, 1.0)
    return tuple(
        Pavement(material, outline, None if texture is None else texture * per_degree)
        for (material, _, texture), outline in zip(pavements, outlines, strict=True)
        if outline is not None and not outline.is_empty
    )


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


def helipad_pavements(frame: AirportFrame, pad: Helipad) -> tuple[list[Pavement], Pavement]:
    """Return a pad's shoulder, if it has one, and the pad."""
    length_m, width_m = max(pad.length_m, SMALLEST_PAD_M), max(pad.width_m, SMALLEST_PAD_M)
    axis = Axis(frame.places([pad])[0], direction(pad.heading_deg)).moved(-length_m / 2)
    outline = rectangle(axis, 0.0, length_m, width_m / 2)
    rim = rectangle(axis, -NARROW_SHOULDER_M, length_m + NARROW_SHOULDER_M, width_m / 2 + NARROW_SHOULDER_M)
    shoulders = [plain_pavement(pad.shoulder, rim, pad.heading_deg)] if pad.shoulder else []
    prefix = _PREFIX.get(SurfaceKind.CONCRETE if pad.surface is SurfaceKind.UNKNOWN else pad.surface)
    if prefix is None:
        return shoulders, plain_pavement(pad.surface, outline)
    return shoulders, Pavement(f"{prefix}heli", outline, axis.moved(0.0, -width_m / 2).texture(width_m, length_m))


def runway_pavements(strip: Strip) -> tuple[list[Pavement], list[Pavement]]:
    """Return a runway's shoulders, and its sections. Where they abut they share vertices."""
    if strip.surface in _PREFIX:
        near, far = (runway_sections(strip, landing) for landing in strip.landings)
    else:
        near, far = [Section((PLAIN,), strip.extent_m[1] - strip.extent_m[0])], []
    laid = [(section, strip.landings[0]) for section in near] + [(section, strip.landings[1]) for section in far[::-1]]
    lengths_m = np.array([section.length_m for section, _ in laid])
    steps = np.ceil(lengths_m / LONGEST_EDGE_M).astype(np.int64)
    stations_m = strip.extent_m[0] + np.cumsum([0.0, *np.repeat(lengths_m / steps, steps)])
    first = offsets_of(steps).tolist()
    # Each station's left, middle and right. The middle is a vertex only beside a pair of digits.
    points = strip.axis.at(stations_m[:, None], np.array([-0.5, 0.0, 0.5]) * strip.width_m)
    halved = {
        first[row + side] for row, (section, _) in enumerate(laid) if len(section.pictures) == 2 for side in (0, 1)
    }
    pavements = []
    for row, (section, landing) in enumerate(laid):
        # From here on, as the landing pilot sees it.
        way = 1 if row < len(near) else -1
        grid, (start, stop) = points[first[row] : first[row + 1] + 1][::way, ::way], first[row : row + 2][::way]
        if len(section.pictures) == 2:
            rings = [[grid[0, left], *grid[:, left + 1], *grid[:0:-1, left]] for left in (0, 1)]
        else:
            near_middle, far_middle = grid[0, 1 : 1 + (start in halved)], grid[-1, 1 : 1 + (stop in halved)]
            rings = [[grid[0, 0], *near_middle, *grid[:, 2], *far_middle, *grid[:0:-1, 0]]]
        for picture, ring in zip(section.pictures, rings, strict=True):
            pavements.append(_marked_pavement(strip, landing, section, picture, shapely.polygons(np.array(ring))))
    return list(_shoulders(strip, stations_m)), pavements


def _marked_pavement(
    strip: Strip, landing: Landing, section: Section, picture: str, outline: shapely.Polygon
) -> Pavement:
    """The outline starts at the corner that is near and left for the landing pilot."""
    if picture == PLAIN:
        return plain_pavement(strip.surface, outline, strip.axis.heading_deg)
    corner = Axis(shapely.get_coordinates(outline)[0], landing.axis.forward)
    texture = corner.texture(strip.width_m / len(section.pictures), section.length_m / section.repeats)
    texture[1, 2] += -section.repeats % 1
    return Pavement(_PREFIX[strip.surface] + picture, outline, texture)


def _shoulders(strip: Strip, stations_m: Floats) -> Iterator[Pavement]:
    surface = strip.runway.shoulder
    if surface is None:
        return
    width_m = strip.runway.shoulder_width_m or min(SHOULDER_M, strip.width_m / 4)
    for side in (-1, 1):
        edge_m = side * strip.width_m / 2
        outer = strip.axis.at([stations_m[-1], stations_m[0]], edge_m + side * width_m)
        outline = shapely.Polygon(np.concatenate([strip.axis.at(stations_m, edge_m), outer]))
        if surface in _PREFIX:
            material = _PREFIX[surface] + ("shoulder" if width_m > NARROW_SHOULDER_M else "shoulder_f")
            yield Pavement(material, outline, strip.axis.moved(0.0, edge_m).texture(side * width_m, _SHOULDER_REPEAT_M))
        else:
            yield plain_pavement(surface, outline)
