"""Cuts bridges, cables and the like into compact parts, over which World Scenery 3.0 loads quickly.

FlightGear keeps that terrain below every BTG object: it tests each of its vertices within an object's bounds against
each of the object's triangles. Under one file of a city's bridges, that takes minutes.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scenery_build.formats.model_frame import ModelFrame
from scenery_build.geometry.arrays import Floats, Ints, used_vertices
from scenery_build.model.mesh import Bin, Part

# Triangles times the area of their bounds. Smaller parts gain nothing, as each one's bounds are tested too.
MAX_TRIANGLE_KM2 = 5_000


def compact_parts(solid: Part, frame: ModelFrame) -> list[Part]:
    """The same triangles, in parts with numbered names; or the solid itself, if it is compact or has lights."""
    if solid.lights or not len(solid.triangles):
        return [solid]
    middles_km = frame.local_m(solid.positions_m)[solid.triangles, :2].mean(axis=1) / 1000
    groups = list(_groups(middles_km, np.arange(len(middles_km))))
    if len(groups) == 1:
        return [solid]
    return [_part_of(solid, rows, f"{solid.name}-{number}") for number, rows in enumerate(groups, 1)]


def _groups(middles_km: Floats, rows: Ints) -> Iterator[Ints]:
    """Ascending rows, halved across their longer side until they are compact."""
    own_km = middles_km[rows]
    low_km, size_km = own_km.min(axis=0), np.ptp(own_km, axis=0)
    if len(rows) * size_km.prod() <= MAX_TRIANGLE_KM2:
        yield rows
        return
    before = (own_km < low_km + size_km / 2)[:, size_km.argmax()]
    yield from _groups(middles_km, rows[before])
    yield from _groups(middles_km, rows[~before])


def _part_of(solid: Part, rows: Ints, name: str) -> Part:
    used, triangles = used_vertices(solid.triangles[rows], len(solid.positions_m))
    bins = (Bin(material, *np.searchsorted(rows, limits).tolist()) for material, *limits in solid.bins)
    return replace(
        solid,
        name=name,
        positions_m=solid.positions_m[used],
        normals=solid.normals[used],
        texture_uv=solid.texture_uv[used],
        triangles=triangles,
        bins=tuple(own for own in bins if own.stop > own.start),
    )
