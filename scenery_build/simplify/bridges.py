"""Reads on along the bridges that leave a box, since a deck's height depends on both its ends."""

import numpy as np
import shapely

from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import near
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs

# An end of a bridge bears on its deck this far along it.
BRIDGE_REACH_M = 8_000.0


def with_whole_bridges(inputs: Inputs, paths: Features, box: Box) -> Features:
    """The paths that were read from a box, with the rest of their bridges and every way that meets those."""
    reach = box.grown_m(BRIDGE_REACH_M)
    found = {*zip(paths.layer, paths.key, strict=True)} if paths.bridge.any() else set()
    parts, fresh = [paths], paths
    while leaving := _leaving(fresh[fresh.bridge & (fresh.layer != Layer.WATERWAY)], box, reach):
        added = []
        for bridge in leaving:
            met = inputs.features([Layer.ROAD, Layer.RAILWAY, Layer.WATERWAY], Box(*bridge.bounds))
            met = met[shapely.intersects(bridge, met.geometry)]
            added.append(met[np.array([name not in found for name in zip(met.layer, met.key, strict=True)], bool)])
            found.update(zip(met.layer, met.key, strict=True))
        parts.append(fresh := Features.joined(added))
    return paths if len(parts) == 1 else _in_order(Features.joined(parts))


def _leaving(bridges: Features, box: Box, reach: Box) -> list[shapely.Geometry]:
    bounds = shapely.bounds(bridges.geometry).reshape(-1, 4)
    inside = ((bounds[:, :2] >= box[:2]) & (bounds[:, 2:] <= box[2:])).all(axis=1)
    return list(bridges.geometry[~inside & near(bounds, *reach)])


def _in_order(paths: Features) -> Features:
    return paths[np.lexsort([paths.key.astype(str), paths.layer.astype(str)])]
