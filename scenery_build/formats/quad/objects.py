"""A bucket's `OBJS` chunk: the footprints, obstacles and solid structures that stand on it."""

from typing import NamedTuple

import numpy as np

from scenery_build.formats.quad import layout
from scenery_build.formats.quad.chunks import Chunks, NameNumbers, chunk, packed_groups, packed_names
from scenery_build.formats.quad.frame import TileFrame
from scenery_build.formats.quad.parts import light_rows, line_points, merged_bins
from scenery_build.geometry.arrays import Array, offsets_of
from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import LightGroup
from scenery_build.model.objects import BucketObjects, Footprints, Obstacles


class Solids(NamedTuple):
    """Bridges, piers, cables and lamps, in the tile's frame."""

    positions_m: Array  # (n, 3) float32
    bins: dict[str, Array]  # triangles by material, each (m, 3) and counter-clockwise from outside
    lights: list[LightGroup]


def objects_chunk(bucket: Bucket, objects: BucketObjects) -> bytes:
    """Return the whole chunk, or no bytes if it would hold nothing."""
    import shapely  # Readers do without it.

    footprints, obstacles, solids = objects.footprints, objects.obstacles, objects.solids
    if not (len(footprints.key) or len(obstacles.key) or solids):
        return b""
    frame, names = TileFrame.of(bucket), NameNumbers()

    def numbers(texts: Array) -> list[int]:
        return list(map(names.__getitem__, texts))

    rings, owner = shapely.get_rings(shapely.orient_polygons(footprints.outline), return_index=True)
    ring_counts = np.bincount(owner, minlength=len(footprints.key))
    outlined = numbers(footprints.key), numbers(footprints.kind), ring_counts, footprints.base_m, footprints.top_m
    places = line_points(np.column_stack([obstacles.lon, obstacles.lat])).T
    standing = numbers(obstacles.key), numbers(obstacles.kind), *places, obstacles.base_m, obstacles.top_m
    positions_m = frame.local_m(np.concatenate([np.empty((0, 3)), *(solid.positions_m for solid in solids)]))
    index_type = layout.triangle_type(len(positions_m)).base
    payloads = {
        "FOOT": np.rec.fromarrays(outlined, dtype=layout.FOOTPRINT).tobytes(),
        "RING": shapely.get_num_coordinates(rings).astype(layout.RING_SIZE).tobytes(),
        "PNTS": line_points(shapely.get_coordinates(rings)).tobytes(),
        "OBST": np.rec.fromarrays([*standing, obstacles.lit], dtype=layout.OBSTACLE).tobytes(),
        "VERT": positions_m.astype(layout.POSITION.base).tobytes(),
        "TRIS": packed_groups([(name, rows.astype(index_type)) for name, rows in merged_bins(solids).items()], names),
        "LITE": packed_groups(light_rows(solids, frame), names),
    }
    inner = (chunk(tag, payload) for tag, payload in {"NAME": packed_names(names), **payloads}.items())
    return chunk(layout.OBJECTS_TAG, b"".join(inner))


def read_footprints(chunks: Chunks) -> Footprints:
    """Return those in the chunks of an `OBJS` payload. Raises InputError if they are damaged."""
    import shapely

    rows, sizes = chunks.rows("FOOT", layout.FOOTPRINT), chunks.rows("RING", layout.RING_SIZE)
    points, offsets = chunks.rows("PNTS", layout.LINE_POINT, int(sizes.sum(dtype=np.int64))), offsets_of(sizes)
    is_sound = rows["rings"].sum(dtype=np.int64) == len(sizes) and rows["rings"].all() and (sizes >= 4).all()
    chunks.require(is_sound and (points[offsets[:-1]] == points[offsets[1:] - 1]).all(), "a footprint is no polygon")
    if not len(rows):
        return Footprints()
    lonlat, ragged = points / layout.UNITS_PER_DEGREE, (offsets, offsets_of(rows["rings"]))
    outlines = shapely.from_ragged_array(shapely.GeometryType.POLYGON, lonlat, ragged)
    key, kind = _named(chunks, rows["key"]), _named(chunks, rows["kind"])
    return Footprints(key, kind, outlines, _metres(rows["base_m"]), _metres(rows["top_m"]))


def read_obstacles(chunks: Chunks) -> Obstacles:
    """Return those in the chunks of an `OBJS` payload. Raises InputError if they are damaged."""
    rows = chunks.rows("OBST", layout.OBSTACLE)
    key, kind = _named(chunks, rows["key"]), _named(chunks, rows["kind"])
    lon, lat = rows["lon"] / layout.UNITS_PER_DEGREE, rows["lat"] / layout.UNITS_PER_DEGREE
    chunks.require((np.abs(lat) <= 90).all(), "an obstacle is not on the globe")
    return Obstacles(key, kind, lon, lat, _metres(rows["base_m"]), _metres(rows["top_m"]), rows["lit"] != 0)


def _named(chunks: Chunks, numbers: Array) -> Array:
    chunks.require((numbers < len(chunks.names)).all(), "an object uses a name that is not there")
    names: Array = np.array(chunks.names, object)[numbers]
    return names


def _metres(values: Array) -> Array:
    """To the centimetre, so that single precision leaves no tail of digits."""
    return values.astype(np.float64).round(2)
