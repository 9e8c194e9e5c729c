"""A bucket's share of the decks that its sector fitted: roadway, parapets, girder, abutments and piers."""

from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.nearness import beside_segments, is_within, left_of, offsets_m, unit_vectors
from scenery_build.geometry.pairs import close_pairs
from scenery_build.geometry.tables import rows_of
from scenery_build.geometry.thinning import kept_in_plan, kept_in_profile, line_ends
from scenery_build.model.objects import BucketObjects
from scenery_build.model.roadways import LONGEST_STEP_M, SAME_LEVEL_M, Decks
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.structures.solids import MaterialFaces, columns, moved, solid, strip
from scenery_build.settings.structures import BridgeRules

_LEFT, _RIGHT = 0, 1
_PARAPET_WIDTH_M = 0.4
# A pier is this share of the deck's width, and half as thick as this and a share of its height.
_PIER_SHARE, _PIER_HALF_M, _PIER_HALF_PER_M = 0.55, 0.6, 0.012
_FOOTING_M = 3.0
# Of the corners at a bridge's end, from its middle.
_GREATEST_TILT_M = 0.5
# A deck covers this share of its length past either end, and so the outside of a bend.
_PAST_END = 0.05
_STRAIGHT_WITHIN_M = 0.04
_ROADWAYS = ["Road", "Freeway", "Asphalt", "Railroad"]


class BridgeSources(NamedTuple):
    decks: Decks  # with those just outside the bucket, which its own must keep clear of
    is_own: Bools
    rules: BridgeRules


class _DeckAxes(NamedTuple):
    ends: Floats  # [deck, start or stop]: longitude, latitude and metres above sea level
    half_width_m: Floats

    @classmethod
    def of(cls, decks: Decks) -> "_DeckAxes":
        left, right = decks.corners[:, :, _LEFT], decks.corners[:, :, _RIGHT]
        return cls((left + right) / 2, np.hypot(*offsets_m(left, right).T).min(axis=0) / 2)


def build_bridges(sources: BridgeSources, ground: MeshGround) -> BucketObjects:
    """One solid part, whose roadways have their roads' materials."""
    rules, decks = sources.rules, rows_of(sources.decks, sources.is_own)
    corners, around = _met_with_ground(decks, ground), _DeckAxes.of(sources.decks)
    leftward = unit_vectors(offsets_m(corners[:, :, _RIGHT], corners[:, :, _LEFT]))
    outer = moved(corners, np.stack([leftward, -leftward], axis=2) * _PARAPET_WIDTH_M)
    walled = _has_parapet(outer, around, ground)
    supports = [_abutments(decks, outer, ground), _piers(decks, outer, around, rules, ground)]

    first, last = _straight_runs(decks, corners, walled)
    corners, outer = (np.stack([points[first, 0], points[last, 1]], axis=1) for points in (corners, outer))
    roadway, material = strip(corners[:, :, _RIGHT], corners[:, :, _LEFT]), decks.material[first]
    faces = [MaterialFaces(name, roadway[material == name]) for name in sorted(set(material))]
    faces.append(
        MaterialFaces(rules.material, np.concatenate([*_girders(corners, outer, walled[first], rules), *supports]))
    )
    parts = solid("bridges", ground.bucket, faces)
    return BucketObjects(solids=parts, counts={"metres of bridge": round(np.diff(decks.along_m).sum())})


def _straight_runs(decks: Decks, corners: Floats, walled: Bools) -> tuple[Ints, Ints]:
    """The first and last deck of each run that one set of faces can stand for."""
    goes_on = (decks.along_m[1:, 0] == decks.along_m[:-1, 1]) & (decks.key[1:] == decks.key[:-1])
    goes_on &= (walled[1:] == walled[:-1]).all(axis=1)
    # Every deck's start and stop in turn. A deck's stop is the next one's start, so either may be kept.
    pinned = line_ends(np.cumsum(np.append(True, ~goes_on)).repeat(2))
    along_m, ones = decks.along_m.ravel(), np.ones(len(pinned))
    for side in (_LEFT, _RIGHT):
        edge = corners[:, :, side].reshape(-1, 3)
        pinned = kept_in_plan(edge[:, :2], pinned, _STRAIGHT_WITHIN_M)
        pinned = kept_in_profile(along_m, ones, edge[:, 2], ones * _STRAIGHT_WITHIN_M, pinned)
    breaks = np.flatnonzero(pinned[1:-1:2] | pinned[2::2])
    return np.append(0, breaks + 1), np.append(breaks, len(corners) - 1)


def _met_with_ground(decks: Decks, ground: MeshGround) -> Floats:
    """The corners, with each end of a bridge on the mesh, where that is in this bucket and near enough.

    The mesh is read well in from the corners, which may overhang the bank.
    """
    corners = decks.corners.copy()
    ends = corners[decks.abuts]
    middle = ends.mean(axis=1, keepdims=True)
    probes = np.concatenate([middle, (ends + middle) / 2], axis=1)
    middle_m, left_m, right_m = ground.heights_m(*probes.reshape(-1, 3)[:, :2].T).reshape(-1, 3).T
    tilt_m = np.clip(left_m - right_m, -_GREATEST_TILT_M, _GREATEST_TILT_M)
    meets = is_within(middle[:, 0], ground.bucket.box) & (abs(middle_m - middle[:, 0, 2]) < SAME_LEVEL_M)
    ends[meets, :, 2] = np.column_stack([middle_m + tilt_m, middle_m - tilt_m])[meets]
    corners[decks.abuts] = ends
    return corners


def _has_parapet(outer: Floats, around: _DeckAxes, ground: MeshGround) -> Bools:
    """[deck, left or right]: false where one would block a road or another deck."""
    middle = (outer[:, 0] + outer[:, 1]) / 2
    probe, above_m = _decks_over(np.stack([outer[:, 0], outer[:, 1], middle], axis=2).reshape(-1, 3), around, 0.0)
    lon, lat, middle_m = middle.reshape(-1, 3).T
    ground_m, is_roadway = ground.heights_on(_ROADWAYS, lon, lat)
    walled = ~is_roadway | (middle_m - ground_m > 1)
    walled[probe[abs(above_m) < SAME_LEVEL_M] // 3] = False
    return np.asarray(walled.reshape(-1, 2))


def _girders(corners: Floats, outer: Floats, walled: Bools, rules: BridgeRules) -> list[Floats]:
    """The underside, and the face on each side, which rises into its parapet."""
    soffit = moved(outer, up_m=-rules.depth_m)
    faces = [strip(soffit[:, :, _LEFT], soffit[:, :, _RIGHT])]
    for side, run in ((_RIGHT, slice(None)), (_LEFT, slice(None, None, -1))):
        kerb, edge, low = (points[:, run, side] for points in (corners, outer, soffit))
        rise_m = np.where(walled[:, side], rules.parapet_m, -0.05)[:, None]
        kerb_top, edge_top = moved(kerb, up_m=rise_m), moved(edge, up_m=rise_m)
        faces += [strip(low, edge_top), strip(edge_top, kerb_top), strip(kerb_top, kerb)[walled[:, side]]]
    return faces


def _decks_over(points: Floats, decks: _DeckAxes, margin_m: float) -> tuple[Ints, Floats]:
    """For each deck within a margin of being over or under a point: that point's row, and the deck's metres above."""
    reach_m = decks.half_width_m + margin_m
    deck, point = close_pairs(decks.ends, points[:, None], reach_m + _PAST_END * LONGEST_STEP_M)
    (start, stop), points = decks.ends.take(deck, axis=0).swapaxes(0, 1), points.take(point, axis=0)
    share, aside_m = beside_segments(points, start, stop)
    covers = (abs(share - 0.5) <= 0.5 + _PAST_END) & (aside_m < reach_m[deck])
    return point[covers], (start[:, 2] + share * (stop[:, 2] - start[:, 2]) - points[:, 2])[covers]


def _abutments(decks: Decks, outer: Floats, ground: MeshGround) -> Floats:
    """A wall under each end of a bridge, which shows where the bank falls away."""
    tops = moved(outer[decks.abuts], up_m=-0.05)
    feet = tops.copy()
    feet[..., 2] = np.minimum(ground.heights_m(*tops.reshape(-1, 3)[:, :2].T).reshape(-1, 2), tops[..., 2]) - _FOOTING_M
    return np.concatenate([strip(feet, tops), strip(tops, feet)])


def _piers(decks: Decks, outer: Floats, around: _DeckAxes, rules: BridgeRules, ground: MeshGround) -> Floats:
    """At even spaces along each way, but for those that would stand on a road or a lower deck."""
    spaces = np.floor(decks.along_m / rules.pier_spacing_m + 0.5)
    heads = moved(outer[(spaces[:, 0] != spaces[:, 1]) & ~decks.abuts[:, 1], 1], up_m=-rules.depth_m)
    middle = heads.mean(axis=1, keepdims=True)
    across_m = offsets_m(middle, heads[:, :1]) * _PIER_SHARE
    tall_m = middle[:, 0, 2] - ground.heights_m(*middle[:, 0, :2].T)
    along_m = -left_of(unit_vectors(across_m)) * (_PIER_HALF_M + _PIER_HALF_PER_M * tall_m)[:, None, None]
    plan_m = np.concatenate([along_m + across_m, across_m - along_m, -along_m - across_m, along_m - across_m], axis=1)
    tops = moved(middle, plan_m, rules.depth_m / 2)

    lon, lat = tops.reshape(-1, 3)[:, :2].T
    ground_m, in_the_way = ground.heights_on(_ROADWAYS, lon, lat)
    corner, above_m = _decks_over(tops.reshape(-1, 3), around, margin_m=1.0)
    in_the_way[corner[above_m < -SAME_LEVEL_M]] = True
    stands = ~in_the_way.reshape(-1, 4).any(axis=1) & (tall_m > 0)
    return columns(tops[stands], ground_m.reshape(-1, 4).min(axis=1)[stands] - _FOOTING_M)
