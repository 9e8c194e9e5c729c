"""Reads back what a made-up region has under `Objects/`, in metres east and north and above the sea."""

import numpy as np

from scenery_build.formats.btg.read import read_btg
from scenery_build.geometry.geodesy import to_geodetic

ROADWAYS = ("Road", "Freeway", "Railroad")


def _btgs(region, name):
    for path in sorted(region.out.glob(f"Objects/*/*/*-{name}.btg.gz")):
        btg = read_btg(path)
        lon, lat, height = to_geodetic(btg.positions_m)
        east = ((lon - region.lon + 180) % 360 - 180) * region.scale[0]
        yield btg, np.column_stack([east, (lat - region.lat) * region.scale[1], height])


def triangles(region, name, *materials):
    """[triangle, corner, axis], of these materials or of all."""
    found = [
        points[surface.triangles]
        for btg, points in _btgs(region, name)
        for surface in btg.surfaces
        if surface.material in materials or not materials
    ]
    return np.concatenate([np.empty((0, 3, 3)), *found])


def lights(region, name):
    """Each place once."""
    found = [points[group.vertices] for btg, points in _btgs(region, name) for group in btg.lights]
    return np.unique(np.concatenate([np.empty((0, 3)), *found]).round(2), axis=0)


def heights_on(faces, east, north, pick=np.fmax):
    """Of the highest face that looks upward over each point, or the one that `pick` prefers; NaN if there is none."""
    points = np.stack(np.broadcast_arrays(east, north), axis=-1).reshape(-1, 1, 1, 2)
    x, y = np.moveaxis(faces[..., :2] - points, -1, 0)
    weights = np.roll(x, -1, 2) * np.roll(y, 1, 2) - np.roll(y, -1, 2) * np.roll(x, 1, 2)
    area = weights.sum(axis=2)
    covers = (weights >= -0.01).all(axis=2) & (area > 0.1)
    heights = (weights * faces[..., 2]).sum(axis=2) / np.where(covers, area, np.nan)
    return pick.reduce(heights, axis=1, initial=np.nan)


def driven_heights(region, east, north, pick=np.fmax):
    """Of a deck where there is one, and else of the ground."""
    deck = heights_on(triangles(region, "bridges", *ROADWAYS), east, north, pick)
    return np.where(np.isnan(deck), region.height(*np.broadcast_arrays(east, north)), deck)


def placed(region):
    """Each model's file, metres east and north, height, and heading as the STG has it."""
    rows = (line.split() for path in region.out.glob("Objects/*/*/*.stg") for line in path.read_text().splitlines())
    return [
        (name, *((np.array([lon, lat], float) - (region.lon, region.lat)) * region.scale), float(up), float(turn))
        for _, name, lon, lat, up, turn in (row for row in rows if row[0] in ("OBJECT_SHARED", "OBJECT_STATIC"))
    ]
