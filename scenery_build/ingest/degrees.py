"""Cuts polygons at whole degrees."""

from collections.abc import Iterator

import numpy as np
import shapely

from scenery_build.geometry.arrays import Geometries, Ints
from scenery_build.geometry.shapes import single_parts
from scenery_build.ingest import shapes


def cut_at_degrees(polygons: Geometries) -> Iterator[Geometries]:
    """Valid polygons on the grid, each within one degree. Both sides of a cut have the same vertices on it.

    Halving means that a continent's vertices are handled once for each level, not once for each degree.
    """
    was_cut = False
    while len(polygons):
        bounds = shapely.bounds(polygons)
        low, high = np.floor(bounds[:, :2]), np.ceil(bounds[:, 2:])
        is_whole = (high - low <= 1).all(axis=1)
        done = single_parts(shapes.on_grid(polygons[is_whole]))[0] if was_cut else polygons[is_whole]
        if len(done):
            yield done
        polygons, low, high = polygons[~is_whole], low[~is_whole], high[~is_whole]
        is_cut_axis = np.arange(2) == np.argmax(high - low, axis=1)[:, None]
        middle = (low + high) // 2
        first = shapely.box(*(low - 1).T, *np.where(is_cut_axis, middle, high + 1).T)
        second = shapely.box(*np.where(is_cut_axis, middle, low - 1).T, *(high + 1).T)
        polygons = single_parts(shapely.intersection(polygons, np.array([first, second])).ravel())[0]
        was_cut = True


def degree_of(pieces: Geometries) -> Ints:
    """The west and south of the degree that each piece lies in, as (n, 2)."""
    corners: Ints = np.floor(shapely.bounds(pieces)[:, :2]).astype(np.int64)
    return corners
