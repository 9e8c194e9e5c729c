"""Pylons, turbines, masts and their like: a model of the fixtures table each, at its mapped size, lit if it is tall."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.models import compile_sized_model, model_path, model_size_m
from scenery_build.formats.stg import SHARED, STATIC, placing_line
from scenery_build.geometry.arrays import Array, Floats
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.nearness import metres_per_degree
from scenery_build.geometry.tables import rows_of
from scenery_build.model.features import Features
from scenery_build.model.mesh import Part, Placement
from scenery_build.model.objects import BucketObjects, Obstacles
from scenery_build.model.sources import Repair
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.structures.solids import lights, moved
from scenery_build.settings.fixtures import FixtureTable, Model
from scenery_build.settings.structures import ObstacleRules

_LOWEST_M, _WIDEST_M = 2.0, 200.0
# What is mapped wider than its model, with no height, is taller in proportion, but by no more than this.
_MOST_GROWTH = 1.5
_LIGHT_MATERIAL, _LIGHT_TIER_M, _OVER_TOP_M = "RWY_RED_LIGHTS", 50.0, 0.5
# A light shows only on the side that it faces.
_BEAMS = np.array([(1.0, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0), (0, 0, 1)])
_PAVEMENT_PREFIXES = ("pa_", "pc_", "dirt_rwy", "grass_rwy", "lakebed_")


class ObstacleSites(NamedTuple):
    key: Array  # of str
    kind: Array  # of str
    model: Array  # of str, its name in the fixtures table
    lonlat: Floats
    heading_deg: Floats
    height_m: Floats  # whole metres, unless it is the model's own; NaN for a model file with no tagged height
    width_m: Floats  # whole metres; NaN if it is in proportion to the height


class ObstacleSources(NamedTuple):
    sites: ObstacleSites
    models: dict[str, Model]
    rules: ObstacleRules
    repairs: list[Repair]
    replaced: int  # by placed models


def obstacle_sites(mapped: Features, table: FixtureTable, rules: ObstacleRules) -> tuple[ObstacleSites, list[Repair]]:
    """A site for each feature of a kind that has a model, with its size settled; and what was wrong with the others."""
    repairs = [
        Repair("obstacle-without-model", key, f"add {kind!r} to [obstacles] in a fixture table")
        for key, kind in zip(mapped.key, mapped.kind, strict=True)
        if kind not in table.obstacles
    ]
    mapped = mapped[np.array([bool(table.obstacles.get(kind)) for kind in mapped.kind], bool)]
    names = np.array([table.obstacles[kind] for kind in mapped.kind], object)
    sizes_m = {name: model_size_m(table.models[name]) for name in set(names)}
    model_width_m, model_height_m = np.array([sizes_m[name] for name in names]).reshape(-1, 2).T

    lonlat = shapely.get_coordinates(shapely.centroid(mapped.geometry))
    width_m = 2 * np.sqrt(shapely.area(mapped.geometry) * metres_per_degree(lonlat).prod(axis=1) / np.pi)
    width_m = np.where((width_m >= 1) & (width_m <= _WIDEST_M), np.rint(width_m), np.nan)
    absurd = (mapped.height_m < _LOWEST_M) | (mapped.height_m > rules.tallest_m)
    repairs += [
        Repair("absurd-height", key, f"{height_m:g} m; it has the usual height of its kind")
        for key, height_m in zip(mapped.key[absurd], mapped.height_m[absurd], strict=True)
    ]
    grown_m = np.maximum(np.rint(model_height_m * np.minimum(width_m / model_width_m, _MOST_GROWTH)), _LOWEST_M)
    usual_m = np.where(np.isnan(width_m), model_height_m, grown_m)
    height_m = np.where(absurd | np.isnan(mapped.height_m), usual_m, np.rint(mapped.height_m))
    return ObstacleSites(mapped.key, mapped.kind, names, lonlat, np.zeros(len(names)), height_m, width_m), repairs


def build_obstacles(sources: ObstacleSources, ground: MeshGround) -> BucketObjects:
    """The models, their red lights and their records. One that is mapped on an airport's pavement is left out."""
    sites, rules, bucket = sources.sites, sources.rules, ground.bucket
    paved = np.array([name.startswith(_PAVEMENT_PREFIXES) for name in ground.materials(*sites.lonlat.T)], bool)
    repairs = [*sources.repairs, *(Repair("obstacle-on-pavement", key, "left out") for key in sites.key[paved])]
    sites = rows_of(sites, ~paved)
    if (excess := len(sites.key) - rules.most_in_bucket) > 0:
        sites = rows_of(sites, np.sort(np.argsort(sites.height_m, kind="stable")[excess:]))
        detail = f"the {excess:,} lowest obstacles were given up; raise `obstacles.most_in_bucket` to keep them"
        repairs.append(Repair("object-budget", f"bucket {bucket.number}", detail))

    feet = np.column_stack([sites.lonlat, ground.heights_m(*sites.lonlat.T)])
    placed = _place_models(sites, feet, sources.models, bucket)
    lit, top_m = sites.height_m >= rules.lit_from_m, feet[:, 2] + np.nan_to_num(sites.height_m)
    return replace(
        placed,
        solids=_red_lights(rows_of(sites, lit), feet[lit], sources.models, bucket),
        obstacles=Obstacles(sites.key, sites.kind, feet[:, 0], feet[:, 1], feet[:, 2], top_m, lit),
        counts={"obstacles": len(feet), "obstacles replaced by models": sources.replaced},
        repairs=tuple(repairs),
    )


def build_roof_lights(buildings: Obstacles, bucket: Bucket) -> BucketObjects:
    """A red light on each of these that is to be lit."""
    tops = np.column_stack([buildings.lon, buildings.lat, buildings.top_m + _OVER_TOP_M])[buildings.lit]
    return BucketObjects(solids=lights("rooflights", bucket, _LIGHT_MATERIAL, tops, _BEAMS))


def _place_models(sites: ObstacleSites, feet: Floats, models: dict[str, Model], bucket: Bucket) -> BucketObjects:
    """An STG line cannot scale, so each size of a model has files of its own in the bucket. A model file is shared."""
    sizes_m = {name: model_size_m(model) for name, model in models.items()}
    shared, lines, sized = [], [], dict[str, dict[str, bytes]]()
    rows = zip(sites.model, feet.tolist(), sites.heading_deg.tolist(), sites.height_m, sites.width_m, strict=True)
    for name, (lon, lat, foot_m), heading_deg, height_m, width_m in rows:
        model_width_m, model_height_m = sizes_m[name]
        if math.isnan(model_height_m):
            shared.append(Placement(model_path(name), lon, lat, foot_m, heading_deg))
            continue
        stem = f"{bucket.number}-{name}-{height_m:.0f}" + ("" if math.isnan(width_m) else f"x{width_m:.0f}")
        if stem not in sized:
            up = height_m / model_height_m
            across = up if math.isnan(width_m) else width_m / model_width_m
            sized[stem] = compile_sized_model(stem, models[name], across, up)
        line = placing_line(Placement(next(iter(sized[stem])), lon, lat, foot_m, heading_deg))
        lines.append(STATIC + line.removeprefix(SHARED))
    files = {f"{bucket.objects_folder}/{name}": content for some in sized.values() for name, content in some.items()}
    return BucketObjects(placements=tuple(shared), stg_lines=tuple(lines), files=files)


def _red_lights(sites: ObstacleSites, feet: Floats, models: dict[str, Model], bucket: Bucket) -> tuple[Part, ...]:
    """On top or where the model says, and in tiers below that, out from its sides."""
    points = [np.empty((0, 3))]
    for name, foot, height_m, width_m in zip(sites.model, feet, sites.height_m, sites.width_m, strict=True):
        model_width_m, model_height_m = model_size_m(models[name])
        if (light_m := models[name].light_m) is not None:
            points.append(moved(foot, up_m=light_m * np.nan_to_num(height_m / model_height_m, nan=1.0))[None])
            continue
        radius_m = np.nan_to_num(model_width_m * height_m / model_height_m if np.isnan(width_m) else width_m) / 2
        tiers_m = np.linspace(0, height_m, max(round(height_m / _LIGHT_TIER_M), 1) + 1)[1:-1, None]
        points.append(moved(foot, up_m=height_m + _OVER_TOP_M)[None])
        points.append(moved(foot, _BEAMS[:4, :2] * radius_m, tiers_m).reshape(-1, 3))
    return lights("beacons", bucket, _LIGHT_MATERIAL, np.concatenate(points), _BEAMS)
