"""A made-up region, set out in metres from a point, built from real files with the real command."""

import hashlib
import math
import shutil

import numpy as np
import shapely

from scenery_build import open_scenery
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, wrapped_lon
from tests.support.cli import run
from tests.support.ingesting import Workshop


def contents(folder, *, ignoring=()):
    """A digest of every file, by its path."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    found = {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    return {path: digest for path, digest in found.items() if not path.startswith(tuple(ignoring))}


class Region(Workshop):
    def __init__(self, folder, lon=10.06, lat=45.06, reach_m=3000):
        super().__init__(folder)
        self.lon, self.lat, self.out = lon, lat, folder / "out"
        self.scale = METRES_PER_DEGREE * np.array([math.cos(math.radians(lat)), 1])
        self.bounds = Box(*self.degrees(-reach_m, -reach_m), *self.degrees(reach_m, reach_m))
        self.has_coast = False

    def degrees(self, east, north):
        return self.lon + np.asarray(east) / self.scale[0], self.lat + np.asarray(north) / self.scale[1]

    def in_degrees(self, shape):
        return shapely.transform(shape, lambda points: points / self.scale + (self.lon, self.lat))

    def grid(self, per_degree, box=None):
        """Metres east and north of each sample over the whole buckets of the region, and the raster's placing."""
        boxes = np.array([bucket.box for bucket in self.bounds.buckets()])
        boxes[:, [0, 2]] += 360 * np.round((self.lon - boxes[:, :1]) / 360)
        west, south, east, north = box or (*boxes[:, :2].min(axis=0) - 0.01, *boxes[:, 2:].max(axis=0) + 0.01)
        lons = np.arange(math.floor(west * per_degree), math.ceil(east * per_degree) + 1) / per_degree
        lats = np.arange(math.ceil(north * per_degree), math.floor(south * per_degree) - 1, -1) / per_degree
        east_m, north_m = np.meshgrid((lons - self.lon) * self.scale[0], (lats - self.lat) * self.scale[1])
        return east_m, north_m, (lons[0] - 0.5 / per_degree, lats[0] + 0.5 / per_degree, 1 / per_degree)

    def dem(self, height, *options, name="dem.tif", per_degree=1200, box=None, nodata=None):
        east, north, placing = self.grid(per_degree, box)
        heights = np.broadcast_to(height(east, north) if callable(height) else height, east.shape).astype(np.float32)
        return self.ingest("dem", self.raster(name, heights, *placing, nodata=nodata), *options)

    def cover(self, classes, name="cover.tif", per_degree=3600):
        east, north, placing = self.grid(per_degree, self.bounds)
        return self.ingest("landcover", self.raster(name, classes(east, north).astype(np.uint8), *placing))

    def land(self, *shapes, in_degrees=False):
        self.has_coast = True
        shapes = list(shapes if in_degrees else map(self.in_degrees, shapes))
        return self.ingest("coastline", self.shapefile("land.shp", shapes))

    def draw(self, *drawn, name="map.osm"):
        """Each is tags, and a point, a line or a polygon with holes. Points in the same place are one node."""
        nodes, node_tags, ways, relations = {}, {}, {}, {}

        def numbers(line):
            places = [(round(wrapped_lon(x), 7), round(y, 7)) for x, y in self.in_degrees(line).coords]
            return [nodes.setdefault(place, len(nodes) + 1) for place in places]

        def way(line, tags):
            ways[len(ways) + 1] = numbers(line), tags
            return len(ways)

        for tags, shape in drawn:
            if isinstance(shape, shapely.Point):
                node_tags[numbers(shape)[0]] = tags
            elif getattr(shape, "interiors", None):
                members = {way(shape.exterior, {}): "outer"} | {way(ring, {}): "inner" for ring in shape.interiors}
                relations[len(relations) + 1] = members, tags
            else:
                way(getattr(shape, "exterior", shape), tags)
        places = {number: place for place, number in nodes.items()}
        return self.ingest("osm", self.osm(name, places, ways, relations, node_tags))

    def runway(self, start, stop, elevation_ft):
        ends = (
            f"{lat:.8f} {wrapped_lon(lon):.8f} 0 0 2 0 0 0" for lon, lat in (self.degrees(*start), self.degrees(*stop))
        )
        row = "100 45 1 0 0.25 0 2 0 09 {} 27 {}".format(*ends)
        self.path("apt.dat").write_text(f"I\n1000 Version\n\n1 {elevation_ft} 0 0 XTST Test\n{row}\n99\n")
        return self.ingest("airports", self.path("apt.dat"))

    def arguments(self, *options, bounds=None, out=None, jobs=1):
        west, south, east, north = bounds or self.bounds
        area = () if "--quad" in options else ("--bounds", wrapped_lon(west), south, -wrapped_lon(-east), north)
        inland = () if self.has_coast else ("--inland",)
        return ["--db", self.db, "tile", *area, "--out", out or self.out, "--jobs", jobs, *inland, *options]

    def tile(self, *options, status=0, **keywords):
        return run(*self.arguments(*options, **keywords), status=status)

    def built(self, *options):
        """Builds it, and requires that `verify` finds no fault."""
        result = self.tile(*options)
        self.verdict = self.verify().stdout
        return result

    def built_by_buckets(self):
        """Builds it whole, and requires the same tiles of each bucket built alone from a fresh store."""
        pristine = shutil.copy(self.db, self.path("pristine.gpkg"))
        result, whole_db = self.built(), self.db
        for bucket in self.bounds.buckets():
            self.db = shutil.copy(pristine, self.path(f"{bucket.number}.gpkg"))
            self.tile("--format", "btg", bounds=bucket.box, out=self.path("alone"))
        self.db = whole_db
        assert contents(self.path("alone") / "Terrain") == contents(self.out / "Terrain")
        return result

    def verify(self, status=0):
        return run("--db", self.db, "verify", self.out, "--jobs", 1, status=status)

    def height(self, east, north):
        return open_scenery(self.out).elevation(*self.degrees(east, north))

    def material(self, east, north):
        return open_scenery(self.out).material(*self.degrees(east, north))

    def vertices(self, material):
        """Metres east and north, and heights, of a material's vertices in all buckets."""
        scenery, found = open_scenery(self.out), [np.empty((0, 3))]
        for tile in map(scenery.tile, scenery.buckets()):
            if material in tile.bins():
                found.append(tile.origin_m + tile.positions_m[np.unique(tile.bins()[material])] @ tile.axes)
        lon, lat, height = to_geodetic(np.concatenate(found))
        return ((lon - self.lon + 180) % 360 - 180) * self.scale[0], (lat - self.lat) * self.scale[1], height

    def tiles(self):
        return sorted(int(path.stem) for path in self.out.glob("Terrain/*/*/*.stg"))


def noise(shape, amplitude, seed=0):
    return np.random.default_rng(seed).uniform(-amplitude, amplitude, shape)


def hills(east, north):
    return 300 + 120 * np.sin(east / 700) * np.cos(north / 500) + 25 * np.sin(east / 130 + north / 170)
