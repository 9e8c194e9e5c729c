"""One bucket, from its outlines and its ground to its triangles."""

import numpy as np

from scenery_build.geometry.arrays import Ints
from scenery_build.mesh.border import INNER_LATTICE, border_ring, facing_open_sea
from scenery_build.mesh.budget import thinner_labellings
from scenery_build.mesh.cut import cut
from scenery_build.mesh.drape import draped
from scenery_build.mesh.globe import on_globe
from scenery_build.mesh.parts import parts_of
from scenery_build.mesh.posts import posts_of, require_elevation
from scenery_build.mesh.refine import refined
from scenery_build.mesh.regions import Triangulation, corner_edge, flooded, triangulated, visible_edges
from scenery_build.mesh.snap import snapped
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
    frame = SnapGrid.of(scene.bucket)
    max_error_m = quality.max_error_m - _ROUNDING_M
    looks = sorted({label.look for label in scene.labels}, key=lambda look: (look.airport, look.material, look.texture))
    number = {look: index for index, look in enumerate(looks)}
    look_of_label = np.array([number[label.look] for label in scene.labels], np.int32)
    mesh, look = _outlined(frame, scene, look_of_label, ground, max_error_m, quality.max_triangles * OUTLINE_SHARE)

    is_water = np.array([look.material == SEA_MATERIAL or look.material in STILL_WATER for look in looks])
    heights = ground.at(*frame.lonlat(mesh.points))
    posts = posts_of(frame, ground, max_error_m)
    require_elevation(frame, mesh, look, is_water, heights.height_m, posts, ground)
    is_cover = np.ones(len(looks), bool)
    is_cover[look_of_label[[not label.is_cover for label in scene.labels]]] = False
    is_flat = is_water & (max_error_m > GREATEST_SAG_M)
    done = refined(frame, mesh, look, heights.height_m, posts, is_flat, is_cover, quality.max_triangles)

    added = ground.at(*frame.lonlat(done.points[len(mesh.points) :]))
    heights = Heights(*map(np.concatenate, zip(heights, added, strict=True)))
    surface = on_globe(frame, scene, done, heights, ground)
    return BucketMesh(scene.bucket, parts_of(scene, surface, looks), done.error_m, tuple(scene.placements))


def _outlined(
    frame: SnapGrid,
    scene: BucketScene,
    look_of_label: Ints,
    ground: ShapedGround,
    max_error_m: float,
    max_triangles: float,
) -> tuple[Triangulation, Ints]:
    """A triangulation that holds the visible outlines and no others, and the look of each triangle."""
    inside = cut(frame, scene.edges, scene.winding)
    ring = border_ring(frame, inside.touches, ground, max_error_m)
    pieces, piece_source = draped(frame, inside.segments, scene.edges.draped[inside.source], ground, max_error_m)
    lone = np.concatenate([np.floor(INNER_LATTICE * (1, frame.top / SIDE)), frame.inner_points(scene.anchors)])
    lone = np.concatenate([lone, lone], axis=1)
    if not (len(pieces) or scene.landless):
        mesh = triangulated(ring, lone, frame.aspect)
        return mesh, np.full(len(mesh.corners), look_of_label[np.flatnonzero(inside.winding > 0).max(initial=0)])

    segments, source = snapped(np.concatenate([pieces, lone, np.concatenate([ring, ring], axis=1)]), frame.top)
    sides = np.full((len(pieces) + len(lone) + len(ring), 2), NO_LABEL, np.int32)
    sides[: len(pieces)] = scene.edges.sides[inside.source[piece_source]]
    sides = sides[source]
    mesh = triangulated(ring, segments, frame.aspect)
    for label in thinner_labellings(mesh, scene.labels, sides, inside.winding):
        look = look_of_label[label]
        visible, visible_looks = visible_edges(mesh, look, sides)
        if 2 * len(visible) <= max_triangles:
            break

    winding = np.zeros(look_of_label.max() + 1, np.int64)
    winding[look[corner_edge(mesh)[0]]] = 1
    for sea in scene.landless:
        ring = facing_open_sea(frame, ring, sea, ground, visible.reshape(-1, 2))
    mesh = triangulated(ring, np.concatenate([visible, lone]), frame.aspect)
    return mesh, flooded(mesh, np.concatenate([visible_looks, np.full((len(lone), 2), NO_LABEL, np.int32)]), winding)
