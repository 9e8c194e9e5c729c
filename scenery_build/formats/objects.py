"""The files under `Objects/` that FlightGear loads for one bucket."""

import math

import numpy as np

from scenery_build.formats import building_list, stg
from scenery_build.formats.ac3d import encode_ac3d
from scenery_build.formats.btg.write import encode_btg
from scenery_build.formats.building_list import encode_building_list
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.model.objects import BucketObjects, BuildingMesh

# In FlightGear's own data folder. Its effect for building meshes has the matching map of lit windows.
FACADE_ATLAS = "Textures/osm2city/atlas_facades.png"


def object_files(bucket: Bucket, objects: BucketObjects) -> dict[str, bytes]:
    """Return them by path from the scenery's root; none if nothing is drawn. The STG comes last."""
    files, lines = {}, []
    if len(objects.listed.lon):
        name, frame = f"{bucket.number}-houses.txt.gz", ModelFrame(*bucket.centre)
        files[name] = encode_building_list(objects.listed, frame)
        lines.append(f"{stg.BUILDING_LIST} {name} {building_list.MATERIAL} {_place(frame)}")
    for number, mesh in enumerate(objects.meshes, 1):
        name, frame = f"{bucket.number}-buildings-{number}.ac", _frame_of(mesh, bucket)
        points_m = frame.local_m(mesh.positions_m)
        files[name] = encode_ac3d(points_m, mesh.texture_uv, mesh.offsets, FACADE_ATLAS)
        # FlightGear loads a mesh once this sphere comes into view; without a radius, only once its origin does.
        radius_m = math.ceil(math.hypot(*(abs(axis).max() for axis in points_m.T)))
        lines.append(f"{stg.BUILDING_MESH} {name} {_place(frame)} 0 0 0 {radius_m}")
    for solid in objects.solids:
        name = f"{bucket.number}-{solid.name}.btg"
        files[f"{name}.gz"] = encode_btg(solid, to_ecef(*bucket.centre, 0.0))
        lines.append(f"{stg.OBJECT} {name}")
    lines += [*map(stg.placing_line, objects.placements), *objects.stg_lines]
    if not lines:
        return {}
    files[f"{bucket.number}.stg"] = stg.signed_stg(lines)
    return objects.files | {f"{bucket.objects_folder}/{name}": content for name, content in files.items()}


def _frame_of(mesh: BuildingMesh, bucket: Bucket) -> ModelFrame:
    """At its middle, but within the bucket, or FlightGear warns; rounded as the STG line will have it."""
    lon, lat, height_m = to_geodetic(np.array([axis.mean() for axis in mesh.positions_m.T]))
    west, south, east, north = bucket.box.grown(-1e-4, -1e-4)
    lon, lat = np.clip(wrapped_lon(lon, west), west, east), np.clip(lat, south, north)
    return ModelFrame(round(float(lon), 4), round(float(lat), 4), round(float(height_m)))


def _place(frame: ModelFrame) -> str:
    return f"{frame.lon:z.4f} {frame.lat:z.4f} {frame.height_m:z.0f}"
