"""One bucket, from its outlines and its ground to its triangles."""

from operator import attrgetter

import numpy as np

from scenery_build.geometry.arrays import Ints
from scenery_build.mesh.border import INNER_LATTICE, border_ring, facing_open_sea
from scenery_build.mesh.budget import thinner_labellings
from scenery_build.mesh.cut import cut_edges
from scenery_build.mesh.drape import drape_segments
from scenery_build.mesh.globe import on_globe
from scenery_build.mesh.parts import parts_of
from scenery_build.mesh.posts import posts_of, require_elevation
from scenery_build.mesh.refine import refine_mesh
from scenery_build.mesh.regions import Triangulation, corner_edge, flood_labels, triangulate, visible_edges
from scenery_build.mesh.rim import take_rim_vertices
from scenery_build.mesh.snap import snap_round
from scenery_build.mesh.snap_grid import SIDE, SnapGrid
from scenery_build.model.mesh import SEA_MATERIAL, STILL_WATER, BucketMesh
from scenery_build.model.scene import NO_LABEL, BucketScene, Heights, ShapedGround
from scenery_build.settings.quality import Quality

# Outlines may use this much of the triangle budget; the rest is kept for the shape of the ground.
OUTLINE_SHARE = 0.75
# The most that a flat face of level water falls below the curve of the Earth.
GREATEST_SAG_M = 1.5
# Room for the rounding of positions in the files.
_ROUNDING_M = 0.01


def mesh_bucket(scene: BucketScene, ground: ShapedGround, quality: Quality) -> BucketMesh:
    """Raises MissingElevationError where there is land and no DEM."""
    grid = SnapGrid.of(scene.bucket)
    max_error_m = quality.max_error_m - _ROUNDING_M
    appearances = sorted({label.appearance for label in scene.labels}, key=attrgetter("airport", "material", "texture"))
    number = {appearance: index for index, appearance in enumerate(appearances)}
    appearance_of_label = np.array([number[label.appearance] for label in scene.labels], np.int32)
    mesh, appearance = _triangulate_outlines(
        grid, scene, appearance_of_label, ground, max_error_m, quality.max_triangles * OUTLINE_SHARE
    )

    is_water = np.array(
        [appearance.material == SEA_MATERIAL or appearance.material in STILL_WATER for appearance in appearances]
    )
    heights = ground.at(*grid.lonlat(mesh.points))
    posts = posts_of(grid, ground, max_error_m)
    require_elevation(grid, mesh, appearance, is_water, heights.height_m, posts, ground)
    is_cover = np.ones(len(appearances), bool)
    is_cover[appearance_of_label[[not label.is_cover for label in scene.labels]]] = False
    is_flat = is_water & (max_error_m > GREATEST_SAG_M)
    done = refine_mesh(grid, mesh, appearance, heights.height_m, posts, is_flat, is_cover, quality.max_triangles)

    added = ground.at(*grid.lonlat(done.points[len(mesh.points) :]))
    heights = Heights(*map(np.concatenate, zip(heights, added, strict=True)))
    surface = on_globe(grid, scene, done, heights, ground)
    parts, joined_to = parts_of(scene, surface, appearances), scene.rim.beyond if scene.rim else ()
    return BucketMesh(scene.bucket, parts, done.error_m, tuple(scene.placements), joined_to=joined_to)


def _triangulate_outlines(
    grid: SnapGrid,
    scene: BucketScene,
    appearance_of_label: Ints,
    ground: ShapedGround,
    max_error_m: float,
    max_triangles: float,
) -> tuple[Triangulation, Ints]:
    """A triangulation that holds the visible outlines and no others, and the appearance of each triangle."""
    inside = cut_edges(grid, scene.edges, scene.winding)
    ring = border_ring(grid, inside.touches, ground, max_error_m)
    parts, part_source = drape_segments(grid, inside.segments, scene.edges.draped[inside.source], ground, max_error_m)
    lone = np.concatenate([np.floor(INNER_LATTICE * (1, grid.top / SIDE)), grid.inner_points(scene.anchors)])
    lone = np.concatenate([lone, lone], axis=1)
    if not (len(parts) or scene.landless):
        mesh = triangulate(ring, lone, grid.aspect)
        return mesh, np.full(len(mesh.corners), appearance_of_label[np.flatnonzero(inside.winding > 0).max(initial=0)])

    segments, source = snap_round(np.concatenate([parts, lone, np.concatenate([ring, ring], axis=1)]), grid.top)
    sides = np.full((len(parts) + len(lone) + len(ring), 2), NO_LABEL, np.int32)
    sides[: len(parts)] = scene.edges.sides[inside.source[part_source]]
    sides = sides[source]
    mesh = triangulate(ring, segments, grid.aspect)
    for label in thinner_labellings(mesh, scene.labels, sides, inside.winding):
        appearance = appearance_of_label[label]
        visible, visible_sides = visible_edges(mesh, appearance, sides)
        if 2 * len(visible) <= max_triangles:
            break

    winding = np.zeros(appearance_of_label.max() + 1, np.int64)
    winding[appearance[corner_edge(mesh)[0]]] = 1
    if scene.rim:
        ring, visible = take_rim_vertices(ring, scene.rim, visible, visible_sides)
    for sea in scene.landless:
        ring = facing_open_sea(grid, ring, sea, ground, visible.reshape(-1, 2))
    mesh = triangulate(ring, np.concatenate([visible, lone]), grid.aspect)
    return mesh, flood_labels(
        mesh, np.concatenate([visible_sides, np.full((len(lone), 2), NO_LABEL, np.int32)]), winding
    )
