"""Small made-up buckets, and scenery folders written from them."""

import numpy as np

from scenery_build.formats.stg import SIGNATURE
from scenery_build.formats.terrain import ground_files, listed_files
from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.model.mesh import Bin, BucketMesh, Part
from scenery_build.runtime.files import write_atomically


def part_of(lon, lat, height_m, triangles, materials, name=""):
    """`materials` is one name, or one for each triangle."""
    materials = np.broadcast_to(materials, len(triangles))
    order = np.argsort(materials, kind="stable")
    names, starts = np.unique(materials[order], return_index=True)
    stops = [*starts[1:], len(order)]
    return Part(
        name,
        to_ecef(lon, lat, height_m),
        east_north_up(lon, lat)[:, 2].astype(np.float32),
        np.column_stack([lon % 1 * 100, lat % 1 * 111]).astype(np.float32),
        np.asarray(triangles, np.int32).reshape(-1, 3)[order],
        tuple(Bin(str(n), int(start), int(stop)) for n, start, stop in zip(names, starts, stops, strict=False)),
    )


def lattice(box, columns, rows):
    """The longitudes, latitudes and counter-clockwise triangles of an even grid. A pole's empty ones are left out."""
    lon, lat = np.meshgrid(np.linspace(box.west, box.east, columns + 1), np.linspace(box.south, box.north, rows + 1))
    south_west = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    north_west = south_west + columns + 1
    triangles = np.column_stack([south_west, south_west + 1, north_west, north_west, south_west + 1, north_west + 1])
    triangles = triangles.reshape(-1, 3)
    return lon.ravel(), lat.ravel(), triangles[(np.abs(lat.ravel()[triangles]) == 90).sum(axis=1) < 2]


def grid_mesh(bucket, height_m=100.0, material="Grassland", columns=8, rows=8):
    """A height may be a function of the vertices' degrees, and a material one of the triangles' centres."""
    lon, lat, triangles = lattice(bucket.box, columns, rows)
    heights = height_m(lon, lat) if callable(height_m) else np.full(len(lon), height_m)
    if callable(material):
        material = material(lon[triangles].mean(axis=1), lat[triangles].mean(axis=1))
    return BucketMesh(bucket, (part_of(lon, lat, heights, triangles, material),), 0.0)


def bucket_files(mesh):
    return ground_files(mesh) | listed_files(mesh)


def write_scenery(folder, *meshes):
    for mesh in meshes:
        for relative, content in bucket_files(mesh).items():
            write_atomically(folder / relative, content)
    return folder


def base_file(folder, bucket):
    return folder / bucket.folder / f"{bucket.number}.btg.gz"


def stg_file(folder, bucket):
    return folder / bucket.folder / f"{bucket.number}.stg"


def disown(folder):
    """Takes our signature off each STG, so that `verify` holds the sea's edge to FlightGear's chords everywhere."""
    for path in folder.glob("Terrain/*/*/*.stg"):
        path.write_text(path.read_text().removeprefix(SIGNATURE))
    return folder
