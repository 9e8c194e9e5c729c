"""The inland water of one square of the world, as pools with levels and reaches with centre lines.

A square is a cell, or a part of one that has much water. Each is worked out with a margin of its neighbours' water and
then cut to size, so its cost does not depend on how far a river runs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import shapely

from scenery_build.flatten.dams import connect_pools
from scenery_build.flatten.levels import TOUCHING_M, WaterSamples, estimate_levels, sample_water, touching_deg
from scenery_build.flatten.mosaic import RawMosaic
from scenery_build.flatten.reaches import river_spine, split_water
from scenery_build.flatten.ribbons import Ribbons
from scenery_build.flatten.seas import seas_of
from scenery_build.flatten.skeleton import Skeleton, skeleton_of
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.graphs import components
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import near
from scenery_build.geometry.shapes import moved_east, pairs_within, polygons_in, single_parts
from scenery_build.geometry.tables import concatenated, rows_of
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.sectors import Sector
from scenery_build.simplify.embankments import breakwaters_in, dams_in
from scenery_build.simplify.polygons import clip_polygons
from scenery_build.simplify.water_outlines import RIVER_MATERIAL, MappedAs, WaterOutlines, union_pairs, water_outlines

_MARGIN_M = 3_000.0
# What rounding may leave between a polygon and the border that it was cut at, when it is moved round the globe.
HAIRLINE_DEG = 1e-9
# Perimeter squared over area; a strip eight times as long as it is wide has this.
_THIN = 40.0


@dataclass(frozen=True)
class Pools:
    """Single polygons, cut to the square. The bodies that they belong to may run on beyond it."""

    polygon: Geometries
    material: list[str]
    body: Ints
    on_border: Bools
    # Of each body:
    level_m: Floats  # as far as this square can tell
    sea_level_m: Floats  # of the sea that it is open to here; else NaN
    samples: WaterSamples  # of the bodies that reach the square's border


_NONE, _NO_ROWS, _NO_FLAGS = np.empty(0), np.empty(0, np.int64), np.empty(0, bool)
_NO_POOLS = Pools(
    np.empty(0, object), [], _NO_ROWS, _NO_FLAGS, _NONE, _NONE, WaterSamples(_NO_ROWS, _NONE, _NONE, _NO_FLAGS, _NONE)
)


@dataclass(frozen=True)
class Reach:
    """Flowing water. Its heights are its spine's or its level; with neither, those of the lines through its banks."""

    polygon: Geometries  # its parts within the square
    material: str
    banks: Geometries = field(default_factory=lambda: np.empty(0, object))  # uncut: its line may lie over the border
    spine: Ribbons | None = None
    level_m: float = np.nan


@dataclass(frozen=True)
class InlandWater:
    pools: Pools
    reaches: list[Reach]
    dams: Geometries  # those mapped, and those that two levels call for


def water_squares(inputs: Inputs, box: Box) -> Iterator[tuple[Sector, float]]:
    """Those that a box meets, each with the degrees to add to bring it there."""
    for cell, shift in sorted(box.cells_touched()):
        for square in Sector.all_of(cell, inputs.water_squares_across(cell)):
            if square.box.shifted(shift).grown(HAIRLINE_DEG, HAIRLINE_DEG).intersects(box):
                yield square, shift


def inland_water(inputs: Inputs, square: Sector) -> InlandWater:
    """Heights are metres above sea level, and NaN where there is no DEM."""
    box, around = square.box, square.box.grown_m(_MARGIN_M)
    dams = polygons_in(dams_in(inputs, around).geometry)
    water = _less(water_outlines(inputs, around), np.append(dams, breakwaters_in(inputs, around).geometry))
    if not len(water.polygon):
        return InlandWater(_NO_POOLS, [], _clip(dams, box))
    # Of the margin, only what touches the square's own water can bear on it.
    group = components(
        *pairs_within(water.polygon, shapely.STRtree(water.polygon), touching_deg(box)), len(water.polygon)
    )
    is_own = near(shapely.bounds(water.polygon).reshape(-1, 4), *box.grown_m(100))
    water = rows_of(water, np.isin(group, group[is_own]))

    splitter = _Splitter(inputs, square, around)
    still = splitter.pools_of(rows_of(water, water.mapped_as == MappedAs.WATER))
    splitter.add_rivers(rows_of(water, water.mapped_as != MappedAs.WATER))
    pools, inferred = _pools(inputs, *still, box)
    dams = np.append(dams, inferred)
    return InlandWater(pools, splitter.reaches, _clip(dams, box))


class _Splitter:
    """Sorts water into pools and reaches."""

    def __init__(self, inputs: Inputs, square: Sector, around: Box) -> None:
        self._inputs, self._dem, self._box, self._around = inputs, RawMosaic(inputs), square.box, around
        self._finest_post_m = self._dem.post_spacing_m(square.cell) or _MARGIN_M
        self._lines: shapely.STRtree | None = None
        self.reaches: list[Reach] = []

    def pools_of(self, water: WaterOutlines) -> tuple[WaterOutlines, WaterSamples]:
        """What is level of water that may be either; the rest joins the reaches."""
        water = self._with_channels_joined(water)
        samples = self._sample(water.polygon)
        is_whole, parts = np.ones(len(water.polygon), bool), []
        own = estimate_levels(samples, len(is_whole))
        for row in np.flatnonzero(own.may_fall):
            if skeleton := self._skeleton(water.polygon[row], own.post_m[row]):
                flows = self._has_flow_line(water.polygon[row])
                for polygon, spine in split_water(skeleton, own.post_m[row], has_flow_line=flows):
                    is_whole[row] = False
                    if spine is None:
                        parts.append((polygon, row))
                    else:
                        self._add_reach(polygon, RIVER_MATERIAL, None if self._has_flow_line(polygon) else spine)
        if is_whole.all():
            return water, samples
        split = rows_of(water, np.array([row for _, row in parts], np.int64))
        split = split._replace(polygon=np.array([polygon for polygon, _ in parts], object))
        water = concatenated([rows_of(water, is_whole), split])
        return water, self._sample(water.polygon)

    def add_rivers(self, rivers: WaterOutlines) -> None:
        """A river is often mapped as a row of areas, so those with no flow line are taken together."""
        has_line = np.array([self._has_flow_line(polygon) for polygon in rivers.polygon], bool)
        for polygon, material in zip(rivers.polygon[has_line], rivers.material[has_line], strict=True):
            self._add_reach(polygon, material, None)
        rest = rows_of(rivers, ~has_line)
        for mapped_as, material in sorted(set(zip(rest.mapped_as.tolist(), rest.material, strict=True))):
            alike = rest.polygon[(rest.mapped_as == mapped_as) & (rest.material == material)]
            polygons = polygons_in(shapely.union_all(alike))
            own = estimate_levels(self._sample(polygons), len(polygons))
            for polygon, level_m, post_m in zip(polygons, own.level_m, own.post_m, strict=True):
                if not np.isnan(post_m) and (skeleton := self._skeleton(polygon, post_m)):
                    spine = river_spine(skeleton, post_m, is_canal=mapped_as == MappedAs.CANAL)
                    self._add_reach(polygon, material, spine)
                else:
                    self.reaches.append(Reach(_clip(np.array([polygon]), self._box), material, level_m=float(level_m)))

    def _with_channels_joined(self, water: WaterOutlines) -> WaterOutlines:
        """Long, thin areas that touch along a flow line may be stretches of one river, and are judged as one."""
        thin = np.flatnonzero(shapely.length(water.polygon) ** 2 > _THIN * shapely.area(water.polygon))
        pairs = thin[shapely.STRtree(water.polygon[thin]).query(water.polygon[thin], "intersects")]
        pairs = pairs[:, pairs[0] < pairs[1]]
        flowing = [row for row in np.unique(pairs) if self._has_flow_line(water.polygon[row])]
        if not len((pairs := pairs[:, np.isin(pairs, flowing).all(axis=0)]).T):
            return water
        polygons, row = union_pairs(water.polygon, *pairs)
        return rows_of(water, row)._replace(polygon=polygons)

    def _skeleton(self, polygon: shapely.Polygon, post_m: float) -> Skeleton | None:
        """Water that touches a sea is no lower than that."""
        skeleton = skeleton_of(polygon, self._dem.heights_m, post_m)
        sea, sea_m = _seas_near(self._inputs, Box(*polygon.bounds).grown_m(TOUCHING_M))
        _, touched = pairs_within(np.array([polygon]), shapely.STRtree(sea), touching_deg(self._box))
        if skeleton and len(touched):
            return skeleton._replace(ground_m=np.maximum(skeleton.ground_m, sea_m[touched].min()))
        return skeleton

    def _add_reach(self, polygon: shapely.Polygon, material: str, spine: Ribbons | None) -> None:
        if len(parts := _clip(np.array([polygon]), self._box)):
            banks = np.array([polygon] if spine is None else [], object)
            self.reaches.append(Reach(parts, material, banks, spine))

    def _sample(self, polygons: Geometries) -> WaterSamples:
        return sample_water(polygons, self._dem, self._finest_post_m, self._around)

    def _has_flow_line(self, polygon: shapely.Polygon) -> bool:
        if self._lines is None:
            self._lines = shapely.STRtree(self._inputs.features([Layer.WATERWAY], self._around).geometry)
        crossing = self._lines.geometries[np.sort(self._lines.query(polygon, "intersects"))]
        # A brook that only joins a river does not tell how the river falls.
        return bool(shapely.length(shapely.intersection(polygon, crossing)).sum() > polygon.length / 8)


def _pools(inputs: Inputs, water: WaterOutlines, samples: WaterSamples, box: Box) -> tuple[Pools, Geometries]:
    """Also returns the dams between them."""
    count = len(water.polygon)
    sea, sea_m = _seas_near(inputs, box.grown_m(100)) if count else (np.empty(0, object), np.empty(0))
    network = connect_pools(water.polygon, estimate_levels(samples, count), sea, sea_m, touching_deg(box))
    samples = samples._replace(body=network.body[samples.body])
    polygons, row = clip_polygons(*single_parts(network.polygon), box)
    body = network.body[row]
    bounds = shapely.bounds(polygons).reshape(-1, 4)
    on_border = ((bounds[:, :2] <= box[:2]) | (bounds[:, 2:] >= box[2:])).any(axis=1)
    level_m = estimate_levels(samples, count).level_m
    samples = rows_of(samples, np.isin(samples.body, body[on_border]))
    materials = water.material[row].tolist()
    return Pools(polygons, materials, body, on_border, level_m, network.sea_level_m, samples), network.dams


def _seas_near(inputs: Inputs, box: Box) -> tuple[Geometries, Floats]:
    cells = [(seas_of(inputs, cell), shift) for cell, shift in sorted(box.cells_touched())]
    polygons = np.concatenate([moved_east(seas.polygons, shift) for seas, shift in cells])
    return polygons, np.concatenate([seas.level_m for seas, _ in cells])


def _less(water: WaterOutlines, solid: Geometries) -> WaterOutlines:
    polygons = water.polygon.copy()
    for row, other in shapely.STRtree(solid).query(polygons, "intersects").T if len(solid) else []:
        polygons[row] = polygons[row].difference(solid[other])
    polygons, row = single_parts(polygons)
    return rows_of(water, row)._replace(polygon=polygons)


def _clip(polygons: Geometries, box: Box) -> Geometries:
    return clip_polygons(polygons, np.arange(len(polygons)), box)[0]
