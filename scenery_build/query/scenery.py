"""The object that `open_scenery` and `open_quad` return."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from scenery_build.formats.quad.tile import Tile
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.mesh import Paths
from scenery_build.model.objects import Footprints, Obstacles
from scenery_build.query import places
from scenery_build.query.bounds import Bounds, boxes_of, check_circle, checked_positions
from scenery_build.query.files import QuadFiles
from scenery_build.query.ground import Ground, ground_at
from scenery_build.query.lines import lines_in
from scenery_build.query.objects import Obstacle, footprints_in, obstacles_around, obstacles_in
from scenery_build.query.overview import Catalogue, Overview, catalogue_of, overview_of
from scenery_build.query.places import Nearby
from scenery_build.query.scatter import scatter_in

if TYPE_CHECKING:
    from shapely import MultiPolygon


def open_quad(path: str | os.PathLike[str]) -> "Scenery":
    """Opens one quad file. Raises InputError if it is missing, damaged or of a newer version."""
    return Scenery(QuadFiles.of_file(Path(path)))


def open_scenery(folder: str | os.PathLike[str]) -> "Scenery":
    """Opens the quad files of a scenery folder, each when it is first needed. Raises InputError if there are none."""
    return Scenery(QuadFiles.of_folder(Path(folder)))


class Scenery:
    """Compiled scenery. Positions are WGS 84 degrees with the longitude first, and heights are metres above sea level.

    `bounds` are (west, south, east, north), which cross the antimeridian if west is the greater, or None for all.
    A damaged part of a file raises InputError when it is touched; an impossible argument raises ValueError.
    """

    def __init__(self, files: QuadFiles) -> None:
        self._files = files

    def __repr__(self) -> str:
        return f"<Scenery of {len(self.quads)} quad(s)>"

    @property
    def quads(self) -> tuple[Quad, ...]:
        """Those that have a file, from west to east."""
        return self._files.quads

    def credits(self) -> list[str]:
        """What the licences of its sources ask to be shown."""
        return sorted({line for file in self._files.within(None) for line in file.chunks.document("CRED", list[str])})

    def buckets(self, bounds: Bounds = None) -> list[Bucket]:
        """The stored buckets that share area with the bounds."""
        return list(self._files.buckets(bounds))

    def tile(self, bucket: Bucket) -> Tile:
        """The mesh of one of `buckets`. Raises KeyError for any other."""
        return self._files.tile(bucket)

    def catalogue(self, quad: Quad) -> Catalogue:
        """The extent, triangle counts and errors of each bucket in one of `quads`."""
        return catalogue_of(self._files.file(quad))

    def overview(self, quad: Quad) -> Overview:
        """Coarse rasters of the heights and materials in one of `quads`."""
        return overview_of(self._files.file(quad))

    def elevation(self, lon: ArrayLike, lat: ArrayLike) -> Floats:
        """Heights on the mesh's flat faces. NaN where no bucket is stored: open sea, or land that was not built."""
        return self.ground(lon, lat).elevation_m[()]

    def material(self, lon: ArrayLike, lat: ArrayLike) -> Array:
        """The ground's material names, as an array of str objects. "" where no bucket is stored."""
        ground = self.ground(lon, lat)
        return np.array(ground.materials, object)[ground.material]

    def ground(self, lon: ArrayLike, lat: ArrayLike) -> Ground:
        """Heights and materials for the cost of one, with the materials as numbers."""
        return ground_at(*checked_positions(lon, lat), self._files.surface)

    def lines(self, layer: str, bounds: Bounds = None, *, full: bool = False) -> list[Paths]:
        """The "coast", "water", "road", "railway" or "waterway" lines whose extents meet the bounds, by material.

        They end at bucket edges, and are simplified by up to 50 m unless `full`. Shores have the water on their left.
        """
        if full:
            return lines_in(
                map(self._files.bucket_chunks, self._files.buckets(bounds)), "LINE", layer, boxes_of(bounds)
            )
        return lines_in((file.chunks for file in self._files.within(bounds)), "MAPL", layer, boxes_of(bounds))

    def outlines(self, material: str, bounds: Bounds = None, *, level: int = 0) -> "MultiPolygon":
        """The area of a material in degrees, joined across buckets and cut to the bounds."""
        from scenery_build.query.outlines import outlines_in  # Other questions do without shapely.

        return outlines_in(map(self.tile, self._files.buckets(bounds)), material, level, boxes_of(bounds))

    def scatter(self, material: str, per_km2: float, bounds: Bounds = None, *, seed: int = 0) -> Floats:
        """Random points on a material, as rows of longitude, latitude and height. A seed always gives the same ones."""
        return scatter_in(map(self.tile, self._files.buckets(bounds)), material, per_km2, seed, boxes_of(bounds))

    def footprints(self, bounds: Bounds = None) -> Footprints:
        """The buildings that touch the bounds, whole. One that is mapped in parts has a row for each."""
        return footprints_in(self._files, bounds)

    def obstacles(self, bounds: Bounds = None) -> Obstacles:
        """The masts, pylons, turbines, tall buildings and the like within the bounds."""
        return obstacles_in(self._files, bounds)

    def obstacles_near(self, lon: float, lat: float, radius_km: float) -> list[Nearby[Obstacle]]:
        """Those within the radius, nearest first."""
        check_circle(lon, lat, radius_km)
        return obstacles_around(self._files, lon, lat, radius_km)

    def airports(self, keyword: str = "") -> list[Airport]:
        """Those whose identifiers and name hold every word of the keyword, whatever its letter case and accents."""
        airports = [airport for quad in self.quads for airport in self._files.airports(quad)]
        return places.matching(sorted(airports, key=lambda airport: airport.ident), keyword)

    def airports_near(self, lon: float, lat: float, radius_km: float) -> list[Nearby[Airport]]:
        """Those within the radius, nearest first."""
        check_circle(lon, lat, radius_km)
        quads = [quad for quad in self.quads if places.least_distance_km(quad, lon, lat) <= radius_km]
        found = places.by_distance([airport for quad in quads for airport in self._files.airports(quad)], lon, lat)
        return [nearby for nearby in found if nearby.distance_km <= radius_km]

    def navaids(self) -> list[Navaid]:
        """Every transmitter, quad by quad."""
        return [navaid for quad in self.quads for navaid in self._files.navaids(quad)]

    def nearest_navaid(self, lon: float, lat: float, frequency: float) -> Nearby[Navaid] | None:
        """The nearest station on a frequency, in range or not. 108 to 118 is megahertz, and all else kilohertz."""
        checked_positions(lon, lat)
        found = places.by_distance(places.tuned_to(self.navaids(), frequency), lon, lat)
        return places.main_transmitter(found) if found else None
