"""The buckets of open sea that need a tile all the same, since a bridge, a jetty or an obstacle stands there."""

import numpy as np
import shapely

from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.segments import joining, near
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sectors import Sector
from scenery_build.simplify.outlines import outlines


def offshore_buckets(inputs: Inputs, sector: Sector, land: list[Bucket]) -> list[Bucket]:
    """None that has a road on the ground: that is land which the coastline lacks, and sea must not be laid over it."""
    sea = [bucket for bucket in sector.box.buckets() if bucket not in land]
    if not sea:
        return []
    lines = inputs.piece(outlines, sector).lines
    segments, line = joining(lines.lonlat, lines.line)
    is_road = ~lines.of_layer(Layer.WATERWAY)
    decks = shapely.linestrings(segments[(is_road & lines.bridge)[line]].reshape(-1, 2, 2))
    standing = np.concatenate([decks, inputs.features([Layer.PIER, Layer.OBSTACLE], sector.box).geometry])
    holding, _ = shapely.STRtree(standing).query(shapely.box(*np.array([bucket.box for bucket in sea]).T), "intersects")
    on_ground = segments[(is_road & ~lines.off_ground)[line]]
    return [sea[number] for number in np.unique(holding) if not near(on_ground, *sea[number].box).any()]
