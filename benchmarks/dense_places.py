"""Made-up places at 50 N that are as dense as any real one, or denser.

`python -m benchmarks.dense_places write PLACE FOLDER` writes a project and its sources. For a town that has been built
there, `shown PLACE FOLDER` prints as JSON how much of it the quad file shows.
"""

import json
import sys
from pathlib import Path

import numpy as np
import osmium
import rasterio

from scenery_build import open_scenery
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, lon_scale

BUCKET = Box(10.25, 50.25, 10.5, 50.375)
SIZE_M = np.array([0.25 * lon_scale(BUCKET.south), 0.125]) * METRES_PER_DEGREE
# WorldCover's classes, and their materials.
CLASSES = {10: "MixedForest", 20: "Scrub", 30: "Grassland", 40: "DryCrop", 50: "Town"}
# Kilometres of street a square kilometre, ponds and buildings.
TOWNS = {"town": (8, 0, 0), "city": (26, 0, 0), "densest": (26, 12_500, 100_000)}
SPIKY_COAST, COAST_VERTICES = "spiky-coast", 200_000
# The same ponds lie in the bucket of both.
PONDS = {"ponds-in-cell": Box(10, 50, 11, 51), "ponds-in-bucket": BUCKET}
_PONDS_ACROSS_CELL = 400
RIVERS = {f"river-{cells}": Box(10, 50.25, 10 + cells, 50.375) for cells in (2, 8, 20)}


def degrees(points_m):
    return np.asarray(points_m) / SIZE_M * (0.25, 0.125) + BUCKET[:2]


def street_grid(street_km):
    """Metres from the bucket's corner of the junctions, [row, column]."""
    spacing_m = 2000 / street_km
    east, north = np.meshgrid(*(np.arange(spacing_m / 2, size - 10, spacing_m) for size in SIZE_M))
    return np.dstack([east, north]) + np.random.default_rng(0).uniform(-4, 4, (*east.shape, 2))


def pond_centres(street_km, ponds):
    """Each in the middle of a block."""
    junctions = street_grid(street_km)
    blocks = ((junctions[1:, 1:] + junctions[:-1, :-1]) / 2).reshape(-1, 2)
    return np.random.default_rng(1).permutation(blocks)[:ponds]


def write_project(place, folder):
    area = RIVERS.get(place, BUCKET)
    if place in RIVERS:
        sources = {"dem": _raster(folder / "dem.tif", area, 1200, _valley)}
        sources["osm"] = _river(folder / "river.osm.pbf", area)
    else:
        sources = {"dem": _raster(folder / "dem.tif", PONDS.get(place, area), 3600, _heights)}
    if place == SPIKY_COAST:
        sources["coastline"] = _spiky_coast(folder / "coast.geojson")
    elif place in PONDS:
        sources["osm"] = _ponds(folder / "ponds.osm.pbf", PONDS[place])
    elif place in TOWNS:
        sources["landcover"] = _raster(folder / "ESA_WorldCover.tif", area, 12_000, _classes)
        sources["osm"] = _town(folder / "town.osm.pbf", *TOWNS[place])
    lines = [f"inland = {json.dumps(place != SPIKY_COAST)}", "[area]", f"bounds = {list(area)}"]
    lines += [f'[[source]]\nkind = "{kind}"\npaths = ["{path.name}"]' for kind, path in sources.items()]
    (folder / "scenery.toml").write_text("\n".join(lines) + "\n")


def print_shown(place, folder):
    """The shares of a town's stretches of street, its ponds, its land classes and its buildings."""
    street_km, ponds, buildings = TOWNS[place]
    scenery, junctions = open_scenery(folder / "scenery"), street_grid(street_km)

    def materials(points_m):
        return scenery.material(*degrees(points_m.reshape(-1, 2)).T)

    middles = [(junctions[1:] + junctions[:-1]) / 2, (junctions[:, 1:] + junctions[:, :-1]) / 2]
    shares = {
        "Streets": np.isin(np.concatenate([*map(materials, middles)]), ["Road", "Freeway"]).mean(),
        "Land classes": np.isin(list(CLASSES.values()), materials(pond_centres(street_km, None))).mean(),
    }
    if ponds:
        shares["Ponds"] = (materials(pond_centres(street_km, ponds)) == "Lake").mean()
    if buildings:
        shares["Buildings"] = len(scenery.footprints().key) / buildings
    print(json.dumps(shares))


def _heights(east, north):
    return (60 + 40 * np.sin(east / 900) * np.cos(north / 700)).astype(np.float32)


def _river_north_m(east):
    return SIZE_M[1] / 2 + 1500 * np.sin(east / 2500)


def _valley(east, north):
    return (900 - east / 2000 + np.maximum(abs(north - _river_north_m(east)) - 200, 0) / 20).astype(np.float32)


def _classes(east, north):
    """Patches some hundreds of metres across, with one pixel in ten at random."""
    waves = np.sin(east / 170 + 2 * np.sin(north / 310)) + np.sin(north / 130 + 2 * np.sin(east / 370))
    number, random = ((waves + 2) * 1.249).astype(np.uint8), np.random.default_rng(2).integers(0, 50, waves.shape)
    return np.array(list(CLASSES), np.uint8)[np.where(random < len(CLASSES), random, number)]


def _raster(path, box, per_degree, values_at):
    west, south, east, north = box.grown(0.05, 0.05)
    lon, lat = np.arange(west, east, 1 / per_degree), np.arange(north, south, -1 / per_degree)
    values = values_at((lon - BUCKET.west) / 0.25 * SIZE_M[0], (lat[:, None] - BUCKET.south) / 0.125 * SIZE_M[1])
    placing = rasterio.Affine(1 / per_degree, 0, west, 0, -1 / per_degree, north)
    with rasterio.open(path, "w", "GTiff", *values.shape[::-1], 1, "EPSG:4326", placing, values.dtype) as raster:
        raster.write(values, 1)
    return path


def _town(path, street_km, ponds, buildings):
    junctions = street_grid(street_km)
    grid, ways = np.arange(junctions.size // 2).reshape(junctions.shape[:2]), []
    for number, street in enumerate([*grid, *grid.T]):
        tags = "highway=residential" if number % 20 else "highway=primary"
        ways += [(street[start : start + 6], tags) for start in range(0, len(street) - 1, 5)]
    plots = (junctions.reshape(-1, 1, 2) + np.array([(14, 14), (-14, 14), (14, -14)])).reshape(-1, 1, 2)[:buildings]
    walls = plots + np.array([(-5, -4), (5, -4), (5, 4), (-5, 4)])
    areas = {"natural=water": _shores(pond_centres(street_km, ponds)), "building=house": walls}
    return _osm(path, areas, junctions.reshape(-1, 2), ways)


def _shores(centres_m):
    turns = np.arange(8) * np.pi / 4
    return centres_m[:, None] + 12 * np.c_[np.cos(turns), np.sin(turns)]


def _ponds(path, box):
    steps = (np.arange(_PONDS_ACROSS_CELL) + 0.5) / _PONDS_ACROSS_CELL
    lonlat = np.dstack(np.meshgrid(10 + steps, 50 + steps)).reshape(-1, 2)
    lonlat = lonlat[((lonlat > box[:2]) & (lonlat < box[2:])).all(axis=1)]
    return _osm(path, {"natural=water": _shores((lonlat - BUCKET[:2]) / (0.25, 0.125) * SIZE_M)})


def _river(path, box):
    """One area, 300 m across, with no centre line."""
    east = np.arange(box.west + 0.01 - BUCKET.west, box.east - 0.01 - BUCKET.west, 0.002) / 0.25 * SIZE_M[0]
    south_bank, north_bank = (np.c_[east, _river_north_m(east) + side_m] for side_m in (-150, 150))
    return _osm(path, {"natural=water,water=river": np.concatenate([south_bank, north_bank[::-1]])[None]})


def _osm(path, areas, nodes_m=(), ways=()):
    """`areas` has rings in metres, [ring, point], by their tags. Each of `ways` is rows of `nodes_m`, and tags."""
    nodes_m, ways = np.reshape(nodes_m, (-1, 2)), list(ways)
    for tags, rings in areas.items():
        rows = len(nodes_m) + np.arange(rings.size // 2).reshape(rings.shape[:2])
        ways += [([*ring, ring[0]], tags) for ring in rows.tolist()]
        nodes_m = np.concatenate([nodes_m, rings.reshape(-1, 2)])
    lines = [f"n{number} x{lon:.7f} y{lat:.7f}" for number, (lon, lat) in enumerate(degrees(nodes_m).tolist(), 1)]
    for number, (rows, tags) in enumerate(ways, 1):
        lines.append(f"w{number} T{tags} N{','.join(f'n{row + 1}' for row in rows)}")
    with osmium.SimpleWriter(path, overwrite=True) as writer:
        osmium.apply(osmium.io.Reader(osmium.io.FileBuffer("\n".join(lines).encode() + b"\n", "opl")), writer)
    return path


def _spiky_coast(path):
    """An island whose every vertex lies at random between 5.8 and 6 km from its middle."""
    turns = np.arange(COAST_VERTICES) * 2 * np.pi / COAST_VERTICES
    radius_m = np.random.default_rng(3).uniform(5800, 6000, (COAST_VERTICES, 1))
    ring = degrees(SIZE_M / 2 + radius_m * np.c_[np.cos(turns), np.sin(turns)]).round(7).tolist()
    polygon = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
    features = [{"type": "Feature", "properties": {}, "geometry": polygon}]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


if __name__ == "__main__":
    {"write": write_project, "shown": print_shown}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
