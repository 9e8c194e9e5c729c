"""The ground that some BTG files draw, whoever wrote them: its heights, its outline and its edge along a border."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from scenery_build.formats.btg.read import Btg
from scenery_build.formats.quad.frame import TileFrame
from scenery_build.geometry.arrays import Array, Floats, Ints, offsets_of
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.sides import SharedSide
from scenery_build.model.mesh import PAINT_PREFIX, SEA_MATERIAL

if TYPE_CHECKING:
    from scenery_build.geometry.locator import TriangleLocator

# TerraGear leaves border vertices up to 6 cm off the line.
ON_SIDE_M = 0.25
_SAME_VERTEX_M = 0.01
NO_GROUND = ""
SEA_CELLS_PER_SIDE = 4


class SideProfile(NamedTuple):
    """Vertices in their order along a side. They may start before it and go on past it."""

    along_m: Floats
    positions_m: Floats  # (n, 3), Earth-centred
    materials: list[str]  # of the n - 1 edges; NO_GROUND across a gap

    @classmethod
    def of_sea(cls, bucket: Bucket, side: SharedSide) -> "SideProfile":
        """Return the edge of the flat cells that FlightGear draws in a bucket without a tile."""
        west, south, east, north = bucket.box
        across = np.full(SEA_CELLS_PER_SIDE + 1, side.box.south if side.is_parallel else side.box.west)
        lon = np.linspace(west, east, len(across)) if side.is_parallel else across
        lat = across if side.is_parallel else np.linspace(south, north, len(across))
        return cls(side.along_m(lon, lat), to_ecef(lon, lat, 0.0), [SEA_MATERIAL] * SEA_CELLS_PER_SIDE)

    @property
    def is_sea(self) -> bool:
        """Whether it has an edge, and nothing but sea along it."""
        return set(self.materials) == {SEA_MATERIAL}


class GroundFaces(NamedTuple):
    """Painted lines are left out."""

    positions_m: Floats  # (n, 3), Earth-centred
    geodetic: Floats  # (n, 3): longitude, latitude and metres
    triangles: Ints
    materials: Array  # of str, for each triangle

    @classmethod
    def of(cls, btg: Btg) -> "GroundFaces":
        """Those of one file."""
        surfaces = [surface for surface in btg.surfaces if not surface.material.startswith(PAINT_PREFIX)]
        names = np.array([surface.material for surface in surfaces], object)
        return cls(
            btg.positions_m,
            np.column_stack(to_geodetic(btg.positions_m)),
            np.concatenate([np.empty((0, 3), np.int64), *(surface.triangles for surface in surfaces)]),
            names.repeat([len(surface.triangles) for surface in surfaces]),
        )

    @classmethod
    def join(cls, parts: Sequence["GroundFaces"]) -> "GroundFaces":
        """The triangles of one or more parts."""
        firsts = offsets_of(np.array([len(part.positions_m) for part in parts]))
        shifted = (part._replace(triangles=part.triangles + first) for part, first in zip(parts, firsts, strict=False))
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

    def locator(self, bucket: Bucket) -> "TriangleLocator":
        """For heights in and around a bucket. There must be a triangle."""
        from scenery_build.geometry.locator import TriangleLocator  # it loads numba

        local_m = TileFrame.of(bucket).local_m(self.positions_m)
        return TriangleLocator(bucket, local_m, self.triangles, math.isqrt(len(self.triangles)))

    def open_edges(self, triangles: Ints) -> tuple[Ints, Ints]:
        """Among these rows of triangles, the edges with ground on one side only: their vertices (n, 2), and a row.

        An edge is closed by one that runs the other way, not by a second use: TerraGear leaves triangles that overlap.
        """
        vertices, corners = np.unique(self.triangles[triangles], return_inverse=True)
        _, first, place = np.unique(self.positions_m[vertices].round(3), axis=0, return_index=True, return_inverse=True)
        welded = vertices[first][place.ravel()][corners.reshape(-1, 3)]
        edges = welded[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        forward, rows = np.unique(edges[:, 0] << 32 | edges[:, 1], return_index=True)
        rows = rows[~np.isin(forward, edges[:, 1] << 32 | edges[:, 0])]
        return edges[rows], triangles[rows // 3]

    def outline(self, bucket: Bucket, lon: Floats) -> shapely.Geometry:
        """What it covers, in degrees, for an airport near a bucket. `lon` stands for its vertices' longitudes."""
        edges, _ = self.open_edges(np.arange(len(self.triangles)))
        lines = shapely.linestrings(np.column_stack([lon, self.geodetic[:, 1]])[edges])
        faces = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=1e-7)]))
        inner_lon, inner_lat = shapely.get_coordinates(shapely.point_on_surface(faces)).T.copy()
        gaps_m = self.locator(bucket).locate(inner_lon, inner_lat)[2]
        return shapely.union_all(faces[gaps_m < ON_SIDE_M], grid_size=1e-7)

    def profile(self, side: SharedSide) -> SideProfile:
        """The edge of the ground along the line of a side; empty if it has none there."""
        lon, lat, _ = self.geodetic.T
        along_m, inside_m = side.along_m(lon, lat), side.inside_m(lon, lat)
        is_near = abs(inside_m) < ON_SIDE_M
        edges, triangles = self.open_edges(np.flatnonzero(is_near[self.triangles].sum(axis=1) >= 2))
        # At a corner, a short edge of the next side is near this one too.
        on_line = is_near[edges].all(axis=1) & (np.ptp(along_m[edges], axis=1) > np.ptp(inside_m[edges], axis=1))
        edges, materials = edges[on_line], self.materials[triangles[on_line]]
        vertices = np.unique(edges)
        vertices = vertices[np.argsort(along_m[vertices], kind="stable")]
        vertices = vertices[np.diff(along_m[vertices], prepend=-np.inf) > _SAME_VERTEX_M]

        middles_m = (along_m[vertices[1:]] + along_m[vertices[:-1]]) / 2
        spanned = np.searchsorted(middles_m, np.sort(along_m[edges], axis=1))
        names = np.full(len(middles_m), NO_GROUND, object)
        for (start, stop), material in zip(spanned.tolist(), materials, strict=True):
            names[start:stop] = material
        return SideProfile(along_m[vertices], self.positions_m[vertices], names.tolist())

    def section(self, side: SharedSide) -> Floats:
        """Where its edges cross the line of a side: rows of metres along it and height, in order."""
        lon, lat, height_m = self.geodetic.T
        inside_m, values = side.inside_m(lon, lat), np.column_stack([side.along_m(lon, lat), height_m])
        first, second = self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).T
        crosses = (inside_m[first] > 0) != (inside_m[second] > 0)
        first, second = first[crosses], second[crosses]
        share = inside_m[first] / (inside_m[first] - inside_m[second])
        points = values[first] + share[:, None] * (values[second] - values[first])
        points = points[np.argsort(points[:, 0], kind="stable")]
        return np.asarray(points[np.diff(points[:, 0], prepend=-np.inf) > _SAME_VERTEX_M])
