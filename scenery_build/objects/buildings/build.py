"""A bucket's buildings, from their sources to lists, meshes, footprints and obstacles."""

from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of
from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket
from scenery_build.geometry.shapes import areas_m2
from scenery_build.geometry.tables import rows_of
from scenery_build.model.features import Features
from scenery_build.model.objects import LONGEST_OBJECT_M, BucketObjects, BuildingMesh, Footprints, Obstacles
from scenery_build.model.sources import Repair
from scenery_build.objects.buildings.blocks import blocks_of
from scenery_build.objects.buildings.boxes import fit_boxes, roof_spans_m
from scenery_build.objects.buildings.budget import allowance
from scenery_build.objects.buildings.designs import FLAT, Designs, design_blocks
from scenery_build.objects.buildings.faces import BlockFaces
from scenery_build.objects.buildings.heights import tagged_heights
from scenery_build.objects.buildings.listing import listed_buildings, suits_list
from scenery_build.objects.buildings.plans import Plans, plans_of
from scenery_build.objects.buildings.seating import seat_blocks
from scenery_build.objects.buildings.shells import shell_faces, wall_bands
from scenery_build.objects.buildings.sources import BuildingSources
from scenery_build.objects.ground import MeshGround
from scenery_build.settings.buildings import ATLAS_ROWS, BuildingTable

SMALLEST_M2, SMALLEST_PART_M2, LARGEST_M2 = 1.0, 0.01, 2e6
# FlightGear 2020.3 loads no mesh until its middle has been in view, so a bucket has this many small ones each way.
MESHES_A_SIDE = 8


def build_buildings(sources: BuildingSources, ground: MeshGround) -> BucketObjects:
    """Return the buildings as they stand on the ground."""
    features, building, table = sources.features, sources.building, sources.table
    area_m2 = areas_m2(features.geometry)
    is_wanted, size_repairs = _of_possible_size(features, building, area_m2)
    tagged, height_repairs = tagged_heights(features, building, area_m2, table.storey_m)
    repairs = [*sources.repairs, *size_repairs, *height_repairs]
    blocks = blocks_of(features.geometry, building, tagged.base_m, is_wanted)
    if not len(blocks.outline):
        return BucketObjects(counts=sources.counts, repairs=tuple(repairs))

    whole = building[blocks.feature]
    plans = plans_of(blocks.outline, features.roof_orientation[blocks.feature] == "across")
    boxes, is_fitted = fit_boxes(blocks.outline, plans)
    designs = design_blocks(sources, area_m2, tagged, blocks, plans, roof_spans_m(boxes)[1])
    seats = seat_blocks(blocks.outline, whole, plans, designs, ground)
    is_box = blocks.is_whole & is_fitted & suits_list(plans, designs)
    triangles = np.where(is_box, 0, _most_triangles(shapely.get_num_coordinates(blocks.outline), designs, table))
    is_raised, height_m = designs.base_m > 0, designs.eave_m + designs.roof_m
    volume_m3 = plans.area_m2 * height_m
    budget = sources.max_buildings, sources.max_mesh_triangles, f"bucket {ground.bucket.number}"
    is_listed, is_meshed, given_up, notices = allowance(whole, volume_m3, triangles, is_raised, *budget)

    meshed = rows_of(plans, is_meshed), rows_of(designs, is_meshed), rows_of(seats, is_meshed)
    faces = shell_faces(blocks.outline[is_meshed], *meshed, table)
    base_m, top_m = np.where(is_raised, seats.floor_m + designs.base_m, seats.lowest_ground_m), seats.floor_m + height_m
    is_drawn = is_listed | is_meshed
    footprints = Footprints(features.key[blocks.feature], features.kind[whole], blocks.outline, base_m, top_m)
    towers = Footprints(features.key[whole], footprints.kind, blocks.outline, seats.floor_m, top_m)
    return BucketObjects(
        listed=listed_buildings(rows_of(boxes, is_listed[boxes.block]), plans, designs, seats, table),
        meshes=tuple(_meshes(faces, meshed[0], ground.bucket)),
        footprints=rows_of(footprints, is_drawn),
        obstacles=_obstacles(rows_of(towers, is_drawn & (height_m >= table.red_light_from_m))),
        counts={"buildings": len(np.unique(whole[is_drawn])), **sources.counts, **given_up},
        repairs=(*repairs, *notices),
    )


def _of_possible_size(features: Features, building: Ints, area_m2: Floats) -> tuple[Bools, list[Repair]]:
    """Which features are kept, and why the others are not."""
    west, south, east, north = shapely.bounds(features.geometry).T
    length_m = np.linalg.norm(to_ecef(east, north, 0.0) - to_ecef(west, south, 0.0), axis=1)
    smallest_m2 = np.where(building == np.arange(len(building)), SMALLEST_M2, SMALLEST_PART_M2)
    absurd = (area_m2 < smallest_m2) | (area_m2 > LARGEST_M2) | (length_m > LONGEST_OBJECT_M)
    return ~absurd, [
        Repair("building-outline", key, f"it covers {area:,.1f} m² and spans {length:,.0f} m, and is left out")
        for key, area, length in zip(features.key[absurd], area_m2[absurd], length_m[absurd], strict=True)
    ]


def _most_triangles(corners: Ints, designs: Designs, table: BuildingTable) -> Ints:
    """About what each block needs in a mesh: two for each band of each wall, and the rest for its roof and posts."""
    bands = wall_bands((designs.eave_m - designs.base_m) / table.storey_m, designs.painted_storeys)
    each = 2 * bands + np.where(designs.roof_shape == FLAT, 1, 3) + (designs.base_m > 0) + 8 * designs.open_sided
    return np.asarray((corners - 1) * each, np.int64)


def _obstacles(blocks: Footprints) -> Obstacles:
    """One on the tallest of the blocks that share a key."""
    blocks = rows_of(blocks, np.argsort(-blocks.top_m, kind="stable"))
    key, _, outline, base_m, top_m = rows_of(blocks, np.unique(blocks.key, return_index=True)[1])
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(outline)).T
    return Obstacles(key, np.full(len(key), "building", object), lon, lat, base_m, top_m, np.ones(len(key), bool))


def _meshes(faces: BlockFaces, plans: Plans, bucket: Bucket) -> Iterator[BuildingMesh]:
    block = faces.block.repeat(faces.sizes)
    lon, lat = plans.degrees(faces.points_m[:, :2], block).T
    positions_m = to_ecef(lon, lat, faces.points_m[:, 2])
    texture_uv = faces.texture_px / (1, -ATLAS_ROWS) + (0, 1)
    shares = (plans.centre - bucket) / (bucket.width_deg, BUCKET_HEIGHT_DEG)
    column, row = np.clip(shares * MESHES_A_SIDE, 0, MESHES_A_SIDE - 1).astype(np.int64).T
    square = (row * MESHES_A_SIDE + column).astype(np.uint8)
    of_corner, of_face = square[block], square[faces.block]
    for number in np.unique(square):
        own, sizes = np.flatnonzero(of_corner == number), faces.sizes[of_face == number]
        yield BuildingMesh(positions_m.take(own, axis=0), texture_uv.take(own, axis=0), offsets_of(sizes))
