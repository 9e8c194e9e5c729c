"""Made-up bucket meshes, and scenery folders that hold their quad files."""

import numpy as np
import shapely

from scenery_build.formats.quad import encode_bucket, write_quad
from scenery_build.formats.quad.layout import quad_path
from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.model.mesh import Bin, BucketMesh, LightGroup, Part, Paths
from scenery_build.model.objects import BucketObjects, Footprints, Obstacles


def hills(lon, lat):
    return (
        300 + 200 * np.sin(np.radians(lon) * 2880) * np.cos(lat * 70) * np.cos(np.radians(lat)) + 50 * np.sin(lat * 30)
    )


def island(x, y):
    """Materials by the share of the way across a bucket: sea, grass, a wood, and a lake in the wood."""
    reach = np.maximum(abs(x - 0.5), abs(y - 0.5))
    return np.select([reach > 0.375, reach > 0.25, reach > 0.125], ["Ocean", "Grassland", "MixedForest"], "Lake")


def part(name, lon, lat, heights_m, triangles, materials, uv_shift=0.0, lights=()):
    order = np.argsort(materials, kind="stable")
    used, triangles = np.unique(triangles[order], return_inverse=True)
    names, starts = np.unique(materials[order], return_index=True)
    bins = tuple(map(Bin, names.tolist(), starts.tolist(), [*starts[1:].tolist(), len(order)]))
    lon, lat = lon[used], lat[used]
    uv = np.column_stack((lon - lon.min(), lat - lat.min())) * 100 + uv_shift
    normals = east_north_up(lon, lat)[:, 2].astype(np.float32)
    positions_m = to_ecef(lon, lat, heights_m[used])
    return Part(
        name, positions_m, normals, uv.astype(np.float32), triangles.reshape(-1, 3).astype(np.int32), bins, lights
    )


def hill_mesh(bucket, *, side=16, height=hills, material=island, airport=True, jitter=0.0, seed=0):
    """A grid of `side` squares each way, whose inner vertices move by up to `jitter` squares.

    With `airport`, a runway in a part of its own has paint and lights, and a road runs across the bucket.
    """
    y, x = np.indices((side + 1, side + 1)).reshape(2, -1).astype(float)
    first = np.flatnonzero((x < side) & (y < side))
    triangles = np.concatenate([first[:, None] + corners for corners in ([0, 1, side + 2], [0, side + 2, side + 1])])
    middle_x, middle_y = x[triangles].mean(axis=1) / side, y[triangles].mean(axis=1) / side
    inner = (x % side > 0) & (y % side > 0)
    x, y = (np.array([x, y]) + inner * np.random.default_rng(seed).uniform(-jitter, jitter, (2, len(x)))) / side
    lon, lat = bucket.west + x * bucket.width_deg, bucket.south + y / 8
    heights_m = height(lon, lat) + np.zeros(len(lon))
    materials = np.broadcast_to(material(middle_x, middle_y), len(triangles))
    solid = (abs(lat[triangles]) == 90).sum(axis=1) < 2
    if not airport:
        return BucketMesh(bucket, (part("", lon, lat, heights_m, triangles[solid], materials[solid]),), 2.5)

    paved = (abs(middle_x - 0.5) < 0.25) & (abs(middle_y - 0.1875) < 0.0625)
    lit = triangles[paved][:4, 0]
    edge_lights = to_ecef(lon[lit], lat[lit], heights_m[lit] + 0.5), east_north_up(lon[lit], lat[lit])[:, 2]
    # The paint is a copy of one triangle, 1 m up.
    lifted = [
        np.append(values, values[triangles[paved][0]] + up) for values, up in ((lon, 0), (lat, 0), (heights_m, 1))
    ]
    runway = part(
        "TEST",
        *lifted,
        np.vstack((triangles[paved], len(lon) + np.arange(3))),
        np.array(["pa_tiedown"] * paved.sum() + ["lf_sng_solid_yellow"]),
        uv_shift=1000.0,
        lights=(LightGroup("RWY_WHITE_LIGHTS", *edge_lights),),
    )
    terrain = part("", lon, lat, heights_m, triangles[solid & ~paved], materials[solid & ~paved])
    along = np.linspace(0, 1, 41)
    road = np.column_stack(
        (bucket.west + along * bucket.width_deg, bucket.south + 0.1 + 0.005 * np.sin(along * 2 * np.pi))
    )
    return BucketMesh(bucket, (terrain, runway), 2.5, paths=(Paths("road", "Road", road, np.array([0, len(road)])),))


def hill_objects(bucket):
    """A building with a courtyard, one over the east edge, two obstacles, and a deck with a lamp."""
    west, south, east, _ = bucket.box
    lon, lat = west + 0.05, south + 0.05
    court = shapely.Point(lon, lat).buffer(0.001, 1).difference(shapely.Point(lon, lat).buffer(0.0005, 1))
    outlines = np.array([court, shapely.box(east - 0.0004, lat, east + 0.0002, lat + 0.0002)])
    buildings = ["way/1", "way/2"], ["school", "yes"], outlines, [300.0, 305.0], [330.5, 312.0]
    places = [lon, west + 0.1], [lat, south + 0.08]
    obstacles = ["node/3", "node/4"], ["mast", "turbine"], *places, [360.0, 250.0], [400.0, 370.0], [False, True]
    lamp = LightGroup("RWY_YELLOW_LIGHTS", to_ecef([lon], [lat], 410), east_north_up([lon], [lat])[:, 2])
    corners = lon + np.array([0, 0.001, 0]), lat + np.array([0, 0, 0.001]), np.full(3, 400.0)
    deck = part("bridges", *corners, np.array([[0, 1, 2]]), np.array(["Road"]), lights=(lamp,))
    footprints, obstacles = Footprints(*map(np.array, buildings)), Obstacles(*map(np.array, obstacles))
    return BucketObjects(solids=(deck,), footprints=footprints, obstacles=obstacles)


def write_scenery(folder, meshes, airports=(), navaids=(), credits=("Made up for tests",), objects=None):
    """Writes the quad file of each quad that has a mesh, with the airports and navaids that lie in it.

    `objects` gives the BucketObjects of some buckets.
    """
    for quad in {mesh.bucket.cell.quad for mesh in meshes}:

        def within(places, box=quad.box):
            return [
                place for place in places if box.west <= place.lon < box.east and box.south <= place.lat < box.north
            ]

        buckets = [
            (mesh.bucket, encode_bucket(mesh, (objects or {}).get(mesh.bucket)))
            for mesh in meshes
            if mesh.bucket.cell.quad == quad
        ]
        write_quad(quad_path(folder, quad), quad, buckets, within(airports), within(navaids), credits)
    return folder
