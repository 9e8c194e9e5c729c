"""Chooses an airport's ground network, or makes one on the pavement that was built."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
import shapely

from scenery_build.airports.airfield import Taxiway
from scenery_build.airports.curves import curve_segments
from scenery_build.airports.frame import AirportFrame, direction
from scenery_build.airports.runways import Strip, strips_of
from scenery_build.airports.stands import add_mapped_stands, complete_stands
from scenery_build.airports.taxi_graph import SNAP_M, TaxiGraph, published_graph, traced_graph
from scenery_build.airports.taxiways import Taxiways
from scenery_build.formats.groundnet import Arc, GroundNetwork, Parking, TaxiNode, groundnet_places, groundnet_xml
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.model.airport import Airport, Stand
from scenery_build.model.features import Features

PAVEMENT_SLACK_M = 5.0  # what lies this near pavement counts as on it
LEAST_SHARE_PAVED = 0.9  # of another network's parkings, and of its nodes, for it to fit our airport
NEAREST_NODES = 60  # tried in turn for a paved way from a stand
_CENTRE_LINE_CODES = (1, 7, 10, 11, 51, 57, 60, 61)  # apt.dat's


def groundnet_file(
    airport: Airport, frame: AirportFrame, taxiways: Taxiways, osm_stands: Features, matched: bytes | None
) -> bytes | None:
    """Return `groundnet.xml`; None if the airport has nowhere to park.

    It comes from apt.dat's stands and routes; else it is the `matched` scenery's, if that lies on our pavement; else it
    follows our taxiways.
    """
    if not (airport.stands or len(osm_stands) or matched):
        return None
    strips = strips_of(airport, frame)
    outlines = [*(strip.outline() for strip in strips), *(area.outline for area in taxiways.areas)]
    paved = shapely.buffer(shapely.GeometryCollection(outlines), PAVEMENT_SLACK_M, quad_segs=1)
    shapely.prepare(paved)
    # A place to start on a runway is no place to park.
    stands = [
        stand
        for stand, taken in zip(airport.stands, _on_runway(strips, frame.places(airport.stands)), strict=True)
        if not taken
    ]
    if matched and not (stands and airport.taxi_routes) and _lies_on(paved, frame, matched):
        return matched
    if not (stands or len(osm_stands)):
        return None
    if airport.taxi_routes or not strips:
        graph = published_graph(frame, airport.taxi_routes)
    else:
        graph = traced_graph(strips, taxiways.routes or _painted_centre_lines(airport, frame), paved)
    on_runway = _on_runway(strips, graph.points_m)
    if not (stands and airport.taxi_routes):
        stands = add_mapped_stands(stands, osm_stands, frame, graph.points_m[~on_runway], paved)
    if not stands:
        return None
    stands = complete_stands(stands, frame, max((strip.length_m for strip in strips), default=0.0))
    parkings = [_parking(stand, frame, graph, on_runway, paved) for stand in stands]
    lon, lat = frame.degrees(graph.points_m).T.tolist()
    nodes = list(map(TaxiNode, lon, lat, on_runway.tolist(), graph.is_hold.tolist()))
    return groundnet_xml(GroundNetwork(parkings, nodes, _arcs(graph)), airport.frequencies)


def _lies_on(paved: shapely.Geometry, frame: AirportFrame, groundnet: bytes) -> bool:
    with suppress(ValueError):
        kinds = [places for tag in ("Parking", "node") if (places := groundnet_places(groundnet, tag))]
        shares = [shapely.contains_xy(paved, *frame.metres(places).T).mean() for places in kinds]
        return bool(min(shares, default=0.0) >= LEAST_SHARE_PAVED)
    return False


def _on_runway(strips: Sequence[Strip], points_m: Floats) -> Bools:
    runways = shapely.union_all([strip.outline(SNAP_M) for strip in strips])
    return np.asarray(shapely.contains_xy(runways, *points_m.T))


def _painted_centre_lines(airport: Airport, frame: AirportFrame) -> list[Taxiway]:
    if not airport.lines:
        return []
    segments = curve_segments(frame, [(line.nodes, line.closed) for line in airport.lines])
    centre = segments.where(np.isin(segments.line, _CENTRE_LINE_CODES))
    if not len(centre.chain):
        return []
    runs = centre.runs().tolist()
    lines = [np.vstack([centre.start[first:stop], centre.stop[stop - 1]]) for first, stop in pairwise(runs)]
    return [Taxiway("", shapely.simplify(shapely.linestrings(points_m), SNAP_M / 2)) for points_m in lines]


def _parking(stand: Stand, frame: AirportFrame, graph: TaxiGraph, on_runway: Bools, paved: shapely.Geometry) -> Parking:
    """Join a stand to the nearest node with a paved way to it, or else to the nearest. Runways come last."""
    (point_m,) = frame.places([stand])
    distances_m = np.hypot(*(graph.points_m - point_m).T)
    choices = np.lexsort((distances_m, on_runway | graph.is_hold | (distances_m < SNAP_M)))[:NEAREST_NODES]
    if not len(choices):
        return Parking(stand, None, needs_push_back=False)
    ways = (shapely.linestrings([point_m, graph.points_m[node]]) for node in choices)
    node = int(next((node for node, way in zip(choices, ways, strict=True) if shapely.covers(paved, way)), choices[0]))
    is_behind = ((graph.points_m[node] - point_m) * direction(stand.heading_deg)).sum() < 0
    return Parking(stand, node, needs_push_back=bool(is_behind and not on_runway[node]))


def _arcs(graph: TaxiGraph) -> list[Arc]:
    names: dict[tuple[int, int], str] = {}
    for (begin, end), one_way, name in zip(graph.edges.tolist(), graph.one_way.tolist(), graph.names, strict=True):
        names[begin, end] = name
        if not one_way:
            names[end, begin] = name
    return [Arc(begin, end, name) for (begin, end), name in names.items()]
