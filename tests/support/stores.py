"""Small contents for a store."""

import numpy as np
import shapely

from scenery_build.geometry.grid import Box
from scenery_build.model.features import Features, Layer
from scenery_build.model.rasters import BLOCK_SIDE, Block, Lattice
from scenery_build.model.records import AIRPORT, PlaceRecord
from scenery_build.model.sources import Source

SECONDS_3 = Lattice(1200, 1200, 0)


def put(store, kind, name, *, features=None, blocks=(), records=(), **source):
    with store.replacing(Source(kind, name, "fingerprint", **source)) as writer:
        writer.add([*([] if features is None else [features]), *blocks, *records])


def roads(**points_of_key):
    lines = [shapely.LineString(points) for points in points_of_key.values()]
    return Features.of(lines, layer=Layer.ROAD, key=list(points_of_key), material="Road", width_m=6)


def scattered_roads(count, seed=0):
    random = np.random.default_rng(seed)
    lines = shapely.linestrings((random.uniform(-5, 5, (count, 1, 2)) + random.uniform(0, 0.1, (count, 3, 2))).round(7))
    return Features.of(lines, layer=Layer.ROAD, key=[f"way/{seed}/{number}" for number in range(count)])


def block(values, column=0, row=0, *, dtype=np.float32, lattice=SECONDS_3, filled=None):
    return Block(lattice, column, row, np.broadcast_to(values, (BLOCK_SIDE, BLOCK_SIDE)).astype(dtype), filled)


def airport(ident, lon, lat, reach_deg=0.0, name="Field"):
    return PlaceRecord(AIRPORT, ident, name, lon, lat, Box(lon, lat, lon, lat).grown(reach_deg, reach_deg), '{"a": 1}')
