"""The airports and navaids that belong to a quad."""

from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.inputs import Inputs
from scenery_build.model.records import MERGE_REACH_DEG

_WIDEST_BUCKET_DEG = 12


def places_of_quad(inputs: Inputs, quad: Quad) -> tuple[list[Airport], list[Navaid]]:
    """Those whose positions lie in its buckets, some of which overhang it at a pole."""
    box = quad.box.grown(_WIDEST_BUCKET_DEG if quad.south in (-90, 80) else MERGE_REACH_DEG, MERGE_REACH_DEG)

    def is_own(place: Airport | Navaid) -> bool:
        return Bucket.at(place.lon, place.lat).cell.quad == quad

    return list(filter(is_own, inputs.airports(box))), list(filter(is_own, inputs.navaids(box)))
