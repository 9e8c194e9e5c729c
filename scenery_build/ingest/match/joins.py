"""The other scenery's vertices along our rim."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely

from scenery_build.formats.ground_faces import NO_GROUND, ON_SIDE_M, GroundFaces, SideProfile
from scenery_build.formats.scenery_folders import SceneryFolders
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.geometry.sides import SharedSide
from scenery_build.model.joins import UNDERLAY_MATERIAL, Join

# Under their airport our border follows it this closely, and lies this much lower so that it never shows through.
_SECTION_TOLERANCE_M, _BENEATH_M = 0.01, 0.04
# Where two of their tiles disagree by more than this at a corner, the step is kept within so much of it.
_CORNER_TOLERANCE_M, _CORNER_REACH_M = 0.02, 0.5


def join_to_tile(ours: Bucket, theirs: Bucket, tile: GroundFaces, airports: Sequence[GroundFaces]) -> Join | None:
    """None if their tile has no edge on that side. `airports` cross the rim, and fill the gaps in that edge."""
    side = SharedSide.between(ours, theirs)
    profile = tile.profile(side)
    for airport in airports:
        profile = _fill_gaps(profile, side, airport.section(side))
    return _join_of(ours, theirs, profile) if len(profile.along_m) > 1 else None


def join_to_sea(ours: Bucket, theirs: Bucket) -> Join:
    """To the flat cells that FlightGear draws in a bucket without a tile."""
    return _join_of(ours, theirs, SideProfile.of_sea(theirs, SharedSide.between(ours, theirs)))


def is_open_sea(folders: SceneryFolders, ours: Bucket, theirs: Bucket, we_have_sea: bool) -> bool:
    """Whether a bucket for which they have no tile is their sea, and not land that they lack or have yet to fetch."""
    if hidden := folders.ground(ours):
        return hidden.profile(SharedSide.between(ours, theirs)).is_sea
    return folders.has_cell(theirs.cell) and we_have_sea


def agree_at_corners(joins: Sequence[Join]) -> Iterator[Join]:
    """The same joins, with one vertex wherever some of them meet: that of the first."""
    corners: dict[tuple[float, float], Floats] = {}
    for join in joins:
        west, south, east, north = join.side.box
        for end, (lon, lat) in ((0, (west, south)), (-1, (east, north))):
            agreed = corners.setdefault((wrapped_lon(lon), lat), join.vertices[end])
            join = _end_at(join, end, np.array([wrapped_lon(agreed[0], lon), *agreed[1:]]))
        yield join


def _end_at(join: Join, end: int, vertex: Floats) -> Join:
    step = 1 if end == 0 else -1
    vertices, materials = join.vertices[::step].copy(), join.materials[::step]
    own_m, next_m = to_ecef(*vertices[:2].T)
    length_m = np.linalg.norm(next_m - own_m)
    if np.linalg.norm(own_m - to_ecef(*vertex)) > _CORNER_TOLERANCE_M and length_m > 2 * _CORNER_REACH_M:
        lon, lat, height_m = to_geodetic(own_m + (next_m - own_m) * (_CORNER_REACH_M / length_m))
        vertices = np.insert(vertices, 1, [wrapped_lon(lon, vertex[0]), lat, height_m], axis=0)
        materials = [materials[0], *materials]
    vertices[0] = vertex
    return join._replace(vertices=vertices[::step], materials=materials[::step])


def _fill_gaps(profile: SideProfile, side: SharedSide, section: Floats) -> SideProfile:
    """With an airport's section wherever the tile has no ground, also before its first vertex and after its last."""
    stops_m = [-np.inf, *profile.along_m, np.inf]
    materials = [NO_GROUND, *profile.materials, NO_GROUND][: len(stops_m) - 1]
    along_m, positions_m, names = [], [], []
    for number, (start_m, stop_m) in enumerate(pairwise(stops_m)):
        inner = section[(section[:, 0] > start_m + ON_SIDE_M) & (section[:, 0] < stop_m - ON_SIDE_M)]
        if materials[number] == NO_GROUND and len(inner):
            if len(inner) > 2:
                inner = shapely.get_coordinates(shapely.simplify(shapely.linestrings(inner), _SECTION_TOLERANCE_M))
            along_m += inner[:, 0].tolist()
            positions_m += to_ecef(*side.places(inner[:, 0]), inner[:, 1] - _BENEATH_M).tolist()
            names += [NO_GROUND] * len(inner)
        if number < len(profile.along_m):
            along_m.append(stop_m)
            positions_m.append(profile.positions_m[number])
            names.append(materials[number + 1])
    return SideProfile(np.array(along_m), np.array(positions_m), names[:-1])


def _join_of(ours: Bucket, theirs: Bucket, profile: SideProfile) -> Join:
    """The profile cut to the shared side. Where it has no vertex at an end, that end lies on its edge."""
    side, along_m = SharedSide.between(ours, theirs), profile.along_m

    def at_end(end_m: float) -> Floats:
        nearest = abs(along_m - end_m).argmin()
        if abs(along_m[nearest] - end_m) < _CORNER_TOLERANCE_M:
            return np.asarray(profile.positions_m[nearest])
        if along_m[0] < end_m < along_m[-1]:
            return np.array([np.interp(end_m, along_m, axis) for axis in profile.positions_m.T])
        return to_ecef(*side.places(np.array(end_m)), to_geodetic(profile.positions_m[nearest])[2])

    inner = (along_m >= _CORNER_TOLERANCE_M) & (along_m <= side.length_m - _CORNER_TOLERANCE_M)
    lon, lat, height_m = to_geodetic(np.vstack([at_end(0.0), profile.positions_m[inner], at_end(side.length_m)]))
    stops_m = np.array([0.0, *along_m[inner], side.length_m])
    edges = np.searchsorted(along_m[1:-1], (stops_m[1:] + stops_m[:-1]) / 2)
    materials = [profile.materials[edge] or UNDERLAY_MATERIAL for edge in edges]
    # Rounded to a hundredth of a millimetre, so that the stored bytes do not depend on the processor.
    vertices = np.column_stack([wrapped_lon(lon, ours.west).round(10), lat.round(10), height_m.round(5)]) + 0.0
    return Join(ours, theirs, vertices, materials)
