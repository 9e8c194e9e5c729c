"""A sector's roads, railways and streams: the ribbons that shape the ground, and their outlines."""

from typing import NamedTuple

import numpy as np

from scenery_build.flatten.drainage import Drainage
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.flatten.roads import road_ribbons
from scenery_build.flatten.stations import LONGEST_RIBBON_M, NO_PATH_RIBBONS, PathRibbons
from scenery_build.flatten.streams import stream_ribbons
from scenery_build.geometry.grid import Box
from scenery_build.model.layout import HeightsAt
from scenery_build.model.scene import Appearance, Label
from scenery_build.scene.canvas import Canvas
from scenery_build.scene.strokes import ribbon_outlines
from scenery_build.simplify.lines import Lines
from scenery_build.simplify.outlines import PATH_MARGIN_M

# Ribbons are kept this far past the sector: those that cross its border, and those that they are mitred to.
_RIBBON_MARGIN_M = 2 * LONGEST_RIBBON_M + 100


class PathNetwork(NamedTuple):
    roads: PathRibbons  # railways too
    streams: PathRibbons

    def shaping_ribbons(self, box: Box) -> Ribbons:
        """Those that can shape the ground in a sector's box."""
        ribbons = Ribbons.concatenate([self.streams.ribbons, self.roads.ribbons])
        return ribbons.with_known_heights().within(box.grown_m(_RIBBON_MARGIN_M))


def path_network(lines: Lines, box: Box, ground: HeightsAt, drainage: Drainage, max_error_m: float) -> PathNetwork:
    """The ribbons around a sector's box. `ground` is what the roads follow: the DEM as the zones have shaped it."""
    if not lines.key:
        return PathNetwork(NO_PATH_RIBBONS, NO_PATH_RIBBONS)
    roads = road_ribbons(lines, box.grown_m(PATH_MARGIN_M), ground, max_error_m)
    streams = stream_ribbons(lines, box.grown_m(_RIBBON_MARGIN_M), drainage, roads.ribbons, max_error_m)
    return PathNetwork(roads, streams)


def draw_paths(canvas: Canvas, lines: Lines, paths: PathRibbons) -> None:
    """Each class over those of lower rank."""
    if paths.ribbons.size:
        order = sorted(range(len(lines.classes)), key=lambda i: lines.classes[i].precedence)
        labels = [Label(Appearance(lines.classes[i].material), lines.classes[i].precedence) for i in order]
        label = np.argsort(order)[lines.class_number[paths.line]]
        canvas.add(labels, *ribbon_outlines(paths.ribbons, label), draped=False)
