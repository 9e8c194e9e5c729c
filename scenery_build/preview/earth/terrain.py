"""The layers that come from the mesh: coast, roads, water, land cover, lights and the grid."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import shapely

from scenery_build.formats.quad.layout import FOLDER
from scenery_build.geometry.arrays import row_of_each
from scenery_build.geometry.grid import Box
from scenery_build.model.mesh import SEA_MATERIAL, WATER, Paths
from scenery_build.preview.earth.layer import KmlFeature, KmlLayer, KmlStyle
from scenery_build.preview.selection import Selection
from scenery_build.query import Tile
from scenery_build.settings.materials import material_colour
from scenery_build.verify.listing import stg_name

MAX_MAP_POINTS = 250_000  # of a quad's roads, railways, waterways or shores

_COAST = KmlStyle("coast", (255, 224, 102), 2)
_GRID = KmlStyle("grid", (255, 255, 255))
_WAY_STYLES = {"Freeway": KmlStyle("Freeway", (240, 110, 60), 3), "Road": KmlStyle("Road", (250, 240, 220), 1.2)}
_LAND_COVER_OPACITY = 0.7
_NEAR_PX, _MIDDLE_PX, _FAR_PX = 1024, 384, 96


class TerrainLayers:
    """A small area is given in full, bucket by bucket; a larger one by quad, with lines at map scale."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._scenery = selection.scenery
        self.left_out: set[str] = set() if self._selection.is_small else {"land cover and water as polygons"}

    def layers(self) -> list[KmlLayer]:
        """Some may be empty. Adds to `left_out` what the area is too large for."""
        outlines = list(self._outlines())
        water = [feature for feature in outlines if feature.name in WATER]
        shores = [] if self._selection.is_small else self._lines("water")
        if self._selection.is_vast:
            self.left_out |= {"lights", "single buckets"}
        return [
            KmlLayer("Coast", self._lines("coast")),
            KmlLayer("Roads", self._lines("road") + self._lines("railway")),
            KmlLayer("Water", water + shores + self._lines("waterway")),
            KmlLayer("Land cover", [feature for feature in outlines if feature.name not in WATER]),
            KmlLayer("Lights", [feature for tile in self._tiles() for feature in _lights(tile)]),
            KmlLayer("Buckets", list(map(_bucket, self._tiles())) or self._quads()),
        ]

    def _tiles(self) -> Iterator[Tile]:
        return iter(()) if self._selection.is_vast else self._selection.tiles()

    @cached_property
    def _groups(self) -> list[tuple[dict[str, object], Box]]:
        """The boxes that features are grouped in, each with what a balloon says of it."""
        if self._selection.is_small:
            return [({"Bucket": bucket.number}, bucket.box) for bucket in self._selection.buckets]
        groups: list[tuple[dict[str, object], Box]] = []
        for quad in self._selection.quads:
            for part in self._selection.asked:
                shared = Box(*map(max, part[:2], quad.box[:2]), *map(min, part[2:], quad.box[2:]))
                if shared.west < shared.east and shared.south < shared.north:
                    groups.append(({"Quad": quad.name}, shared))
        return groups

    def _lines(self, layer: str) -> list[KmlFeature]:
        features = []
        for where, box in self._groups:
            points = 0
            for paths in sorted(
                self._scenery.lines(layer, box, full=self._selection.is_small), key=lambda one: len(one.lonlat)
            ):
                points += len(paths.lonlat)
                if points > MAX_MAP_POINTS and not self._selection.is_small and layer != "coast":
                    self.left_out.add(f"{paths.material} lines where they are dense")
                else:
                    features.append(_line_feature(layer, paths, where, box))
        return features

    def _outlines(self) -> Iterator[KmlFeature]:
        if not self._selection.is_small:
            return
        from scenery_build.query.outlines import tile_outlines  # Other previews do without numba.

        for tile in self._tiles():
            bucket = tile.bucket
            materials = [name for name in tile.materials if name != SEA_MATERIAL and name not in self._ways]
            for material, polygons in tile_outlines(tile, materials).items():
                style = KmlStyle(f"{material} area", material_colour(material), 0, _LAND_COVER_OPACITY)
                details = {"Bucket": bucket.number, "Polygons": f"{len(polygons):,}"}
                if len(polygons):
                    yield KmlFeature(material, shapely.multipolygons(polygons), style, details, bucket.box, _NEAR_PX)

    @cached_property
    def _ways(self) -> set[str]:
        """Materials that are shown by their centre lines."""
        layers = [self._scenery.lines(layer, self._selection.built_box) for layer in ("road", "railway")]
        return {paths.material for layer in layers for paths in layer}

    def _quads(self) -> list[KmlFeature]:
        return [
            KmlFeature(quad.name, _outline(quad.box), _GRID, {"File": f"{FOLDER}/{quad.name}.quad"}, quad.box, 0)
            for quad in self._selection.quads
        ]


def _line_feature(layer: str, paths: Paths, where: dict[str, object], box: Box) -> KmlFeature:
    lines = shapely.multilinestrings(shapely.linestrings(paths.lonlat, indices=row_of_each(paths.offsets)))
    details = where | {"Lines": f"{len(paths.offsets) - 1:,}", "Points": f"{len(paths.lonlat):,}"}
    if layer == "coast":
        return KmlFeature("Coast", lines, _COAST, details, box, 0)
    style = _WAY_STYLES.get(paths.material) or KmlStyle(paths.material, material_colour(paths.material), 2)
    return KmlFeature(paths.material, lines, style, details, box, _FAR_PX if style.width_px > 2 else _MIDDLE_PX)


def _lights(tile: Tile) -> Iterator[KmlFeature]:
    by_material = defaultdict(list)
    for group in tile.lights():
        by_material[group.material].append(group.positions_m)
    for material, groups in sorted(by_material.items()):
        # A lamp that shines both ways is stored twice.
        lon, lat, _ = tile.geodetic(np.unique(np.concatenate(groups), axis=0))
        style = KmlStyle(material, material_colour(material), 3)
        details = {"Bucket": tile.bucket.number, "Lamps": len(lon)}
        points = shapely.multipoints(np.column_stack([lon, lat]))
        yield KmlFeature(material, points, style, details, tile.bucket.box, 2 * _NEAR_PX)


def _bucket(tile: Tile) -> KmlFeature:
    bucket = tile.bucket
    details = {
        "File": stg_name(bucket),
        "Triangles": f"{sum(map(len, tile.bins().values())):,}",
        "Error": f"{tile.dem_error_m:.1f} m",
        "Materials": ", ".join(tile.materials),
    }
    return KmlFeature(str(bucket.number), _outline(bucket.box), _GRID, details, bucket.box, _FAR_PX)


def _outline(box: Box) -> shapely.LineString:
    """With enough points that its sides follow the parallels, which great circles would not."""
    return shapely.segmentize(shapely.box(*box).exterior, 0.5)
