"""The walls and roofs of the blocks that go in meshes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints, row_and_place
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.segments import outlines as edges_of_outlines
from scenery_build.geometry.tables import concatenated, rows_of
from scenery_build.objects.buildings.designs import FLAT, GABLED, HIPPED, Designs
from scenery_build.objects.buildings.faces import BlockFaces, clip_faces, quads
from scenery_build.objects.buildings.plans import Plans
from scenery_build.objects.buildings.seating import Seats
from scenery_build.settings.buildings import AtlasStrip, BuildingTable

# Corners are not drawn if they stray from a straight wall by less than this share of their block's size, within limits.
_TOLERANCE_OF_SIZE, WALL_TOLERANCES_M = 0.03, (0.2, 0.9)
# Painted storeys are stretched this far before a wall takes another band.
MOST_STRETCH = 1.4
_LOWEST_GABLE_M = 0.2
_POST_M = 0.3 * np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class _Strips(NamedTuple):
    top_px: Floats
    bottom_px: Floats
    plain_px: Floats
    width_m: Floats
    storeys: Floats

    @classmethod
    def of(cls, strips: Iterable[AtlasStrip], chosen: Ints) -> "_Strips":
        rows = [(*each.rows, each.plain_row or each.rows[0], each.width_m, each.storeys) for each in strips]
        return cls(*np.array(rows, np.float64)[chosen].T)


class _Sides(NamedTuple):
    """Edges in plan, with the inside on their left."""

    block: Ints
    start_m: Floats
    stop_m: Floats


class _Lids(NamedTuple):
    """Polygons without holes that cover the outlines, counter-clockwise."""

    points_m: Floats
    lid: Ints  # of each point
    block: Ints  # of each lid

    def of_blocks(self, is_chosen: Bools) -> "_Lids":
        kept = is_chosen[self.block[self.lid]]
        return _Lids(self.points_m[kept], self.lid[kept], self.block)


def shell_faces(outlines: Geometries, plans: Plans, designs: Designs, seats: Seats, table: BuildingTable) -> BlockFaces:
    """Return the faces of the blocks, in no order."""
    outlines = _simplified(outlines, plans.area_m2)
    sides, lids = _sides(outlines, plans)
    walls = _Strips.of(table.walls.values(), designs.wall)
    roofings = _Strips.of(table.roofings.values(), designs.roofing)
    eave_m, is_raised = seats.floor_m + designs.eave_m, designs.base_m > 0
    base_m = np.where(is_raised, seats.floor_m + designs.base_m, seats.foot_m)

    faces = [_walls(sides, base_m, eave_m, walls, table.storey_m)]
    posts = _posts(rows_of(sides, designs.open_sided[sides.block]))
    faces.append(_walls(posts, seats.foot_m, base_m, walls, table.storey_m))
    for shape in np.unique(designs.roof_shape).tolist():
        planes, own = _roof_planes(shape, plans.half_m), designs.roof_shape == shape
        faces += _roofs(lids.of_blocks(own), planes, plans.half_m, eave_m, designs.roof_m, roofings)
        if shape != FLAT:
            faces.append(_gables(rows_of(sides, own[sides.block]), planes, eave_m, designs.roof_m, walls))
    faces.append(_undersides(lids.of_blocks(is_raised), base_m, walls))
    return concatenated(faces)


def wall_bands(storeys: Floats, painted: Floats) -> Ints:
    """Return how many times each wall needs its strip, which does not repeat upward by itself."""
    bands = np.where(painted > 0, np.ceil(storeys / (MOST_STRETCH * np.maximum(painted, 1))), 1)
    return np.where(storeys > 0, bands, 0).astype(np.int64)


def _simplified(outlines: Geometries, area_m2: Floats) -> Geometries:
    """Those that would be spoilt stay as they are."""
    rows = np.flatnonzero(shapely.get_num_coordinates(outlines) > 5)
    tolerance_m = np.clip(_TOLERANCE_OF_SIZE * np.sqrt(area_m2[rows]), *WALL_TOLERANCES_M)
    simple = shapely.simplify(outlines[rows], tolerance_m / METRES_PER_DEGREE, preserve_topology=False)
    is_sound = (shapely.get_type_id(simple) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(simple)
    outlines = outlines.copy()
    outlines[rows[is_sound]] = simple[is_sound]
    return outlines


def _sides(outlines: Geometries, plans: Plans) -> tuple[_Sides, _Lids]:
    edges, block = edges_of_outlines(outlines)
    sides = _Sides(block, plans.metres(edges[:, :2], block), plans.metres(edges[:, 2:], block))
    # FlightGear fills a concave face by itself, but a face has no holes: roofs round courtyards go as triangles.
    has_holes = shapely.get_num_interior_rings(outlines) > 0
    triangles, owner = shapely.get_parts(shapely.constrained_delaunay_triangles(outlines[has_holes]), return_index=True)
    corners, triangle = edges_of_outlines(triangles)
    owner, is_plain = np.flatnonzero(has_holes)[owner], ~has_holes[block]
    return sides, _Lids(
        np.concatenate([sides.start_m[is_plain], plans.metres(corners[:, :2], owner[triangle])]),
        np.concatenate([block[is_plain], len(outlines) + triangle]),
        np.concatenate([np.arange(len(outlines)), owner]),
    )


def _walls(sides: _Sides, base_m: Floats, top_m: Floats, strips: _Strips, storey_m: float) -> BlockFaces:
    height_m = top_m - base_m
    painted = np.maximum(strips.storeys, 1)
    bands = wall_bands(height_m / storey_m, strips.storeys)
    storeys = np.clip(np.rint(height_m / storey_m), 1, np.maximum(bands * painted, 1))
    side, band = row_and_place(bands[sides.block])
    block, start_m, stop_m = rows_of(sides, side)
    below = band * painted[block]
    shown = np.minimum(painted[block], storeys[block] - below)
    levels_m = base_m[block, None] + np.column_stack([below, below + shown]) * (height_m / storeys)[block, None]
    top_px, storey_px = strips.top_px[block], ((strips.bottom_px - strips.top_px) / painted)[block]
    repeats = np.hypot(*(stop_m - start_m).T) / strips.width_m[block]
    u, rows_px = np.column_stack([0 * repeats, repeats]), np.column_stack([top_px + shown * storey_px, top_px])
    return quads(block, start_m, stop_m, levels_m, u, rows_px)


def _posts(sides: _Sides) -> _Sides:
    """A square post at each corner."""
    corners_m = sides.start_m[:, None] + _POST_M
    return _Sides(sides.block.repeat(4), corners_m.reshape(-1, 2), np.roll(corners_m, -1, axis=1).reshape(-1, 2))


def _roof_planes(shape: int, half_m: Floats) -> Floats:
    """(planes, blocks, 3): the share of the roof's height is the least of (x, y, 1) times these."""
    zero, one = np.zeros(len(half_m)), np.ones(len(half_m))
    if shape == FLAT:
        return np.column_stack([zero, zero, one])[None]
    length_m, width_m = half_m.T
    planes = [(zero, 1 / width_m, one), (zero, -1 / width_m, one)]
    if shape != GABLED:
        run_m = np.minimum(length_m, width_m) if shape == HIPPED else length_m
        planes += [(1 / run_m, zero, length_m / run_m), (-1 / run_m, zero, length_m / run_m)]
    return np.array(planes).transpose(0, 2, 1)


def _shares(planes: Floats, points_m: Floats) -> Floats:
    return np.asarray(planes[:, 0] * points_m[:, 0] + planes[:, 1] * points_m[:, 1] + planes[:, 2])


def _roofs(
    lids: _Lids, planes: Floats, half_m: Floats, eave_m: Floats, roof_m: Floats, strips: _Strips
) -> Iterator[BlockFaces]:
    """Each plane covers the part of a lid where it is the lowest."""
    for number, own in enumerate(planes):
        points_m, lid = lids.points_m, lids.lid
        for other in np.delete(planes, number, axis=0):
            points_m, lid = clip_faces(points_m, lid, _shares((other - own)[lids.block[lid]], points_m))
        block = lids.block[lid]
        share = _shares(own[block], points_m)
        up_slope = share if len(planes) > 1 else (points_m[:, 1] / half_m[block, 1] + 1) / 2
        rows_px = strips.bottom_px[block] + up_slope * (strips.top_px - strips.bottom_px)[block]
        texture_px = np.column_stack([points_m[:, number // 2] / strips.width_m[block], rows_px])
        yield _faces(lids.block, lid, np.column_stack([points_m, eave_m[block] + share * roof_m[block]]), texture_px)


def _gables(sides: _Sides, planes: Floats, eave_m: Floats, roof_m: Floats, strips: _Strips) -> BlockFaces:
    """The wall between the eaves and the roof: a rectangle as high as the ridge, less what is above any plane."""
    block, start_m, stop_m = sides
    corners_m = np.stack([start_m, stop_m, stop_m, start_m], axis=1).reshape(-1, 2)
    points = np.column_stack([corners_m, np.tile([0, 0, 1, 1], len(block))])  # with shares of the roof's height
    side: Ints = np.arange(len(block)).repeat(4)
    for plane in planes:
        points, side = clip_faces(points, side, _shares(plane[block[side]], points) - points[:, 2])
    points[:, 2] *= roof_m[block[side]]
    is_seen = np.isin(side, side[points[:, 2] >= _LOWEST_GABLE_M])
    points, side = points[is_seen], side[is_seen]
    points[:, 2] += eave_m[block[side]]
    return _faces(block, side, points, _plain(strips, block[side]))


def _undersides(lids: _Lids, base_m: Floats, strips: _Strips) -> BlockFaces:
    points_m, lid = lids.points_m[::-1], lids.lid[::-1]
    block = lids.block[lid]
    return _faces(lids.block, lid, np.column_stack([points_m, base_m[block]]), _plain(strips, block))


def _plain(strips: _Strips, block: Ints) -> Floats:
    """One pixel of each block's wall."""
    return np.column_stack([np.full(len(block), 0.1), strips.plain_px[block]])


def _faces(block_of_face: Ints, face: Ints, points_m: Floats, texture_px: Floats) -> BlockFaces:
    starts = np.flatnonzero(np.diff(face, prepend=-1))
    return BlockFaces(block_of_face[face[starts]], np.diff(starts, append=len(face)), points_m, texture_px)
