"""The other scenery's models in our buckets, which our tiles would otherwise hide."""

from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.formats import stg
from scenery_build.formats.scenery_folders import ListedEntry, SceneryFolders
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.ingest.placed_models import ModelPlacing
from scenery_build.ingest.report import Notes
from scenery_build.model.mesh import SEA_MATERIAL

# TerraGear lists these beside an airport's pavement, and ours has its own.
_AIRPORT_MODELS = ("Models/Airport/windsock", "Models/Airport/beacon", "Models/Airport/tower")
_OUR_MODELS = "Models/scenery-build/"


def models_in(
    folders: SceneryFolders, bucket: Bucket, kept_airports: shapely.Geometry, notes: Notes
) -> Iterator[ModelPlacing]:
    """Each at its height over their ground. An airport's signs and windsocks stay only with an airport that is kept."""
    chosen = []
    for listed in folders.entries(bucket):
        if listed.is_ground:
            continue
        if listed.entry.verb.removesuffix(stg.ABOVE_GROUND) not in (stg.STATIC, stg.SHARED, stg.SIGN):
            notes.counts["meshes and lists left out, which fit only their own ground"] += 1
        elif _is_airport_furniture(listed) and not shapely.contains_xy(kept_airports, [listed.entry.position])[0]:
            notes.counts["airport signs and fixtures left to our airports"] += 1
        else:
            chosen.append(listed)
    if not chosen:
        return
    lon, lat = np.array([listed.entry.position for listed in chosen]).T.copy()
    ground_m = _their_ground_m(folders, bucket, lon, lat, np.array([listed.entry.height_m for listed in chosen]))
    # On a kept airport they stand on it, and not on our ground beneath.
    ground_m[shapely.contains_xy(kept_airports, lon, lat)] = np.nan
    for (root, stg_path, entry), x, y, under_m in zip(
        chosen, lon.tolist(), lat.tolist(), ground_m.tolist(), strict=True
    ):
        verb = entry.verb.removesuffix(stg.ABOVE_GROUND)
        was_above_sea = verb == entry.verb
        above_sea = was_above_sea and bool(np.isnan(under_m))
        height_m = entry.height_m - under_m if was_above_sea and not above_sea else entry.height_m
        roots = tuple(dict.fromkeys((root, *folders.roots)))
        where = wrapped_lon(x), y, round(height_m, 2) + 0.0, above_sea
        yield ModelPlacing(verb, entry.name, *where, entry.angles, bucket, stg_path.parent, roots)


def _their_ground_m(folders: SceneryFolders, bucket: Bucket, lon: Floats, lat: Floats, model_m: Floats) -> Floats:
    """NaN where they have no tile. Their sea sags by metres, and a ship may have been set on that or at 0 m."""
    ground = folders.ground(bucket)
    if not (ground and len(ground.triangles)):
        return np.full(len(lon), np.nan)
    triangle, ground_m, _ = ground.locator(bucket).locate(lon, lat)
    return np.where(ground.materials[triangle] == SEA_MATERIAL, np.maximum(ground_m, np.minimum(model_m, 0)), ground_m)


def _is_airport_furniture(listed: ListedEntry) -> bool:
    verb, name = listed.entry.verb, listed.entry.name
    return verb.startswith(stg.SIGN) or (listed.is_in_terrain and name.startswith((*_AIRPORT_MODELS, _OUR_MODELS)))
