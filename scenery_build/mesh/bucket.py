"""One bucket, from its outlines and its ground to its triangles."""

from functools import lru_cache
from operator import attrgetter

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.tables import concatenated
from scenery_build.mesh.border import INNER_LATTICE, border_ring, facing_open_sea
from scenery_build.mesh.budget import Arrangement, fit_outlines
from scenery_build.mesh.cut import cut_edges
from scenery_build.mesh.drape import drape_segments
from scenery_build.mesh.faces import outline_graph
from scenery_build.mesh.globe import on_globe
from scenery_build.mesh.labels import flood_labels
from scenery_build.mesh.parts import parts_of
from scenery_build.mesh.posts import posts_of, require_elevation
from scenery_build.mesh.refine import refine_mesh
from scenery_build.mesh.rim import take_rim_vertices
from scenery_build.mesh.snap import snap_round
from scenery_build.mesh.snap_grid import SIDE, SnapGrid
from scenery_build.mesh.triangulation import Triangulation, triangulate
from scenery_build.model.mesh import SEA_MATERIAL, STILL_WATER, BucketMesh
from scenery_build.model.scene import NO_LABEL, BucketScene, ShapedGround
from scenery_build.settings.quality import Quality

# Outlines may use this much of the triangle budget. The rest is always left for the shape of the ground.
OUTLINE_SHARE = 0.9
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
    mesh, appearance, omissions = _triangulate_outlines(
        grid, scene, appearance_of_label, ground, max_error_m, quality.max_triangles * OUTLINE_SHARE
    )

    is_water = np.array([each.material == SEA_MATERIAL or each.material in STILL_WATER for each in appearances])
    heights = ground.at(*grid.lonlat(mesh.points))
    posts = posts_of(grid, ground, max_error_m)
    require_elevation(grid, mesh, appearance, is_water, heights.height_m, posts, ground)
    is_cover = np.ones(len(appearances), bool)
    is_cover[appearance_of_label[[not label.is_cover for label in scene.labels]]] = False
    is_flat = is_water & (max_error_m > GREATEST_SAG_M)
    limit = max(quality.max_triangles, len(appearance) + int(quality.max_triangles * (1 - OUTLINE_SHARE)))
    done = refine_mesh(grid, mesh, appearance, heights.height_m, posts, is_flat, is_cover, limit)
    if len(done.corners) + 1 >= limit and done.error_m > quality.max_error_m:
        omissions.insert(0, f"the ground is within {done.error_m:.1f} m, not {quality.max_error_m:g} m")
    if len(done.corners) > quality.max_triangles:
        omissions.append(f"it has {len(done.corners):,} triangles all the same, to keep its water and main roads")

    if len(added := done.points[len(mesh.points) :]):
        heights = concatenated([heights, ground.at(*grid.lonlat(added))])
    surface = on_globe(grid, scene, done, heights, ground)
    parts, joined_to = parts_of(scene, surface, appearances), scene.rim.beyond if scene.rim else ()
    placements = tuple(scene.placements)
    return BucketMesh(scene.bucket, parts, done.error_m, placements, joined_to=joined_to, omissions=tuple(omissions))


def _triangulate_outlines(
    grid: SnapGrid,
    scene: BucketScene,
    appearance_of_label: Ints,
    ground: ShapedGround,
    max_error_m: float,
    max_triangles: float,
) -> tuple[Triangulation, Ints, list[str]]:
    """A triangulation that holds the visible outlines and no others, each triangle's appearance, and what went."""
    inside = cut_edges(grid, scene.edges, scene.winding)
    ring = border_ring(grid, inside.touches, ground, max_error_m)
    parts, part_source = drape_segments(grid, inside.segments, scene.edges.draped[inside.source], ground, max_error_m)
    lone = np.floor(INNER_LATTICE * (1, grid.top / SIDE))
    if len(scene.anchors):
        lone = np.concatenate([lone, grid.inner_points(scene.anchors)])
    lone = np.concatenate([lone, lone], axis=1)
    if not (len(parts) or scene.landless):
        mesh = _bare_mesh(ring.tobytes(), lone.tobytes(), grid.aspect)
        label = np.flatnonzero(inside.winding > 0).max(initial=0)
        return mesh, np.full(len(mesh.corners), appearance_of_label[label]), []

    segments, source, sides = _snap(grid, parts, scene.edges.sides[inside.source[part_source]], lone, ring)
    arrangement = Arrangement(outline_graph(ring, segments), segments, source, sides, inside.winding)
    visible = fit_outlines(grid, arrangement, scene.labels, appearance_of_label, max_triangles)

    segments = visible.segments
    if scene.rim:
        ring, segments = take_rim_vertices(ring, scene.rim, segments, visible.sides)
    for sea in scene.landless:
        ring = facing_open_sea(grid, ring, sea, ground, segments.reshape(-1, 2))
    segments, _, sides = _snap(grid, segments, visible.sides, lone, ring, visible.straightened)
    mesh = triangulate(outline_graph(ring, segments), grid.aspect)
    winding = np.zeros(appearance_of_label.max() + 1, np.int64)
    winding[visible.corner_appearance] = 1
    return mesh, flood_labels(mesh.as_faces(), sides, winding), visible.omissions


@lru_cache(16)
def _bare_mesh(ring: bytes, lone: bytes, aspect: float) -> Triangulation:
    """Most buckets of a plain or an ice sheet have the very same one."""
    return triangulate(outline_graph(np.frombuffer(ring).reshape(-1, 2), np.frombuffer(lone).reshape(-1, 4)), aspect)


def _snap(
    grid: SnapGrid, segments: Floats, sides: Ints, lone: Floats, ring: Floats, suspects: Ints | None = None
) -> tuple[Floats, Ints, Ints]:
    """The segments snap-rounded among the lone points and the ring's, with the row and the sides of each."""
    points = np.concatenate([lone, np.concatenate([ring, ring], axis=1)])
    segments, source = snap_round(np.concatenate([segments, points]), grid.top, suspects)
    return segments, source, np.concatenate([sides, np.full((len(points), 2), NO_LABEL, np.int32)])[source]
