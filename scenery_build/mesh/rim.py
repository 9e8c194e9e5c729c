"""The stretches of a bucket's border that meet other scenery, and have exactly its vertices."""

import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.mesh.snap_grid import SIDE
from scenery_build.model.joins import RimVertices


def take_rim_vertices(ring: Floats, rim: RimVertices, segments: Floats, sides: Ints) -> tuple[Floats, Floats]:
    """The ring without our own vertices along the rim, and the visible segments with no fold running to one of those.

    The margin hides every outline at the rim. Should one show all the same, its vertex stays.
    """
    ends = segments.reshape(-1, 2, 2)
    is_spare = _is_spare(ends.reshape(-1, 2), rim).reshape(-1, 2)
    shrinks = is_spare & ~is_spare[:, ::-1] & (sides[:, :1] == sides[:, 1:])
    in_use = ends[is_spare & ~shrinks]
    ring = ring[~_is_spare(ring, rim) | np.isin(_keys(ring), _keys(in_use))]
    return ring, np.where(shrinks[..., None], ends[:, ::-1], ends).reshape(-1, 4)


def move_onto_rim(points: Floats, rim: RimVertices, lon: Floats, lat: Floats, height_m: Floats) -> None:
    """Sets the places and heights of those grid points that stand for their vertices."""
    keys, order = _keys(points), np.argsort(_keys(rim.points))
    rows = np.flatnonzero(np.isin(keys, _keys(rim.points)))
    lon[rows], lat[rows], height_m[rows] = rim.vertices[order[np.searchsorted(_keys(rim.points)[order], keys[rows])]].T


def _is_spare(points: Floats, rim: RimVertices) -> Bools:
    is_spare = np.zeros(len(points), bool)
    for span in rim.spans:
        is_spare |= ((points >= span[:2]) & (points <= span[2:])).all(axis=1)
    is_spare[is_spare] = ~np.isin(_keys(points[is_spare]), _keys(rim.points))
    return is_spare


def _keys(points: Floats) -> Floats:
    return points[:, 1] * (SIDE + 1) + points[:, 0]
