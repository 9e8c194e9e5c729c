"""The polygons to raise: each building's outline, or its parts and what they leave of it."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.geometry.shapes import single_parts

# Parts that cover this share of their building describe all of it.
_COVERED_SHARE = 0.9
# What parts leave of an outline is a slip of the pen if it is narrower than this.
_SLIVER_DEG = 0.5 / METRES_PER_DEGREE


class Blocks(NamedTuple):
    """Polygons that each get one height and one roof."""

    outline: Geometries  # in degrees
    feature: Ints  # the row that each came from
    is_whole: Bools  # it is a building's own outline, and the building has no parts
    ceiling_m: Floats  # where its parts begin if all are raised, and so its height if no tag gives one; else inf


def blocks_of(outlines: Geometries, building: Ints, base_m: Floats, is_wanted: Bools) -> Blocks:
    """Return the wanted features as single polygons. `building` and `base_m` are as the sources and tags give them."""
    outlines, ceiling_m = outlines.copy(), np.full(len(outlines), np.inf)
    is_whole = building == np.arange(len(building))
    parts = np.flatnonzero(~is_whole & is_wanted)
    parts = parts[np.argsort(building[parts], kind="stable")]
    parents, starts = np.unique(building[parts], return_index=True)
    is_whole[parents] = False
    for parent, own in zip(parents, np.split(parts, starts[1:]), strict=False):
        if base_m[own].min() > base_m[parent]:
            ceiling_m[parent] = base_m[own].min()
        else:
            outlines[parent] = _uncovered(outlines[parent], outlines[own], base_m[own] <= base_m[parent])
    outlines[~is_wanted] = None

    # Taking a geometry apart copies it, and nearly all are single already.
    is_single = shapely.get_type_id(outlines) == shapely.GeometryType.POLYGON
    pieces, source = single_parts(outlines[~is_single])
    feature = np.concatenate([np.flatnonzero(is_single), np.flatnonzero(~is_single)[source]])
    return Blocks(np.concatenate([outlines[is_single], pieces]), feature, is_whole[feature], ceiling_m[feature])


def _uncovered(outline: shapely.Geometry, parts: Geometries, is_grounded: Bools) -> shapely.Geometry | None:
    """What is left to draw of a building, some of whose parts reach its floor."""
    # The largest parts on the ground come first, since one or two of them mostly settle it.
    order, least = np.lexsort([-shapely.area(parts), ~is_grounded]), (1 - _COVERED_SHARE) * outline.area
    left = unroofed = outline
    for part, on_ground in zip(parts[order], is_grounded[order], strict=True):
        unroofed = unroofed.difference(part)
        if unroofed.area <= least:
            return None
        left = unroofed if on_ground else left
    pieces, _ = single_parts(left)
    return shapely.MultiPolygon(list(pieces[2 * shapely.area(pieces) > _SLIVER_DEG * shapely.length(pieces)]))
