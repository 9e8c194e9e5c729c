"""A sector's roads, railways, bridges and streams: the ribbons that shape the ground, and their outlines."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from scenery_build.flatten.bridges.abutments import find_approaches, with_ends_moved_back
from scenery_build.flatten.bridges.fit import NO_BRIDGES, FittedBridges, lifted_m, set_down, with_chords_m
from scenery_build.flatten.bridges.spans import BridgeSpans
from scenery_build.flatten.canopy import canopy_m
from scenery_build.flatten.drainage import Drainage
from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.ground import shaped_ground
from scenery_build.flatten.lamp_sites import lamp_sites
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.flatten.road_network import road_network
from scenery_build.flatten.roads import road_heights_m, road_ribbons
from scenery_build.flatten.shaping import Shaping
from scenery_build.flatten.stations import LONGEST_RIBBON_M, NO_PATH_RIBBONS, PathRibbons
from scenery_build.flatten.streams import cut_at_culverts, stream_ribbons
from scenery_build.geometry.grid import Box
from scenery_build.geometry.tables import rows_of
from scenery_build.model.inputs import Inputs
from scenery_build.model.roadways import LampSites
from scenery_build.model.scene import Appearance, Label
from scenery_build.scene.canvas import Canvas
from scenery_build.scene.strokes import ribbon_outlines
from scenery_build.settings.structures import structure_rules
from scenery_build.simplify.lines import Lines
from scenery_build.simplify.outlines import PATH_MARGIN_M

# Ribbons are kept this far past the sector: those that cross its border, and those that they are mitred to.
_RIBBON_MARGIN_M = 2 * LONGEST_RIBBON_M + 100
# A stream lifts the bridge over it, and so the roads and the other bridges around that.
_STREAM_MARGIN_M = 2 * _RIBBON_MARGIN_M


class PathNetwork(NamedTuple):
    roads: PathRibbons  # railways too
    streams: PathRibbons
    bridges: FittedBridges
    lamps: LampSites

    def shaping_ribbons(self, box: Box) -> Ribbons:
        """Those that can shape the ground in a sector's box."""
        ribbons = Ribbons.concatenate([self.bridges.earthworks, self.streams.ribbons, self.roads.ribbons])
        return ribbons.with_known_heights().within(box.grown_m(_RIBBON_MARGIN_M))


def path_network(
    inputs: Inputs, lines: Lines, box: Box, elevation: DemMosaic, zoned: Shaping, drainage: Drainage
) -> PathNetwork:
    """The paths around a sector's box. Roads follow the DEM as `zoned` has shaped it, and rise to their bridges."""
    if not lines.key:
        return PathNetwork(NO_PATH_RIBBONS, NO_PATH_RIBBONS, NO_BRIDGES, LampSites())
    rules, max_error_m = structure_rules(inputs.settings.structure_tables), inputs.settings.quality.max_error_m
    streams = stream_ribbons(lines, box.grown_m(_STREAM_MARGIN_M), drainage, max_error_m)
    network = road_network(lines, box.grown_m(PATH_MARGIN_M))
    spans, nodes = BridgeSpans(lines, network), len(network.lonlat)
    approaches = find_approaches(spans)
    # One call for both, since getting the ground ready costs more than reading it.
    found = shaped_ground(elevation, zoned, *np.concatenate([network.lonlat, *approaches.corners]).T)
    ground = rows_of(found, slice(nodes))
    # Water and airports have their own heights, and hide no road.
    ground = ground._replace(height_m=ground.height_m - canopy_m(network, ground.height_m) * (1 - ground.levelled))
    if not len(spans.steps):
        height_m = road_heights_m(lines, network, ground.height_m)
        roads, bridges = road_ribbons(lines, network, height_m, max_error_m), NO_BRIDGES
    else:
        height_m = road_heights_m(lines, network, with_chords_m(spans, ground.height_m, elevation.heights_m))
        spans = with_ends_moved_back(spans, approaches, found.levelled[nodes:])
        network = spans.roads
        height_m = lifted_m(spans, height_m, ground, streams.ribbons, rules.bridges)
        roads = road_ribbons(lines, network, height_m, max_error_m)
        with_roads = partial(shaped_ground, elevation, replace(zoned, ribbons=roads.ribbons.with_known_heights()))
        height_m, bridges = set_down(spans, height_m, with_roads, streams.ribbons, max_error_m)
    covers = Ribbons.concatenate([roads.ribbons, bridges.over_drowned_streams])
    streams = cut_at_culverts(streams, covers, box.grown_m(_STREAM_MARGIN_M))
    return PathNetwork(roads, streams, bridges, lamp_sites(lines, network, height_m, rules.lamps))


def draw_paths(canvas: Canvas, lines: Lines, paths: PathRibbons) -> None:
    """Each class over those of lower rank."""
    if paths.ribbons.size:
        order = sorted(range(len(lines.classes)), key=lambda i: lines.classes[i].precedence)
        labels = [Label(Appearance(lines.classes[i].material), lines.classes[i].precedence) for i in order]
        label = np.argsort(order)[lines.class_number[paths.line]]
        canvas.add(labels, *ribbon_outlines(paths.ribbons, label), draped=False)
