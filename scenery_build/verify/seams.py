"""What is left unsettled when some tiles have been read: their open edges, and the lakes that touch those.

In sound ground each edge is run once in each direction, and the two cancel. Tiles, then cells, then rows of cells are
joined by the same step, so only the outline of what has been read is ever held.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Floats, Ints, offsets_of
from scenery_build.geometry.graphs import components
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.tables import concatenated
from scenery_build.model.mesh import SEA_MATERIAL, STILL_WATER
from scenery_build.verify.ground import GroundTriangles
from scenery_build.verify.listing import stg_name
from scenery_build.verify.report import FaultKind, VerifyReport
from scenery_build.verify.weld import weld_points

LAKE_TOLERANCE_M = 0.02
NO_LAKE = -1
# The position and bucket are those of its highest vertex.
LAKE = np.dtype([("low_m", "f8"), ("high_m", "f8"), ("lon", "f8"), ("lat", "f8"), ("bucket", "i4")])


class Seams(NamedTuple):
    """Edges that have a triangle on one side only, so far, and the lakes that may go on past them."""

    ends_m: Floats  # (n, 2, 3), Earth-centred; the edge's triangle lies to its left
    bucket: Ints  # the number of the tile that it came from
    is_sea: Bools
    lake_at_ends: Ints  # (n, 2), rows of `lakes`
    lakes: Array  # of LAKE

    def edges(self, rows: Ints | Bools) -> "Seams":
        """Return only these edges, with all the lakes."""
        return Seams(self.ends_m[rows], self.bucket[rows], self.is_sea[rows], self.lake_at_ends[rows], self.lakes)


NO_SEAMS = Seams(
    np.empty((0, 2, 3)), np.empty(0, np.int32), np.empty(0, bool), np.empty((0, 2), np.int64), np.empty(0, LAKE)
)


def seams_of(ground: GroundTriangles, clockwise: Ints) -> Seams:
    """For `join_seams`. Clockwise triangles are turned round, so that each is one fault and not a hole as well."""
    triangles = ground.triangles.copy()
    triangles[clockwise] = triangles[clockwise, ::-1]
    # Most edges cancel by their indices. Sorting bare keys for those is far quicker than welding every vertex.
    keys = _edge_keys(triangles, triangles[:, [1, 2, 0]])
    keys |= ground.where(lambda material, _: material == SEA_MATERIAL)[:, None]
    unpainted = ground.unpainted
    keys = (keys if unpainted.all() else keys[unpainted]).ravel()
    keys.sort()
    keys = keys[_uncancelled(keys)]
    ends = np.column_stack([keys >> 32, (keys & 0xFFFFFFFF) >> 2])
    ends = np.where((keys & 2 > 0)[:, None], ends, ends[:, ::-1])

    bucket = np.array([bucket.number for bucket in ground.buckets], np.int32)[ground.vertex_tile]
    lake_of, lakes = _lakes(ground, bucket)
    return Seams(ground.positions_m[ends], bucket[ends[:, 0]], keys & 1 > 0, lake_of[ends], lakes)


def join_seams(parts: Sequence[Seams], report: VerifyReport) -> Seams:
    """Cancels the edges that meet, and reports the lakes that are then known whole."""
    firsts = offsets_of(np.array([len(part.lakes) for part in parts]))
    renumbered = (
        part._replace(lake_at_ends=np.where(part.lake_at_ends == NO_LAKE, NO_LAKE, part.lake_at_ends + first))
        for part, first in zip(parts, firsts[:-1], strict=True)
    )
    seams = concatenated(list(renumbered))
    points = weld_points(seams.ends_m.reshape(-1, 3)).reshape(-1, 2)

    wet = seams.lake_at_ends != NO_LAKE
    lake_at_point = np.full(points.size, NO_LAKE)
    lake_at_point[points[wet]] = seams.lake_at_ends[wet]
    merged, lakes = _merged(seams.lakes, seams.lake_at_ends[wet], lake_at_point[points[wet]])
    seams = seams._replace(lake_at_ends=np.append(merged, NO_LAKE)[lake_at_point[points]], lakes=lakes)

    keys = _edge_keys(points[:, 0], points[:, 1])
    order = np.argsort(keys, kind="stable")
    return without_whole_lakes(seams.edges(order[_uncancelled(keys[order])]), report)


def without_whole_lakes(seams: Seams, report: VerifyReport) -> Seams:
    """A lake that touches no open edge cannot grow: it is judged and dropped."""
    growing = np.zeros(len(seams.lakes), bool)
    growing[seams.lake_at_ends[seams.lake_at_ends != NO_LAKE]] = True
    whole = seams.lakes[~growing]
    for low_m, high_m, lon, lat, bucket in whole[whole["high_m"] - whole["low_m"] > LAKE_TOLERANCE_M].tolist():
        message = f"a lake is not level: it lies between {low_m:z.2f} and {high_m:z.2f} m"
        report.add(FaultKind.LAKE, lon, lat, stg_name(Bucket.from_index(bucket)), message)
    rows = np.append(growing.cumsum() - 1, NO_LAKE)
    return seams._replace(lake_at_ends=rows[seams.lake_at_ends], lakes=seams.lakes[growing])


def _edge_keys(starts: Ints, stops: Ints) -> Array:
    """From the top: the lower vertex, the higher, a bit for the direction, and a bit for the caller."""
    keys: Array = np.minimum(starts, stops) << 30
    keys |= np.maximum(starts, stops)
    keys <<= 1
    keys |= starts < stops
    keys <<= 1
    return keys


def _uncancelled(sorted_keys: Array) -> Ints:
    """Where the edges stand that no edge in the other direction cancels. Edges of no length are left out."""
    edge = sorted_keys >> 2
    starts = np.flatnonzero(np.diff(edge, prepend=-1, append=-1))
    forward = np.concatenate([[0], np.cumsum(sorted_keys & 2)])[starts]
    surplus = np.diff(forward - starts)
    groups = np.flatnonzero(surplus)
    groups = groups[edge[starts[groups]] >> 30 != edge[starts[groups]] & (1 << 30) - 1]
    counts = np.abs(surplus[groups])
    firsts = np.where(surplus[groups] > 0, starts[groups + 1] - counts, starts[groups])
    offsets = offsets_of(counts)
    rows: Ints = np.repeat(firsts - offsets[:-1], counts) + np.arange(offsets[-1])
    return rows


def _lakes(ground: GroundTriangles, bucket_of_vertex: Ints) -> tuple[Ints, Array]:
    """The lake of each vertex, and the lakes."""
    triangles = ground.triangles[ground.where(lambda material, _: material in STILL_WATER)]
    vertices, corners = np.unique(triangles, return_inverse=True)
    corners = corners.reshape(-1, 3)
    drops = np.empty(len(vertices), LAKE)
    drops["low_m"] = drops["high_m"] = ground.height_m[vertices]
    drops["lon"], drops["lat"], drops["bucket"] = ground.lon[vertices], ground.lat[vertices], bucket_of_vertex[vertices]
    lake_of = np.full(len(ground.lon), NO_LAKE)
    lake_of[vertices], lakes = _merged(drops, corners[:, :2].ravel(), corners[:, 1:].ravel())
    return lake_of, lakes


def _merged(lakes: Array, a: Ints, b: Ints) -> tuple[Ints, Array]:
    """Joins rows `a` to rows `b`. Returns the new row of each old one, and the new rows."""
    _, merged = np.unique(components(a, b, len(lakes)), return_inverse=True)
    highest_first = np.lexsort((-lakes["high_m"], merged))
    result = lakes[highest_first[np.diff(merged[highest_first], prepend=-1) > 0]]
    np.minimum.at(result["low_m"], merged, lakes["low_m"])
    return merged, result
