"""The join between a folder's rim and the other scenery that it is laid over."""

from collections.abc import Set

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.ground_faces import NO_GROUND, ON_SIDE_M, SideProfile
from scenery_build.formats.scenery_folders import ListedEntry, SceneryFolders
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.sides import SharedSide, rim_of
from scenery_build.verify.listing import stg_name
from scenery_build.verify.report import FaultKind, VerifyReport

JOIN_TOLERANCE_M = 0.1
# Their own tiles need not agree at a corner, and ours can meet only one of them there.
_CORNER_M = 0.6


def check_joins(ours: SceneryFolders, theirs: SceneryFolders, judged: Set[Bucket], report: VerifyReport) -> None:
    """One fault for each side where the two grounds part, at the worst place. `judged` are our tiles that loaded."""
    for own, other in rim_of(judged):
        side = SharedSide.between(own, other)
        try:
            beyond = None if ours.has_tile(other) else _edge_beyond(theirs, own, other)
        except InputError as error:
            report.add(FaultKind.UNREADABLE, *other.centre, stg_name(other), str(error))
            continue
        if beyond and (within := ours.ground(own)):
            report.totals["joins"] += 1
            _check_step(own, side, within.profile(side), beyond, report)
    for own in sorted({own for own, _ in rim_of(judged)}):
        _check_hidden_airports(ours, theirs, own, report)


def _edge_beyond(theirs: SceneryFolders, own: Bucket, other: Bucket) -> SideProfile | None:
    """That of their tile; or of FlightGear's sea, if the tile that ours hides ends in sea there."""
    side = SharedSide.between(own, other)
    if tile := theirs.ground(other):
        return tile.profile(side)
    hidden = theirs.ground(own)
    return SideProfile.of_sea(other, side) if hidden and hidden.profile(side).is_sea else None


def _check_step(own: Bucket, side: SharedSide, mine: SideProfile, other: SideProfile, report: VerifyReport) -> None:
    """Both edges are straight between their vertices, so they are farthest apart at one of those."""
    if min(len(mine.along_m), len(other.along_m)) < 2:
        return
    along_m = np.clip(np.union1d(mine.along_m, other.along_m), _CORNER_M, side.length_m - _CORNER_M)
    # A gap in their edge is under an airport, which our ground passes beneath.
    has_ground = np.array([False, *(material != NO_GROUND for material in other.materials), False])
    before, after = (np.searchsorted(other.along_m, along_m + nudge_m) for nudge_m in (-0.005, 0.005))
    along_m = along_m[has_ground[before] | has_ground[after]]
    apart_m = np.linalg.norm(_positions_m(mine, along_m) - _positions_m(other, along_m), axis=1)
    if apart_m.max(initial=0) > JOIN_TOLERANCE_M:
        lon, lat = side.places(along_m[apart_m.argmax()])
        message = f"its {side.compass_name} edge is {apart_m.max():.2f} m from the other scenery's; build with --match"
        report.add(FaultKind.JOIN, float(lon), float(lat), stg_name(own), message)


def _positions_m(profile: SideProfile, along_m: Floats) -> Floats:
    return np.column_stack([np.interp(along_m, profile.along_m, axis) for axis in profile.positions_m.T])


def _check_hidden_airports(ours: SceneryFolders, theirs: SceneryFolders, own: Bucket, report: VerifyReport) -> None:
    """Our tile hides the airports that theirs lists, and their next tile has a hole where one of those reaches in."""
    kept = {each.btg_path.read_bytes() for each in ours.entries(own) if _is_kept_airport(each)}
    for listed in theirs.airports(own):
        faces = theirs.faces_of(listed.btg_path)
        lon, lat, _ = to_geodetic(faces.positions_m[faces.triangles].mean(axis=1))
        for other in own.neighbours():
            side = SharedSide.between(own, other)
            along_m = side.along_m(lon, lat)
            across = (side.inside_m(lon, lat) < -ON_SIDE_M) & (along_m >= 0) & (along_m <= side.length_m)
            if across.any() and not ours.has_tile(other) and listed.btg_path.read_bytes() not in kept:
                message = f"it hides the other scenery's {listed.entry.name}, which leaves a hole; build with --match"
                report.add(FaultKind.JOIN, lon[across][0], lat[across][0], stg_name(own), message)


def _is_kept_airport(listed: ListedEntry) -> bool:
    return listed.entry.verb == stg.OBJECT and not listed.is_in_terrain and listed.btg_path.is_file()
