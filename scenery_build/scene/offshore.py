"""The buckets of open sea that need a tile all the same, since a bridge, a jetty or an obstacle stands there."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import shapely

from scenery_build.geometry.grid import Box, Bucket
from scenery_build.geometry.segments import joining, near
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import Repair
from scenery_build.simplify.outlines import outlines


def offshore_buckets(inputs: Inputs, sector: Sector, land: list[Bucket]) -> list[Bucket]:
    """None that has a road on the ground: that is land which the coastline lacks, and sea must not be laid over it."""
    sea = [bucket for bucket in sector.box.buckets() if bucket not in land]
    if not sea:
        return []
    lines = inputs.result(outlines, sector).lines
    segments, line = joining(lines.lonlat, lines.line)
    is_road = ~lines.of_layer(Layer.WATERWAY)
    decks = shapely.linestrings(segments[(is_road & lines.bridge)[line]].reshape(-1, 2, 2))
    standing = np.concatenate([decks, inputs.features([Layer.PIER, Layer.OBSTACLE], sector.box).geometry])
    holding, _ = shapely.STRtree(standing).query(shapely.box(*np.array([bucket.box for bucket in sea]).T), "intersects")
    on_ground = segments[(is_road & ~lines.off_ground)[line]]
    return [sea[number] for number in np.unique(holding) if not near(on_ground, *sea[number].box).any()]


def lost_at_sea(inputs: Inputs, sector: Sector, built: list[Bucket]) -> list[Repair]:
    """A repair for each bucket that gets no tile, and so none of the buildings and placed models mapped in it."""
    layers, keys = [Layer.BUILDING, Layer.MODEL], defaultdict[Bucket, set[str]](set)
    if not inputs.may_have(layers, sector.box):
        return []
    in_rows = sorted(sector.box.buckets(), key=lambda bucket: (bucket.south, bucket.west))
    for (_, has_tile), run in groupby(in_rows, lambda bucket: (bucket.south, bucket in built)):
        if not has_tile:
            sea = list(run)
            found = inputs.features(layers, Box(*sea[0].box[:2], *sea[-1].box[2:]))
            places = shapely.get_coordinates(shapely.point_on_surface(found.geometry)).tolist()
            for key, place in zip(found.key, places, strict=True):
                if (bucket := Bucket.at(*place)) in sea:
                    keys[bucket].add(key)
    advice = "are left out, since the coastline has no land in their bucket"
    return [
        Repair.at("objects-at-sea", *bucket.centre, f"{len(own):,} buildings or models, such as {min(own)}, {advice}")
        for bucket, own in keys.items()
    ]
