"""Writes small source files, ingests them with the real command, and reads back what was stored."""

import json
from xml.sax.saxutils import quoteattr

import fiona
import numpy as np
import rasterio
import shapely

from scenery_build.geometry.grid import WORLD
from scenery_build.model.rasters import BLOCK_SIDE, NO_CLASS
from scenery_build.model.sources import SourceKind
from scenery_build.store import open_store
from tests.support.cli import run


class Workshop:
    def __init__(self, folder):
        self.folder = folder
        self.db = folder / "store.gpkg"

    def ingest(self, *arguments, status=0):
        return run("--db", self.db, "ingest", *arguments, status=status)

    def refusal(self, *arguments):
        return self.ingest(*arguments, status=1).stderr

    def path(self, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def raster(self, name, values, west, north, step, *, crs="EPSG:4326", step_y=None, band=None, **profile):
        """`west` and `north` are the outer corner of the first pixel; `band` sets units, scales or offsets."""
        transform = profile.pop("transform", rasterio.Affine(step, 0, west, 0, -(step_y or step), north))
        profile = {"driver": "GTiff", "count": 1, "dtype": values.dtype, "crs": crs, "transform": transform, **profile}
        with rasterio.open(self.path(name), "w", height=values.shape[0], width=values.shape[1], **profile) as file:
            file.write(values, 1)
            for attribute, value in (band or {}).items():
                setattr(file, attribute, (value,))
        return self.path(name)

    def hgt(self, name, heights):
        np.broadcast_to(heights, (1201, 1201)).astype(">i2").tofile(self.path(name))
        return self.path(name)

    def shapefile(self, name, shapes, *, crs="EPSG:4326", rows=None):
        rows = rows or [{"n": "x"}] * len(shapes)
        schema = {"geometry": shapes[0].geom_type.removeprefix("Multi"), "properties": dict.fromkeys(rows[0], "str")}
        with fiona.open(self.path(name), "w", driver="ESRI Shapefile", crs=crs, schema=schema) as file:
            file.writerecords(
                fiona.Feature.from_dict(geometry=shape.__geo_interface__, properties=row)
                for shape, row in zip(shapes, rows, strict=True)
            )
        return self.path(name)

    def geojson(self, name, *features):
        rows = [{"type": "Feature", "geometry": shape.__geo_interface__, "properties": row} for shape, row in features]
        self.path(name).write_text(json.dumps({"type": "FeatureCollection", "features": rows}))
        return self.path(name)

    def osm(self, name, nodes, ways, relations=None, node_tags=None):
        """Nodes are {id: (lon, lat)}, ways {id: (node ids, tags)}, and relations {id: ({way id: role}, tags)}."""

        def tags(pairs):
            return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in pairs.items())

        lines = [
            f'<node id="{number}" lon="{lon:.7f}" lat="{lat:.7f}">{tags((node_tags or {}).get(number, {}))}</node>'
            for number, (lon, lat) in nodes.items()
        ]
        for number, (refs, pairs) in ways.items():
            children = "".join(f'<nd ref="{ref}"/>' for ref in refs)
            lines.append(f'<way id="{number}">{children}{tags(pairs)}</way>')
        for number, (roles, pairs) in (relations or {}).items():
            children = "".join(f'<member type="way" ref="{way}" role="{role}"/>' for way, role in roles.items())
            lines.append(f'<relation id="{number}">{children}{tags({"type": "multipolygon", **pairs})}</relation>')
        self.path(name).write_text("\n".join(['<osm version="0.6">', *lines, "</osm>"]), "utf-8")
        return self.path(name)

    def sources(self):
        with open_store(self.db) as store:
            return store.sources()

    def features(self, *layers):
        with open_store(self.db) as store:
            return store.features(layers, WORLD)

    def area(self, layer="land"):
        return shapely.union_all(self.features(layer).geometry)

    def blocks(self, kind="dem"):
        everywhere = range(-(10**8), 10**8)
        with open_store(self.db) as store:
            return [
                block
                for lattice in store.lattices(SourceKind(kind))
                for _, block in store.blocks(SourceKind(kind), lattice, everywhere, everywhere)
            ]

    def samples(self, kind="dem"):
        """The longitude, latitude and value of every stored sample, and whether it was filled."""
        found = []
        for block in self.blocks(kind):
            row, column = np.nonzero(~np.isnan(block.values) & (block.values != NO_CLASS))
            per_lon, per_lat, offset = block.lattice
            filled = np.zeros((BLOCK_SIDE, BLOCK_SIDE), bool) if block.filled is None else block.filled
            lon, lat = (block.column + column + offset) / per_lon, (block.row + row + offset) / per_lat
            found.append((lon, lat, block.values[row, column], filled[row, column]))
        return tuple(map(np.concatenate, zip(*found, strict=True)))
