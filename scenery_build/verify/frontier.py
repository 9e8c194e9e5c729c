"""Joins the seams of cells as they come in, from south to north, and reports those that stay open."""

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.graphs import components
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.tables import concatenated
from scenery_build.verify.listing import stg_name
from scenery_build.verify.report import FaultKind, VerifyReport
from scenery_build.verify.rim import TileMap, inner_edges
from scenery_build.verify.seams import NO_SEAMS, Seams, join_seams, without_whole_lakes
from scenery_build.verify.weld import weld_points

# An airport of TerraGear's can reach this far from the tile that lists it, and fill a hole in another.
OVERHANG_DEG = 0.25
# An opening that is narrower than this, seen from above, is a crack and not a hole or an overlap.
CRACK_WIDTH_M = 0.5
_JOIN_AT_EDGES = 200_000


class Frontier:
    """The open edges of all that has been read, which a tile farther north may still close."""

    def __init__(self, tiles: TileMap, report: VerifyReport) -> None:
        self._tiles = tiles
        self._report = report
        self._parts = [NO_SEAMS]
        self._new_edges = 0

    def add(self, seams: Seams) -> None:
        """Takes in the seams of some tiles, which must already be marked on the map."""
        self._parts.append(seams)
        self._new_edges += len(seams.bucket)
        if self._new_edges > max(_JOIN_AT_EDGES, len(self._parts[0].bucket)):
            self._join()

    def settle(self, unread_lat: float) -> None:
        """Judges what no tile from this latitude northward can change. All tiles south of it have been added."""
        self._join()
        seams = self._parts[0]
        held = to_geodetic(seams.ends_m)[1].max(axis=1) > unread_lat - OVERHANG_DEG
        ready = seams.edges(~held)
        inner = ready.edges(inner_edges(ready, self._tiles, self._report))
        # Edges are grouped as seen from above, so that the two lips of a step make one opening.
        points = weld_points(_flat_m(inner.ends_m).reshape(-1, 3)).reshape(-1, 2)
        opening = components(points[:, 0], points[:, 1], points.size)[points[:, 0]]
        # One that reaches the edges still held is reported later, whole.
        later = np.isin(opening, opening[_touches(inner, seams.edges(held))])
        _report_openings(inner.edges(~later), points[~later], opening[~later], self._report)
        kept = concatenated([seams.edges(held), inner.edges(later)])
        self._parts = [without_whole_lakes(kept._replace(lakes=seams.lakes), self._report)]

    def _join(self) -> None:
        self._parts = [join_seams(self._parts, self._report)]
        self._new_edges = 0


def _flat_m(positions_m: Floats) -> Floats:
    """The points at sea level beneath these."""
    lon, lat, _ = to_geodetic(positions_m)
    return to_ecef(lon, lat, 0.0)


def _touches(edges: Seams, others: Seams) -> Ints:
    """The rows of `edges` that share an end with one of the others."""
    if not len(edges.bucket):
        return np.empty(0, np.int64)
    ends_m = np.concatenate([others.ends_m, edges.ends_m])
    first_at_ends = weld_points(ends_m.reshape(-1, 3)).reshape(-1, 2)[len(others.bucket) :]
    return np.flatnonzero(first_at_ends.min(axis=1) < 2 * len(others.bucket))


def _report_openings(edges: Seams, points: Ints, opening: Ints, report: VerifyReport) -> None:
    """One fault for each connected run of open edges, at its longest. The way it winds tells a hole from an overlap."""
    _, firsts, opening, counts = np.unique(opening, return_index=True, return_inverse=True, return_counts=True)
    flat_m = _flat_m(edges.ends_m)
    # A run that stops at the rim is closed by a straight line between its loose ends, if areas are taken about one.
    origin_m = flat_m[firsts, 0]
    loose = ~np.isin(points[:, 0], points[:, 1])
    origin_m[opening[loose]] = flat_m[loose, 0]
    from_origin_m = flat_m - origin_m[opening, None]
    up = flat_m[:, 0] / np.linalg.norm(flat_m[:, 0], axis=1, keepdims=True)
    areas_m2 = np.bincount(opening, np.einsum("ij,ij->i", np.cross(from_origin_m[:, 0], from_origin_m[:, 1]), up)) / 2
    edge_lengths_m = np.linalg.norm(edges.ends_m[:, 1] - edges.ends_m[:, 0], axis=1)
    lengths_m = np.bincount(opening, edge_lengths_m)
    longest = np.lexsort((edge_lengths_m, opening))[counts.cumsum() - 1]
    middle_lon, middle_lat, _ = to_geodetic(edges.ends_m[longest].mean(axis=1))

    report.totals["open_edges"] += len(opening)
    for row, (area_m2, length_m, count) in enumerate(zip(areas_m2, lengths_m, counts, strict=True)):
        if abs(area_m2) < CRACK_WIDTH_M * length_m / 2:
            kind, what = FaultKind.CRACK, "the ground does not join"
        elif area_m2 < 0:
            kind, what = FaultKind.HOLE, f"{-area_m2:,.0f} square metres have no ground"
        else:
            kind, what = FaultKind.OVERLAP, f"{area_m2:,.0f} square metres are covered twice"
        name = stg_name(Bucket.from_index(int(edges.bucket[longest[row]])))
        message = f"{what}: {count:,} open edges, {length_m:,.1f} m in all"
        report.add(kind, middle_lon[row], middle_lat[row], name, message)
