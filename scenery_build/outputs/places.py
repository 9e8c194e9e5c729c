"""The airports and navaids that belong to a quad."""

from functools import partial

from scenery_build.geometry.grid import Box, Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.inputs import Inputs
from scenery_build.model.records import MERGE_REACH_DEG

_WIDEST_BUCKET_DEG = 12


def surroundings(quad: Quad) -> Box:
    """Return a box around its buckets, some of which overhang it at a pole, and around its airports' parts."""
    return quad.box.grown(_WIDEST_BUCKET_DEG if quad.south in (-90, 80) else MERGE_REACH_DEG, MERGE_REACH_DEG)


def lies_in(quad: Quad, place: Airport | Navaid) -> bool:
    """Whether its position is in one of the quad's buckets."""
    return Bucket.at(place.lon, place.lat).cell.quad == quad


def places_of_quad(inputs: Inputs, quad: Quad) -> tuple[list[Airport], list[Navaid]]:
    """Those whose positions lie in its buckets."""
    box, is_own = surroundings(quad), partial(lies_in, quad)
    return list(filter(is_own, inputs.airports(box))), list(filter(is_own, inputs.navaids(box)))
