"""Gathers a bucket's bridges, jetties, obstacles, cables and lamps, and builds them on its mesh."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.geometry.arrays import Array, Bools, Floats, Geometries
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.geometry.nearness import is_within
from scenery_build.geometry.shapes import pairs_within
from scenery_build.geometry.tables import rows_of
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.objects import BucketObjects
from scenery_build.model.roadways import DECK_MARGIN_M, Decks, LampSites
from scenery_build.model.sources import Repair
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.leave_out import is_left_out
from scenery_build.objects.structures.bridges import BridgeSources, build_bridges
from scenery_build.objects.structures.cables import (
    CableSources,
    Spans,
    build_cables,
    shares_within,
    span_lengths_m,
    spans_of,
    support_headings_deg,
    wires_of,
    with_supports,
)
from scenery_build.objects.structures.jetties import JettySources, build_jetties
from scenery_build.objects.structures.lamps import LampSources, build_lamps
from scenery_build.objects.structures.obstacles import ObstacleSources, build_obstacles, obstacle_sites
from scenery_build.scene.rim import lifts_by_rim_m
from scenery_build.scene.sector import sector_scene
from scenery_build.settings.fixtures import FixtureTable, fixture_table
from scenery_build.settings.objects import ObjectSettings
from scenery_build.settings.structures import StructureRules, structure_rules
from scenery_build.simplify.lines import place_keys

# A little more than the longest in the world. A longer stretch has supports that are not mapped.
_LONGEST_SPAN_M = 5_500.0
# About 20 m: two maps seldom agree better than this on where a mast stands.
_REPLACED_WITHIN_DEG = 2e-4


class StructureSources(NamedTuple):
    """A kind of which the bucket has none is None."""

    bridges: BridgeSources | None
    lamps: LampSources | None
    jetties: JettySources | None
    obstacles: ObstacleSources | None
    cables: CableSources | None


def gather_structures(inputs: Inputs, bucket: Bucket, covered: Geometries) -> StructureSources | None:
    """None if the bucket has none at all. An obstacle gives way where a placed model has `covered` the ground."""
    rules, settings = structure_rules(inputs.settings.structure_tables), inputs.settings.object_rules
    scene = inputs.result(sector_scene, inputs.sector_of(bucket))
    sources = StructureSources(
        _bridges(inputs, scene.decks, bucket, rules, settings),
        _lamps(scene.lamps, bucket.box, rules, settings),
        _jetties(inputs.features([Layer.PIER], bucket.box), bucket.box, rules, settings),
        *_obstacles_and_cables(inputs, bucket.box, covered, rules, settings),
    )
    return sources if any(kind is not None for kind in sources) else None


def build_structures(sources: StructureSources, ground: MeshGround) -> Iterator[BucketObjects]:
    """What each kind adds to the bucket."""
    if sources.bridges:
        yield build_bridges(sources.bridges, ground)
    if sources.lamps:
        yield build_lamps(sources.lamps, ground)
    if sources.jetties:
        yield build_jetties(sources.jetties, ground)
    if sources.obstacles:
        yield build_obstacles(sources.obstacles, ground)
    if sources.cables:
        yield build_cables(sources.cables, ground)


def _is_kept(settings: ObjectSettings, keys: Array, lonlat: Floats) -> Bools:
    if not (settings.leave_out or settings.leave_out_areas):
        return np.ones(len(keys), bool)
    return ~is_left_out(settings, keys, shapely.points(lonlat[:, :2]))


def _bridges(
    inputs: Inputs, decks: Decks, bucket: Bucket, rules: StructureRules, settings: ObjectSettings
) -> BridgeSources | None:
    decks = decks.within(bucket.box.grown_m(DECK_MARGIN_M))
    decks = rows_of(decks, _is_kept(settings, decks.key, decks.middles))
    is_own = is_within(decks.middles, bucket.box)
    if not is_own.any():
        return None
    # Near other scenery the roads are bent to meet it, and their bridges go with them.
    corners = decks.corners.copy()
    corners[..., 2] += lifts_by_rim_m(inputs, bucket, corners.mean(axis=2).reshape(-1, 3)[:, :2]).reshape(-1, 2, 1)
    return BridgeSources(decks._replace(corners=corners), is_own, rules.bridges)


def _lamps(sites: LampSites, box: Box, rules: StructureRules, settings: ObjectSettings) -> LampSources | None:
    sites = sites.within(box)
    sites = rows_of(sites, _is_kept(settings, sites.key, sites.lonlat))
    return LampSources(sites, rules.lamps) if len(sites.key) else None


def _jetties(piers: Features, box: Box, rules: StructureRules, settings: ObjectSettings) -> JettySources | None:
    """Each is built whole, by the bucket that holds a point of it, so that it has one level."""
    piers = piers[is_within(shapely.get_coordinates(shapely.point_on_surface(piers.geometry)), box)]
    piers = piers[~is_left_out(settings, piers.key, piers.geometry)]
    return JettySources(piers.geometry, piers.width_m, rules.jetties) if len(piers) else None


def _obstacles_and_cables(
    inputs: Inputs, box: Box, covered: Geometries, rules: StructureRules, settings: ObjectSettings
) -> tuple[ObstacleSources | None, CableSources | None]:
    cables = inputs.features([Layer.CABLE], box)
    # A span that leaves the bucket hangs from a support outside it, whose size and heading count too.
    ends = spans_of(cables).ends
    ends = ends[shares_within(ends, box)[1] & (span_lengths_m(ends) <= _LONGEST_SPAN_M)].reshape(-1, 2)
    corners = np.concatenate([ends, np.reshape(box, (2, 2))])
    wide = Box.around(corners)
    cables = cables if wide == box else inputs.features([Layer.CABLE], wide)
    mapped = inputs.features([Layer.OBSTACLE], wide)
    if not (len(cables) or len(mapped)):
        return None, None

    table = fixture_table(inputs.settings.airports)
    spans, repairs = _usable_spans(cables, box, table, settings)
    mapped = with_supports(mapped, cables, spans, table)
    sites, faults = obstacle_sites(mapped, table, rules.obstacles)
    own_keys = set(mapped.key[is_within(shapely.get_coordinates(shapely.centroid(mapped.geometry)), box)])
    repairs += [fault for fault in faults if fault.where in own_keys]

    places = place_keys(sites.lonlat)
    order = np.argsort(places)
    support = order[np.searchsorted(places[order], place_keys(spans.ends.reshape(-1, 2)))].reshape(-1, 2)
    sites = sites._replace(heading_deg=support_headings_deg(spans, support, len(places)))
    own = rows_of(sites, is_within(sites.lonlat, box) & _is_kept(settings, sites.key, sites.lonlat))
    replaced = np.unique(pairs_within(shapely.points(own.lonlat), shapely.STRtree(covered), _REPLACED_WITHIN_DEG)[0])
    own = rows_of(own, np.delete(np.arange(len(own.key)), replaced))
    models = {name: table.models[name] for name in sorted(set(own.model))}
    obstacles = ObstacleSources(own, models, rules.obstacles, repairs, len(replaced)) if own_keys or repairs else None

    passing = shares_within(spans.ends, box)[1]
    spans, support = rows_of(spans, passing), support[passing]
    inside = is_within(spans.ends, box)
    dem_m = np.full(inside.shape, np.nan)
    if (leaving := ~inside.all(axis=1)).any():
        dem_m[leaving] = DemMosaic(inputs).heights_m(spans.ends[leaving, :, 0], spans.ends[leaving, :, 1])
    carriers = [table.obstacles[table.cables[kind]] for kind in cables.kind[spans.line]]
    wires = wires_of(spans, carriers, sites.heading_deg[support], sites.height_m[support], dem_m, table)
    return obstacles, CableSources(wires, int(inside[:, 0].sum()), rules.cables) if len(wires.ends) else None


def _usable_spans(
    cables: Features, box: Box, table: FixtureTable, settings: ObjectSettings
) -> tuple[Spans, list[Repair]]:
    """Those that are wanted and can be hung; and what is wrong with the others that start in the box."""
    spans = spans_of(cables)
    spans = rows_of(spans, ~is_left_out(settings, cables.key[spans.line], shapely.linestrings(spans.ends)))
    keys, kinds, starts_here = cables.key[spans.line], cables.kind[spans.line], is_within(spans.ends[:, 0], box)
    too_long = span_lengths_m(spans.ends) > _LONGEST_SPAN_M
    repairs = [Repair("span-too-long", key, "left out") for key in keys[too_long & starts_here]]
    repairs += [
        Repair("cable-without-support", key, f"add {kind!r} to [cables] in a fixture table")
        for key, kind in sorted(set(zip(keys[starts_here], kinds[starts_here], strict=True)))
        if kind not in table.cables
    ]
    is_carried = np.array([bool(table.obstacles.get(table.cables.get(kind, ""))) for kind in kinds], bool)
    return rows_of(spans, is_carried & ~too_long), repairs
