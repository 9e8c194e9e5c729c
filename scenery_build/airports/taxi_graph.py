"""The graph that aircraft taxi on, in metres: from apt.dat's routes, or traced along the centre lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.airfield import Taxiway
from scenery_build.airports.curves import line_segments
from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.runways import Strip
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.shapes import pairs_within, single_parts
from scenery_build.model.airport import TaxiRoute

SNAP_M = 1.0  # lines that come this close meet
LONGEST_LINK_M = 80.0  # across pavement, between lines that do not meet
TOLERANCE_M = 1.5
NODE_SPACING_M = 75.0  # along a taxiway, so that each stand has a node nearby


class TaxiGraph(NamedTuple):
    points_m: Floats  # (n, 2)
    is_hold: Bools  # of each point
    edges: Ints  # (m, 2) rows of the points
    one_way: Bools  # of each edge, as is the next
    names: list[str]


def published_graph(frame: AirportFrame, routes: Sequence[TaxiRoute]) -> TaxiGraph:
    """Return apt.dat's network. Aircraft hold where a protected stretch meets another."""
    routes = list({(route.start, route.stop): route for route in routes if route.start != route.stop}.values())
    points_m, edges = _shared_ends(frame.metres([(route.start, route.stop) for route in routes]))
    protected = np.array([route.protected for route in routes], bool)
    rows = np.arange(len(points_m))
    is_hold = np.isin(rows, edges[protected]) & np.isin(rows, edges[~protected])
    one_way = np.array([route.one_way for route in routes], bool)
    return TaxiGraph(points_m, is_hold, edges, one_way, [route.name for route in routes])


def traced_graph(strips: Sequence[Strip], taxiways: Sequence[Taxiway], paved: shapely.Geometry) -> TaxiGraph:
    """Return the runways' centre lines, and those of the taxiways that can be reached from them over pavement."""
    runways = [Taxiway(strip.name, shapely.linestrings(strip.axis.at([0.0, strip.length_m]))) for strip in strips]
    ways = [*runways, *taxiways]
    drawn: Geometries = np.array([way.centre_line for way in ways], object)
    lines = _reachable(np.concatenate([drawn, _links_from_loose_ends(drawn, len(runways), paved)]), len(runways), paved)
    # Cutting the lines at the protected ground puts a node at each holding point.
    protected = shapely.union_all([strip.protected_zone() for strip in strips])
    whole = shapely.line_merge(shapely.union_all(lines, grid_size=SNAP_M))
    inside, outside = (shapely.simplify(part, TOLERANCE_M) for part in _cut_at(single_parts(whole, 1)[0], protected))
    segments = line_segments(np.concatenate([inside, shapely.segmentize(outside, NODE_SPACING_M)]), 0)
    points_m, edges = _shared_ends(np.stack([segments.start, segments.stop], axis=1))
    is_hold = shapely.distance(protected.boundary, shapely.points(points_m)) < SNAP_M
    return TaxiGraph(
        points_m, is_hold, edges, np.zeros(len(edges), bool), _names_at(points_m[edges].mean(axis=1), ways)
    )


def _cut_at(lines: Geometries, zone: shapely.Geometry) -> tuple[Geometries, Geometries]:
    """Return the parts of lines within a zone, and those outside it, which share their ends."""
    shapely.prepare(zone)
    is_inside = shapely.covers(zone, lines)
    crosses = shapely.intersects(zone, lines) & ~is_inside
    crossing = shapely.multilinestrings(lines[crosses])
    inner, outer = (
        single_parts(operation(crossing, zone, grid_size=SNAP_M), 1)[0]
        for operation in (shapely.intersection, shapely.difference)
    )
    return np.concatenate([lines[is_inside], inner]), np.concatenate([lines[~is_inside & ~crosses], outer])


def _names_at(points_m: Floats, ways: Sequence[Taxiway]) -> list[str]:
    """Return the name of the way that each point lies on; "" on a link between two."""
    tree, reach_m = shapely.STRtree([way.centre_line for way in ways]), TOLERANCE_M + 2 * SNAP_M
    point, way = tree.query(shapely.box(*(points_m - reach_m).T, *(points_m + reach_m).T))
    distances_m = shapely.distance(shapely.points(points_m)[point], tree.geometries[way])
    farthest_first = np.lexsort((way, distances_m))[::-1]
    near = farthest_first[distances_m[farthest_first] <= reach_m]
    names = {row: ways[number].name for row, number in zip(point[near].tolist(), way[near].tolist(), strict=True)}
    return [names.get(row, "") for row in range(len(points_m))]


def _shared_ends(ends_m: Floats) -> tuple[Floats, Ints]:
    """Return the distinct points among the ends of segments, and each segment's two rows in them."""
    points_m, rows = np.unique(ends_m.reshape(-1, 2), axis=0, return_inverse=True)
    return points_m, rows.reshape(-1, 2)


def _links_from_loose_ends(lines: Geometries, runways: int, paved: shapely.Geometry) -> Geometries:
    """Return the shortest paved way to another line from each taxiway's end that meets none."""
    owner = np.tile(np.arange(runways, len(lines)), 2)
    ends = np.concatenate([shapely.get_point(lines[runways:], at) for at in (0, -1)])
    tree = shapely.STRtree(lines)
    end, other = tree.query(ends, "intersects")
    loose = np.setdiff1d(np.arange(len(ends)), end[owner[end] != other])
    ends, owner = ends[loose], owner[loose]
    end, other = pairs_within(ends, tree, LONGEST_LINK_M)
    end, other = end[owner[end] != other], other[owner[end] != other]
    links: Geometries = shapely.shortest_line(ends[end], lines[other])
    usable = np.flatnonzero(shapely.covers(paved, links) | (shapely.length(links) <= SNAP_M))
    by_length = usable[np.argsort(shapely.length(links[usable]), kind="stable")]
    shortest = links[by_length[np.unique(end[by_length], return_index=True)[1]]]
    return np.compress(shapely.length(shortest) > 0, shortest)


def _reachable(lines: Geometries, runways: int, paved: shapely.Geometry) -> Geometries:
    """Return the first `runways` lines, those that they lead to, and the paved links that this takes."""
    tree, reached, links = shapely.STRtree(lines), np.arange(len(lines)) < runways, []
    one, other = pairs_within(lines, tree, SNAP_M / 100)

    def spread() -> None:
        while (outward := reached[one] & ~reached[other]).any():
            reached[other[outward]] = True

    spread()
    apart = np.flatnonzero(~reached)
    row, start = pairs_within(lines[apart], tree, LONGEST_LINK_M)
    stop = apart[row]
    while len(outward := np.flatnonzero(reached[start] & ~reached[stop])):
        gaps: Geometries = shapely.shortest_line(lines[start[outward]], lines[stop[outward]])
        if not len(usable := np.flatnonzero(shapely.covers(paved, gaps))):
            break
        shortest = usable[shapely.length(gaps[usable]).argmin()]
        links.append(gaps[shortest])
        reached[stop[outward[shortest]]] = True
        spread()
    return np.concatenate([lines[reached], np.array(links, object)])
