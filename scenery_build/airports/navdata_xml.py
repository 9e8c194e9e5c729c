"""One airport's files under `Airports/`, and the pavement that its record shows on the simulator's map."""

from collections.abc import Sequence

import shapely
from msgspec.structs import replace

from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.ground_network import groundnet_file
from scenery_build.airports.navdata_records import SimulatorRecord
from scenery_build.airports.runways import strips_of
from scenery_build.airports.taxiways import (
    FeatureReader,
    Taxiways,
    choose_taxiways,
    mapped_surface,
    reach_of,
    read_mapped,
)
from scenery_build.formats.airport_xml import ils_xml, threshold_xml, tower_xml, xml_path
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.model.airport import Airport, Navaid, Node, PavedArea, SurfaceKind
from scenery_build.model.features import Layer
from scenery_build.settings.airports import AirportSettings

MAP_TOLERANCE_M = 1.0


def describe_built_airport(
    built: Airport,
    record: SimulatorRecord,
    localisers: Sequence[Navaid],
    features: FeatureReader,
    settings: AirportSettings,
) -> tuple[Airport, dict[str, bytes]]:
    """Return the record with the pavement that was built, and the airport's XML files by path from the root.

    The files are written even beside our own record: in FlightGear 2020.3 another scenery's would else move our
    runways, and in 2024.1 our record hides them.
    """
    airport, frame, reach = record.airport, AirportFrame(built.lon, built.lat), reach_of(built)
    theirs = features([Layer.AIRPORT_FILE], reach)
    theirs = theirs[theirs.name == airport.ident]
    matched: dict[str, bytes] = dict(zip(theirs.kind, theirs.content, strict=True))
    osm, stands, strips = (
        read_mapped(features, built, settings),
        features([Layer.STAND], reach),
        strips_of(built, frame),
    )
    contents: dict[str, bytes | None] = {}
    if len(osm) or len(stands) or built.stands or matched:
        taxiways = choose_taxiways(built, frame, strips, osm, settings)
        parked = replace(built, frequencies=airport.frequencies)
        contents["groundnet"] = groundnet_file(parked, frame, taxiways, stands, matched.get("groundnet"))
        if taxiways.is_mapped:
            airport = replace(airport, pavements=_map_pavements(taxiways, frame, mapped_surface(strips)))
    # These two name runways, by FlightGear's numbers.
    if all(old == new for old, new in record.renumbered.items()):
        contents |= {kind: matched.get(kind) for kind in ("rwyuse", "ils")}
    contents["twr"] = tower_xml(airport.tower) if airport.tower else matched.get("twr")
    contents["threshold"] = threshold_xml(airport.runways) if airport.runways else None
    if localisers:
        contents["ils"] = ils_xml(localisers)
    paths = {kind: xml_path(airport.ident, kind) for kind in contents}
    return airport, {path: content for kind, content in contents.items() if content and (path := paths[kind])}


def _map_pavements(taxiways: Taxiways, frame: AirportFrame, surface: SurfaceKind) -> tuple[PavedArea, ...]:
    """apt.dat wants an outline anticlockwise, and its holes clockwise."""
    areas = []
    for area in taxiways.areas:
        polygon = shapely.orient_polygons(shapely.simplify(area.outline, MAP_TOLERANCE_M))
        rings = (frame.degrees(shapely.get_coordinates(ring)[:-1]).tolist() for ring in shapely.get_rings(polygon))
        areas.append(PavedArea(tuple(tuple(Node(wrapped_lon(x), y) for x, y in ring) for ring in rings), surface))
    return tuple(areas)
