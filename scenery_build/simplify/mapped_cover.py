"""Land cover that was drawn as polygons: OpenStreetMap's and a maker's own."""

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Geometries
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, METRES_PER_DEGREE, Box, bucket_width_deg
from scenery_build.geometry.segments import outlines, wound_round
from scenery_build.geometry.shapes import areas_m2
from scenery_build.model.cover import Cover
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.scene import SNAP_REACH_DEG
from scenery_build.settings.landcover import CoverSource
from scenery_build.simplify.airfields import AIRFIELD_MATERIAL
from scenery_build.simplify.cliffs import CLIFF_MATERIAL
from scenery_build.simplify.polygons import simplified_polygons

# Land use is drawn loosely, and shows at the scale of land cover.
_SHARE_OF_COVER_TOLERANCE = 0.25
# A larger park is no lawn but a tract of country, which anything else describes better.
_LARGEST_LAWN_M2 = 1.2e6
_CLIFF_HALF_WIDTH_DEG = 15 / METRES_PER_DEGREE
# How far beyond its outline a beach can shape the ground.
BEACH_BLEND_M = 60.0


def land_uses(inputs: Inputs, box: Box) -> Features:
    """OpenStreetMap's, as far as they can bear on the box."""
    uses = inputs.features([Layer.LANDUSE], box.grown(SNAP_REACH_DEG, SNAP_REACH_DEG).grown_m(2 * BEACH_BLEND_M))
    return uses[~uses.covered]


def mapped_covers(inputs: Inputs, box: Box, uses: Features, rasters: list[Cover]) -> list[Cover]:
    """One for each entry of the settings' order that has polygons near the box. `rasters` may hide some."""
    around, order = box.grown(SNAP_REACH_DEG, SNAP_REACH_DEG), inputs.settings.landcover.order
    tolerance_m = inputs.settings.quality.landcover_tolerance_m * _SHARE_OF_COVER_TOLERANCE
    covers = []

    is_country = (uses.material == "Greenspace") & (areas_m2(uses.geometry) > _LARGEST_LAWN_M2)
    source = np.where(np.isin(uses.material, order) & ~is_country, uses.material, CoverSource.LAND_USE.value)
    rank = np.where(is_country, -1, uses.rank)
    above = [cover for cover in rasters if order.index(cover.source) < order.index(CoverSource.LAND_USE)]
    hidden = (source == CoverSource.LAND_USE) & _surely_hidden(uses.geometry, above, bucket_width_deg(box.south))
    for name in sorted(set(source[~hidden])):
        rows = (source == name) & ~hidden
        classes = list(zip(rank[rows].tolist(), uses.material[rows], strict=True))
        covers.append(polygon_cover(name, uses.geometry[rows], tolerance_m, classes))

    own = inputs.features([Layer.COVER], around)
    for name, is_classed in ((CoverSource.CLASS_POLYGONS, True), (CoverSource.DRAWN_POLYGONS, False)):
        if len(some := own[(own.kind != "") == is_classed]):
            materials = np.array([*map(inputs.settings.landcover.materials.get, some.kind, some.material)])
            # Each polygon has a rank of its own, but a run of them in one material needs only one label.
            rows = np.lexsort([materials, some.rank])
            some, materials = some[rows], materials[rows]
            runs = np.cumsum(np.append(0, materials[1:] != materials[:-1]))
            classes = list(zip(runs.tolist(), materials.tolist(), strict=True))
            within_m = tolerance_m if is_classed else inputs.settings.quality.shore_tolerance_m
            covers.append(polygon_cover(name, some.geometry, within_m, classes))

    if CoverSource.AIRFIELDS in order and len(fields := inputs.features([Layer.AERODROME], around).geometry):
        covers.append(polygon_cover(CoverSource.AIRFIELDS, fields, tolerance_m, [(0, AIRFIELD_MATERIAL)] * len(fields)))
    reach = around.grown(_CLIFF_HALF_WIDTH_DEG, _CLIFF_HALF_WIDTH_DEG)
    if CoverSource.CLIFFS in order and len(cliffs := inputs.features([Layer.CLIFF], reach).geometry):
        faces = shapely.buffer(cliffs, _CLIFF_HALF_WIDTH_DEG, quad_segs=2)
        covers.append(polygon_cover(CoverSource.CLIFFS, faces, tolerance_m / 2, [(0, CLIFF_MATERIAL)] * len(faces)))
    return covers


def polygon_cover(source: str, geometries: Geometries, tolerance_m: float, classes: list[tuple[int, str]]) -> Cover:
    """`classes` has the rank and material of each geometry."""
    polygons, owner = simplified_polygons(geometries, tolerance_m)
    segments, polygon = outlines(polygons)
    numbers = {known: number for number, known in enumerate(sorted(set(classes)))}
    left = np.array([numbers[known] for known in classes], np.int64)[owner[polygon]]
    sides = np.column_stack([left, np.full(len(left), -1)])
    return Cover(str(source), segments, sides, [material for _, material in numbers])


def _surely_hidden(polygons: Geometries, covers: list[Cover], width_deg: float) -> Bools:
    """Which lie wholly under a raster. Those that reach a bucket's border stay, as a neighbour may not know."""
    bounds = shapely.bounds(polygons).reshape(-1, 4)
    first, last = (bounds[:, :2] - SNAP_REACH_DEG, bounds[:, 2:] + SNAP_REACH_DEG)
    size = width_deg, BUCKET_HEIGHT_DEG
    inner = np.flatnonzero((first // size == last // size).all(axis=1))
    hidden, boxes = np.zeros(len(polygons), bool), shapely.box(*bounds[inner].T)
    for cover in covers if len(inner) else []:
        rim = (cover.sides[:, 0] < 0) | (cover.sides[:, 1] < 0)
        segments = np.where(cover.sides[rim, :1] >= 0, cover.segments[rim], cover.segments[rim][:, [2, 3, 0, 1]])
        is_under = wound_round(np.ascontiguousarray(segments), boxes)
        is_under[shapely.STRtree(boxes).query(shapely.linestrings(segments.reshape(-1, 2, 2)))[1]] = False
        hidden[inner[is_under]] = True
    return hidden
