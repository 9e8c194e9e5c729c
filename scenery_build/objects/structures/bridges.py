"""A bucket's share of the decks that its sector fitted: roadway, parapets, girder, abutments and piers."""

import math
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.nearness import beside_segments, close_pairs, is_within, left_of, offsets_m, unit_vectors
from scenery_build.geometry.tables import rows_of
from scenery_build.model.objects import BucketObjects
from scenery_build.model.roadways import LONGEST_STEP_M, SAME_LEVEL_M, Decks
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.structures.solids import Faces, columns, moved, solid, strip
from scenery_build.settings.structures import BridgeRules

_LEFT, _RIGHT = 0, 1
_PARAPET_WIDTH_M = 0.4
# A pier is this share of the deck's width, and half as thick as this and a share of its height.
_PIER_SHARE, _PIER_HALF_M, _PIER_HALF_PER_M = 0.55, 0.6, 0.012
_FOOTING_M = 3.0
# Of the corners at a bridge's end, from its middle.
_GREATEST_TILT_M = 0.5
_ROADWAYS = ["Road", "Freeway", "Asphalt", "Railroad"]


class BridgeSources(NamedTuple):
    decks: Decks  # with those just outside the bucket, which its own must keep clear of
    is_own: Bools
    rules: BridgeRules


def build_bridges(sources: BridgeSources, ground: MeshGround) -> BucketObjects:
    """One solid part, whose roadways have their roads' materials."""
    rules, decks = sources.rules, rows_of(sources.decks, sources.is_own)
    corners = _met_with_ground(decks, ground)
    faces = [
        Faces(material, strip(corners[:, :, _RIGHT], corners[:, :, _LEFT])[decks.material == material])
        for material in sorted(set(decks.material))
    ]
    leftward = unit_vectors(offsets_m(corners[:, :, _RIGHT], corners[:, :, _LEFT]))
    outer = moved(corners, np.stack([leftward, -leftward], axis=2) * _PARAPET_WIDTH_M)
    soffit = moved(outer, up_m=-rules.depth_m)
    structure = [
        strip(soffit[:, :, _LEFT], soffit[:, :, _RIGHT]),
        *_sides(corners, outer, soffit, sources, ground),
        _abutments(decks, outer, ground),
        _piers(decks, soffit, sources, ground),
    ]
    parts = solid("bridges", ground.bucket, faces + [Faces(rules.material, some) for some in structure])
    return BucketObjects(solids=parts, counts={"metres of bridge": round(np.diff(decks.along_m).sum())})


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


def _sides(corners: Floats, outer: Floats, soffit: Floats, sources: BridgeSources, ground: MeshGround) -> list[Floats]:
    """The girder's face on each side, which rises into a parapet unless that would block a road or another deck."""
    faces = []
    for side, run in ((_RIGHT, slice(None)), (_LEFT, slice(None, None, -1))):
        kerb, edge, low = (points[:, run, side] for points in (corners, outer, soffit))
        probes = np.concatenate([edge, edge.mean(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
        probe, above_m = _decks_over(probes, sources.decks, margin_m=0.0)
        walled = ~np.isin(np.arange(len(edge)), probe[abs(above_m) < SAME_LEVEL_M] // 3)
        lon, lat, middle_m = edge.mean(axis=1).T
        walled &= ~np.isin(ground.materials(lon, lat), _ROADWAYS) | (middle_m - ground.heights_m(lon, lat) > 1)
        rise_m = np.where(walled, sources.rules.parapet_m, -0.05)[:, None]
        kerb_top, edge_top = moved(kerb, up_m=rise_m), moved(edge, up_m=rise_m)
        faces += [strip(low, edge_top), strip(edge_top, kerb_top), strip(kerb_top, kerb)[walled]]
    return faces


def _decks_over(points: Floats, decks: Decks, margin_m: float) -> tuple[Ints, Floats]:
    """For each deck within a margin of being over or under a point: that point's row, and the deck's metres above."""
    centre = decks.corners.mean(axis=2)
    half_width_m = np.hypot(*offsets_m(decks.corners[..., _LEFT, :], centre).T).min(axis=0)
    point, deck = close_pairs(points, decks.middles, math.hypot(half_width_m.max() + margin_m, LONGEST_STEP_M * 0.6))
    start, stop = centre[deck, 0], centre[deck, 1]
    share, aside_m = beside_segments(points[point], start, stop)
    covers = (abs(share - 0.5) <= 0.55) & (aside_m < half_width_m[deck] + margin_m)
    return point[covers], (start[:, 2] + share * (stop[:, 2] - start[:, 2]) - points[point, 2])[covers]


def _abutments(decks: Decks, outer: Floats, ground: MeshGround) -> Floats:
    """A wall under each end of a bridge, which shows where the bank falls away."""
    tops = moved(outer[decks.abuts], up_m=-0.05)
    feet = tops.copy()
    feet[..., 2] = np.minimum(ground.heights_m(*tops.reshape(-1, 3)[:, :2].T).reshape(-1, 2), tops[..., 2]) - _FOOTING_M
    return np.concatenate([strip(feet, tops), strip(tops, feet)])


def _piers(decks: Decks, soffit: Floats, sources: BridgeSources, ground: MeshGround) -> Floats:
    """At even spaces along each way, but for those that would stand on a road or a lower deck."""
    spaces = np.floor(decks.along_m / sources.rules.pier_spacing_m + 0.5)
    heads = soffit[(spaces[:, 0] != spaces[:, 1]) & ~decks.abuts[:, 1], 1]
    middle = heads.mean(axis=1, keepdims=True)
    across_m = offsets_m(middle, heads[:, :1]) * _PIER_SHARE
    tall_m = middle[:, 0, 2] - ground.heights_m(*middle[:, 0, :2].T)
    along_m = -left_of(unit_vectors(across_m)) * (_PIER_HALF_M + _PIER_HALF_PER_M * tall_m)[:, None, None]
    plan_m = np.concatenate([along_m + across_m, across_m - along_m, -along_m - across_m, along_m - across_m], axis=1)
    tops = moved(middle, plan_m, sources.rules.depth_m / 2)

    lon, lat = tops.reshape(-1, 3)[:, :2].T
    in_the_way = np.isin(ground.materials(lon, lat), _ROADWAYS)
    corner, above_m = _decks_over(tops.reshape(-1, 3), sources.decks, margin_m=1.0)
    in_the_way[corner[above_m < -SAME_LEVEL_M]] = True
    stands = ~in_the_way.reshape(-1, 4).any(axis=1) & (tall_m > 0)
    return columns(tops[stands], ground.heights_m(lon, lat).reshape(-1, 4).min(axis=1)[stands] - _FOOTING_M)
