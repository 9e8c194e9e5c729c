"""The triangles of some tiles as one set of arrays, so that small tiles share the cost of each step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of
from scenery_build.geometry.geodesy import lon_scales, to_geodetic
from scenery_build.geometry.grid import METRES_PER_DEGREE, Bucket, wrapped_lon
from scenery_build.model.mesh import PAINT_PREFIX
from scenery_build.verify.tile import LoadedTile, TileFile


@dataclass(frozen=True)
class GroundTriangles:
    """Triangles come in runs of one material and one file, tile after tile."""

    buckets: list[Bucket]
    positions_m: Floats  # (n, 3), Earth-centred
    lon: Floats  # runs on past 180 degrees, to stay beside its bucket
    lat: Floats
    height_m: Floats
    vertex_tile: Ints  # index into `buckets`
    triangles: Ints  # (m, 3)
    tile_offsets: Ints  # into `triangles`
    runs: list[tuple[str, TileFile]]  # material and file
    run_offsets: Ints

    @classmethod
    def of(cls, tiles: list[LoadedTile]) -> "GroundTriangles":
        """Return the ground of tiles that loaded whole."""
        positions, triangles, runs = [np.empty((0, 3))], [], []
        vertex_stops, run_stops, vertices = [0], [0], 0
        for tile in tiles:
            for file in tile.files:
                positions.append(file.btg.positions_m)
                for surface in file.btg.surfaces:
                    triangles.append(surface.triangles + vertices)
                    runs.append((surface.material, file))
                vertices += len(file.btg.positions_m)
            vertex_stops.append(vertices)
            run_stops.append(len(runs))
        buckets = [tile.bucket for tile in tiles]
        positions_m = np.concatenate(positions)
        vertex_tile = np.repeat(np.arange(len(tiles)), np.diff(vertex_stops))
        lon, lat, height_m = to_geodetic(positions_m)
        centre_lon = np.array([bucket.centre[0] for bucket in buckets])[vertex_tile]
        lon = wrapped_lon(lon, centre_lon)
        lon = np.where(np.abs(lat) > 90 - 1e-7, centre_lon, lon)  # a pole has no longitude of its own
        run_offsets = offsets_of(np.array([len(run) for run in triangles], np.int64))
        corners = np.concatenate([np.empty((0, 3), np.int64), *triangles])
        return cls(
            buckets, positions_m, lon, lat, height_m, vertex_tile, corners, run_offsets[run_stops], runs, run_offsets
        )

    def where(self, holds: Callable[[str, TileFile], bool]) -> Bools:
        """For each triangle, by its material and file."""
        return np.repeat(np.array([holds(*run) for run in self.runs], bool), np.diff(self.run_offsets))

    @cached_property
    def unpainted(self) -> Bools:
        """Painted lines lie on the ground and are no part of it."""
        return self.where(lambda material, _: not material.startswith(PAINT_PREFIX))

    def run_of(self, triangle: int) -> tuple[str, TileFile]:
        """Return the material and the file of one triangle."""
        return self.runs[int(np.searchsorted(self.run_offsets, triangle, side="right")) - 1]

    def areas_deg2(self) -> Floats:
        """Of each triangle in longitude and latitude; negative if it is clockwise."""
        a, b, c = self.triangles.T
        lon, lat = self.lon[a], self.lat[a]
        doubled: Floats = (self.lon[b] - lon) * (self.lat[c] - lat) - (self.lon[c] - lon) * (self.lat[b] - lat)
        return doubled / 2

    def plan_m(self, triangles: Ints) -> Floats:
        """(m, 3, 2): the corners of these triangles in metres east and north, each at its own latitude's scale."""
        lon, lat = self.lon[triangles], self.lat[triangles]
        east = (lon - lon[:, :1]) * lon_scales(lat.mean(axis=1, keepdims=True))
        return np.stack([east, lat - lat[:, :1]], axis=-1) * METRES_PER_DEGREE
