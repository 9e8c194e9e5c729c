"""Models that others placed, such as the landmarks of matched scenery, seated on our ground."""

import re
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.formats.stg import OBJECT
from scenery_build.geometry.arrays import Floats, Geometries
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.objects import BucketObjects
from scenery_build.objects.ground import MeshGround

_LONGEST_BUILDING_M = 1_000.0
# As FlightGear's shared models are named.
_OBSTACLE_MODEL = re.compile(r"^Models/(Power|Communications)/|chimney|tank|tower|lighthouse", re.IGNORECASE)


class PlacedSources(NamedTuple):
    lonlat: Floats
    heads: list[str]  # each line's verb and path
    height_m: Floats
    above_sea: list[bool]
    angles: list[str]


def gather_placed(inputs: Inputs, bucket: Bucket) -> PlacedSources | None:
    """Those that the bucket's STG is to list; None if there are none."""
    models = inputs.features([Layer.MODEL], bucket.box)
    # A model that stands outside its bucket has a second point, within it.
    listed_at = shapely.get_coordinates(shapely.get_geometry(models.geometry, -1)).tolist()
    models = models[np.array([Bucket.at(*place) == bucket for place in listed_at], bool)]
    if not len(models):
        return None
    lonlat = shapely.get_coordinates(shapely.get_geometry(models.geometry, 0))
    heads = [f"{verb} {name}" for verb, name in zip(models.kind, models.name, strict=True)]
    return PlacedSources(lonlat, heads, models.height_m, models.above_sea.tolist(), models.angles.tolist())


def gather_kept_airports(inputs: Inputs, bucket: Bucket) -> BucketObjects | None:
    """The matched scenery's airports that reach out of this bucket across the rim, and that our tile would hide."""
    airports = inputs.features([Layer.OVERHANG], bucket.box)
    contents = list(dict.fromkeys(airports.content[airports.rank == bucket.number]))
    names = [f"{bucket.number}-kept-{number}.btg" for number in range(1, len(contents) + 1)]
    files = {f"{bucket.objects_folder}/{name}.gz": btg for name, btg in zip(names, contents, strict=True)}
    return BucketObjects(stg_lines=tuple(f"{OBJECT} {name}" for name in names), files=files) if files else None


def gather_covered(inputs: Inputs, bucket: Bucket) -> Geometries:
    """The points and polygons, in degrees, where a placed model stands and our buildings give way."""
    return inputs.features([Layer.MODEL_OUTLINE], bucket.box.grown_m(_LONGEST_BUILDING_M)).geometry


def gather_obstacle_sites(inputs: Inputs, bucket: Bucket) -> Geometries:
    """The points where a placed pylon, mast or the like stands, so that ours is not built there too."""
    models = inputs.features([Layer.MODEL], bucket.box.grown_m(_LONGEST_BUILDING_M))
    is_obstacle = np.array([bool(_OBSTACLE_MODEL.search(name)) for name in models.name], bool)
    return np.asarray(shapely.get_geometry(models.geometry[is_obstacle], 0))


def build_placed(sources: PlacedSources, ground: MeshGround) -> BucketObjects:
    """Their STG lines. Each model keeps its height over the ground."""
    lon, lat = sources.lonlat.T.copy()
    height_m = sources.height_m + np.where(sources.above_sea, 0, ground.heights_m(lon, lat))
    rows = zip(sources.heads, wrapped_lon(lon).tolist(), lat.tolist(), height_m.tolist(), sources.angles, strict=True)
    lines = sorted(f"{head} {x:.7f} {y:.7f} {z:z.2f} {angles or 0}" for head, x, y, z, angles in rows)
    return BucketObjects(stg_lines=tuple(lines), counts={"placed models": len(lines)})
