"""Writes the rows that FlightGear's database is built from: runways, pavement, tower and frequencies."""

from collections.abc import Iterable, Iterator

from scenery_build.formats.air_rows import one_line, one_word
from scenery_build.formats.apt_dat import codes
from scenery_build.formats.apt_dat.codes import code_of
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.airport import Airport, Helipad, PavedArea, Runway, RunwayEnd, SurfaceKind

_GRASS = 3  # the safest guess for a pilot, where the surface is unknown


def apt_dat_text(airports: Iterable[Airport], notice: str) -> str:
    """Return a whole file of version 1000, with the notice on its second line."""
    rows = (row for airport in airports for row in ("", *_rows(airport)))
    return "\n".join(["I", f"1000 Version - {one_line(notice)}", *rows, "99\n"])


def _rows(airport: Airport) -> Iterator[str]:
    kind, elevation_ft = code_of(codes.AIRPORT_KINDS, airport.kind), round((airport.elevation_m or 0) / FOOT_M)
    yield f"{kind} {elevation_ft} 0 0 {one_word(airport.ident)} {one_line(airport.name) or one_word(airport.ident)}"
    yield from map(_runway, airport.runways)
    for lane in airport.water_runways:
        yield f"101 {lane.width_m:.2f} {lane.buoys:d} {' '.join(map(_named_place, lane.ends))}"
    yield from map(_helipad, airport.helipads)
    for area in airport.pavements:
        yield from _pavement(area)
    if tower := airport.tower:
        above_ground_ft = round(tower.above_ground_m / FOOT_M)
        yield f"14 {tower.lat:.8f} {tower.lon:.8f} {above_ground_ft} {tower.drawn:d} {one_line(tower.name) or 'Tower'}"
    exact = any(frequency.khz % 10 and frequency.khz % 25 for frequency in airport.frequencies)
    for frequency in airport.frequencies:
        code, name = code_of(codes.SERVICES, frequency.service), one_line(frequency.name) or frequency.service.upper()
        yield (
            f"{code + codes.KHZ_ROW_OFFSET} {frequency.khz} {name}" if exact else f"{code} {frequency.khz // 10} {name}"
        )


def _surface(kind: SurfaceKind) -> int:
    return code_of(codes.SURFACES, kind, _GRASS)


def _runway(runway: Runway) -> str:
    return (
        f"100 {runway.width_m:.2f} {_surface(runway.surface)} {code_of(codes.SURFACES, runway.shoulder)} "
        f"{runway.roughness:.2f} {runway.centre_lights:d} {code_of(codes.EDGE_LIGHTS, runway.edge_lights)} "
        f"{runway.distance_signs:d} {' '.join(map(_end, runway.ends))}"
    )


def _end(end: RunwayEnd) -> str:
    return (
        f"{_named_place(end)} {end.displaced_m:.2f} {end.stopway_m:.2f} {code_of(codes.MARKINGS, end.markings)} "
        f"{code_of(codes.APPROACH_LIGHTS, end.approach_lights)} {end.touchdown_lights:d} "
        f"{code_of(codes.REILS, end.reil)}"
    )


def _named_place(place: RunwayEnd | Helipad) -> str:
    return f"{one_word(place.designator)} {place.lat:.8f} {place.lon:.8f}"


def _helipad(pad: Helipad) -> str:
    return (
        f"102 {_named_place(pad)} {pad.heading_deg:.2f} {pad.length_m:.2f} {pad.width_m:.2f} {_surface(pad.surface)} "
        f"0 {code_of(codes.SURFACES, pad.shoulder)} 0.25 {pad.edge_lights:d}"
    )


def _pavement(area: PavedArea) -> Iterator[str]:
    name = one_line(area.name) or "Pavement"
    yield f"110 {_surface(area.surface)} {area.roughness:.2f} {area.texture_heading_deg:.2f} {name}"
    for ring in area.rings:
        for count, node in enumerate(ring, 1):
            code = 111 + bool(node.control) + 2 * (count == len(ring))
            control = f" {node.control[1]:.8f} {node.control[0]:.8f}" if node.control else ""
            styles = "".join(f" {style}" for style in (node.line, node.light) if style)
            yield f"{code} {node.lat:.8f} {node.lon:.8f}{control}{styles}"
